// The process of an `operatorTerminal` task, which is built as dist/task.js. It sends its arguments to the window, prints
// what the window answers, and exits as it is told. tasks.ts says why a task needs a process.

import { connect } from 'node:net';
import { createInterface } from 'node:readline';

/** One line of the window's answer. */
export interface TaskReport {
  text: string;
  /** Only the last has this. */
  status?: number;
}

const [address, ...request] = process.argv.slice(2);
// A window that goes away has not made the session ready.
process.exitCode = 1;
const socket = connect(address);
socket.write(`${JSON.stringify(request)}\n`);
createInterface(socket)
  .on('error', ({ message }: Error) => console.error(message))
  .on('line', (line) => {
    const { text, status = 1 } = JSON.parse(line) as TaskReport;
    console.log(text);
    process.exitCode = status;
  });
socket.on('error', () => undefined);

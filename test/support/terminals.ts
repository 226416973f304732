// A shell on a bare PTY, with no session around it, and each way of reading its processes.

import { resolve } from 'node:path';
import type { Exit } from '../../src/core/pty/pty';
import { system } from '../../src/core/pty/shell-process';
import { PsSource } from '../../src/core/pty/source-ps';
import { spawnPty } from '../../src/core/pty/spawn';
import { describeSessions, onCleanUp, type Options, requestFor, until } from './sessions';

export type SourceName = '/proc' | 'ps' | "a stand-in for Apple's ps";

const PS_PROGRAMS = { ps: 'ps', "a stand-in for Apple's ps": resolve('test/support/apple-ps.sh') };

/** Runs the tests with processes read as this system does, and on Linux also as macOS does, with /proc left out. */
export function describeSources(title: string, body: (source: SourceName) => void): void {
  const names: SourceName[] = process.platform === 'linux' ? ['/proc', 'ps', "a stand-in for Apple's ps"] : ['ps'];
  for (const name of names) {
    describeSessions(`${title}, read from ${name},${name === names[0] ? '' : ' [slow]'}`, () => {
      const original = system.source;
      beforeEach(() => void (system.source = name === '/proc' ? original : new PsSource(PS_PROGRAMS[name])));
      afterEach(() => void (system.source = original));
      body(name);
    });
  }
}

export type Terminal = ReturnType<typeof startTerminal>;

/** Primary device attributes: the query, which fish waits to have answered, and the answer. */
const DA1 = { query: /\x1b\[0?c/, answer: '\x1b[?1;2c' };

export function startTerminal(options?: Options) {
  const heard = { output: '', exit: undefined as Exit | undefined };
  const pty = spawnPty(
    requestFor(options).spec.launch,
    { columns: 80, rows: 24 },
    {
      handleData(data) {
        heard.output += data;
        if (DA1.query.test(data)) type(DA1.answer);
      },
      handleExit: (exit) => (heard.exit = exit),
    },
  );
  onCleanUp(() => pty.end(0));
  const type = (...texts: string[]) => texts.forEach((text) => pty.write(Buffer.from(text)));
  const lastOutput = () => JSON.stringify(heard.output.slice(-500));
  const sees = (text: string) => until(() => heard.output.includes(text), `the output ${text}`, lastOutput);
  let commands = 0;
  return {
    pty,
    heard,
    type,
    sees,
    /** Types a line, and waits until the shell has run it. */
    async run(line: string): Promise<void> {
      type(`${line}\recho "done" ${++commands}.\r`);
      await sees(`done ${commands}.`);
    },
    sent: () => until(() => pty.waiting === 0, 'the terminal to take all input'),
    exit: () => until(() => heard.exit, 'the exit', lastOutput),
  };
}

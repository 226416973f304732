// The measures that need no editor: a registry in plain Node, with real shells.

import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as delay } from 'node:timers/promises';
import { shareReads } from '../src/core/pty/process-table';
import { UnixPty } from '../src/core/pty/unix';
import { Owner } from '../test/support/owner';
import { findProcesses } from '../test/support/process-table';
import { endAll, homeDirectory, inMemory } from '../test/support/sessions';
import { waitFor } from '../test/support/until';
import { round } from './report';

const GRACE_MS = 2000;

async function timeEnding(count) {
  const user = inMemory();
  for (let opened = 0; opened < count; opened++) await user.prompt({ limit: count });
  // Each session looks at its processes for a moment after its last output.
  await delay(1500);
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  await delay(10);
  const startedAt = performance.now();
  await endAll(user.backend, GRACE_MS);
  const total = performance.now() - startedAt;
  await delay(10);
  delays.disable();
  return { total, stall: delays.max / 1e6 };
}

export async function ending(report) {
  report.heading('Ending sessions, until their processes are gone');
  const [few, many] = [await timeEnding(100), await timeEnding(300)];
  report.figure('100 sessions', `${round(few.total)} ms`);
  report.figure('300 sessions', `${round(many.total)} ms`);
  report.atMost('  longest stall', many.stall, 'ms', 500);
  report.atMost('  time for each, against 100 sessions', many.total / 300 / (few.total / 100), '×', 1.5);
}

export async function watchdog(report) {
  report.heading('The watchdog, after the owner of 80 shells is killed. Each job ignores the hang-up');
  const owner = new Owner(1024);
  for (let opened = 0; opened < 80; opened++) {
    const { id } = await owner.open();
    await owner.call('write', id, `sh -c 'trap "" HUP; echo "job $$."; exec sleep 60'\r`);
    await owner.sees(id, /job \d+\./);
  }
  await delay(1500);
  const killedAt = performance.now();
  owner.child.kill('SIGKILL');
  const isGone = () => findProcesses([], [`HOME=${homeDirectory()}`]).length === 0;
  await waitFor(isGone, 'the shells and their jobs to end', { intervalMs: 100, timeoutMs: 30_000 });
  report.atMost('until all are gone', performance.now() - killedAt, 'ms', GRACE_MS + 1000);
}

export async function looks(report) {
  report.heading('Process snapshots under steady output');
  const user = inMemory();
  const shell = await user.prompt();
  await shell.run(`"${process.execPath}" -e 'setInterval(() => console.log(6 * 7), 10)'`, '42');
  await delay(2000);
  const { inspect } = UnixPty.prototype;
  let count = 0;
  UnixPty.prototype.inspect = function () {
    count++;
    return inspect.call(this);
  };
  const seconds = 5;
  await delay(1000 * seconds);
  UnixPty.prototype.inspect = inspect;
  await endAll(user.backend);
  report.atMost('while the job is the same', count / seconds, 'a second', 1.2);

  let readingMs = 0;
  const read = shareReads(() => {
    const start = performance.now();
    while (performance.now() - start < 2);
    readingMs += performance.now() - start;
  });
  const start = performance.now();
  for (let reads = 0; reads < 60; reads++) await read();
  report.atMost(
    'reads that are asked for without a pause',
    (100 * readingMs) / (performance.now() - start),
    '% of the time',
    20,
  );
}

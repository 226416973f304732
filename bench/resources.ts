import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { BACKENDS, median, round } from './report';
import { timeEchoes } from './speed';
import { closeTabs, delaysDuring, endEverything, openTerminal, runInSessions, useBackend } from './terminals';

const MB = 1024 * 1024;
const FULL_HISTORIES = { 'short lines': 'seq 250000', 'coloured lines': 'head -n 25000 coloured.txt' };
const CPU_SAMPLE_MS = 1000;

/** The extension host's heap and buffers after a full collection. */
export function retained(editor) {
  return editor.inHost(async () => {
    require('node:v8').setFlagsFromString('--expose-gc');
    const collect = require('node:vm').runInNewContext('gc');
    for (let pass = 0; pass < 3; pass++) await collect({ type: 'major', execution: 'async' });
    const { heapUsed, external } = process.memoryUsage();
    return heapUsed + external;
  });
}

export async function eventLoop(editor, report) {
  report.heading('Extension host, with four tabs flooding');
  for (const backend of BACKENDS) {
    await useBackend(editor, backend);
    await editor.inHost(async (_, api) => {
      for (const command of ['yes', 'yes', ...Array(2).fill('while cat coloured.txt; do :; done')]) {
        const { id } = await api.open({ name: 'flood' });
        await api.show(id);
        await api.write(id, `${command}\r`);
      }
    });
    await openTerminal(editor, backend);
    const { p99, result: echoes } = await delaysDuring(editor, () => timeEchoes(editor, 25));
    report.figure(`${backend}: event-loop delay, p99`, `${round(p99)} ms`, 'under 50 ms', p99 < 50);
    report.figure(
      `${backend}: echo in a fifth tab`,
      `${round(median(echoes))} ms (at most ${round(Math.max(...echoes))})`,
    );
    await endEverything(editor);
  }
}

export async function memory(editor, report) {
  report.heading('Extension-host memory retained, at 120 columns and the default 1 MiB');
  await useBackend(editor, 'memory');
  const ids = await runInSessions(editor, 'cat coloured.txt');
  const after20 = await retained(editor);
  await runInSessions(editor, 'for i in 1 2 3 4 5 6 7 8 9; do cat coloured.txt; done', { ids });
  const ratio = (await retained(editor)) / after20;
  report.figure('after 200 MB against after 20 MB', `${round(ratio)}×`, 'at most 1.05×', ratio <= 1.05);
  await endEverything(editor);

  await editor.updateSettings({ 'terminal.integrated.scrollback': 100_000 });
  const count = 8;
  for (const [name, command] of Object.entries(FULL_HISTORIES)) {
    const before = await retained(editor);
    await runInSessions(editor, command, { count });
    const each = ((await retained(editor)) - before) / MB / count;
    // The target is 3 MB and three times scrollbackMaxBytes.
    report.atMost(`${name}, scrollback 100,000`, each, 'MB', 3 + 3 * 1);
    await endEverything(editor);
  }
}

export async function cycles(editor, report) {
  report.heading('Opening, attaching, closing and ending a session 10 times');
  await useBackend(editor, 'memory');
  await editor.inHost(() => void (globalThis.closedTabs = []));
  for (let cycle = 0; cycle < 10; cycle++) {
    await editor.inHost(async (vscode, api) => {
      await api.show((await api.open({})).id);
      globalThis.closedTabs.push(new WeakRef(vscode.window.terminals.at(-1).creationOptions.pty));
    });
    await closeTabs(editor);
    await endEverything(editor);
  }
  await retained(editor);
  const left = await editor.inHost(() => globalThis.closedTabs.filter((tab) => tab.deref()).length);
  // The editor and our own timers may still refer to the last.
  report.atMost('tabs still in memory', left, 'of 10', 1);
}

/** Seconds of processor time that a process has used. */
function cpuTimeOf(pid) {
  if (process.platform !== 'linux') {
    const time = execFileSync('ps', ['-o', 'time=', '-p', String(pid)], { encoding: 'utf8' });
    return time.split(':').reduce((seconds, part) => 60 * seconds + Number(part), 0);
  }
  // In nanoseconds. /proc/PID/stat counts in ticks of 10 ms, each a percent of a sample.
  const ofThread = (thread) => parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8'), 10);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + ofThread(thread), 0) / 1e9;
}

/** The median of several samples. Polling or spinning would show in all, and a garbage collection in one or two. */
export async function percentBusy(pid) {
  const samples = [];
  while (samples.length < 5) {
    const before = cpuTimeOf(pid);
    await delay(CPU_SAMPLE_MS);
    samples.push(((cpuTimeOf(pid) - before) * 100_000) / CPU_SAMPLE_MS);
  }
  return median(samples);
}

export async function cpu(editor, report) {
  report.heading('Processor use of the process that holds the sessions, in percent of one core');
  report.figure('extension host, no sessions', `${round(await percentBusy(await editor.extensionHostPid()))}%`);
  for (const backend of BACKENDS) {
    await useBackend(editor, backend);
    const [id] = await runInSessions(editor, 'true', { count: 8 });
    const shell = await editor.inHost((_, api) => api.list()[0].pid);
    const owner = Number(execFileSync('ps', ['-o', 'ppid=', '-p', String(shell)], { encoding: 'utf8' }));
    const idle = await percentBusy(owner);
    report.figure(`${backend}: 8 idle sessions`, `${round(idle)}%`, 'under 1%', idle < 1);

    await editor.inHost((_, api, id) => api.write(id, `sleep 1000\r${`${'x'.repeat(79)}\n`.repeat(65_536)}`), id);
    const pasting = await percentBusy(owner);
    report.figure(`${backend}: 5 MB paste, unread`, `${round(pasting)}%`, 'under 1%', pasting < 1);
    await endEverything(editor);
  }
}

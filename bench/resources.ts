import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { median, round } from './report';
import { timeEchoes } from './speed';
import { endEverything, openTerminal, useBackend } from './terminals';

const MB = 1024 * 1024;
const CPU_SAMPLE_MS = 2000;

/** Starts `count` detached sessions if none is given, runs `command` in each, and waits for it to finish. */
function runInSessions(editor, command, { count = 1, ids = undefined } = {}) {
  return editor.inHost(
    async (_, api, { command, count, ids }) => {
      ids ??= await Promise.all(Array.from({ length: count }, async () => (await api.open({ columns: 120 })).id));
      for (const id of ids) {
        await new Promise((resolve) => {
          let tail = '';
          const listening = api.onDidOutput((output) => {
            if (output.id !== id || !(tail = tail.slice(-20) + output.data).includes('finished-2')) return;
            listening.dispose();
            resolve(undefined);
          });
          api.write(id, `${command}; echo finished-$((1+1))\r`);
        });
      }
      return ids;
    },
    { command, count, ids },
  );
}

/** The extension host's heap and buffers after a full collection. */
function retained(editor) {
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
  for (const home of ['memory', 'keeper']) {
    await useBackend(editor, home);
    await editor.inHost(async (_, api) => {
      for (const command of ['yes', 'yes', ...Array(2).fill('while cat coloured.txt; do :; done')]) {
        const { id } = await api.open({ name: 'flood' });
        await api.show(id);
        await api.write(id, `${command}\r`);
      }
    });
    await openTerminal(editor, home);
    await editor.inHost(() => {
      globalThis.delays = require('node:perf_hooks').monitorEventLoopDelay({ resolution: 1 });
      globalThis.delays.enable();
    });
    const echoes = await timeEchoes(editor, 40);
    const p99 = await editor.inHost(() => globalThis.delays.disable() && globalThis.delays.percentile(99) / 1e6);
    report.figure(`${home}: event-loop delay, p99`, `${round(p99)} ms`, 'under 50 ms', p99 < 50);
    report.figure(
      `${home}: echo in a fifth tab`,
      `${round(median(echoes))} ms (at most ${round(Math.max(...echoes))})`,
    );
    await endEverything(editor);
  }
}

export async function memory(editor, report) {
  report.heading('Extension-host memory retained, at 120 columns');
  await useBackend(editor, 'memory');
  const ids = await runInSessions(editor, 'cat coloured.txt');
  const after20 = await retained(editor);
  await runInSessions(editor, 'for i in 1 2 3 4 5 6 7 8 9; do cat coloured.txt; done', { ids });
  const ratio = (await retained(editor)) / after20;
  report.figure('after 200 MB against after 20 MB', `${round(ratio)}×`, 'at most 1.05×', ratio <= 1.05);
  await endEverything(editor);

  const before = await retained(editor);
  await runInSessions(editor, 'head -n 1100 coloured.txt', { count: 80 });
  const total = ((await retained(editor)) - before) / MB;
  report.figure('idle session with full history', `${round(total / 80)} MB`, 'under 5 MB', total / 80 < 5);
  report.figure('80 of them', `${round(total)} MB`);
  await endEverything(editor);
}

/** Seconds of processor time that a process has used. */
function cpuTimeOf(pid) {
  if (process.platform !== 'linux') {
    const time = execFileSync('ps', ['-o', 'time=', '-p', String(pid)], { encoding: 'utf8' });
    return time.split(':').reduce((seconds, part) => 60 * seconds + Number(part), 0);
  }
  // In nanoseconds. /proc/PID/stat counts in ticks of 10 ms, each half a percent of a sample.
  const ofThread = (thread) => parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8'), 10);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + ofThread(thread), 0) / 1e9;
}

/** The median of several samples. Polling or spinning would show in all, and a garbage collection in one or two. */
async function percentBusy(pid) {
  const samples = [];
  while (samples.length < 7) {
    const before = cpuTimeOf(pid);
    await delay(CPU_SAMPLE_MS);
    samples.push(((cpuTimeOf(pid) - before) * 100_000) / CPU_SAMPLE_MS);
  }
  return median(samples);
}

export async function cpu(editor, report) {
  report.heading('Processor use of the process that holds the sessions, in percent of one core');
  report.figure('extension host, no sessions', `${round(await percentBusy(await editor.extensionHostPid()))}%`);
  for (const home of ['memory', 'keeper']) {
    await useBackend(editor, home);
    const [id] = await runInSessions(editor, 'true', { count: 8 });
    const shell = await editor.inHost((_, api) => api.list()[0].pid);
    const owner = Number(execFileSync('ps', ['-o', 'ppid=', '-p', String(shell)], { encoding: 'utf8' }));
    const idle = await percentBusy(owner);
    report.figure(`${home}: 8 idle sessions`, `${round(idle)}%`, 'under 1%', idle < 1);

    await editor.inHost((_, api, id) => api.write(id, `sleep 1000\r${`${'x'.repeat(79)}\n`.repeat(65_536)}`), id);
    const pasting = await percentBusy(owner);
    report.figure(`${home}: 5 MB paste, unread`, `${round(pasting)}%`, 'under 1%', pasting < 1);
    await endEverything(editor);
  }
}

// What it costs to read a run's output for verdicts and addresses.

import { writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { PrintedAddresses } from '../src/core/verdict/addresses';
import { Watch } from '../src/core/verdict/watch';
import { Registry } from '../src/core/session/registry';
import { endAll, inHome, requestFor, script } from '../test/support/sessions';
import { median, round } from './report';

const FLOOD_LENGTH = 20_000_000;
/** The most that Linux gives in one read from a PTY. */
const CHUNK_LENGTH = 4095;
const ROUNDS = 5;

const FLOODS = {
  'coloured lines': (n) =>
    `${n} \x1b[32mINFO\x1b[0m module ${n % 997} compiled \x1b[1;32mok\x1b[0m the quick brown fox`,
  seq: (n) => `${n}`,
  Chinese: (n) => `${n} 正在编译第 ${n % 997} 个模块 🚀 构建成功，没有发现错误 ✅ 测试通过 🎉`,
  'a local address on each line': (n) => `12:00:00 GET http://localhost:3000/items/${n} 200 in 3 ms`,
  'a stack trace on each line': (n) => `  File "/shop/job${n}.py", line 1, in <module>`,
  'a verdict on each line': (n) => `[12:00:00] Found ${n % 3} errors. Watching for file changes.`,
};
/** With tsc among them, its verdicts are believed and its builds are read. */
const PROCESSES = [{ pid: process.pid, parent: process.ppid, commandLine: 'node tsc --watch' }];
const TEXTS = { brokenWhen: ['Build failed'], fixedWhen: ['Build done'], readyText: 'accepting connections' };

function chunksOf(line) {
  const chunks = [];
  for (let number = 0, text = ''; chunks.length * CHUNK_LENGTH < FLOOD_LENGTH; number++) {
    text += `${line(number)}\r\n`;
    if (text.length < CHUNK_LENGTH) continue;
    // Through a buffer, to get the flat string that a read gives.
    chunks.push(Buffer.from(text).toString());
    text = '';
  }
  return chunks;
}

async function cpuMs(work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

async function medianOf(measure) {
  const samples = [];
  while (samples.length < ROUNDS) samples.push(await measure());
  return median(samples);
}

/** The CPU time that a session with no tab takes for a flood. */
async function timeSession(chunks) {
  writeFileSync(inHome('flood'), chunks.join('').replaceAll('\r', ''));
  const registry = new Registry(console);
  const exited = new Promise((resolve) => registry.onEvent(({ type }) => type === 'exited' && resolve(type)));
  const time = await cpuMs(() => registry.open(requestFor(script('cat flood'))).then(() => exited));
  await endAll(registry);
  return time;
}

/**
 * The CPU time that the observers take for a flood that lasts `durationMs`. They search a share of each second's.
 * Without `texts` they get nothing, which gives the cost of the measure's own timers.
 */
async function timeObservers(chunks, texts, durationMs) {
  const watch = new Watch({ ...texts, processes: async () => PROCESSES }, () => {});
  const addresses = new PrintedAddresses();
  const startedAt = performance.now();
  const time = await cpuMs(async () => {
    for (const [index, chunk] of chunks.entries()) {
      if (texts) for (const observer of [watch, addresses]) observer.write(chunk);
      if (index % 500 === 499) await delay(startedAt + (durationMs * index) / chunks.length - performance.now());
    }
  });
  watch.dispose();
  return time;
}

export async function watchers(report) {
  report.heading("CPU time that watchers and addresses add to a session's, for a flood of 20 million characters");
  const cases = [
    ...Object.entries(FLOODS).map(([name, line]) => ({ name, line, texts: {} })),
    { name: 'coloured lines, with three texts set', line: FLOODS['coloured lines'], texts: TEXTS },
  ];
  for (const { name, line, texts } of cases) {
    const chunks = chunksOf(line);
    const base = await medianOf(() => timeSession(chunks));
    const idle = await medianOf(() => timeObservers(chunks, undefined, base));
    const added = (await medianOf(() => timeObservers(chunks, texts, base))) - idle;
    const share = (100 * added) / base;
    report.figure(name, `${round(share)}% (${round(added)} of ${round(base)} ms)`, 'at most 5%', share <= 5);
  }
}

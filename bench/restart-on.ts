// `restartOn` in a tree of 100,000 files, beside nodemon and watchexec with their default settings.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as delay } from 'node:timers/promises';
import { watchFiles } from '../src/core/project/file-watch';
import { findProcesses } from '../test/support/process-table';
import { findTool, makeDirectory } from '../test/support/shells';
import { waitFor } from '../test/support/until';
import { median, round } from './report';
import { percentBusy } from './resources';

const [DIRECTORIES, FILES_IN_EACH] = [5000, 20];
/** Notes its start in a file outside the tree. */
const SERVER = 'echo >> "$HOME/starts"; echo up; exec sleep 1000';

const fileAt = (tree, index, file = 0) => join(tree, `part-${index % 50}`, `package-${index}`, `file-${file}.go`);

function makeTree() {
  const entry = { name: 'api', command: 'sh server.sh', ready: { text: 'up' }, restartOn: ['**/*.go'] };
  const settings = JSON.stringify({ 'operatorTerminal.sessions': [entry] });
  const tree = makeDirectory({ 'server.sh': SERVER, '.vscode/settings.json': settings });
  for (let index = 0; index < DIRECTORIES; index++) {
    mkdirSync(join(fileAt(tree, index), '..'), { recursive: true });
    for (let file = 0; file < FILES_IN_EACH; file++) writeFileSync(fileAt(tree, index, file), '');
  }
  return tree;
}

async function longestStall(action) {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  await delay(20);
  await action();
  await delay(20);
  delays.disable();
  return delays.max / 1e6;
}

async function stalls(report, tree) {
  let watch;
  const changed = new Set();
  const listener = { handleChange: (path) => changed.add(path), handleError: (error) => console.error(error.message) };
  const scanning = await longestStall(() => (watch = watchFiles(tree, ['**/*.go'], listener)).ready);
  report.atMost('longest stall while the tree is scanned', scanning, 'ms', 100);
  const checkout = await longestStall(async () => {
    await once(spawn('sh', ['-c', 'for file in part-1/*/*.go; do echo >> $file; done'], { cwd: tree }), 'exit');
    await waitFor(() => changed.size === 2000, 'the changes');
  });
  report.atMost('longest stall while 2,000 files change', checkout, 'ms', 100);
  report.atMost('longest stall when the watch ends', await longestStall(() => watch.dispose()), 'ms', 100);
}

/** Each starts the server, and gives the watching process and a way to stop both. */
const CONTENDERS = {
  async restartOn(options) {
    const verb = (name) => execFileSync(process.execPath, [resolve('dist/cli.js'), name], options);
    verb('up');
    const keeper = findProcesses([], [`HOME=${options.env.HOME}`]).find(({ command }) => command.includes('keeper.js'));
    return { pid: keeper.pid, stop: () => verb('down') };
  },
  nodemon: (options) =>
    peer(process.execPath, [resolve('node_modules/nodemon/bin/nodemon.js'), '-e', 'go', '-x', 'sh server.sh'], options),
  watchexec: (options) => peer(findTool('watchexec'), ['-r', '-e', 'go', 'sh server.sh'], options),
};

function peer(program, args, options) {
  const child = spawn(program, args, { ...options, stdio: 'ignore' });
  return { pid: child.pid, stop: () => child.kill() && once(child, 'exit') };
}

async function measure(start, tree, rounds) {
  const home = makeDirectory({ starts: '' });
  const starts = () => readFileSync(join(home, 'starts')).length;
  const { pid, stop } = await start({ cwd: tree, env: { ...process.env, HOME: home, SHELL: findTool('bash') } });
  try {
    await waitFor(starts, 'the first start', { timeoutMs: 120_000 });
    await waitFor(async () => (await percentBusy(pid)) < 10, 'the scan to end', { timeoutMs: 120_000 });
    const idle = await percentBusy(pid);
    const times = [];
    while (times.length < 2 * rounds) {
      // Uneven, because saves at the same point of every run look like a command that writes its own trigger.
      await delay(times.length % 2 ? 3000 : 1200);
      const [before, savedAt] = [starts(), performance.now()];
      writeFileSync(fileAt(tree, DIRECTORIES - 1), String(savedAt));
      await waitFor(() => starts() > before, 'a restart', { intervalMs: 2 });
      times.push(performance.now() - savedAt);
    }
    const kilobytes = Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)], { encoding: 'utf8' }));
    return { idle, time: median(times), megabytes: kilobytes / 1024 };
  } finally {
    await stop();
  }
}

export async function restartOn(report, rounds) {
  const tree = makeTree();
  report.heading('restartOn, with 100,000 matching files in 5,000 directories');
  await stalls(report, tree);
  const ours = await measure(CONTENDERS.restartOn, tree, rounds);
  report.atMost('the idle keeper', ours.idle, '% of a core', 1);
  report.atMost('from a save to the new process', ours.time, 'ms', 1000);
  report.figure("the keeper's memory", `${round(ours.megabytes)} MiB`);
  for (const name of ['nodemon', 'watchexec']) {
    const { time, idle, megabytes } = await measure(CONTENDERS[name], tree, rounds);
    const ratio = `restartOn takes ${round(ours.time / time)}× as long`;
    report.figure(name, `${round(time)} ms: ${ratio}. ${round(idle)}% idle, ${round(megabytes)} MiB`);
  }
}

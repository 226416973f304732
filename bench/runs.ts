// What it costs to start runs, and to follow them.

import { setTimeout as delay } from 'node:timers/promises';
import { freePort, listenCommand, openDeclared } from '../test/support/runs';
import { endAll, GATE, inMemory, openGate, until } from '../test/support/sessions';
import { waitFor } from '../test/support/until';
import { BACKENDS, median, round } from './report';
import { endEverything, useBackend } from './terminals';

const SERVERS = 20;
const BUSY = 200;
const CHAIN = 20;
const SAMPLE_MS = 10_000;
const BEGIN = 'echo began-$((6 * 7))';

async function percentOfCore() {
  const before = process.cpuUsage();
  await delay(SAMPLE_MS);
  const { user, system } = process.cpuUsage(before);
  return (100 * (user + system)) / 1000 / SAMPLE_MS;
}

export async function ports(report) {
  report.heading('Ports');
  const user = inMemory();
  const servers = [];
  for (let index = 0; index < SERVERS; index++) {
    servers.push(await openDeclared(user, { name: `server ${index}`, command: listenCommand(await freePort()) }));
  }
  await until(() => servers.every(({ state }) => state.run.ports.length === 1), 'every port');
  // A run is watched more closely in its first ten seconds, and this one is to listen after those.
  const late = await openDeclared(user, { name: 'late', command: listenCommand(await freePort(), GATE) });
  await delay(1500);
  report.atMost(`CPU for ${SERVERS} quiet servers`, await percentOfCore(), '% of a core', 2);

  const openedAt = performance.now();
  openGate();
  await until(() => late.state.run.ports.length === 1, 'the late port');
  report.atMost("from a server's start until its port shows", performance.now() - openedAt, 'ms', 2000);
  await endAll(user.backend);
}

/** Resolves when a session next prints `began`, which its command does first. */
function nextBeginning(user) {
  return new Promise((resolve) => {
    const listening = user.backend.onOutput(({ data }) => {
      if (!data.includes('began-42')) return;
      listening.dispose();
      resolve(performance.now());
    });
  });
}

export async function restart(report, rounds) {
  report.heading("Starting a command, in units of the shell's own start with an rc file of 0.1 s");
  const user = inMemory();
  const timed = async (act) => {
    const [beginning, startedAt] = [nextBeginning(user), performance.now()];
    await act();
    return (await beginning) - startedAt;
  };
  const slowRc = { startup: 'sleep 0.1' };
  const job = await openDeclared(user, { command: `${BEGIN}; sleep 600` }, slowRc);
  const [alone, restarts, steps] = [[], [], []];
  for (let round = 0; round < 5 * rounds; round++) {
    await delay(300);
    alone.push(await timed(() => user.open({ args: ['-i', '-c', BEGIN] })));
    await delay(300);
    restarts.push(await timed(() => user.backend.start(job.id, { graceMs: 10_000, restarts: true })));
  }
  await endAll(user.backend);
  for (let round = 0; round < rounds; round++) {
    const chain = async () => {
      for (let step = 1; step <= CHAIN; step++) {
        const entry = {
          name: `${step}`,
          command: step < CHAIN ? 'true' : BEGIN,
          dependsOn: step > 1 ? [`${step - 1}`] : [],
        };
        await openDeclared(user, entry, slowRc);
      }
    };
    steps.push((await timed(chain)) / CHAIN);
    await endAll(user.backend);
  }
  report.figure("the shell's own start", `${round(median(alone))} ms`);
  report.atMost('Restart of sleep, until the new command runs', median(restarts) / median(alone), '×', 2);
  report.atMost(`one step in a chain of ${CHAIN}`, median(steps) / median(alone), '×', 1.5);
}

export async function busy(report) {
  report.heading(`CPU for ${BUSY} busy sessions`);
  const kinds = {
    declared: (user, index) => openDeclared(user, { name: `${index}`, command: 'sleep 600' }, { limit: BUSY }),
    typed: async (user) => (await user.integrated('bash', { limit: BUSY })).write('sleep 600\r'),
  };
  for (const [kind, open] of Object.entries(kinds)) {
    const user = inMemory();
    for (let index = 0; index < BUSY; index++) await open(user, index);
    const others = () => user.backend.list().filter(({ run }) => run?.state !== 'running');
    await waitFor(() => others().length === 0, 'every run', {
      timeoutMs: 60_000,
      explain: () => others().map(({ run }) => run),
    });
    // A run is watched more closely in its first ten seconds.
    await delay(11_000);
    report.atMost(kind, await percentOfCore(), '% of a core', 20);
    await endAll(user.backend);
  }
}

export async function startAll(editor, report) {
  report.heading("Start All: the extension host's longest stall");
  for (const backend of BACKENDS) {
    await useBackend(editor, backend);
    for (const count of [8, 100, 500]) {
      const entries = Array.from({ length: count }, (_, index) => ({ name: `job ${index}`, command: 'sleep 600' }));
      await editor.updateSettings({ 'operatorTerminal.sessions': entries }, 'alpha');
      const stall = await editor.inHost(async (vscode, api) => {
        const delays = require('node:perf_hooks').monitorEventLoopDelay({ resolution: 1 });
        delays.enable();
        await vscode.commands.executeCommand('operatorTerminal.startAll');
        while (api.list().some(({ runState }) => runState === 'waiting'))
          await new Promise((resolve) => setTimeout(resolve, 100));
        delays.disable();
        return delays.max / 1e6;
      });
      report.atMost(`${backend}: ${count} entries`, stall, 'ms', 50);
      await endEverything(editor);
    }
  }
  await editor.updateSettings({ 'operatorTerminal.sessions': undefined }, 'alpha');
}

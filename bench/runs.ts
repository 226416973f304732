// What it costs to start runs, and to follow them.

import { setTimeout as delay } from 'node:timers/promises';
import { freePort, listenCommand, openDeclared } from '../test/support/runs';
import { GATE, inMemory, openGate, until } from '../test/support/sessions';
import { BACKENDS } from './report';
import { endEverything, useBackend } from './terminals';

const SERVERS = 20;
const SAMPLE_MS = 10_000;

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
  const before = process.cpuUsage();
  await delay(SAMPLE_MS);
  const { user: inUser, system } = process.cpuUsage(before);
  report.atMost(`CPU for ${SERVERS} quiet servers`, (100 * (inUser + system)) / 1000 / SAMPLE_MS, '% of a core', 2);

  const openedAt = performance.now();
  openGate();
  await until(() => late.state.run.ports.length === 1, 'the late port');
  report.atMost("from a server's start until its port shows", performance.now() - openedAt, 'ms', 2000);
  await user.backend.shutDown(0);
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

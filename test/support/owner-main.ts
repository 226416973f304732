// A process that owns a registry, as an extension host does. test/support/owner.ts drives it.

import { spawn } from 'node:child_process';
import { closeSync, openSync, readdirSync } from 'node:fs';
import { system } from '../../src/core/pty/shell-process';
import { PsSource } from '../../src/core/pty/source-ps';
import { Registry } from '../../src/core/session/registry';

const registry = new Registry(console);
const requests: WeakRef<object>[] = [];
const hoard: number[] = [];

const calls = {
  usePs: (program: string) => void (system.source = new PsSource(program)),
  open(request) {
    requests.push(new WeakRef(request.screen));
    return registry.open(request);
  },
  /** As any other extension might. The child inherits every terminal that is open. */
  spawnChild: (env) => spawn('sleep', ['600'], { stdio: 'ignore', env }).pid,
  useUpDescriptors(spare: number) {
    try {
      for (;;) hoard.push(openSync('/dev/null', 'r'));
    } catch {
      hoard.splice(0, spare).forEach((fd) => closeSync(fd));
    }
  },
  freeDescriptors: () => hoard.splice(0).forEach((fd) => closeSync(fd)),
  resources() {
    globalThis.gc!();
    return {
      descriptors: readdirSync('/dev/fd').length,
      handlesAndTimers: process.getActiveResourcesInfo().sort(),
      listeners: process.eventNames().map((name) => `${String(name)} ${process.listenerCount(name as 'exit')}`),
      sessionsInMemory: requests.filter((request) => request.deref()).length,
    };
  },
};

process.on('message', async ({ method, args }) => {
  try {
    process.send!({ result: await (calls[method] ?? registry[method]).apply(registry, args) });
  } catch (error: any) {
    process.send!({ error: { code: error.code, message: error.message } });
  }
});

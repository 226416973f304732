// The closer process. The watchdog (core/pty/watchdog.ts) starts it when the process that held some terminals has gone.
// Each line of its input describes one of them. Its argument is the `ps` program, or empty to read /proc.

import { text } from 'node:stream/consumers';
import { system } from './core/pty/shell-process';
import { PsSource } from './core/pty/source-ps';
import type { WatchedTerminal } from './core/pty/watchdog';
import { closeAll, type Plan } from './core/run/closing';

// Node undoes the watchdog's own traps. At a logout the runs get these signals too, and still need their terminals read.
for (const signal of ['SIGHUP', 'SIGINT', 'SIGTERM']) process.on(signal, () => undefined);
if (process.argv[2]) system.source = new PsSource(process.argv[2]);

void text(process.stdin)
  .then((input) => closeAll((input.match(/.+/g) ?? []).map((line) => JSON.parse(line) as WatchedTerminal<Plan>)))
  .finally(() => process.exit());

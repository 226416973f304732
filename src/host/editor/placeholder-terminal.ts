// An editor that loads with its terminal panel open and empty starts a terminal there, usually before any extension
// runs (1.96 to 1.139). The panel was empty only because our tabs were not back yet, so that terminal is one too many.

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { type BuiltInTerminals, builtInTerminals } from './built-in-terminals';

/** The editor may start the placeholder this long before the extension host. */
const HEAD_START_SECONDS = 10;

/** Closes the placeholder. In any doubt that a terminal is the placeholder, it stays. */
export async function closePlaceholder({ previous }: BuiltInTerminals): Promise<void> {
  const [terminal, ...others] = builtInTerminals();
  if (!terminal || others.length > 0 || previous?.pids.length !== 0) return;
  // A task's terminal and an extension's have a name of their own.
  const { name, shellPath } = terminal.creationOptions as { name?: string; shellPath?: string };
  if (name && !shellPath) return;
  const pid = (await terminal.processId) ?? -1;
  if (pid > 1 && (await startedWithWindow(pid)) && !terminal.state.isInteractedWith) terminal.dispose();
}

/** The record of built-in terminals misses those opened while this extension was disabled. Their age gives them away. */
async function startedWithWindow(pid: number): Promise<boolean> {
  if (process.platform === 'win32') return true;
  const { stdout } = await promisify(execFile)('ps', ['-o', 'etime=', '-p', String(pid)]);
  // With hours or days, the elapsed time has more fields.
  const elapsed = /^(\d+):(\d+)$/.exec(stdout.trim());
  return elapsed !== null && 60 * Number(elapsed[1]) + Number(elapsed[2]) <= process.uptime() + HEAD_START_SECONDS;
}

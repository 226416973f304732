// An editor that loads with its terminal panel open and empty starts a terminal there, usually before any extension
// runs (1.96 to 1.139). The panel was empty only because our tabs were not back yet, so that terminal is one too many.

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type * as vscode from 'vscode';
import { type BuiltInTerminals, builtInTerminals, pidOf } from './built-in-terminals';

/** The editor may start the placeholder this long before the extension host. */
const HEAD_START_SECONDS = 20;

/** Gives the placeholder, or an empty list if there is any doubt. */
export async function findPlaceholder({ previous }: BuiltInTerminals): Promise<vscode.Terminal[]> {
  if (!previous) return [];
  const present = await Promise.all(
    builtInTerminals().map(async (terminal) => ({ terminal, pid: await pidOf(terminal) })),
  );
  // After a restart of the editor, the user's terminals come back with new processes and cannot be told from it.
  if (!previous.pids.every((pid) => present.some((other) => other.pid === pid))) return [];
  const fresh = present.filter(({ terminal, pid }) => pid > 1 && !previous.pids.includes(pid) && isPlain(terminal));
  if (fresh.length !== 1) return [];
  const [{ terminal, pid }] = fresh;
  return (await startedWithWindow(pid)) && !terminal.state.isInteractedWith ? [terminal] : [];
}

/** A task's terminal has a name, and the options of one that the editor made itself have every key. */
function isPlain({ creationOptions }: vscode.Terminal): boolean {
  return !creationOptions.name && ['cwd', 'env', 'hideFromUser'].every((key) => key in creationOptions);
}

/** The record of built-in terminals misses those opened while this extension was disabled, but they are older. */
async function startedWithWindow(pid: number): Promise<boolean> {
  if (process.platform === 'win32') return true;
  const { stdout } = await promisify(execFile)('ps', ['-o', 'etime=', '-p', String(pid)]).catch(() => ({ stdout: '' }));
  // With hours or days, the elapsed time has more fields.
  const elapsed = /^(\d+):(\d+)$/.exec(stdout.trim());
  return elapsed !== null && 60 * Number(elapsed[1]) + Number(elapsed[2]) <= process.uptime() + HEAD_START_SECONDS;
}

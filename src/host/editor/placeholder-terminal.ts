// An editor that loads with its terminal panel open and empty starts a terminal there, usually before any extension
// runs (1.96 to 1.139). The panel was empty only because our tabs were not back yet, so that terminal is one too many.
// If the window is reloaded again before it has been closed, the editor brings it back, up to some seconds later.

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type * as vscode from 'vscode';
import { type BuiltInTerminals, builtInTerminals, pidOf } from './built-in-terminals';
import { roundTrip } from './round-trip';

/** The editor may start the placeholder this long before the extension host. */
const HEAD_START_MS = 20_000;

const run = promisify(execFile);

/** Gives the placeholder, or an empty list if there is any doubt. */
export async function findPlaceholder({ previous, loadingSince }: BuiltInTerminals): Promise<vscode.Terminal[]> {
  if (!previous) return [];
  // A busy editor may have made the placeholder and not yet reported it.
  await roundTrip();
  const present = await Promise.all(
    builtInTerminals().map(async (terminal) => ({ terminal, pid: await pidOf(terminal) })),
  );
  // After a restart of the editor, the user's terminals come back with new processes and cannot be told from it.
  if (!previous.pids.every((pid) => present.some((other) => other.pid === pid))) return [];
  const fresh = present.filter(({ terminal, pid }) => pid > 1 && !previous.pids.includes(pid) && isPlain(terminal));
  if (fresh.length !== 1) return [];
  const [{ terminal, pid }] = fresh;
  // The record of built-in terminals misses those opened while this extension was disabled, but they are older.
  const earliest = loadingSince - HEAD_START_MS;
  const isRecent = process.platform === 'win32' || ((await startOf(pid)) ?? 0) >= earliest;
  return isRecent && !terminal.state.isInteractedWith ? [terminal] : [];
}

/** Whether a terminal that has just opened is the last load's placeholder, and not one that the user has made since. */
export async function isEarlierPlaceholder(terminal: vscode.Terminal, builtIns: BuiltInTerminals): Promise<boolean> {
  if (!builtInTerminals().includes(terminal)) return false;
  const pid = await pidOf(terminal);
  const isOlderThanHost = ((await startOf(pid)) ?? Infinity) < Date.now() - 1000 * process.uptime();
  return isOlderThanHost && (await hasNoChildren(pid)) && (await findPlaceholder(builtIns)).includes(terminal);
}

/** A task's terminal has a name, and the options of one that the editor made itself have every key. */
function isPlain({ creationOptions }: vscode.Terminal): boolean {
  return !creationOptions.name && ['cwd', 'env', 'hideFromUser'].every((key) => key in creationOptions);
}

/** When a process started, to the second, in epoch milliseconds. Nothing if that is unknown, or over an hour ago. */
async function startOf(pid: number): Promise<number | undefined> {
  const { stdout } = await run('ps', ['-o', 'etime=', '-p', String(pid)]).catch(() => ({ stdout: '' }));
  const elapsed = /^(\d+):(\d+)$/.exec(stdout.trim());
  return elapsed ? Date.now() - 1000 * (60 * Number(elapsed[1]) + Number(elapsed[2])) : undefined;
}

async function hasNoChildren(pid: number): Promise<boolean> {
  const parents = await run('ps', ['-A', '-o', 'ppid=']).catch(() => undefined);
  return parents !== undefined && !parents.stdout.split(/\s+/).includes(String(pid));
}

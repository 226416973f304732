// Sessions on ConPTY, for the windows suite. The same tests run on Windows and under Wine.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { connectorFor, type WindowOptions } from './keepers';
import { type Options, type Shell, until, User } from './sessions';
import { makeDirectory } from './shells';
import { waitFor } from './until';

export const IS_UNDER_WINE = Boolean(process.env.OPERATOR_TERMINAL_UNDER_WINE);

const inSystemFolder = { directory: process.env.SystemRoot, env: { ...process.env, PROMPT: '$P$G' } };

/** An interactive cmd.exe with the default prompt. */
export const CMD: Options = {
  ...inSystemFolder,
  shell: process.env.ComSpec,
  // Wine gives a ConPTY's program no standard handles, so there a first cmd.exe opens the console for a second.
  args: IS_UNDER_WINE ? ['/d', '/c', 'cmd.exe', '/d', '<CON', '>CON', '2>&1'] : ['/d'],
};

export const CONSOLE_PROGRAM: Options = {
  ...inSystemFolder,
  shell: process.execPath,
  args: [resolve('test/support/console-program.js')],
};

/** Waits for a line of a session's text. ConPTY redraws as it likes, so its raw output is nothing to match on. */
export async function showsLine(user: User, { id }: Shell, line: string | RegExp): Promise<void> {
  const lines = async () => (await user.backend.text(id)).split('\n').map((text) => text.trimEnd());
  const matches = (text: string) => (typeof line === 'string' ? text === line : line.test(text));
  await waitFor(async () => (await lines()).some(matches), `the line ${line}`, { explain: lines });
}

/** A cmd.exe that has shown its prompt. */
export async function openCmd(user: User, options: Options = {}): Promise<Shell> {
  const shell = await user.open({ ...CMD, ...options });
  await showsLine(user, shell, /^.:\\.*>$/);
  return shell;
}

/** A window that has joined the keeper, after starting it if need be. `leave` is the window closing. */
export async function joinKeeper(options: WindowOptions): Promise<User & { leave(): void }> {
  const logged: string[] = [];
  const connector = connectorFor(options, logged);
  return Object.assign(new User(await connector.demand(), logged), { leave: () => connector.dispose() });
}

export function isAlive(pid: number): boolean {
  assert.ok(pid > 1, `${pid} is not the pid of a process of ours`);
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export const untilDead = (pid: number) => until(() => !isAlive(pid), `process ${pid} to end`);

/** The names of the programs behind this process's pseudoconsoles. */
export function consoleHosts(): string[] {
  const rows = listProcesses().matchAll(/^(conhost\.exe|OpenConsole\.exe) +(\d+)/gm);
  return [...rows].filter(([, , parent]) => Number(parent) === process.pid).map(([, name]) => name);
}

/** A line for each process: its name, then its parent's pid. Wine has no PowerShell, and Windows no longer has wmic. */
function listProcesses(): string {
  if (!IS_UNDER_WINE) {
    const query = `Get-CimInstance Win32_Process | ForEach-Object { $_.Name + ' ' + $_.ParentProcessId }`;
    return execFileSync('powershell', ['-NoProfile', '-Command', query], { encoding: 'utf8' });
  }
  // To a file, because wmic may start Wine's desktop process, which would hold a pipe open for ever.
  const file = join(makeDirectory(), 'processes');
  const output = openSync(file, 'w');
  execFileSync('wmic', ['process', 'get', 'name,parentprocessid'], { stdio: ['ignore', output, 'ignore'] });
  closeSync(output);
  return readFileSync(file, 'utf16le');
}

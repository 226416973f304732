// A project for the verbs to act on.

import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { findProcesses } from '../support/process-table';
import { homeDirectory, inHome } from '../support/sessions';
import { install, run } from './support';

export const SHOP = () => inHome('my shop');

export function writeFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export function declare(entries: unknown, settings = {}, folder = SHOP()): void {
  install();
  const text = JSON.stringify({ 'operatorTerminal.sessions': entries, ...settings }, null, 2);
  writeFile(`${folder}/.vscode/settings.json`, `\ufeff// A comment.\n${text}`);
}

/** Runs a verb in the project's folder. */
export const verb = (...args: string[]) => run(args, { SHELL: '/bin/bash' }, SHOP());

export async function states(): Promise<Record<string, string>> {
  const rows = JSON.parse((await verb('list', '--json')).stdout);
  return Object.fromEntries(rows.map(({ name, runState }) => [name, runState]));
}

/** The commands of all the processes that have the test's HOME. */
export const processes = () => findProcesses([], [`HOME=${homeDirectory()}`]).map(({ command }) => command);

/** An entry that notes its start and its stop in ~/log, and is ready at once. */
export function service(name: string, more = {}) {
  const command = `sh -c 'trap "echo stop ${name} >> ~/log; exit" INT; echo start ${name} >> ~/log; echo SECRET up; while :; do sleep 0.05; done'`;
  return { name, command, ready: { text: 'SECRET up' }, ...more };
}

export const step = (name: string, more = {}) => ({ name, command: `echo run ${name} >> ~/log`, ...more });

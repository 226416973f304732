// Declared sessions in a real backend, and small programs to run in them.

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import type { RunInfo } from '../../src/core/run/info';
import type { Declaration } from '../../src/core/project/declaration';
import type { RunState } from '../../src/core/run/state';
import { homeDirectory, inHome, type Options, requestFor, type Shell, until, type User } from './sessions';
import { findTool } from './shells';
import { waitFor } from './until';

/** A grace that no test outlasts. */
export const PATIENT = { graceMs: 600_000 };

export function writeScript(name: string, text: string): void {
  writeFileSync(inHome(name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
}

/** The lines of a file in HOME, which may not be there yet. */
export function linesIn(name: string): string[] {
  return existsSync(inHome(name)) ? readFileSync(inHome(name), 'utf8').split('\n').slice(0, -1) : [];
}

export async function untilLines(name: string, count: number, shell?: Shell): Promise<string[]> {
  await until(
    () => linesIn(name).length >= count,
    `${count} lines in ${name}`,
    () => [linesIn(name), shell?.state.run, shell?.output.slice(-600)],
  );
  return linesIn(name);
}

export async function untilState(shell: Shell, state: RunState): Promise<void> {
  await until(
    () => shell.state.run?.state === state,
    `the state ${state}`,
    () => [shell.state.run, shell.output.slice(-600)],
  );
}

export function declarationOf(given: Partial<Declaration>): Declaration {
  return { name: 'job', directory: homeDirectory(), ...given };
}

/** What PowerShell needs to stay off the network, and dash to read a start-up file. */
const SHELL_ENV = { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off', ENV: '$HOME/.shrc' };

/** Opens a command session as a window does, so that its command runs. `startup` goes into the shell's start-up file. */
export function openDeclared(user: User, given: Partial<Declaration>, { shell = 'bash', startup = '', ...more } = {}) {
  const declaration = declarationOf(given);
  const options = { name: declaration.name, declaration, env: SHELL_ENV, integration: false, ...more } as Options;
  return user.integrated(shell, options, startup);
}

/** What a window gives to `start` for an entry as it is now. */
export function entryOf(given: Partial<Declaration>, shell = 'bash') {
  const { launch } = requestFor({ shell: findTool(shell), args: [], env: SHELL_ENV }).spec;
  return { declaration: declarationOf(given), shell: { launch } };
}

/** A person does not type within milliseconds of a prompt, which is how long its process snapshot takes. */
export function untilPromptNoted(user: User<any>, shell: Shell): Promise<unknown> {
  return until(() => user.backend.sessions.get(shell.id).runner.tracker.atPrompt?.snapshot, 'a snapshot of the prompt');
}

export function noticeOf(user: User, shell: Shell, kind: string): Promise<any> {
  const find = async () => (await user.backend.takeNotices(shell.id)).find((notice) => notice.kind === kind);
  return until(find, `a notice: ${kind}`, () => [shell.state.run, shell.output.slice(-600)]);
}

/** Waits until these facts hold for the session's run. */
export function untilRun(shell: Shell, facts: Partial<RunInfo>): Promise<unknown> {
  const holds = () => Object.entries(facts).every(([name, value]) => isDeepStrictEqual(shell.state.run?.[name], value));
  const explain = () => [shell.state.run, shell.output.slice(-600)];
  return waitFor(holds, `the run ${JSON.stringify(facts)}`, { intervalMs: 5, timeoutMs: 45_000, explain });
}

/** Below the range from which the system hands out ports, and apart for test files that run side by side. */
let nextPort = 10_000 + (process.pid % 400) * 50;

/** A port on which nobody listens now, and that this process has not been given before. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = nextPort++;
    const server = createServer();
    const isFree = await new Promise((resolve) =>
      server.on('error', () => resolve(false)).listen(port, '127.0.0.1', () => resolve(true)),
    );
    await new Promise((resolve) => server.close(resolve));
    if (isFree) return port;
  }
}

/** A command that listens on a port of loopback, after `before` has succeeded. */
export function listenCommand(port: number, before = 'true'): string {
  writeFileSync(inHome(`listen-${port}.js`), `require('net').createServer().listen(${port}, '127.0.0.1');`);
  return `${before} && ${process.execPath} ~/listen-${port}.js`;
}

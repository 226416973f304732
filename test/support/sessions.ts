// Real sessions in either backend, with a record of all that the backend said about them.

import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { inspect, isDeepStrictEqual } from 'node:util';
import type { Backend, SessionEvent, OpenRequest, SessionState } from '../../src/core/session/backend';
import type { Assignment } from '../../src/core/launch/assignment';
import { integrate } from '../../src/core/launch/integration';
import type { Launch } from '../../src/core/pty/pty';
import { Registry } from '../../src/core/session/registry';
import { DEFAULT_SCREEN_OPTIONS } from '../../src/core/screen/options';
import type { SessionSpec } from '../../src/core/session/spec';
import { Tab } from './emulator';
import { findProcesses, signalProcess } from './process-table';
import { cleanUpShells, findTool, makeDirectory, NONCE, SCRIPTS } from './shells';
import { waitFor } from './until';

export const BUNDLED_PTY = resolve('dist/node-pty');
const CLOSER = resolve('dist/closer.js');
/** In a script, waits without reading the terminal until the test calls `openGate`. */
export const GATE = 'until [ -e "$HOME/gate" ]; do sleep 0.02; done';
/** A grace that no test outlasts. */
export const FOR_EVER = 3_600_000;

const cleanups: (() => unknown)[] = [];
let home: string | undefined;

export function onCleanUp(cleanup: () => unknown): void {
  cleanups.push(cleanup);
}

export async function cleanUpSessions(): Promise<void> {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  if (home) for (const { pid } of findProcesses([], [`HOME=${home}`])) signalProcess(pid, 'SIGKILL');
  home = undefined;
  await cleanUpShells();
}

/** `describe` for tests that start sessions. Whatever a test leaves running is ended after it. */
export function describeSessions(title: string, body: () => void): void {
  (process.platform === 'win32' ? describe.skip : describe)(title, () => {
    afterEach(cleanUpSessions);
    body();
  });
}

/** The HOME of this test's shells, and where they start. */
export function homeDirectory(): string {
  if (home) return home;
  home = makeDirectory();
  // Left to itself, fish starts a background job that fills these from every man page.
  for (const base of ['.local/share', '.cache']) {
    mkdirSync(join(home, base, 'fish/generated_completions'), { recursive: true });
  }
  return home;
}

export const inHome = (name: string): string => join(homeDirectory(), name);
export const openGate = (): void => writeFileSync(inHome('gate'), '');

export type Options = Partial<Omit<OpenRequest, 'spec'> & Omit<SessionSpec, 'launch'> & Launch> & {
  integration?: boolean;
  assignments?: Assignment[];
};

/** By default an interactive bash whose prompt is `ready> `. */
export function requestFor(options: Options = {}): OpenRequest {
  const { shell = findTool('bash'), args = ['--norc'], env: extra, integration, assignments, ...others } = options;
  const { directory = homeDirectory(), ptyRoots = [BUNDLED_PTY], ...more } = others;
  const { limit = 100, liveElsewhere = 0, size = {}, screen = { ...DEFAULT_SCREEN_OPTIONS }, adopt, ...spec } = more;
  const LANG = process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8';
  const plain = {
    HOME: homeDirectory(),
    PATH: process.env.PATH!,
    TERM: 'xterm-256color',
    PS1: 'ready> ',
    LANG,
    ...extra,
  };
  const integrated = integration && integrate({ shell, args, env: plain, scripts: SCRIPTS, nonce: NONCE, assignments });
  const launch = { shell, args, directory, env: plain, ptyRoots, closer: CLOSER, ...integrated };
  return {
    spec: {
      folder: 'alpha',
      folderName: 'Alpha',
      nonce: NONCE,
      hasIntegration: Boolean(integrated),
      stopGraceMs: 10_000,
      launch,
      ...spec,
    },
    limit,
    liveElsewhere,
    size,
    screen,
    adopt,
  };
}

export const script = (text: string, options: Options = {}): Options => ({
  shell: '/bin/sh',
  args: ['-c', text],
  ...options,
});

export function until<T>(condition: () => T | Promise<T>, description: string, explain?: () => unknown) {
  return waitFor(condition, description, { intervalMs: 5, timeoutMs: 15_000, explain });
}

/** One column of `ps`, which is empty once the process has gone. */
export function processField(pid: number, field: string): string {
  assert.ok(pid > 1, `${pid} is not the pid of a process of ours`);
  return spawnSync('ps', ['-o', `${field}=`, '-p', String(pid)], { encoding: 'utf8' }).stdout;
}

/** A zombie does not count: not every container has an init that reaps orphans. */
export function isRunning(pid: number): boolean {
  return /^\s*[^Z\s]/.test(processField(pid, 'stat'));
}

export function untilProgram(pid: number, program: string): Promise<unknown> {
  return until(() => processField(pid, 'comm').trim().endsWith(program), `process ${pid} to become ${program}`);
}

export async function untilGone(...pids: number[]): Promise<void> {
  for (const pid of pids) await waitFor(() => !isRunning(pid), `process ${pid} to end`, { timeoutMs: 15_000 });
}

/** The copy of node-pty in the oldest editor that we support. */
export function oldestEditorsPty(): string {
  const find = "console.log(await (await import('./scripts/lib/conda.mjs')).condaPrefix('openvscode-server'))";
  const printed = execFileSync(process.execPath, ['--input-type=module', '-e', find], { encoding: 'utf8' });
  return join(printed.trim().split('\n').at(-1)!, 'share/openvscode-server/node_modules/node-pty');
}

export function inMemory(): User<Registry> {
  const logged: string[] = [];
  const registry = new Registry({ error: (message) => logged.push(message) });
  onCleanUp(() => endAll(registry));
  return new User(registry, logged);
}

/** Ends every session as End does, and waits until their processes are gone. */
export async function endAll(registry: Registry, graceMs = 0): Promise<void> {
  for (const { id } of registry.list()) await registry.close(id, graceMs);
  await registry.settle();
}

/** Someone who uses a backend, and remembers what it said. */
export class User<Kind extends Backend = Backend> {
  readonly events: SessionEvent[] = [];
  readonly outputs = new Map<string, string>();
  /** How much output each session had given when its exit was announced. */
  readonly lengthAtExit = new Map<string, number>();

  constructor(
    readonly backend: Kind,
    readonly logged: string[],
  ) {
    backend.onOutput(({ id, data }) => this.outputs.set(id, (this.outputs.get(id) ?? '') + data));
    backend.onEvent((event) => {
      this.events.push(event);
      if (event.type === 'exited') this.lengthAtExit.set(event.id, this.outputs.get(event.id)?.length ?? 0);
    });
  }

  async open(options?: Options): Promise<Shell> {
    return this.shell(await this.backend.open(requestFor(options)));
  }

  /** An interactive shell that has shown its prompt. */
  async prompt(options?: Options): Promise<Shell> {
    const shell = await this.open(options);
    await shell.sees('ready> ');
    return shell;
  }

  /** bash, zsh or fish with shell integration. `startup` is added to its start-up file. */
  async integrated(name: string, options: Options = {}, startup = ''): Promise<Shell> {
    const [file, prompt] = {
      dash: ['.shrc', 'PS1="ready> "'],
      pwsh: ['.config/powershell/Microsoft.PowerShell_profile.ps1', ''],
      bash: ['.bashrc', 'PS1="ready> "'],
      zsh: ['.zshrc', 'PS1="ready> "'],
      fish: ['.config/fish/config.fish', 'set fish_greeting; function fish_prompt; echo -n "ready> "; end'],
    }[name];
    mkdirSync(dirname(inHome(file)), { recursive: true });
    writeFileSync(inHome(file), `${prompt}\n${startup}\n`);
    const shell = await this.open({ shell: findTool(name), args: [], integration: true, ...options });
    if (!options.command && !options.declaration?.command) await shell.sees('633;B');
    return shell;
  }

  shell({ id, pid }: { id: string; pid: number }): Shell {
    return new Shell(this, id, pid);
  }
}

let tabCount = 0;

export class Shell {
  constructor(
    private readonly user: User,
    readonly id: string,
    readonly pid: number,
  ) {}

  get output(): string {
    return this.user.outputs.get(this.id) ?? '';
  }

  get state(): SessionState {
    return this.user.backend.stateOf(this.id)!;
  }

  events<Type extends SessionEvent['type']>(type: Type): Extract<SessionEvent, { type: Type }>[] {
    const isMine = (event: SessionEvent) => (event.type === 'changed' ? event.state.id : event.id) === this.id;
    return this.user.events.filter((event) => event.type === type && isMine(event)) as never;
  }

  write(data: string): Promise<void> {
    return this.user.backend.write(this.id, data);
  }

  /** Waits for output, and gives the pattern's first group. */
  async sees(pattern: string | RegExp, from = 0): Promise<string> {
    const find = () => {
      const text = this.output.slice(from);
      return typeof pattern === 'string' ? text.includes(pattern) && [pattern] : pattern.exec(text);
    };
    return (await until(find, `the output ${pattern}`, () => JSON.stringify(this.output.slice(-500)))).at(-1)!;
  }

  /** Types a line, and waits for output after it. */
  async run(line: string, pattern: string | RegExp = 'ready> '): Promise<string> {
    const from = this.output.length;
    await this.write(`${line}\r`);
    return this.sees(pattern, from);
  }

  /** Runs `before; exec sleep` as a job, and gives its pid once `sleep` runs. Until then, `sh` can lose a Ctrl-C. */
  async job(before = ':', { prefix = '', suffix = '' } = {}): Promise<number> {
    const line = `${prefix} sh -c '${before}; echo "job $$." >/dev/tty; exec sleep 600' ${suffix}`;
    const pid = Number(await this.run(line, /job (\d+)\./));
    await untilProgram(pid, 'sleep');
    return pid;
  }

  async has(facts: Partial<SessionState>): Promise<void> {
    const found = () => Object.fromEntries(Object.keys(facts).map((name) => [name, this.state[name]]));
    const explain = () => [found(), this.output.slice(-200), this.state];
    await until(() => isDeepStrictEqual(found(), facts), `the state ${inspect(facts)}`, explain);
  }

  async exit() {
    return (
      await until(
        () => this.events('exited')[0],
        'the exit',
        () => this.output.slice(-500),
      )
    ).exit;
  }

  /** Shows the session in a headless tab, which answers as a real one does unless it is asleep. */
  async attach({ columns = 80, rows = 24, isAsleep = false } = {}): Promise<Tab & { token: string }> {
    const { backend } = this.user;
    const token = `tab ${++tabCount}`;
    const tab = Object.assign(new Tab(columns, rows), { token });
    if (!isAsleep)
      tab.onData = (data) => setImmediate(() => backend.input(this.id, token, data).catch(() => undefined));
    backend.onEvent((event) => event.type === 'paint' && event.tab === token && tab.write(event.data));
    await backend.attach(this.id, token, { columns, rows });
    return tab;
  }
}

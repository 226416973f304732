import { accessSync, constants, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import * as path from 'node:path';
import { Terminal } from '@xterm/headless';
import { spawn, type IPty } from 'node-pty';
import type { Environment } from '../../src/core/launch/environment';
import type { LateChange } from '../../src/core/launch/after-startup';
import { integrate } from '../../src/core/launch/integration';
import { waitFor } from './until';

export const NONCE = 'c0ffee-0633';
export const SCRIPTS = path.resolve('shell');

const cleanups: (() => void | Promise<void>)[] = [];

/** For `afterEach`: ends the shells and removes the directories that the test made. */
export async function cleanUpShells(): Promise<void> {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
}

/** A missing tool fails the test, so that a green run means that everything ran. */
export function findTool(name: string): string {
  for (const directory of (process.env.PATH ?? '').split(path.delimiter)) {
    const file = path.resolve(directory, name);
    try {
      accessSync(file, constants.X_OK);
      return file;
    } catch {
      // On to the next directory.
    }
  }
  throw new Error(`This test needs ${name} on PATH.`);
}

/** A temporary directory with the given files in it, by relative path. */
export function makeDirectory(files: Record<string, string | Buffer> = {}): string {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'operator-shell-')));
  cleanups.push(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    writeFileSync(path.join(root, name), Buffer.isBuffer(text) ? text : `${text}\n`);
  }
  return root;
}

export interface ShellOptions {
  home: string;
  args?: string[];
  env?: Environment;
  scripts?: string;
  lateChanges?: LateChange[];
  /** False for the shell as it is without us. */
  integration?: boolean;
}

/** A real shell on a real PTY, with a terminal that answers its queries and parses its marks as the editor's does. */
export class TestShell {
  /** The payload of each OSC 633 so far, such as `D;0`. */
  readonly marks: string[] = [];
  output = '';
  exited = false;
  onMark?: (mark: string) => void;
  private readonly pty: IPty;
  private readonly terminal = new Terminal({ cols: 200, rows: 200, allowProposedApi: true, logLevel: 'off' });

  /** `name` is looked up on PATH unless it is absolute. */
  constructor(
    private readonly name: string,
    options: ShellOptions,
  ) {
    const { home, args = [], env: extra, scripts = SCRIPTS, lateChanges, integration = true } = options;
    const shell = findTool(name);
    // Left to itself, fish starts a background job that fills this directory from every man page.
    mkdirSync(path.join(home, '.local/share/fish/generated_completions'), { recursive: true });
    mkdirSync(path.join(home, '.cache/fish/generated_completions'), { recursive: true });
    const plain = {
      HOME: home,
      PATH: process.env.PATH ?? '',
      TERM: 'xterm-256color',
      TERM_PROGRAM: 'vscode',
      LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
      // PowerShell would otherwise reach for the network.
      ...(name === 'pwsh' && { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' }),
      ...extra,
    };
    const integrated = integration && integrate({ shell, args, env: plain, scripts, nonce: NONCE, lateChanges });
    const launch = integrated || { args, env: plain };
    this.pty = spawn(shell, launch.args, {
      cwd: home,
      env: launch.env,
      cols: this.terminal.cols,
      rows: this.terminal.rows,
    });
    this.pty.onData((data) => this.terminal.write(data, () => (this.output += data)));
    this.pty.onExit(() => (this.exited = true));
    this.terminal.onData((reply) => this.type(reply));
    this.terminal.parser.registerOscHandler(633, (payload) => {
      this.marks.push(payload);
      this.onMark?.(payload);
      return true;
    });
    cleanups.push(() => this.end());
  }

  get screen(): string {
    const buffer = this.terminal.buffer.active;
    const lines = Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row)?.translateToString(true));
    return lines.join('\n').trimEnd();
  }

  type(text: string): void {
    if (!this.exited) this.pty.write(text);
  }

  until<T>(condition: () => T, description: string): Promise<unknown> {
    const explain = () => `${this.screen}\n${JSON.stringify(this.marks)}`;
    return waitFor(condition, description, { explain, intervalMs: 5, timeoutMs: 15_000 });
  }

  /** Waits for the end of the first marked prompt. */
  async ready(): Promise<this> {
    await this.until(() => this.marks.includes('B'), 'a marked prompt');
    return this;
  }

  /** Types `keys` at a marked prompt, and gives the marks up to the next one. A redraw of a prompt is left out. */
  async press(keys: string): Promise<string[]> {
    const start = this.marks.length;
    const end = (): number => this.marks.findIndex((mark, index) => index >= start && /^D\b/.test(mark));
    this.type(keys);
    await this.until(() => end() >= 0 && this.marks.includes('B', end()), `a prompt after ${JSON.stringify(keys)}`);
    const before = this.marks.slice(start, end()).filter((mark) => mark !== 'A' && mark !== 'B');
    return [...before, ...this.marks.slice(end(), this.marks.indexOf('B', end()) + 1)];
  }

  run(line: string): Promise<string[]> {
    return this.press(`${line}\r`);
  }

  /** Types the lines ahead, then `exit`, and waits for it. This needs no marks, so it suits a shell without us too. */
  async finish(...lines: string[]): Promise<this> {
    // The shell's line editor may have set the terminal's modes already. zsh's then swaps line feeds and carriage
    // returns as they arrive, and the others convert neither. Either way, a later program must find line feeds.
    this.type([...lines, 'exit', ''].join(path.basename(this.name) === 'zsh' ? '\r' : '\n'));
    await this.until(() => this.exited, 'the shell to exit');
    await new Promise<void>((resolve) => this.terminal.write('', resolve));
    return this;
  }

  private async end(): Promise<void> {
    if (!this.exited && this.pty.pid > 1) this.pty.kill('SIGKILL');
    await this.until(() => this.exited, 'the shell to end');
  }
}

/** Reads a field of a mark as the editor does. */
export function unescapeField(field: string): string {
  return field.replace(/\\(?:\\|x([\da-f]{2}))/gi, (_, hex?: string) =>
    hex ? String.fromCharCode(parseInt(hex, 16)) : '\\',
  );
}

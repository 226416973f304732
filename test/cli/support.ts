// The built command line, in a real tmux, with a HOME in which it finds only this test's keepers.

import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { installLauncher } from '../../src/host/ui/commands/launcher';
import { recordStorage } from '../../src/keeper/protocol/editors';
import { Tab } from '../support/emulator';
import { defaultStorage, openWindow, type WindowOptions } from '../support/keepers';
import { release } from '../support/release';
import {
  homeDirectory,
  inHome,
  onCleanUp,
  type Options,
  requestFor,
  type Shell,
  until,
  type User,
} from '../support/sessions';
import { findTool } from '../support/shells';

export const CLI_SCRIPT = resolve('dist/cli.js');
export const launcher = () => inHome('.local/bin/operator-terminal');

/** Until the end of the test, this process and the keepers that it starts have the test's HOME. */
export function useTestHome(): void {
  const before = process.env.HOME;
  process.env.HOME = homeDirectory();
  onCleanUp(() => (process.env.HOME = before));
}

export function install(): void {
  useTestHome();
  installLauncher({ version: '1.0.0', root: resolve('.'), node: process.execPath });
}

/** A folder's part of a session's options. */
export function inFolder(name: string) {
  mkdirSync(inHome(name), { recursive: true });
  return { folder: pathToFileURL(inHome(name)).href, folderName: name, directory: inHome(name) };
}

/** A window of an editor in which the command line is installed. It has the folders `alpha` and `beta`. */
export function openEditor(options: WindowOptions = {}) {
  install();
  recordStorage(options.storage ?? defaultStorage());
  return openWindow({ folders: ['alpha', inFolder('alpha').folder, inFolder('beta').folder], ...options });
}

/** A shell in the keeper of an earlier release, opened by a window of that release. */
export async function promptInRelease(version: '0.1.0' | '0.2.0' | '0.3.0', options: Options = {}): Promise<Shell> {
  const window: User<any> = await openEditor({
    Connector: release(version).Connector,
    script: release(version).keeperScript,
  });
  const { spec, ...rest } = requestFor(options);
  const shell = window.shell(await window.backend.open(version === '0.1.0' ? { ...spec, ...rest } : { spec, ...rest }));
  await shell.sees('ready> ');
  return shell;
}

export function environment() {
  const LANG = process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8';
  return { HOME: homeDirectory(), PATH: `${inHome('.local/bin')}:${process.env.PATH}`, LANG };
}

/** Runs the command with no terminal. */
export async function run(args: string[], env = {}, cwd = homeDirectory()) {
  const result = await promisify(execFile)(launcher(), args, { env: { ...environment(), ...env }, cwd }).catch(
    (e) => e,
  );
  return { status: result.code ?? 0, stdout: result.stdout as string, stderr: result.stderr as string };
}

const MODES = [
  ...['alternate_on', 'cursor_flag', 'insert_flag', 'keypad_cursor_flag', 'keypad_flag', 'origin_flag', 'wrap_flag'],
  ...['mouse_any_flag', 'mouse_sgr_flag', 'scroll_region_upper', 'scroll_region_lower', 'pane_tabs', 'pane_title'],
];
let servers = 0;

/** The one pane of a tmux server of its own, with a shell whose prompt is `outer$`. */
export class Pane {
  private readonly socket = inHome(`tmux-${++servers}`);

  static async open(columns = 80, rows = 24): Promise<Pane> {
    const pane = new Pane();
    writeFileSync(inHome('tmux.conf'), 'set -g status off\nset -g history-limit 20000\n');
    const shell = ['env', 'PS1=outer$ ', findTool('bash'), '--norc'];
    const size = ['-x', String(columns), '-y', String(rows)];
    pane.tmux('-f', inHome('tmux.conf'), 'new-session', '-d', ...size, '-c', homeDirectory(), ...shell);
    onCleanUp(() => pane.tmux('kill-server'));
    await pane.sees('outer$');
    return pane;
  }

  tmux(...args: string[]): string {
    return execFileSync(findTool('tmux'), ['-u', '-S', this.socket, ...args], { env: environment(), encoding: 'utf8' });
  }

  get screen(): string {
    return this.tmux('capture-pane', '-p', '-J').replace(/ +$/gm, '').trimEnd();
  }

  /** The scrollback, and the screen. */
  get lines(): string[] {
    return this.tmux('capture-pane', '-p', '-J', '-S', '-').replace(/ +$/gm, '').trimEnd().split('\n');
  }

  get modes(): string {
    return this.format(MODES.map((name) => `${name}=#{${name}}`).join(' '));
  }

  /** The command line's process, which is the only child of the pane's shell. */
  get clientPid(): number {
    const pid = Number(execFileSync('pgrep', ['-P', this.format('#{pane_pid}')], { encoding: 'utf8' }));
    if (!(pid > 1)) throw new Error('The pane runs no one program');
    return pid;
  }

  format(format: string): string {
    return this.tmux('display-message', '-p', format).trim();
  }

  /** Keys by tmux's names for them. */
  press(...keys: string[]): void {
    this.tmux('send-keys', ...keys);
  }

  type(text: string): void {
    this.tmux('send-keys', '-l', text);
  }

  enter(line: string): void {
    this.type(`${line}\r`);
  }

  /** Starts `attach`, and prints its status afterwards. */
  attach(args = ''): void {
    this.enter(`operator-terminal attach ${args}; echo "status $?."`);
  }

  async sees(pattern: string | RegExp): Promise<void> {
    const matches = () => (typeof pattern === 'string' ? this.screen.includes(pattern) : pattern.test(this.screen));
    await until(matches, `${pattern} in tmux`, () => this.screen);
  }

  /** Waits until the pane has the rows and the cursor of the session's screen. */
  async shows(window: User, shell: Shell): Promise<void> {
    const both = async () => {
      const { columns, rows } = shell.state;
      const buffer = new Tab(columns, rows).write(await window.backend.replay(shell.id)).terminal.buffer.active;
      const lines = Array.from({ length: rows }, (_, y) => buffer.getLine(buffer.baseY + y).translateToString(true));
      const shown = this.tmux('capture-pane', '-p', ';', 'display-message', '-p', '#{cursor_x},#{cursor_y}');
      const expected = `${lines.join('\n')}\n${buffer.cursorX},${buffer.cursorY}\n`;
      return [shown, expected].map((text) => text.replace(/ +$/gm, ''));
    };
    const explain = async () => (await both()).join('\nand the session has\n');
    await until(async () => new Set(await both()).size === 1, "the session's screen in tmux", explain);
  }

  async stty(): Promise<string> {
    const file = inHome(`stty-${++servers}`);
    this.enter(`stty -g > ${file}`);
    return until(() => readFileSync(file, 'utf8'), 'the settings of the terminal');
  }
}

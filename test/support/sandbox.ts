import { type ChildProcess, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import which from 'which';
import { QUIET_SETTINGS, type Settings } from './editor-settings';
import { findProcesses, type ProcessRow, signalProcess } from './process-table';
import { waitFor } from './until';

export interface SandboxOptions {
  /** Names of folders to create, or absolute paths. `['alpha']` by default; `[]` is a window with no folder. */
  folders?: string[];
  /** Opens a .code-workspace even for one folder. Several folders always do. */
  multiRoot?: boolean;
  userSettings?: Settings;
  /** Settings of machine scope, such as `operatorTerminal.shellPath`, count only here. */
  machineSettings?: Settings;
  /** Added to the editor's environment. `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  /** Files by their path in HOME, such as `.bashrc`. */
  homeFiles?: Record<string, string>;
  /** Files by their path beside the folders, such as `alpha/.vscode/settings.json`. */
  files?: Record<string, string>;
  /** These two are absolute, or relative to the temporary root. */
  homeDir?: string;
  userDataDir?: string;
}

const undisposed = new Set<Sandbox>();

/** The temporary directories of one editor, and the processes that run in them. */
export class Sandbox {
  // Short, because a socket's path has room for about a hundred bytes.
  readonly root = realpathSync(mkdtempSync(join(process.platform === 'darwin' ? '/tmp' : tmpdir(), 'ot-')));
  readonly extensionsDir = join(this.root, 'extensions');
  readonly home: string;
  readonly userDataDir: string;
  readonly folders: string[];
  /** The folder or .code-workspace file to open. */
  readonly workspace: string | undefined;
  readonly userSettings: Settings;
  readonly env: NodeJS.ProcessEnv;
  private readonly tmp = join(this.root, 'tmp');
  private readonly children = new Set<ChildProcess>();
  private workspaceFiles = 0;

  constructor(options: SandboxOptions) {
    cleanUpOnExit();
    undisposed.add(this);
    this.home = resolve(this.root, options.homeDir ?? 'home');
    this.userDataDir = resolve(this.root, options.userDataDir ?? 'data');
    for (const directory of [this.home, this.tmp, this.extensionsDir]) mkdirSync(directory, { recursive: true });
    this.folders = (options.folders ?? ['alpha']).map((name) => this.folder(name));
    this.workspace = this.workspaceOf(this.folders, options.multiRoot);

    this.userSettings = { ...QUIET_SETTINGS, ...options.userSettings };
    writeFiles(this.userDataDir, {
      'User/settings.json': JSON.stringify(this.userSettings, null, 2),
      'Machine/settings.json': JSON.stringify(options.machineSettings ?? {}, null, 2),
    });
    writeFiles(this.home, options.homeFiles);
    writeFiles(this.root, options.files);

    // Nothing else is inherited, so that a test does not depend on the terminal it was started from.
    const { PATH, USER, LOGNAME } = process.env;
    const LANG = process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8';
    // macOS's own bash is 3.2, which is too old for shell integration.
    const SHELL = process.platform === 'darwin' ? which.sync('bash') : '/bin/bash';
    this.env = { PATH, USER, LOGNAME, LANG, HOME: this.home, TMPDIR: this.tmp, SHELL, ...options.env };
  }

  /** The path of a folder, which is created if need be. */
  folder(name: string): string {
    const path = resolve(this.root, name);
    mkdirSync(path, { recursive: true });
    return path;
  }

  workspaceOf(names: string[], multiRoot = false): string | undefined {
    const paths = names.map((name) => this.folder(name));
    if (paths.length <= 1 && !multiRoot) return paths[0];
    const file = join(this.root, `project${this.workspaceFiles++ || ''}.code-workspace`);
    writeFileSync(file, JSON.stringify({ folders: paths.map((path) => ({ path })) }, null, 2));
    return file;
  }

  spawn([program, ...args]: string[], env: NodeJS.ProcessEnv = {}): ChildProcess {
    const child = spawn(program, args, { env: { ...this.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
    this.children.add(child);
    child.on('exit', () => this.children.delete(child));
    return child;
  }

  processes(): ProcessRow[] {
    const roots = [...this.children].flatMap((child) => child.pid ?? []);
    // A home directory given from outside may be in use by processes that are not ours.
    const ownHome = this.home.startsWith(`${this.root}/`) ? [`HOME=${this.home}`] : [];
    return findProcesses(roots, [`TMPDIR=${this.tmp}`, ...ownHome]);
  }

  async dispose(): Promise<void> {
    await waitFor(() => this.killProcesses() === 0, "the editor's processes to end", {
      explain: () => this.processes(),
    });
    this.remove();
  }

  killProcesses(): number {
    const processes = this.processes();
    for (const { pid } of processes) signalProcess(pid, 'SIGKILL');
    return processes.length;
  }

  remove(): void {
    undisposed.delete(this);
    if (process.env.OPERATOR_TERMINAL_KEEP) console.log(`Kept ${this.root}`);
    else rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

function writeFiles(directory: string, files: Record<string, string> = {}): void {
  for (const [name, contents] of Object.entries(files)) {
    const path = join(directory, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, contents);
  }
}

let cleansUpOnExit = false;

/** A test that times out, or a run that is interrupted, never reaches its dispose(). */
function cleanUpOnExit(): void {
  if (cleansUpOnExit) return;
  cleansUpOnExit = true;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(130));
  process.on('exit', () => {
    for (const sandbox of undisposed) {
      sandbox.killProcesses();
      sandbox.remove();
    }
  });
}

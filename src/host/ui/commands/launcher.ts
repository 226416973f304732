// The `operator-terminal` program in ~/.local/bin: a script that runs the command line on the editor's own Node.

import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, sep } from 'node:path';
import { TerminalError } from '../../../core/base/errors';
import { userDirectory } from '../../../core/base/paths';

/** The second line of every launcher has this, and then the extension's version. */
const MARK = 'Written by Operator Terminal';
const MARKED = new RegExp(String.raw`^.*\r?\n(?:#|rem) ${MARK} (\S+),`);
/** A launcher is far smaller, so a larger file is another program, and need not be read. */
const MAX_LAUNCHER_BYTES = 16 * 1024;
/** A commit or a version number in a path, which the editor's next update replaces. */
const RELEASE_IN_PATH = /[\da-f]{40}|\d+(?:\.\d+){2}/g;
/** The parts of the extension that the command line needs. */
const PROGRAM = [
  'shell',
  ...['cli.js', 'keeper.js', 'closer.js'].map((file) => `dist/${file}`),
  ...['package.json', 'lib', `prebuilds/${process.platform}-${process.arch}`].map((part) => `dist/node-pty/${part}`),
];

export interface Installation {
  /** The extension's version, and its folder. */
  version: string;
  root: string;
  /** The editor's Node, which on the desktop is Electron. */
  node: string;
}

export function launcherPath(): string {
  return join(homedir(), '.local', 'bin', process.platform === 'win32' ? 'operator-terminal.cmd' : 'operator-terminal');
}

export function installLauncher(installation: Installation): void {
  if (lstatSync(launcherPath(), { throwIfNoEntry: false }) && !installedVersion()) {
    throw new TerminalError(
      'BAD_ARGUMENT',
      '{0} is another program, so it was left as it is. Move it away, and install the command line again.',
      launcherPath(),
    );
  }
  write(installation);
}

/** Brings a launcher that is installed in line with this editor, unless a newer extension in another one wrote it. */
export function refreshLauncher(installation: Installation): void {
  const installed = installedVersion();
  if (installed && installed.localeCompare(installation.version, 'en', { numeric: true }) <= 0) write(installation);
}

function installedVersion(): string | undefined {
  const stats = lstatSync(launcherPath(), { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > MAX_LAUNCHER_BYTES) return undefined;
  return MARKED.exec(readFileSync(launcherPath(), 'utf8'))?.[1];
}

/**
 * The launcher runs a copy of the program, because an update deletes the extension's folder. Each version has its own,
 * since a keeper that `up` has started goes on using its files.
 */
function write({ version, root, node }: Installation): void {
  const copy = join(userDirectory(), 'program', version);
  const mark = `${MARK} ${version}, which keeps this file up to date.`;
  mkdirSync(userDirectory(), { recursive: true, mode: 0o700 });
  for (const part of PROGRAM) copyFiles(join(root, part), join(copy, part));
  // Without this, a package.json in the home directory could make Node take the files for ES modules.
  replaceFile(join(copy, 'package.json'), Buffer.from('{}\n'), 0o600);
  const text = (process.platform === 'win32' ? batchFile : shellScript)(mark, node, join(copy, 'dist', 'cli.js'));
  replaceFile(launcherPath(), Buffer.from(text), 0o755);
}

function copyFiles(from: string, to: string): void {
  const stats = statSync(from, { throwIfNoEntry: false });
  if (stats?.isDirectory()) for (const name of readdirSync(from)) copyFiles(join(from, name), join(to, name));
  else if (stats) replaceFile(to, readFileSync(from), stats.mode);
}

/** In one step, so that the program can be started meanwhile. */
function replaceFile(path: string, contents: Buffer, mode: number): void {
  if (existsSync(path) && readFileSync(path).equals(contents)) return;
  const draft = `${path}.${process.pid}~`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, contents, { mode });
  renameSync(draft, path);
}

function shellScript(mark: string, node: string, script: string): string {
  const quote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
  const current = node.replace(/^(\/snap\/[^/]+)\/[^/]+/, '$1/current');
  return `#!/bin/sh
# ${mark}
run() {
  export OPERATOR_TERMINAL_NODE_OPTIONS="$NODE_OPTIONS"
  unset NODE_OPTIONS
  export ELECTRON_RUN_AS_NODE=1
  exec "$node" ${quote(script)} "$@"
}
node=${quote(current)}
[ -x "$node" ] && run "$@"
# The editor has been updated, and has not run since. Its new Node is in a folder with a name like the old one's.
for node in ${current.split(RELEASE_IN_PATH).map(quote).join('*')}; do
  [ -x "$node" ] && [ -O "$node" ] && run "$@"
done
node=$(command -v node) && run "$@"
echo "operator-terminal: The editor that installed this command has moved. Start it once, or put Node 18 or later on PATH." >&2
exit 1
`;
}

/** The desktop editor's Code.exe is a GUI program that cannot read a console, so only a real node.exe will do. */
function batchFile(mark: string, node: string, script: string): string {
  // cmd.exe reads the file in the console's code page, which may lack the letters of the user's name.
  const quote = (path: string): string => {
    const isInHome = path.toLowerCase().startsWith(homedir().toLowerCase() + sep);
    const rest = (isInHome ? path.slice(homedir().length) : path).replaceAll('%', '%%');
    return `"${isInHome ? '%USERPROFILE%' : ''}${rest}"`;
  };
  const isRealNode = basename(node).toLowerCase() === 'node.exe';
  const lines = [
    '@echo off',
    `rem ${mark}`,
    'setlocal',
    'if defined NODE_OPTIONS set "OPERATOR_TERMINAL_NODE_OPTIONS=%NODE_OPTIONS%"',
    'set NODE_OPTIONS=',
    'set OPERATOR_TERMINAL_NODE=',
    // This searches PATH alone. A bare `node.exe` would run one in the current directory first.
    'for %%n in (node.exe) do set "OPERATOR_TERMINAL_NODE=%%~$PATH:n"',
    ...(isRealNode ? [`if exist ${quote(node)} set "OPERATOR_TERMINAL_NODE=${quote(node).slice(1)}`] : []),
    'if defined OPERATOR_TERMINAL_NODE goto run',
    'echo operator-terminal: This command needs node.exe on PATH. Install Node.js 20 or later from https://nodejs.org. 1>&2',
    'exit /b 1',
    ':run',
    `"%OPERATOR_TERMINAL_NODE%" ${quote(script)} %*`,
  ];
  return `${lines.join('\r\n')}\r\n`;
}

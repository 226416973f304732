// An editor is { kind, label, command }: kind is 'desktop', 'code-server' or 'openvscode-server', and command is
// the argv that starts it.

import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { which } from './commands.mjs';
import { condaPrefix } from './conda.mjs';
import { newestWebEditor } from './newest-editor.mjs';
import { cache } from './paths.mjs';

const WEB_KINDS = ['code-server', 'openvscode-server'];
const HAS_WEB_EDITORS = process.platform !== 'win32';
/** The oldest engine that the manifest allows. */
const OLDEST_VERSION = '1.96.0';
const CONDA_ENTRY_POINTS = {
  'code-server': 'share/code-server',
  'openvscode-server': 'share/openvscode-server/out/server-main.js',
};

/** `choice` is what --editor or OPERATOR_TERMINAL_EDITOR gave. `web` leaves out what a browser cannot drive. */
export async function findEditor({ choice, web = false } = {}) {
  const named = choice ?? process.env.OPERATOR_TERMINAL_EDITOR;
  const usable = (editor) => editor && !(web && editor.kind === 'desktop');
  if (named) {
    const editor = await namedEditor(named);
    if (usable(editor)) return editor;
    if (choice) throw new Error(`This needs code-server or openvscode-server, and ${choice} is neither.`);
  }
  const editor = ['code', ...WEB_KINDS].map(onPath).find(usable) ?? (await fromConda('code-server'));
  if (editor) return editor;
  if (web) throw new Error('This needs code-server. Put it on PATH, or micromamba, which is then used to fetch it.');
  return download('stable');
}

/** Node 18, as the oldest engine has it. Undefined where there is no conda to fetch it. */
export async function oldestNode() {
  return (await fromConda('openvscode-server'))?.command[0];
}

async function namedEditor(name) {
  if (name === 'oldest') return (await fromConda('openvscode-server')) ?? download(OLDEST_VERSION);
  if (name === 'newest') return (HAS_WEB_EDITORS && (await newestWebEditor())) || download('stable');
  if (name === 'desktop') return download('stable');
  if (name === 'desktop-oldest') return download(OLDEST_VERSION);
  const editor = (WEB_KINDS.includes(name) && (await fromConda(name))) || onPath(name) || atPath(resolve(name));
  if (!editor) throw new Error(`No such editor: ${name}`);
  return editor;
}

function onPath(name) {
  const file = which(name);
  // In a remote window's terminal, `code` only forwards to that window.
  return file && basename(dirname(realpathSync(file))) !== 'remote-cli' ? atPath(file) : undefined;
}

function atPath(file) {
  if (!which(file)) return undefined;
  const kind = WEB_KINDS.findLast((name) => basename(file).includes(name)) ?? 'desktop';
  const prefix = resolve(realpathSync(file), '../..');
  if (kind !== 'desktop' && existsSync(join(prefix, 'conda-meta'))) return inPrefix(kind, prefix);
  return { kind, label: basename(file), command: [file] };
}

async function fromConda(kind) {
  const prefix = HAS_WEB_EDITORS ? await condaPrefix(kind) : undefined;
  return prefix && inPrefix(kind, prefix);
}

/** conda-forge's wrappers take whichever Node is on PATH, and code-server's also mangles its arguments. */
function inPrefix(kind, prefix) {
  const label = basename(prefix).startsWith(kind) ? basename(prefix) : kind;
  return { kind, label, command: [join(prefix, 'bin', 'node'), join(prefix, CONDA_ENTRY_POINTS[kind])] };
}

async function download(version) {
  const { downloadAndUnzipVSCode } = await import('@vscode/test-electron');
  const expected = await downloadAndUnzipVSCode({ version, cachePath: join(cache, 'desktop') });
  // On macOS, test-electron 2 expects Contents/MacOS/Electron. Since VS Code 1.131 the one file there has another name.
  const isRenamed = process.platform === 'darwin' && !existsSync(expected);
  const executable = isRenamed ? join(dirname(expected), readdirSync(dirname(expected))[0]) : expected;
  return { kind: 'desktop', label: `desktop-${version}`, command: [executable] };
}

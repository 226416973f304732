import { randomUUID } from 'node:crypto';
import { basename, dirname } from 'node:path';
import * as vscode from 'vscode';
import { WINDOW_SOCKETS, type WindowInfo } from '../../keeper/protocol/wire';
import { inBackground } from '../log';
import { allFolders } from './folders';
import { setting } from './settings';

/** Stored in the editor's global state. */
const PROFILE_TOKEN = 'profileToken';

/** What the keeper needs to know of this window. */
export function describeWindow(context: vscode.ExtensionContext): WindowInfo {
  const folders = allFolders().map((folder) => folder.key);
  const { extensionPath } = context;
  const id = context.extension.id.toLowerCase();
  const isInstalled = basename(extensionPath).startsWith(`${id}-`);
  return {
    workspace: vscode.workspace.workspaceFile?.toString() ?? folders[0],
    profile: profileToken(context.globalState),
    folders,
    isDisabled: !setting('enabled'),
    keepAliveMs: setting('keepAliveMinutes') * 60_000,
    graceMs: setting('disposeGraceMs'),
    sockets: Object.fromEntries(WINDOW_SOCKETS.map((name) => [name, process.env[name]])),
    installation: isInstalled ? { directory: dirname(extensionPath), id } : undefined,
  };
}

/** No API names the editor's profile. But each profile has its own global state, so a random token there identifies it. */
function profileToken(state: vscode.Memento): string {
  const stored = state.get<unknown>(PROFILE_TOKEN);
  if (typeof stored === 'string') return stored;
  const token = randomUUID();
  inBackground(state.update(PROFILE_TOKEN, token));
  return token;
}

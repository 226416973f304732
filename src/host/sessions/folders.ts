import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { TerminalError } from '../../core/base/errors';
import type { Declaration } from '../../core/project/declaration';
import type { SessionState } from '../../core/session/backend';

/** What sessions belong to: a workspace folder, or the home directory when no folder is open. */
export interface Folder {
  /** The same in every window. */
  key: string;
  name: string;
  uri?: vscode.Uri;
  /** Where a new session starts. */
  directory: string;
  /** An entry's variables, for a new shell to have. */
  variables?: Pick<Declaration, 'env' | 'envFile'>;
}

function toFolder({ uri, name }: vscode.WorkspaceFolder): Folder {
  return { key: keyOf(uri), name, uri, directory: uri.fsPath };
}

export function keyOf(uri: vscode.Uri): string {
  return uri.with({ path: uri.path.replace(/(?<=[^:])\/+$/, '') }).toString();
}

export function uriOf(state: SessionState): vscode.Uri | undefined {
  return state.folder ? (folderOf(state)?.uri ?? vscode.Uri.parse(state.folder)) : undefined;
}

export function allFolders(): Folder[] {
  const folders = vscode.workspace.workspaceFolders?.map(toFolder) ?? [];
  return folders.length > 0 ? folders : [{ key: '', name: vscode.l10n.t('Home'), directory: homedir() }];
}

/** Nothing, once the session's folder has left the workspace. */
export function folderOf(state: SessionState): Folder | undefined {
  return allFolders().find((folder) => folder.key === state.folder);
}

export function folderWithKey(key: string): Folder {
  const folder = allFolders().find((candidate) => candidate.key === key);
  if (!folder) throw notInWorkspace(key && vscode.Uri.parse(key).fsPath);
  return folder;
}

/** The workspace folder that holds `uri`, set to start there. */
export function folderAt(uri: vscode.Uri): Folder {
  const folder = vscode.workspace.getWorkspaceFolder(uri);
  if (!folder) throw notInWorkspace(uri.fsPath);
  return { ...toFolder(folder), directory: keyOf(uri) === keyOf(folder.uri) ? folder.uri.fsPath : uri.fsPath };
}

export function notInWorkspace(name: string): TerminalError {
  return new TerminalError(
    'NO_FOLDER',
    'The folder {0} is not in this workspace. Add it to the workspace first.',
    name,
  );
}

/** The active editor's folder, else the only one, else the one that the user picks. */
export async function chooseFolder(): Promise<Folder | undefined> {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input as { uri?: unknown } | undefined;
  const active = vscode.window.activeTextEditor?.document.uri ?? input?.uri;
  const folder = active instanceof vscode.Uri && vscode.workspace.getWorkspaceFolder(active);
  return folder ? toFolder(folder) : askForFolder();
}

/** Asks only if there is a choice. */
export async function askForFolder(): Promise<Folder | undefined> {
  const folders = allFolders();
  if (folders.length === 1) return folders[0];
  const placeHolder = vscode.l10n.t('Choose the folder for the terminal');
  const picked = await vscode.window.showWorkspaceFolderPick({ placeHolder });
  return picked && toFolder(picked);
}

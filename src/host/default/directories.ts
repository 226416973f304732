// Where a new session starts, by the settings that the built-in terminal follows.

import { resolve } from 'node:path';
import * as vscode from 'vscode';
import type { SessionState } from '../../core/session/backend';
import { entryOf } from '../declared/binding';
import type { Services } from '../services';
import { chooseFolder, type Folder, folderAt, folderOf } from '../sessions/folders';
import { isDirectory } from '../../core/base/paths';
import { terminalSetting } from '../sessions/settings';
import { resolveVariables } from '../sessions/variables';

/** The folder, set to start at a path as people write it in settings: perhaps relative, perhaps with variables. */
export function startingAt(folder: Folder, path: string): Folder {
  return { ...folder, directory: resolve(folder.directory, resolveVariables(path, folder)) };
}

/** The folder, set to start at `terminal.integrated.cwd`. Nothing if that is not set. */
export function configuredStart(folder: Folder): Folder | undefined {
  const path = terminalSetting<unknown>('cwd', folder.uri);
  return typeof path === 'string' && path ? startingAt(folder, path) : undefined;
}

/** The workspace folder that holds an absolute path, or else the one that the user means, set to start there. */
export async function folderStartingAt(directory: string): Promise<Folder | undefined> {
  const uri = vscode.Uri.file(directory);
  if (vscode.workspace.getWorkspaceFolder(uri)) return folderAt(uri);
  const folder = await chooseFolder();
  return folder && { ...folder, directory };
}

/** Where a split of a session starts, by `terminal.integrated.splitCwd` or else its entry. Nothing once its folder has left. */
export async function splitStart({ sessions }: Services, parent: SessionState): Promise<Folder | undefined> {
  const folder = folderOf(parent);
  if (folder && parent.isCommand) {
    const { directory = parent.currentDirectory, env, envFile } = entryOf(parent) ?? {};
    return { ...folder, directory: isDirectory(directory) ? directory : folder.directory, variables: { env, envFile } };
  }
  const rule = parent.isOfEarlierRelease ? 'initial' : terminalSetting('splitCwd');
  if (!folder || rule === 'workspaceRoot') return folder;
  const directory = rule === 'initial' ? parent.directory : (await sessions.inspect(parent.id)).currentDirectory;
  return isDirectory(directory) ? { ...folder, directory } : folder;
}

/** Where a split of the active terminal starts, ours or not. Nothing if there is none, or its place is unknown. */
export async function activeSplitStart(services: Services): Promise<Folder | undefined> {
  const parent = services.sessions.find(services.tabs.activeId ?? '');
  if (parent) return splitStart(services, parent);
  const terminal = vscode.window.activeTerminal;
  const directory = terminal?.exitStatus ? undefined : terminal?.shellIntegration?.cwd?.fsPath;
  const isInherited = terminalSetting('splitCwd') === 'inherited';
  return isInherited && directory && isDirectory(directory) ? folderStartingAt(directory) : undefined;
}

// What a session is called. All text that comes from a program or a user goes through `asText` here.

import { homedir } from 'node:os';
import { basename, isAbsolute, relative, sep, win32 } from 'node:path';
import * as vscode from 'vscode';
import type { CommandResult } from '../../core/shell/activity';
import type { SessionState } from '../../core/session/backend';
import { allFolders, folderOf } from './folders';
import { asText } from '../text';

export const MAX_NAME_LENGTH = 80;
/** A longer path would push the command out of a side bar, so only its last part is shown. */
const MAX_PATH_LENGTH = 16;

export function shellNameOf(state: SessionState): string {
  return win32.basename(state.shell).replace(/\.exe$/i, '');
}

/** The short name that a tab shows. */
export function nameOf(state: SessionState): string {
  const candidates = [state.name, state.title, state.program, shellNameOf(state)];
  return candidates.map((name) => asText(name ?? '', MAX_NAME_LENGTH)).find(Boolean) ?? '';
}

/** The editor adds the folder to a tab's label in a multi-root workspace, but knows nothing of one that has left. */
export function tabLabelOf(state: SessionState): string {
  return state.name || folderOf(state) ? nameOf(state) : `${nameOf(state)} · ${folderNameOf(state)}`;
}

/** What the view, the picker, questions and notifications call a session: its name, or else `web: npm run dev`. */
export function labelOf(state: SessionState): string {
  const name = asText(state.name ?? '', MAX_NAME_LENGTH);
  if (name) return name;
  const directory = shortDirectory(state.currentDirectory, folderOf(state)?.directory ?? state.directory);
  return joinLabel(directory, commandInLabelOf(state) ?? shellNameOf(state));
}

/** The label where no folder's row is above it. In a multi-root workspace, an unnamed session's folder follows. */
export function qualifiedLabelOf(state: SessionState): string {
  return !state.name && allFolders().length > 1 ? `${labelOf(state)} (${folderNameOf(state)})` : labelOf(state);
}

/** The qualified label, with its folder or its process added if another of `all` has the same. */
export function distinctLabelOf(state: SessionState, all: SessionState[]): string {
  const label = qualifiedLabelOf(state);
  const twins = all.filter((other) => other.id !== state.id && !other.exit && qualifiedLabelOf(other) === label);
  if (twins.length === 0) return label;
  if (twins.every(({ folder }) => folder !== state.folder)) return `${label} (${folderNameOf(state)})`;
  return state.pid ? vscode.l10n.t('{0} (process {1})', label, state.pid) : label;
}

/** The command that stands for a session without a name. A finished one stays until its result has been seen. */
export function commandInLabelOf(state: SessionState): string | undefined {
  if (asText(state.name ?? '')) return undefined;
  return state.command || state.jobs.at(0)?.command || unseenResultOf(state)?.line || undefined;
}

/** How the last command ended, unless the user has seen that or the session has moved on. */
export function unseenResultOf(state: SessionState): CommandResult | undefined {
  return state.hasUnseenResult && !state.exit && !state.command ? state.lastCommand : undefined;
}

export function folderNameOf(state: SessionState): string {
  const folder = folderOf(state);
  if (folder || !state.folder) return asText(folder?.name ?? state.folderName, MAX_NAME_LENGTH);
  return vscode.l10n.t('{0} (removed from workspace)', asText(state.folderName, MAX_NAME_LENGTH));
}

export function joinLabel(directory: string, command: string): string {
  return asText(directory && command ? `${directory}: ${command}` : directory || command, MAX_NAME_LENGTH);
}

/** Empty for the folder itself, whose name is already in the row above. */
export function shortDirectory(directory: string, folder: string): string {
  const path = relative(folder, directory);
  const isInside = !isAbsolute(path) && path.split(sep)[0] !== '..';
  if (isInside && path.length <= MAX_PATH_LENGTH) return path;
  return directory === homedir() ? '~' : basename(directory) || directory;
}

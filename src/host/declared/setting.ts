// Reads and writes a folder's `operatorTerminal.sessions` setting.

import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { TerminalError } from '../../core/base/errors';
import type { SessionState } from '../../core/session/backend';
import { DECLARED_SETTING, SECTION } from '../ids';
import {
  type DeclaredSession,
  type Entry,
  missingDirectory,
  notAList,
  parseDeclared,
  type ParsedSetting,
  portableDirectory,
} from './entries';
import { allFolders, type Folder, isDirectory } from '../sessions/folders';
import { recipeOf } from './recipe';
import { resolveVariables } from '../sessions/variables';

/** The parsed setting by folder, which every row and every change of a session's state asks for. */
const parsed = new Map<string, ParsedSetting>();
// These listeners are added as the module loads, so that they run before any listener that reads the setting.
// Variables such as `${config:…}` and `${file}` tie the result to other settings and to the active editor.
vscode.workspace.onDidChangeConfiguration(() => parsed.clear());
vscode.workspace.onDidChangeWorkspaceFolders(() => parsed.clear());
vscode.window.onDidChangeActiveTextEditor(() => parsed.clear());

/** In the setting's order. Callers share the result, and must not change it. */
export function declaredIn(folder: Folder): DeclaredSession[] {
  return parse(folder).declared;
}

/** An entry whose directory is missing is among these and keeps its row too, since a build may yet make that. */
export function problemsIn(folder: Folder): TerminalError[] {
  const { declared, problems } = parse(folder);
  return [...problems, ...declared.filter(({ directory }) => !isDirectory(directory)).map(missingDirectory)];
}

/** Appends the sessions that are not yet declared, and returns the name that each of those has in the setting. */
export async function declare(folder: Folder, states: SessionState[]): Promise<Map<string, string>> {
  const existing = settingOf(folder).get<unknown>(DECLARED_SETTING);
  if (!Array.isArray(existing)) throw notAList();
  const declaredNames = existing.map((entry) => String((entry as Partial<Entry> | null)?.name).trim());
  const added = states.filter(({ name }) => !name || !declaredNames.includes(name));
  const taken = new Set(declaredNames);
  const names = new Map<string, string>();
  const entries: Entry[] = [];
  // The named ones first, so that a name that is made up cannot take theirs.
  for (const state of [...added.filter(({ name }) => name), ...added.filter(({ name }) => !name)]) {
    const { name: given, directory, command, icon, color } = recipeOf(state);
    const name = unusedName(given ?? nameFor(state, directory, folder), taken);
    taken.add(name);
    names.set(state.id, name);
    entries.push({ name, directory: portableDirectory(directory, folder.directory), command, icon, color });
  }
  const target = folder.uri ? vscode.ConfigurationTarget.WorkspaceFolder : vscode.ConfigurationTarget.Global;
  if (entries.length > 0) await settingOf(folder).update(DECLARED_SETTING, [...existing, ...entries], target);
  return names;
}

function settingOf(folder: Folder): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration(SECTION, folder.uri ?? null);
}

function parse({ key }: Folder): ParsedSetting {
  // The caller's `Folder` may be set to start in a subfolder, but an entry's paths are relative to the folder itself.
  const folder = parsed.has(key) ? undefined : allFolders().find((candidate) => candidate.key === key);
  if (folder) {
    const value = settingOf(folder).get<unknown>(DECLARED_SETTING);
    parsed.set(
      key,
      parseDeclared(value, folder.directory, (text) => resolveVariables(text, folder)),
    );
  }
  return parsed.get(key) ?? { declared: [], problems: [] };
}

function nameFor(state: SessionState, directory: string, folder: Folder): string {
  return (directory !== folder.directory && basename(directory)) || state.program || basename(state.shell);
}

function unusedName(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted} ${number}`;
  return name;
}

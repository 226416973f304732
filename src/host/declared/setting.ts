// Reads a folder's `operatorTerminal.sessions` setting.

import * as vscode from 'vscode';
import type { TerminalError } from '../../core/base/errors';
import { allFolders, type Folder } from '../sessions/folders';
import { isDirectory } from '../../core/base/paths';
import { resolveVariables } from '../sessions/variables';
import { type DeclaredSession, missingDirectory, parseDeclared, type ParsedSetting } from '../../core/project/entries';
import { ENV_FILE_KEY, SETTING_KEY } from './settings-text';

/** The parsed setting by folder, which every row and every change of a session's state asks for. */
const parsed = new Map<string, ParsedSetting>();
/** Whether any entry has a variable such as `${file}`, which depends on the active editor. */
let followsEditor = false;
// These listeners are added as the module loads, so that they run before any listener that reads the setting.
// A variable such as `${config:…}` ties the result to other settings too.
vscode.workspace.onDidChangeConfiguration(() => parsed.clear());
vscode.workspace.onDidChangeWorkspaceFolders(() => parsed.clear());
vscode.window.onDidChangeActiveTextEditor(() => followsEditor && parsed.clear());

export function affectsEntries(event: vscode.ConfigurationChangeEvent): boolean {
  return event.affectsConfiguration(SETTING_KEY) || event.affectsConfiguration(ENV_FILE_KEY);
}

/** In the setting's order. Callers share the result, and must not change it. */
export function declaredIn(folder: Folder): DeclaredSession[] {
  return parse(folder).declared;
}

/** An entry whose directory is missing is among these and keeps its row too, since a build may yet make that. */
export function problemsIn(folder: Folder): TerminalError[] {
  const { declared, problems } = parse(folder);
  return [...problems, ...declared.filter(({ directory }) => !isDirectory(directory)).map(missingDirectory)];
}

function parse({ key }: Folder): ParsedSetting {
  // The caller's `Folder` may be set to start in a subfolder, but an entry's paths are relative to the folder itself.
  const folder = parsed.has(key) ? undefined : allFolders().find((candidate) => candidate.key === key);
  if (folder) {
    const settings = vscode.workspace.getConfiguration(undefined, folder.uri ?? null);
    const [value, envFile] = [settings.get<unknown>(SETTING_KEY), settings.get<unknown>(ENV_FILE_KEY)];
    followsEditor ||= /\$\{(file|relativeFile)/.test(JSON.stringify([value, envFile]));
    const resolve = (text: string): string => resolveVariables(text, folder);
    parsed.set(key, parseDeclared(value, folder.directory, resolve, envFile));
  }
  return parsed.get(key) ?? { declared: [], problems: [] };
}

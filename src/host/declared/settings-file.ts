// Opens and changes the file that holds a folder's declared sessions. The editor's own way of changing a setting
// would write the whole list anew and lose its comments, so this edits the file as a document.

import { accessSync, constants, existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { errnoOf, TerminalError } from '../../core/base/errors';
import { nextEvent } from '../editor/next-event';
import type { Folder } from '../sessions/folders';
import { type Entry, notAList } from '../../core/project/entries';
import { entriesIn, insertionsFor, lineOf, offsetOfEntry, offsetOfSetting, SETTING_KEY } from './settings-text';

/** The editor reports an edit, or reads saved settings again, well within this time. */
const EDITOR_MS = 3000;

/** It is all comments, so that it declares nothing until the user has made it their own. */
const EXAMPLE = [
  { name: 'db', command: 'docker compose up db', ready: { port: 5432 } },
  { name: 'web', command: 'npm run dev', directory: 'web', dependsOn: ['db'] },
].map((entry) => `// ${lineOf(entry)},`);

/**
 * The folder's entries, with any that are not saved yet, and unchecked. Throws if its settings file is in no state
 * to be added to.
 */
export async function writtenEntries(folder: Folder): Promise<unknown[]> {
  const uri = fileOf(folder);
  const document = uri && existsSync(uri.fsPath) ? await documentAt(uri) : undefined;
  return (document && entriesIn(document.getText(), document.fileName)) ?? inheritedEntries(folder);
}

/**
 * Adds the entries, and any value for the folder's `envFile`, and shows them. Resolves to false if they wait in a file
 * that has unsaved changes of the user's.
 */
export async function addEntries(folder: Folder, entries: Entry[], envFile?: unknown): Promise<boolean> {
  const uri = fileOf(folder);
  if (!uri) {
    // No API gives the path of the user's settings file, so here the editor writes the list, without its comments.
    const list = [...inheritedEntries(folder), ...entries];
    await vscode.workspace.getConfiguration().update(SETTING_KEY, list, vscode.ConfigurationTarget.Global);
    await openSetting(folder);
    return true;
  }
  const document = await documentAt(uri);
  // A list in the folder's file hides one in the workspace's or the user's settings, so those entries are copied in.
  const copied = entriesIn(document.getText(), document.fileName) ? [] : inheritedEntries(folder);
  const lines = [...copied, ...entries].map((entry, index, all) => lineOf(entry) + (index < all.length - 1 ? ',' : ''));
  const isSaved = await insert(document, lines, envFile);
  const isInForce = (): boolean => {
    const value = vscode.workspace.getConfiguration(undefined, folder.uri ?? null).get<unknown>(SETTING_KEY);
    return Array.isArray(value) && value.some((entry: Partial<Entry> | null) => entry?.name === entries.at(-1)?.name);
  };
  if (isSaved && entries.length > 0 && !isInForce()) {
    await nextEvent(vscode.workspace.onDidChangeConfiguration, EDITOR_MS, isInForce);
  }
  await show(document);
  return isSaved;
}

/** Opens the setting, with an example if it has no entry and a folder is open. */
export async function openWithExample(folder: Folder): Promise<void> {
  const uri = fileOf(folder);
  if (!uri || (await writtenEntries(folder)).length > 0) return openSetting(folder);
  const document = await documentAt(uri);
  if (!document.getText().includes(EXAMPLE[0])) await insert(document, EXAMPLE);
  await show(document);
}

/** Opens the file from which the folder has its list now: its own, the workspace's or the user's. */
export async function openSetting(folder: Folder): Promise<void> {
  const { workspaceFolderValue, workspaceValue, globalValue } = inspect(folder);
  const uri = fileOf(folder);
  const isInherited = workspaceFolderValue === undefined && (workspaceValue ?? globalValue) !== undefined;
  if (uri && !isInherited) return show(await documentAt(uri));
  if (workspaceValue !== undefined) return vscode.commands.executeCommand('workbench.action.openWorkspaceSettingsFile');
  await vscode.commands.executeCommand('workbench.action.openSettingsJson', { revealSetting: { key: SETTING_KEY } });
}

/** Opens the setting with the cursor on the name of an entry. */
export async function openEntry(folder: Folder, name: string): Promise<void> {
  await openSetting(folder);
  const editor = vscode.window.activeTextEditor;
  const offset = editor && offsetOfEntry(editor.document.getText(), name);
  if (!editor || offset === undefined) return;
  const start = editor.document.positionAt(offset);
  editor.selection = new vscode.Selection(start, start);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}

function fileOf({ uri }: Folder): vscode.Uri | undefined {
  return uri && vscode.Uri.joinPath(uri, '.vscode', 'settings.json');
}

function inspect({ uri }: Folder): { workspaceFolderValue?: unknown; workspaceValue?: unknown; globalValue?: unknown } {
  return vscode.workspace.getConfiguration(undefined, uri ?? null).inspect(SETTING_KEY) ?? {};
}

function inheritedEntries(folder: Folder): unknown[] {
  const { workspaceValue, globalValue } = inspect(folder);
  // With a single folder, the workspace's settings are that folder's file.
  const value = (vscode.workspace.workspaceFile && workspaceValue) ?? globalValue ?? [];
  if (!Array.isArray(value)) throw notAList();
  return value;
}

/** The file is made if it is missing. */
async function documentAt(uri: vscode.Uri): Promise<vscode.TextDocument> {
  if (!existsSync(uri.fsPath)) {
    const creation = new vscode.WorkspaceEdit();
    creation.createFile(uri, { ignoreIfExists: true });
    if (!(await vscode.workspace.applyEdit(creation))) throw cannotWrite(uri.fsPath);
  }
  return vscode.workspace.openTextDocument(uri);
}

/** Resolves to whether the file was saved. The user's own unsaved changes are theirs to save. */
async function insert(document: vscode.TextDocument, lines: string[], envFile?: unknown): Promise<boolean> {
  const { uri, fileName, isDirty } = document;
  if (isReadOnly(fileName)) throw cannotWrite(fileName);
  const text = document.getText();
  const edit = new vscode.WorkspaceEdit();
  for (const { offset, content } of insertionsFor(text, fileName, lines, envFile)) {
    edit.insert(uri, document.positionAt(offset), content);
  }
  if (!(await vscode.workspace.applyEdit(edit))) throw cannotWrite(fileName);
  // A document that the editor holds read-only takes the edit, but never counts as changed and is never saved.
  const isWritable = (): boolean => document.isDirty;
  if (!isWritable() && !(await nextEvent(vscode.workspace.onDidChangeTextDocument, EDITOR_MS, isWritable))) {
    const undoing = new vscode.WorkspaceEdit();
    undoing.replace(uri, new vscode.Range(0, 0, document.lineCount, 0), text);
    await vscode.workspace.applyEdit(undoing);
    throw cannotWrite(fileName);
  }
  return !isDirty && ((await document.save()) || !document.isDirty);
}

async function show(document: vscode.TextDocument): Promise<void> {
  const start = document.positionAt(offsetOfSetting(document.getText()));
  await vscode.window.showTextDocument(document, { preview: false, selection: new vscode.Range(start, start) });
}

function isReadOnly(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return false;
  } catch (error) {
    return errnoOf(error) !== 'ENOENT';
  }
}

function cannotWrite(path: string): TerminalError {
  return new TerminalError(
    'BAD_ARGUMENT',
    'The settings file cannot be written, so nothing was added. Check that {0} and its directory are not read-only.',
    path,
  );
}

import { homedir } from 'node:os';
import * as path from 'node:path';
import * as vscode from 'vscode';
import { substitute } from '../../core/launch/environment';
import type { Folder } from './folders';

/** Replaces each `${...}` that we know, such as `${workspaceFolder}` or `${env:HOME}`, and leaves the others. */
export function resolveVariables(text: string, folder: Folder): string {
  return substitute(text, (variable) => resolveVariable(variable, folder));
}

/** The value of what stands inside a `${...}`. */
export function resolveVariable(variable: string, folder: Folder): string | undefined {
  const [, name, argument = ''] = /^([^:]*)(?::(.*))?$/s.exec(variable) ?? [];
  if (name === 'env') return Object.hasOwn(process.env, argument) ? process.env[argument] : '';
  if (name === 'config') {
    const value = vscode.workspace.getConfiguration(undefined, folder.uri).get<unknown>(argument);
    return ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : undefined;
  }
  const named = vscode.workspace.workspaceFolders?.find((candidate) => candidate.name === argument);
  const root = (argument ? named?.uri : folder.uri)?.fsPath;
  const document = vscode.window.activeTextEditor?.document.uri;
  const file = document?.fsPath;
  return new Map([
    ['workspaceFolder', root],
    ['workspaceRoot', root],
    ['cwd', root],
    ['workspaceFolderBasename', root && path.basename(root)],
    ['workspaceRootFolderName', root && path.basename(root)],
    ['file', file],
    ['fileBasename', file && path.basename(file)],
    ['fileBasenameNoExtension', file && path.parse(file).name],
    ['fileExtname', file && path.extname(file)],
    ['fileDirname', file && path.dirname(file)],
    ['fileWorkspaceFolder', document && vscode.workspace.getWorkspaceFolder(document)?.uri.fsPath],
    ['relativeFile', file && root && path.relative(root, file)],
    ['relativeFileDirname', file && root && (path.relative(root, path.dirname(file)) || '.')],
    ['userHome', homedir()],
    ['execPath', process.execPath],
    ['pathSeparator', path.sep],
    ['/', path.sep],
  ]).get(name);
}

// The editor's `${...}` variables, as far as they mean anything without an editor.

import { homedir } from 'node:os';
import { sep } from 'node:path';
import { substitute } from '../core/launch/environment';
import type { Folder } from './folder';

const OF_THE_EDITOR =
  /^(?:(?:file|relativeFile)(?:[A-Z]\w*)?|lineNumber|columnNumber|selectedText|execPath|defaultBuildTask|(?:config|command|input|workspaceFolder\w*|workspaceRoot\w*|cwd):.*)$/s;

/** The value of what stands inside a `${...}`. */
export function resolveVariable(variable: string, folder: Folder): string | undefined {
  const [, name, argument = ''] = /^([^:]*)(?::(.*))?$/s.exec(variable) ?? [];
  if (name === 'env') return Object.hasOwn(process.env, argument) ? process.env[argument] : '';
  if (name === 'config') {
    const value = folder.setting(argument);
    return ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : undefined;
  }
  if (argument && argument !== folder.name) return undefined;
  return new Map([
    ['workspaceFolder', folder.directory],
    ['workspaceRoot', folder.directory],
    ['cwd', folder.directory],
    ['workspaceFolderBasename', folder.name],
    ['workspaceRootFolderName', folder.name],
    ['userHome', homedir()],
    ['pathSeparator', sep],
    ['/', sep],
  ]).get(name);
}

/** The first variable in some settings that only an editor can resolve, such as `${file}`. */
export function editorVariableIn(settings: unknown, folder: Folder): string | undefined {
  let found: string | undefined;
  substitute(JSON.stringify(settings), (name) => {
    if (OF_THE_EDITOR.test(name) && resolveVariable(name, folder) === undefined) found ??= `\${${name}}`;
    return undefined;
  });
  return found;
}

// The shells that `up` starts: the caller's own, with the caller's environment.

import { join } from 'node:path';
import { buildEnvironment } from '../core/launch/environment';
import { resolveShell } from '../core/launch/shell';
import type { Declaration } from '../core/project/declaration';
import type { Launch } from '../core/pty/pty';
import type { Folder } from './folder';
import { resolveVariable } from './variables';

const PLATFORM = process.platform === 'win32' ? 'windows' : process.platform === 'darwin' ? 'osx' : 'linux';

/** A file of the package, by its path from dist/, where this program is. */
export function packageFile(path: string): string {
  return join(__dirname, path);
}

export function launchOf(folder: Folder, { directory, env: sessionOverrides }: Declaration): Launch {
  // The extension's launcher keeps NODE_OPTIONS from this program under another name.
  const { OPERATOR_TERMINAL_NODE_OPTIONS: nodeOptions, ...base } = process.env;
  const env = buildEnvironment({
    base: { NODE_OPTIONS: nodeOptions || undefined, ...base },
    overrides: { ...(folder.setting(`terminal.integrated.env.${PLATFORM}`) as object) },
    sessionOverrides,
    variables: (name) => resolveVariable(name, folder),
    editorVersion: '',
    language: 'en',
    detectLocale: 'off',
  });
  // Start-up files that see these call the editor's `code`, which need not be installed.
  delete env.TERM_PROGRAM;
  delete env.TERM_PROGRAM_VERSION;
  const files = { ptyRoots: [packageFile('node-pty')], closer: packageFile('closer.js') };
  return { shell: resolveShell('', process.env), args: [], env, directory, ...files };
}

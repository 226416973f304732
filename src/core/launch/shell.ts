import { accessSync, constants, lstatSync, statSync, type Stats } from 'node:fs';
import * as path from 'node:path';
import { errnoOf, TerminalError } from '../base/errors';

type Fault = 'relative' | 'missing' | 'directory' | 'notExecutable';

/**
 * The shell to start. It is checked here because node-pty does not throw for a bad one: it forks, fails to exec,
 * and reports an exit like any other.
 */
export function resolveShell(
  shellPath: string,
  env: NodeJS.ProcessEnv,
  platform: NodeJS.Platform = process.platform,
): string {
  const windows = platform === 'win32';
  if (shellPath !== '') {
    const fault = faultOf(shellPath, windows);
    if (fault) throw refusal(fault, shellPath);
    return shellPath;
  }
  const candidates = windows ? windowsShells(env) : [env.SHELL ?? '', '/bin/bash', '/bin/sh'];
  const shell = candidates.find((candidate) => !faultOf(candidate, windows));
  if (shell) return shell;
  throw new TerminalError(
    'NO_SHELL',
    'No shell was found. Set operatorTerminal.shellPath to the absolute path of one.',
  );
}

function windowsShells(env: NodeJS.ProcessEnv): string[] {
  // Only process.env itself ignores case. A copy of it does not.
  const get = (name: string): string =>
    Object.entries(env).find(([key]) => key.toUpperCase() === name.toUpperCase())?.[1] ?? '';
  // An unset variable gives a relative path, which is then passed over like any other.
  return [
    path.join(get('ProgramW6432'), 'PowerShell', '7', 'pwsh.exe'),
    path.join(get('ProgramFiles'), 'PowerShell', '7', 'pwsh.exe'),
    path.join(get('ProgramFiles(x86)'), 'PowerShell', '7', 'pwsh.exe'),
    path.join(get('LocalAppData'), 'Microsoft', 'WindowsApps', 'pwsh.exe'),
    ...get('Path')
      .split(';')
      .map((directory) => path.join(directory.replaceAll('"', ''), 'pwsh.exe')),
    path.join(get('SystemRoot'), 'System32', 'WindowsPowerShell', 'v1.0', 'powershell.exe'),
    get('ComSpec'),
  ];
}

function faultOf(file: string, windows: boolean): Fault | undefined {
  if (!(windows ? path.win32 : path.posix).isAbsolute(file)) return 'relative';
  let stats: Stats;
  try {
    stats = statSync(file);
  } catch (error) {
    if (errnoOf(error) !== 'EACCES') return 'missing';
    return windows && isStoreAlias(file) ? undefined : 'notExecutable';
  }
  if (stats.isDirectory()) return 'directory';
  const executable = windows ? /\.(exe|com|bat|cmd)$/i.test(file) : mayExecute(file);
  return stats.isFile() && executable ? undefined : 'notExecutable';
}

/** A Microsoft Store app is started through a link whose target may be run, but not looked at. */
function isStoreAlias(file: string): boolean {
  try {
    return !lstatSync(file).isDirectory();
  } catch {
    return false;
  }
}

function mayExecute(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function refusal(fault: Fault, file: string): TerminalError {
  switch (fault) {
    case 'relative':
      return new TerminalError(
        'NO_SHELL',
        'The shell "{0}" is a relative path. Set operatorTerminal.shellPath to an absolute one.',
        file,
      );
    case 'missing':
      return new TerminalError('NO_SHELL', 'The shell "{0}" does not exist. Check operatorTerminal.shellPath.', file);
    case 'directory':
      return new TerminalError('NO_SHELL', 'The shell "{0}" is a directory. Check operatorTerminal.shellPath.', file);
    case 'notExecutable':
      return new TerminalError(
        'NO_SHELL',
        'The shell "{0}" is not executable. Check operatorTerminal.shellPath.',
        file,
      );
  }
}

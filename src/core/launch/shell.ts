import { accessSync, closeSync, constants, lstatSync, openSync, readSync, statSync, type Stats } from 'node:fs';
import * as path from 'node:path';
import { errnoOf, TerminalError } from '../base/errors';

/** Why a file cannot be the shell. */
type Fault =
  { kind: 'relative' | 'missing' | 'directory' | 'notExecutable' } | { kind: 'noInterpreter'; interpreter: string };

/** Linux reads no more of a script's `#!` line than this. */
const SHEBANG_BYTES = 256;

/**
 * The shell to start. It is checked here because node-pty does not throw for a bad one: it forks, fails to exec,
 * and reports an exit like any other.
 */
export function resolveShell(
  shellPath: string,
  env: NodeJS.ProcessEnv,
  platform: NodeJS.Platform = process.platform,
): string {
  if (shellPath !== '') {
    const fault = faultOf(shellPath, platform);
    if (fault) throw errorFor(fault, shellPath);
    return shellPath;
  }
  const candidates =
    platform === 'win32'
      ? [...powerShellPaths(env), windowsVariable(env, 'ComSpec')]
      : [env.SHELL ?? '', '/bin/bash', '/bin/sh'];
  const shell = candidates.find((candidate) => !faultOf(candidate, platform));
  if (shell) return shell;
  throw new TerminalError(
    'NO_SHELL',
    'No shell was found. Set operatorTerminal.shellPath to the absolute path of one.',
  );
}

/** Only process.env itself ignores case on Windows. A copy of it does not. */
export function windowsVariable(env: NodeJS.ProcessEnv, name: string): string {
  return Object.entries(env).find(([key]) => key.toUpperCase() === name.toUpperCase())?.[1] ?? '';
}

export function windowsDirectories(env: NodeJS.ProcessEnv): string[] {
  return windowsVariable(env, 'Path').replaceAll('"', '').split(';');
}

/** Where PowerShell may be on Windows, best first. */
export function powerShellPaths(env: NodeJS.ProcessEnv): string[] {
  const get = (name: string): string => windowsVariable(env, name);
  // An unset variable gives a relative path, which is then passed over like any other.
  return [
    path.join(get('ProgramW6432'), 'PowerShell', '7', 'pwsh.exe'),
    path.join(get('ProgramFiles'), 'PowerShell', '7', 'pwsh.exe'),
    path.join(get('ProgramFiles(x86)'), 'PowerShell', '7', 'pwsh.exe'),
    path.join(get('LocalAppData'), 'Microsoft', 'WindowsApps', 'pwsh.exe'),
    ...windowsDirectories(env).map((directory) => path.join(directory, 'pwsh.exe')),
    path.join(get('SystemRoot'), 'System32', 'WindowsPowerShell', 'v1.0', 'powershell.exe'),
  ];
}

export function faultOf(file: string, platform: NodeJS.Platform): Fault | undefined {
  const windows = platform === 'win32';
  if (!(windows ? path.win32 : path.posix).isAbsolute(file)) return { kind: 'relative' };
  let stats: Stats;
  try {
    stats = statSync(file);
  } catch (error) {
    if (errnoOf(error) !== 'EACCES') return { kind: 'missing' };
    return windows && isStoreAlias(file) ? undefined : { kind: 'notExecutable' };
  }
  if (stats.isDirectory()) return { kind: 'directory' };
  const executable = windows ? /\.(exe|com|bat|cmd)$/i.test(file) : mayExecute(file);
  if (!stats.isFile() || !executable) return { kind: 'notExecutable' };
  const interpreter = windows ? undefined : interpreterOf(file);
  return interpreter && !mayExecute(interpreter) ? { kind: 'noInterpreter', interpreter } : undefined;
}

/** The program on a script's `#!` line. As for the kernel, the CR of a Windows line ending is part of its name. */
function interpreterOf(file: string): string | undefined {
  const start = Buffer.alloc(SHEBANG_BYTES);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    return /^#![ \t]*([^ \t\n\0]+)/.exec(start.toString('utf8', 0, readSync(descriptor, start)))?.[1];
  } catch {
    // A program may be executable and not readable.
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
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

function errorFor(fault: Fault, file: string): TerminalError {
  switch (fault.kind) {
    case 'noInterpreter':
      return new TerminalError(
        'NO_SHELL',
        'The shell "{0}" is a script whose interpreter "{1}" is missing or not executable. Correct its first line, or check operatorTerminal.shellPath.',
        file,
        fault.interpreter.replaceAll('\r', '\\r'),
      );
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

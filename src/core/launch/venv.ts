import { existsSync } from 'node:fs';
import * as path from 'node:path';
import type { LateChange } from './after-startup';
import type { Environment } from './environment';
import { keyIn } from './variables';

const PROGRAMS = process.platform === 'win32' ? 'Scripts' : 'bin';

/** The Python virtual environment that `selected` is, or is the interpreter of. A conda environment is not one. */
export function findVenv(selected: string): string | undefined {
  if (!path.isAbsolute(selected)) return undefined;
  return [selected, path.resolve(selected, '..', '..')].find((directory) => {
    const has = (...names: string[]): boolean => existsSync(path.join(directory, ...names));
    // virtualenv wrote no pyvenv.cfg before version 20.
    return has('pyvenv.cfg') || (has(PROGRAMS, 'activate') && !has('conda-meta'));
  });
}

/** Whether there is a `.venv` or `venv` in `directory`, or above it as far as `top`. */
export function hasVenvUpTo(directory: string, top: string): boolean {
  if (['.venv', 'venv'].some((name) => existsSync(path.join(directory, name)))) return true;
  const parent = path.dirname(directory);
  return path.relative(top, directory) !== '' && parent !== directory && hasVenvUpTo(parent, top);
}

/**
 * Sets what the venv's `activate` script would, without running a script from the repository. A start-up file may
 * put another Python ahead on PATH, so there is also a change to make after those files.
 */
export function enterVenv(outside: Environment, venv: string): { env: Environment; lateChanges: LateChange[] } {
  const name = keyIn(outside, 'PATH');
  const programs = path.join(venv, PROGRAMS);
  const prefix = programs + path.delimiter;
  const env: Environment = { ...outside, VIRTUAL_ENV: venv };
  // An empty entry in PATH would stand for the current directory.
  if (!env[name]) env[name] = programs;
  else if (!env[name].startsWith(prefix)) env[name] = prefix + env[name];
  delete env.PYTHONHOME;
  return { env, lateChanges: [{ kind: 'ensurePrefix', name, value: prefix }] };
}

// Reads the dotenv files of a declared session. Their values are often secrets, so no error here quotes one.

import { isUtf8 } from 'node:buffer';
import { existsSync, statSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { errnoOf, TerminalError } from '../base/errors';
import type { Assignment } from '../launch/assignment';
import type { Declaration, EnvFile } from './declaration';
import { parseEnvText } from './env-syntax';

/** Systems refuse to start a program with much more environment than this. */
const MAX_BYTES = 1024 * 1024;

/** The assignments of an entry's env files in their order, and then those of its `env`, so that the later ones win. */
export async function assignmentsOf({
  envFile = [],
  env = {},
}: Pick<Declaration, 'envFile' | 'env'>): Promise<Assignment[]> {
  const ofFiles: Assignment[][] = [];
  for (const file of envFile) ofFiles.push(parseEnvText(await readText(file), pathOf(file)));
  return [
    ...ofFiles.flat(),
    ...Object.entries(env).map(([name, text]) => ({ name, value: text === null ? null : [text] })),
  ];
}

export function pathOf(file: EnvFile): string {
  return typeof file === 'string' ? file : file.path;
}

/** By each file's path, a text that differs once it has been written, replaced, made or removed. It has no content. */
export function stampsOf(files: EnvFile[]): Record<string, string> {
  return Object.fromEntries(files.map(pathOf).map((path) => [path, stampOf(path)]));
}

export function hasChangedSince(stamps: Record<string, string> = {}): boolean {
  return Object.entries(stamps).some(([path, stamp]) => stampOf(path) !== stamp);
}

function stampOf(path: string): string {
  try {
    const { ino, size, mtimeMs } = statSync(path);
    return `${ino}:${size}:${mtimeMs}`;
  } catch {
    return 'missing';
  }
}

async function readText(file: EnvFile): Promise<string> {
  const path = pathOf(file);
  if (path !== file && !existsSync(path)) return '';
  const fail = (error: unknown): never => {
    throw unreadable(path, errnoOf(error));
  };
  const stats = await stat(path).catch(fail);
  // Reading a pipe or a device might never end.
  if (!stats.isFile()) {
    throw new TerminalError(
      'BAD_ARGUMENT',
      'The env file {0} is a directory or a special file. Give "envFile" the path of a regular file.',
      path,
    );
  }
  if (stats.size > MAX_BYTES) {
    throw new TerminalError(
      'BAD_ARGUMENT',
      'The env file {0} is over 1 MiB, which is more than an environment holds. Check that "envFile" names the right file.',
      path,
    );
  }
  const bytes = await readFile(path).catch(fail);
  // No variable can hold a NUL.
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new TerminalError('BAD_ARGUMENT', 'The env file {0} is not UTF-8 text. Save it as UTF-8.', path);
  return new TextDecoder().decode(bytes);
}

function unreadable(path: string, errno = ''): TerminalError {
  return errno === 'ENOENT' || errno === 'ENOTDIR'
    ? new TerminalError('BAD_ARGUMENT', 'The env file {0} does not exist. Create it, or correct "envFile".', path)
    : new TerminalError('BAD_ARGUMENT', 'The env file {0} cannot be read ({1}). Check its permissions.', path, errno);
}

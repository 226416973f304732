// Reads the dotenv files of a declared session. Their values are often secrets, so no error here quotes one.

import { statSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { parse } from 'dotenv';
import { errnoOf, TerminalError } from '../base/errors';

/** Systems refuse to start a program with much more environment than this. */
const MAX_BYTES = 1024 * 1024;

/** The variables of all the files. Where two files set the same one, the later file wins. */
export async function readEnvFiles(paths: string[]): Promise<Record<string, string>> {
  const variables: Record<string, string> = {};
  for (const path of paths) Object.assign(variables, parse(await readText(path), { fast: true }));
  return variables;
}

/** A text that differs once any of the files has been written, replaced, made or removed. It holds none of their content. */
export function stampOf(paths: string[]): string {
  const stamps = paths.map((path) => {
    try {
      const { ino, size, mtimeMs } = statSync(path);
      return `${ino}:${size}:${mtimeMs}`;
    } catch {
      return 'missing';
    }
  });
  return stamps.join(' ');
}

async function readText(path: string): Promise<string> {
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
  const text = await readFile(path, 'utf8').catch(fail);
  // UTF-16 has NUL bytes, and bytes that are not UTF-8 are read as U+FFFD.
  if (/[\0\ufffd]/.test(text)) {
    throw new TerminalError('BAD_ARGUMENT', 'The env file {0} is not UTF-8 text. Save it as UTF-8.', path);
  }
  return text;
}

function unreadable(path: string, errno = ''): TerminalError {
  return errno === 'ENOENT' || errno === 'ENOTDIR'
    ? new TerminalError('BAD_ARGUMENT', 'The env file {0} does not exist. Create it, or correct "envFile".', path)
    : new TerminalError('BAD_ARGUMENT', 'The env file {0} cannot be read ({1}). Check its permissions.', path, errno);
}

import { createHash } from 'node:crypto';
import { realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** What all of a user's editors share. It ignores $XDG_STATE_HOME, which an SSH login and a desktop seldom agree on. */
export function userDirectory(): string {
  return join(homedir(), '.local', 'state', 'operator-terminal');
}

/** A short file name that stands for any text. */
export function hashOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

export function isDirectory(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

export function isSameDirectory(a: string, b: string): boolean {
  try {
    return a === b || realpathSync.native(a) === realpathSync.native(b);
  } catch {
    return false;
  }
}

// VS Code 1.96 to 1.139 quote a dropped file, and the file of "Run Active File", only for a real process. A
// Pseudoterminal gets the bare path as one chunk of input, with `\r` for each line break in it, and one more to run it.
// So a chunk that is exactly the path of a file is taken for one. A path that the editor has quoted is left alone.

import { lstatSync, readdirSync } from 'node:fs';
import * as path from 'node:path';
import { quoteForShell, runFileLine } from '../../core/launch/quoting';

/** No system opens a longer path. */
const MAX_PATH_LENGTH = 32_767;
/** A path from the root or from a drive. To look for a network path on Windows would contact its host. */
const LOCAL_PATH = process.platform === 'win32' ? /^[a-z]:[\\/]./i : /^\/./s;
/** A path like this needs no quotes, so whoever sent it, it stays as it is. */
const PLAIN_PATH = /^[\p{L}\p{N}\p{M}_./:-]+\r?$/u;
const CONTROL = /\p{Cc}/u;

export interface PathContext {
  shell: string;
  /** A program is running that takes pastes without brackets, so a pasted path looks just like a dropped one. */
  mayBePaste: boolean;
  /** The paths of the open documents, which may have been deleted or never saved. */
  openFiles(): string[];
}

/** What to type for a chunk of input. Throws if it is a path that cannot be typed safely into this shell. */
export function quoteDroppedPath(input: string, context: PathContext): string {
  if (input.length > MAX_PATH_LENGTH || !LOCAL_PATH.test(input) || PLAIN_PATH.test(input)) return input;
  const find = (typed: string): string | undefined =>
    findOnDisk(typed) ?? context.openFiles().find((file) => asTyped(file) === typed);

  const dropped = find(input);
  if (dropped) return context.mayBePaste && !CONTROL.test(input) ? input : quoteForShell(context.shell, dropped);
  const run = input.endsWith('\r') && find(input.slice(0, -1));
  return run ? `${runFileLine(context.shell, run)}\r` : input;
}

function asTyped(name: string): string {
  return name.replace(/\r?\n/g, '\r');
}

function findOnDisk(typed: string): string | undefined {
  // Only the editor's own spelling counts: a command line such as `/bin/cat x/../../ls` is no file.
  if (path.normalize(typed) !== typed) return undefined;
  try {
    let found = path.parse(typed).root;
    for (const part of typed.slice(found.length).split(path.sep)) {
      const name = part.includes('\r') ? readdirSync(found).find((entry) => asTyped(entry) === part) : part;
      if (name === undefined) return undefined;
      found = path.join(found, name);
    }
    lstatSync(found);
    return typed.endsWith(path.sep) ? found + path.sep : found;
  } catch {
    return undefined;
  }
}

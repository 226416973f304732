// Tells a script that waits for changes from a worker that waits for jobs. Both are silent, and have no child or port.

import { readFile, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { system } from '../pty/shell-process';
import type { RunProcess } from './problem';

/** The ways in which scripts watch files or poll them. `fs.watch` and `fswatch` are the first. */
const WATCHING_CODE = /\bfs\W{0,3}watch|watchFile|chokidar|inotify|watchfiles|watchdog\.observers|mtime|-newer\b/;
/** A larger script is a bundle, whose libraries may have any word. */
const MAX_SCRIPT_SIZE = 64 * 1024;

/** Whether Linux shows that the process watches files, or its script has code for that. In doubt it does not. */
export async function watchesFiles({ pid, commandLine }: RunProcess): Promise<boolean> {
  try {
    if ([...system.source.openFiles(pid).values()].includes('anon_inode:inotify')) return true;
    // With `sh -c`, the script is in the command line.
    if (WATCHING_CODE.test(commandLine)) return true;
    const script = commandLine.split(' ').find((word, index) => index > 0 && !/^-|node_modules/.test(word));
    const directory = await system.source.readDirectory(pid);
    if (!script || !directory) return false;
    const path = resolve(directory, script);
    const stats = await stat(path);
    return stats.isFile() && stats.size <= MAX_SCRIPT_SIZE && WATCHING_CODE.test(await readFile(path, 'utf8'));
  } catch {
    return false;
  }
}

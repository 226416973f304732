import { existsSync, lstatSync, realpathSync, type Stats, statSync, watch } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import Watchpack from 'watchpack';
import { describeError, errnoOf, TerminalError } from '../base/errors';
import type { Disposable } from '../base/events';
import { Globs } from './globs';

export interface FileListener {
  /** `path` is relative to the watched directory, with `/` between its parts. */
  handleChange(path: string): void;
  /** Watching goes on as well as it can. Each kind of error is reported once. */
  handleError(error: TerminalError): void;
}

/**
 * Reports each file that matches `globs` and is added, changed or removed. One save can be reported more than once.
 *
 * Watchpack takes one watch for each directory, and scans in short slices. Chokidar takes one for each file, which in a
 * large tree stalls the event loop for over a second, and @parcel/watcher needs a binary for each platform.
 */
export function watchFiles(
  directory: string,
  globs: string[],
  listener: FileListener,
): Disposable & { ready: Promise<void> } {
  const matcher = new Globs(resolve(directory), globs);
  const root = realPathOf(matcher.root);
  /** Watchpack reports real paths, and the globs are relative to the directory as it was given. */
  const asGiven = (path: string): string => (root === matcher.root ? path : join(matcher.root, relative(root, path)));

  /** The files that matching symbolic links point to. */
  const linkTargets = new Set<string>();

  /** What tells each directory that holds its own name, as Django's `app/app` does, from a later one at that path. */
  const identities = new Map<string, string>();
  let isDisposed = false;

  /** Watchpack takes the removal of such a directory for a change inside it, and goes on watching what is gone. */
  function rescanIfReplaced(path: string): void {
    const stats = statsOf(path, linkTargets);
    const identity = [stats?.ino, stats?.birthtimeMs].join();
    if (identities.get(path) === identity) return;
    identities.set(path, identity);
    if (isScanning) return;
    setImmediate(() => {
      if (isDisposed) return;
      for (const [inner, files] of versions) {
        if (inner !== path && !inner.startsWith(path + sep)) continue;
        for (const name of files.keys()) if (!existsSync(join(inner, name))) handleRemovedFile(join(inner, name));
      }
      watcher.remove(root).add([root], { startTime: 0 });
    });
  }

  function isIgnored(path: string): boolean {
    // Linux reports the removal of a watched directory as a change to a file of the same name inside it.
    if (basename(path) === basename(dirname(path))) {
      if (!existsSync(path)) return false;
      rescanIfReplaced(dirname(path));
    }
    return path.startsWith(root) && !linkTargets.has(path) && !matcher.mayLeadToMatch(asGiven(path));
  }

  const watcher = new Watchpack({ ignored: isIgnored, ignoreInitial: false, followSymlinks: true });
  // `Date.now` rounds down, and a file's time does not.
  const startedAt = Date.now() + 1;
  /** The version of each matching file, by directory and name. A change of permissions makes no new version. */
  const versions = new Map<string, Map<string, string>>();
  const reportedErrors = new Set<string>();
  let isScanning = true;

  function reportChange(path: string): void {
    listener.handleChange(relative(directory, asGiven(path)).replaceAll(sep, '/'));
  }

  function reportError(error: TerminalError | undefined): void {
    if (!error || reportedErrors.has(error.template)) return;
    reportedErrors.add(error.template);
    listener.handleError(error);
  }

  function handleFile(path: string): void {
    const stats = matcher.matches(asGiven(path)) ? statsOf(path, linkTargets) : undefined;
    if (!stats?.isFile()) return;
    const files = versions.get(dirname(path)) ?? new Map<string, string>();
    const before = files.get(basename(path));
    const version = [stats.ino, stats.mtimeMs, stats.size].join();
    versions.set(dirname(path), files.set(basename(path), version));
    const isFromBefore = isScanning && !before && (stats.ctimeMs <= startedAt || stats.mtimeMs <= startedAt);
    if (version !== before && !isFromBefore) reportChange(path);
  }

  function handleRemovedFile(path: string): void {
    if (versions.get(dirname(path))?.delete(basename(path))) reportChange(path);
  }

  /** The files of a directory that was moved away get no events of their own. */
  function handleRemovedDirectory(path: string): void {
    const prefix = path + sep;
    for (const [inner, files] of versions) {
      if (inner !== path && !inner.startsWith(prefix)) continue;
      versions.delete(inner);
      for (const name of files.keys()) reportChange(join(inner, name));
    }
  }

  watcher.on('change', (path, _time, _cause, kind) => {
    if (kind === 'add' || kind === 'change') handleFile(path);
    else if (kind === 'unlink-dir') handleRemovedDirectory(path);
    else if (kind === 'unlink') handleRemovedFile(path);
    else if (kind === 'add-dir' && !isScanning) reportError(limitReached());
  });
  watcher.on('error', (error) => {
    // A directory that the user may not read, such as a container's data, holds none of their code.
    if (errnoOf(error) === 'EACCES') return;
    reportError(new TerminalError('BAD_ARGUMENT', 'Some files cannot be watched: {0}', describeError(error)));
  });

  let settle = (): void => undefined;
  const ready = new Promise<void>((done) => (settle = done));
  watcher.once('ready', () => {
    isScanning = false;
    reportError(limitReached());
    settle();
  });
  watcher.watch({ directories: [root] });

  return {
    ready,
    dispose() {
      isDisposed = true;
      watcher.close();
      settle();
    },
  };
}

function realPathOf(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

/** The stats of a file, or of what it links to, whose path is then added to `linkTargets`. */
function statsOf(path: string, linkTargets: Set<string>): Stats | undefined {
  try {
    const stats = lstatSync(path);
    if (!stats.isSymbolicLink()) return stats;
    linkTargets.add(realpathSync(path));
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** At a limit Watchpack turns to polling and raises no error, so this asks the system for one more watch. */
function limitReached(): TerminalError | undefined {
  try {
    watch(process.execPath).close();
    return undefined;
  } catch (error) {
    const limit = LIMITS[errnoOf(error) ?? ''];
    if (!limit) return undefined;
    return new TerminalError(
      'BAD_ARGUMENT',
      'The limit on watched files is reached, so a change can take 5 seconds to be noticed. Raise {0}, or narrow the globs in "restartOn".',
      limit,
    );
  }
}

const LIMITS: Partial<Record<string, string>> = {
  ENOSPC: 'fs.inotify.max_user_watches',
  EMFILE: process.platform === 'linux' ? 'fs.inotify.max_user_instances' : 'ulimit -n',
};

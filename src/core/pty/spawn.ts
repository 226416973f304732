import { accessSync, constants, statSync } from 'node:fs';
import { describeError, TerminalError } from '../base/errors';
import type { Size } from '../base/size';
import { loadLibrary } from './load';
import type { Launch, Pty, PtyListener } from './pty';
import { UnixPty } from './unix';
import { WindowsPty } from './windows';

export function spawnPty(launch: Launch, size: Size, listener: PtyListener): Pty {
  // node-pty would not throw. It would start a process that prints an error and exits.
  if (!canEnter(launch.directory)) {
    throw new TerminalError(
      'NO_FOLDER',
      'The folder {0} is gone from disk or cannot be entered. Restore it, or remove it from the workspace.',
      launch.directory,
    );
  }
  const { library, helperPath } = loadLibrary(launch.ptyRoots);
  try {
    if (process.platform === 'win32') return new WindowsPty(library, launch, size, listener);
    return new UnixPty(library.native, helperPath, launch, size, listener);
  } catch (error) {
    throw new TerminalError(
      'NO_SHELL',
      'The system could not allocate a terminal for {0}. Close other terminals, or raise the limits on open files, processes and PTYs. ({1})',
      launch.shell,
      describeError(error),
    );
  }
}

function canEnter(directory: string): boolean {
  try {
    accessSync(directory, constants.X_OK);
    return statSync(directory).isDirectory();
  } catch {
    return false;
  }
}

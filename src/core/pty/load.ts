import { chmodSync, existsSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as NodePty from 'node-pty';
import { describeError, TerminalError } from '../base/errors';

/** node-pty's binding for Unix. Its JavaScript layer loses output at exit and writes to closed descriptors. */
export interface Native {
  fork(
    file: string,
    args: string[],
    env: string[],
    directory: string,
    columns: number,
    rows: number,
    uid: number,
    gid: number,
    utf8: boolean,
    helperPath: string,
    onExit: (code: number, signal: number) => void,
  ): { fd: number; pid: number; pty: string };
  resize(fd: number, ...size: number[]): void;
}

export type Library = typeof NodePty & { native: Native };

const PREBUILD = join('prebuilds', `${process.platform}-${process.arch}`);

/** Loads the first copy of node-pty that works on this system. */
export function loadLibrary(roots: string[]): { library: Library; helperPath: string } {
  const failures: string[] = [];
  for (const root of roots) {
    try {
      const library = createRequire(join(root, 'package.json'))('./lib/index.js') as Library;
      return { library, helperPath: process.platform === 'darwin' ? helperOf(root) : '' };
    } catch (error) {
      failures.push(describeError(error).split('\n')[0]);
    }
  }
  throw new TerminalError(
    'NO_SHELL',
    'No terminal can be created on {0}: neither the bundled node-pty nor that of the editor loads. Reinstall the extension, or use a system with glibc 2.28 or later. ({1})',
    `${process.platform}-${process.arch}`,
    failures[0] ?? '',
  );
}

function helperOf(root: string): string {
  const prebuilt = join(root, PREBUILD, 'spawn-helper');
  if (!existsSync(prebuilt)) return join(root.replace(/\.asar\b/, '.asar.unpacked'), 'build/Release/spawn-helper');
  // A package that was built or unpacked on Windows has lost the run bit.
  if (!(statSync(prebuilt).mode & 0o100)) chmodSync(prebuilt, 0o755);
  return prebuilt;
}

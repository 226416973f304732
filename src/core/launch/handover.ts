// Gives a live shell a directory and variables without typing them, so they reach no screen, history, log or disk.
//
// Each launch names a FIFO, which exists only while there is an offer. The offer is one line of quoted words: the
// session's nonce, the directory, and then `NAME=value` to export or `NAME` to unset. Before each prompt, the
// `handover` script in shell/ looks for the FIFO and has `sh` read it. `sh` opens it for writing first and closes that
// again, so a FIFO whose writer has died reads as empty and cannot hang the prompt. It also removes the FIFO, so an
// offer is taken once.

import { randomUUID } from 'node:crypto';
import { constants, fstatSync, lstatSync, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import * as path from 'node:path';
import type { Disposable } from '../base/events';
import type { Launch } from '../pty/pty';
import { outputOf } from '../pty/tools';
import type { Environment, Overrides } from './environment';
import { quoteForShell } from './quoting';

/** The names that a shell can give a variable, less those of our scripts' own. */
const SETTABLE = /^(?!__operator_terminal)[a-z_]\w*$/i;

/** The variable that tells a new shell's script where its offers will be. */
export function handoverVariable(): Environment {
  return { OPERATOR_TERMINAL_HANDOVER: path.resolve(tmpdir(), `operator-terminal-offer-${randomUUID()}`) };
}

/** True for bash, zsh and fish with shell integration. */
export function canHandOver(launch: Launch): boolean {
  return Boolean(launch.env.OPERATOR_TERMINAL_HANDOVER);
}

/**
 * Makes an offer, in place of any earlier one, that stands until it is taken or disposed of. The shell applies it
 * before its next prompt and reports `handedOver`. If it cannot enter the directory, it applies and reports nothing.
 * A variable that it cannot set is left out.
 */
export async function handOver(launch: Launch, wanted: { directory: string; env: Overrides }): Promise<Disposable> {
  const { OPERATOR_TERMINAL_HANDOVER: fifo, OPERATOR_TERMINAL_NONCE: nonce } = launch.env;
  const variables = Object.entries(wanted.env)
    .filter(([name, value]) => SETTABLE.test(name) && !value?.includes('\0'))
    .map(([name, value]) => (value === null ? name : `${name}=${value}`));
  const words = [wanted.directory, ...variables].map((word) => quoteForShell(launch.shell, word));

  rmSync(fifo, { force: true });
  await outputOf('mkfifo', ['-m', '600', fifo]);
  // Open for reading too, a FIFO holds data while the shell has not opened it yet.
  const fd = openSync(fifo, constants.O_RDWR | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  const { ino } = fstatSync(fd);
  // A socket writes what exceeds the FIFO's buffer as the shell reads. A failed write shows as no `handedOver`.
  const writer = new Socket({ fd, readable: false }).on('error', () => undefined).unref();
  writer.write(`${nonce} ${words.join(' ')}\n`);
  return {
    dispose(): void {
      if (writer.destroyed) return;
      // A later offer may have taken the name.
      if (lstatSync(fifo, { throwIfNoEntry: false })?.ino === ino) rmSync(fifo, { force: true });
      writer.destroy();
    },
  };
}

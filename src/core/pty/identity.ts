// Tells whether a process that was written down is still there.

import * as v from 'valibot';
import { system } from './shell-process';
import { sendSignal } from './signals';

export const hostProcessSchema = v.object({
  pid: v.number(),
  /** The start time, which tells the process from a later one with the same pid. Windows does not give it. */
  started: v.optional(v.number()),
  /** The extension has been deactivated. The process may take a few more seconds to exit. */
  hasClosed: v.optional(v.boolean()),
});

export type HostProcess = v.InferOutput<typeof hostProcessSchema>;

export async function identify(pid: number): Promise<HostProcess> {
  const table = process.platform === 'win32' ? undefined : await system.source.readAround(pid).catch(() => undefined);
  return { pid, started: table?.get(pid)?.started };
}

export async function isStillRunning({ pid, started, hasClosed }: HostProcess): Promise<boolean> {
  // Signal 0 sends nothing. A process that we may not signal is another user's, and so not an editor of ours.
  if (hasClosed || sendSignal({ pid }, 0) !== 'sent') return false;
  return started === undefined || (await identify(pid)).started === started;
}

// Tells whether the extension host that held a session in its memory is still there.

import * as v from 'valibot';
import { system } from '../../core/pty/shell-process';
import { sendSignal } from '../../core/pty/signals';

export const ownerSchema = v.object({
  pid: v.number(),
  /** Tells the process from a later one that was given its pid. Windows does not say. */
  started: v.optional(v.number()),
  /** It has said goodbye, and may take a few more seconds to exit. */
  hasClosed: v.optional(v.boolean()),
});

export type Owner = v.InferOutput<typeof ownerSchema>;

export async function identify(pid: number): Promise<Owner> {
  const table = process.platform === 'win32' ? undefined : await system.source.readAround(pid).catch(() => undefined);
  return { pid, started: table?.get(pid)?.started };
}

export async function isStillRunning({ pid, started, hasClosed }: Owner): Promise<boolean> {
  // Signal 0 sends nothing. A process that we may not signal is another user's, and so not an editor of ours.
  if (hasClosed || sendSignal({ pid }, 0) !== 'sent') return false;
  return started === undefined || (await identify(pid)).started === started;
}

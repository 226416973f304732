// A session that is shown inside itself would repaint itself for ever, and nobody would see it.

import { randomUUID } from 'node:crypto';
import type { ProcessInfo } from '../core/pty/process-table';
import { system } from '../core/pty/shell-process';
import { COMMAND_LINE_TAB } from '../core/session/backend';
import type { Found } from './keepers';
import { labelOf } from './table';

/** A new tab token. It ends with the id of the session that the client runs in, if it runs in one. */
export function newToken(around: Found | undefined): string {
  return `${COMMAND_LINE_TAB}${randomUUID()}:${around?.state.id ?? ''}`;
}

/** Throws if `target` is the session that the client runs in, or shows that session through other clients. */
export function refuseLoop(target: Found, around: Found | undefined, sessions: Found[]): void {
  const seen = new Set<Found>();
  for (let outer = around; outer && !seen.has(outer);) {
    if (outer === target) {
      throw new Error(`This terminal is inside ${labelOf(target.state)}. A session cannot be attached inside itself.`);
    }
    seen.add(outer);
    const { tab } = outer.state;
    outer = sessions.find(({ state }) => tab?.endsWith(`:${state.id}`));
  }
}

/** The session whose terminal this process writes to: directly, or through a program such as `sudo` or `script`. */
export async function sessionAround(sessions: Found[]): Promise<Found | undefined> {
  if (process.platform === 'win32') return undefined;
  const table = await system.source.readAll();
  const live = sessions.filter(({ state }) => !state.exit);
  for (let info: ProcessInfo | undefined = table.get(process.pid); info; info = table.get(info.parent)) {
    const { terminal, group, foreground, pid, parent } = info;
    // A terminal emulator that a session started in the background shows nothing in that session.
    const found = group === foreground && live.find(({ state }) => table.get(state.pid ?? 0)?.terminal === terminal);
    if (found || parent === pid) return found || undefined;
  }
  return undefined;
}

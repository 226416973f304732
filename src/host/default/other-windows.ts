// A kept session remembers where its tab was, but not in which window, and no API tells a restart of the extension host
// from the opening of a window. The log directory stays the same over a restart and differs between windows (1.96 to
// 1.139), so a file there can tell the next host which sessions' tabs were not this window's.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import type { SessionState } from '../../core/session/backend';
import { isCommandLineToken } from '../tabs/tab-machine';

const FILE = 'sessions-of-other-windows.json';

/** The sessions whose latest tab was in another window, as far as this window has seen. */
export class OtherWindows {
  private readonly ids: Set<string>;
  /** For each session, the tab token that is or may be this window's. */
  private readonly ownTokens = new Map<string, string | undefined>();

  /** A tab that one of `present` has already may belong to this window's last extension host, which is still ending. */
  constructor(
    private readonly directory: string,
    present: SessionState[],
  ) {
    const stored = this.read();
    this.ids = new Set(present.map(({ id }) => id).filter((id) => stored.includes(id)));
    for (const { id, tab } of present) this.ownTokens.set(id, tab);
  }

  has(id: string): boolean {
    return this.ids.has(id);
  }

  /** Notes where a session's tab is now. Throws if the file cannot be written. */
  note({ id, tab }: SessionState, hasTabHere: boolean): void {
    if (!tab || isCommandLineToken(tab)) return;
    if (hasTabHere) this.ownTokens.set(id, tab);
    const isElsewhere = tab !== this.ownTokens.get(id);
    if (isElsewhere && !this.has(id)) this.ids.add(id);
    else if (!(hasTabHere && this.ids.delete(id))) return;
    this.write();
  }

  /** The last extension host has had time to let go, so a tab that is still not here is another window's. */
  endHandover(withoutTabHere: SessionState[]): void {
    for (const state of withoutTabHere) {
      this.ownTokens.delete(state.id);
      this.note(state, false);
    }
  }

  private read(): string[] {
    try {
      return v.parse(v.array(v.string()), JSON.parse(readFileSync(join(this.directory, FILE), 'utf8')));
    } catch {
      return [];
    }
  }

  private write(): void {
    mkdirSync(this.directory, { recursive: true });
    writeFileSync(join(this.directory, FILE), JSON.stringify([...this.ids]));
  }
}

// The editor does not tell a profile whether the tab that it asks for will be a split. The tab's size gives that away.

import type { Size } from '../../core/base/size';
import type { SessionState } from '../../core/session/backend';

/** A new tab is a split if, this soon, it has no more than this share of the cells that the active tab had. */
const SPLIT = { withinMs: 2000, share: 0.8 };

/** Guesses whether one tab that the profile was asked for is a split of the tab that was active. */
export class SplitGuess {
  private readonly askedAt = performance.now();

  /** `active` is the active tab's session, as it was when the profile was asked. */
  constructor(private readonly active: SessionState | undefined) {}

  /** The session that the new tab was split from, if it now has this size. */
  parentAt(size: Size): SessionState | undefined {
    const isSoon = performance.now() - this.askedAt < SPLIT.withinMs;
    return this.active && isSoon && cellsOf(size) <= SPLIT.share * cellsOf(this.active) ? this.active : undefined;
  }
}

function cellsOf({ columns, rows }: Size): number {
  return columns * rows;
}

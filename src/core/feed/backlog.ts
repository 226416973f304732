import type { Slice } from '../screen/scanner';
import { MAX_STRING_LENGTH } from '../screen/sequences';
import { PROBE_INTERVAL } from './flow-control';

const BEL = '\x07';
/** Output that redraws in place never scrolls out, so its backlog is bounded by weight instead. */
const MIN_WEIGHT_BOUND = 1024 * 1024;
const WEIGHT_BOUND_PER_CELL = 4;
/** The tab changes about this many cells in the time that it takes to parse one character. */
const CELLS_PER_CHARACTER = 16;
/** Each slice weighs this much more, so that a stream of tiny ones is bounded too. */
const SLICE_WEIGHT = 16;

/** The tab's work in parsing a slice, in characters of plain text. */
export function weightOf(slice: Slice): number {
  return slice.forTab.length + Math.floor(slice.cost / CELLS_PER_CHARACTER) + SLICE_WEIGHT;
}

/** The output that a tab has yet to be sent. */
export class Backlog {
  /** The weight of what has been skipped since the last repaint. */
  skippedWeight = 0;
  private slices: Slice[] = [];
  private weight = 0;
  private lines = 0;
  /** How much of it the screen never saw, such as images. */
  private tabOnlyLength = 0;
  private skippedBell = '';
  private skippedClipboard = '';

  get isEmpty(): boolean {
    return this.slices.length === 0;
  }

  push(slice: Slice): void {
    this.slices.push(slice);
    this.count(slice, 1);
  }

  shift(): Slice {
    const [slice] = this.slices.splice(0, 1);
    this.count(slice, -1);
    return slice;
  }

  /** Whether a tab that holds this much is better served by a repaint. */
  overflows(capacity: { lines: number; cells: number }): boolean {
    if (this.lines > capacity.lines && this.weight > PROBE_INTERVAL) return true;
    // No repaint can stand in for an image, so there is room for the largest, whole or in parts.
    const repaintable = this.weight - Math.min(this.tabOnlyLength, MAX_STRING_LENGTH);
    return repaintable > Math.max(MIN_WEIGHT_BOUND, WEIGHT_BOUND_PER_CELL * capacity.cells);
  }

  /** Drops the output, and remembers its effects outside the screen. */
  skip(): void {
    for (const { bell, clipboard } of this.slices) {
      if (bell) this.skippedBell = BEL;
      if (clipboard) this.skippedClipboard = clipboard;
    }
    this.slices = [];
    this.skippedWeight += this.weight;
    this.weight = this.lines = this.tabOnlyLength = 0;
  }

  /** For a repaint: a bell and the last clipboard write, if skipped output had them. */
  takeSkippedEffects(): string {
    const effects = this.skippedBell + this.skippedClipboard;
    this.skippedBell = this.skippedClipboard = '';
    this.skippedWeight = 0;
    return effects;
  }

  private count(slice: Slice, sign: 1 | -1): void {
    this.weight += sign * weightOf(slice);
    this.lines += sign * slice.lineFeeds;
    this.tabOnlyLength += sign * Math.max(slice.forTab.length - slice.forScreen.length, 0);
  }
}

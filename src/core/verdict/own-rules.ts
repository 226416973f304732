import { shortened } from './cause';
import { bounded, type Failure } from './failure';
import { byLabel, labelledLines } from './labels';
import type { Transcript } from './transcript';

/** Matches that are closer in time than this belong to one build. */
const SAME_BUILD_MS = 1000;
/** How many lines before the first match belong to the failure. */
const LINES_BEFORE = 50;

/** The verdict by a declaration's `brokenWhen` and `fixedWhen`. */
export class OwnRules {
  failure: Failure | undefined;
  label = '';
  hasBuilt = false;
  /** The line that began the failure, and the positions of that line and of the end of the build before it. */
  private unread: { line: string; at: number; from: number } | undefined;
  private match: OwnRules['unread'];
  private readTo = 0;
  private matchedAt = -Infinity;

  constructor(
    private readonly brokenWhen: string[],
    private readonly fixedWhen: string[],
    private readonly transcript: Transcript,
  ) {}

  /** Returns whether the line means anything. */
  handleLine(line: string, at: number, end: number): boolean {
    const fixed = this.fixedWhen.filter((text) => line.includes(text));
    // "error" does not count where it is part of "0 errors".
    const isBroken = this.brokenWhen.some((text) => line.includes(text) && !fixed.some((all) => all.includes(text)));
    if (isBroken) {
      const now = performance.now();
      if (!this.match || (now - this.matchedAt > SAME_BUILD_MS && at !== this.match.at)) {
        this.match = { line, at, from: Math.min(this.readTo, at) };
        this.failure = { problem: { kind: 'failing', cause: shortened(line) }, lines: [line], isCut: false };
        this.label = '';
      }
      [this.unread, this.matchedAt] = [this.match, now];
    } else if (fixed.length > 0) {
      this.failure = this.match = this.unread = undefined;
      [this.hasBuilt, this.readTo] = [true, end];
    }
    return isBroken || fixed.length > 0;
  }

  /** Adds the lines around the match to the failure, once those after it have had time to come. */
  settle(): void {
    if (!this.unread || !this.failure) return;
    const { line, at, from } = this.unread;
    const before = labelledLines(this.transcript.read({ at: from }, at).text).slice(-LINES_BEFORE);
    const { text, isCut } = this.transcript.read({ at });
    const groups = [...byLabel([...before, ...labelledLines(text)])];
    const isMatch = (rest: string): boolean => line.trimEnd().endsWith(rest);
    const [label, lines] = groups.find(([, lines]) => lines.some(isMatch)) ?? ['', [...before, line]];
    this.failure = { ...this.failure, ...bounded({ lines, isCut }, 'first') };
    [this.label, this.unread, this.readTo] = [label, undefined, this.transcript.end];
  }
}

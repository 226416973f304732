import { Deadline } from '../base/deadline';
import type { TerminalError } from '../base/errors';
import type { Disposable } from '../base/events';
import type { Declaration } from './declaration';
import { watchFiles } from './file-watch';

/** Changes count as one until none has come for this long, and for at most the second time. */
const GATHER_MS = { quiet: 500, longest: 10_000 };
/** A file is taken to be the command's own writing once it has changed at the same point of this many runs in a row. */
const LOOP_RUNS = 5;
/** How much those points may differ: a fixed time, and a share of the time since the run began. */
const SAME_POINT = { ms: 250, share: 0.5 };
/**
 * A person may save in such a rhythm too, so the restart before the last of those runs is delayed, by a share of that
 * time. The command's own writing moves with the restart, and comes at very nearly the same point. A person's does not.
 */
const DELAY = { share: 0.8, longestMs: 2000 };
const SAME_POINT_AFTER_DELAY = { ms: 250, share: 0.1 };
/**
 * A person may still hit that point by chance. So a file counts again if it changes after a pause of this long, which
 * grows each time until it is longer than any pause of a command that keeps writing.
 */
const PAUSE = { ms: 5000, growth: 4 };

/** The age of the run when a file first changed in it, and in how many runs in a row it changed at that point. */
interface Change {
  ageMs: number;
  runs: number;
}

export interface FileRestartsListener {
  /** How long ago the last run reached its command. Nothing while the next is on its way, and will see any change. */
  runAgeMs(): number | undefined;
  /** Returns whether the command was run again. */
  handleChange(file: string): boolean;
  handleLoop(file: string): void;
  handleError(error: TerminalError): void;
}

/** Watches an entry's `restartOn`, and turns a burst of changes into one restart. */
export class FileRestarts implements Disposable {
  private readonly watcher: Disposable;
  private readonly deadline = new Deadline(() => this.handleDeadline());
  /** The files of the present burst. */
  private changed = new Map<string, Change>();
  private firstAt = 0;
  private lastAt = 0;
  /** The files of the burst that caused the last restart. */
  private repeats = new Map<string, Change>();
  /** The files that are passed over, each with the age of the run when it last changed. */
  private readonly ignored = new Map<string, number>();
  private pauseMs = PAUSE.ms;

  constructor(
    { directory, restartOn = [] }: Declaration,
    private readonly listener: FileRestartsListener,
  ) {
    this.watcher = watchFiles(directory, restartOn, {
      handleChange: (file) => this.note(file),
      handleError: (error) => listener.handleError(error),
    });
  }

  dispose(): void {
    this.watcher.dispose();
    this.deadline.dispose();
  }

  private note(file: string): void {
    const ageMs = this.listener.runAgeMs();
    if (ageMs === undefined) return;
    if (ageMs < (this.ignored.get(file) ?? -Infinity) + this.pauseMs) return void this.ignored.set(file, ageMs);
    if (this.ignored.delete(file)) {
      this.pauseMs *= PAUSE.growth;
      this.repeats.delete(file);
    }
    this.lastAt = performance.now();
    if (this.changed.size === 0) this.firstAt = this.lastAt;
    if (!this.changed.has(file)) this.changed.set(file, { ageMs, runs: runsInARow(ageMs, this.repeats.get(file)) });
    this.deadline.within(GATHER_MS.quiet);
  }

  private handleDeadline(): void {
    const { changed } = this;
    const now = performance.now();
    const suspect = [...changed.values()].find(({ runs }) => runs === LOOP_RUNS - 1);
    const delayMs = Math.min(DELAY.share * (suspect?.ageMs ?? 0), DELAY.longestMs);
    const leftMs = Math.min(this.lastAt + GATHER_MS.quiet + delayMs, this.firstAt + GATHER_MS.longest) - now;
    if (leftMs > 0) return this.deadline.within(leftMs);
    [this.changed, this.repeats] = [new Map(), new Map()];
    // A run that began after the last change has seen it.
    if ((this.listener.runAgeMs() ?? 0) < now - this.lastAt) return;
    const looping = [...changed].filter(([, { runs }]) => runs >= LOOP_RUNS).map(([file]) => file);
    for (const file of looping) this.ignored.set(file, this.listener.runAgeMs() ?? 0);
    if (looping.length > 0) this.listener.handleLoop(looping[0]);
    const cause = [...changed.keys()].find((file) => !this.ignored.has(file));
    if (cause && this.listener.handleChange(cause)) this.repeats = changed;
  }
}

function runsInARow(ageMs: number, before: Change | undefined): number {
  if (!before) return 1;
  const { ms, share } = before.runs === LOOP_RUNS - 1 ? SAME_POINT_AFTER_DELAY : SAME_POINT;
  return Math.abs(ageMs - before.ageMs) < ms + share * Math.min(ageMs, before.ageMs) ? before.runs + 1 : 1;
}

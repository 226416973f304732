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
 * A person may save in such a rhythm too. So a file counts again if it changes after a pause of this long, which grows
 * each time until it is longer than any pause of a command that keeps writing.
 */
const PAUSE = { ms: 5000, growth: 4 };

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
  /** The files of the present burst, each with the age of the run when it first changed. */
  private changed = new Map<string, number>();
  private firstAt = 0;
  private lastAt = 0;
  /** For the files that caused the last restart: when they changed, and in how many runs in a row they did so then. */
  private repeats = new Map<string, { ageMs: number; runs: number }>();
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
    if (!this.changed.has(file)) this.changed.set(file, ageMs);
    this.deadline.within(GATHER_MS.quiet);
  }

  private handleDeadline(): void {
    const now = performance.now();
    const leftMs = Math.min(this.lastAt + GATHER_MS.quiet, this.firstAt + GATHER_MS.longest) - now;
    if (leftMs > 0) return this.deadline.within(leftMs);
    const { changed, repeats } = this;
    [this.changed, this.repeats] = [new Map(), new Map()];
    // A run that began after the last change has seen it.
    if ((this.listener.runAgeMs() ?? 0) < now - this.lastAt) return;
    for (const [file, ageMs] of changed) {
      const before = repeats.get(file);
      const isSamePoint =
        before && Math.abs(ageMs - before.ageMs) < SAME_POINT.ms + SAME_POINT.share * Math.min(ageMs, before.ageMs);
      this.repeats.set(file, { ageMs, runs: isSamePoint ? before.runs + 1 : 1 });
    }
    const looping = [...this.repeats].filter(([, { runs }]) => runs >= LOOP_RUNS).map(([file]) => file);
    for (const file of looping) this.ignored.set(file, this.listener.runAgeMs() ?? 0);
    if (looping.length > 0) this.listener.handleLoop(looping[0]);
    const cause = [...changed.keys()].find((file) => !this.ignored.has(file));
    if (!cause || !this.listener.handleChange(cause)) this.repeats.clear();
  }
}

import type { Failure } from './failure';
import type { Output } from './output';
import { Retry } from './retry';
import type { Meaning, Watcher } from './watchers';

/** How long a verdict waits: for a cause that follows it, for a quick second build, and for a one-off tool to exit. */
export const SETTLE_MS = 300;

/** A line of a tool that has a meaning. */
export interface Saying {
  meaning: Meaning;
  count: number;
  /** The tool's own words, and the rest of the line. */
  words: string;
  /** The positions in the output of the line, and of the next one. */
  at: number;
  end: number;
}

/** What one tool in a run has said. Its lines change the verdict only when `settle` is called. */
export abstract class ToolVerdict {
  failure: Failure | undefined;
  hasBuilt = false;
  /** `settle` has been called, so the tool was seen running after it had spoken. */
  isConfirmed = false;
  /** It has printed more than a count. */
  hasSpoken = false;
  /** When its latest lines may be believed. */
  settlesAt = -Infinity;
  protected readonly retry: Retry;
  protected hasSaidGood = false;
  protected hasBegun = false;
  private hasNews = false;
  private newsAt = 0;

  constructor(
    readonly watcher: Watcher,
    /** What a process manager puts before each of the tool's lines. */
    readonly label: string,
    protected readonly output: Output,
    runStartedAt: number,
  ) {
    this.retry = new Retry(runStartedAt);
  }

  /** It has begun or failed a build, and has had no good one yet. */
  get isAwaited(): boolean {
    return !this.hasBuilt && (this.hasBegun || this.failure !== undefined);
  }

  handle(saying: Saying): void {
    const now = performance.now();
    this.hear(saying, now);
    if (saying.meaning === 'count') return;
    if (!this.hasNews) this.newsAt = now;
    // A tool that keeps talking must not put its verdict off for ever.
    this.settlesAt = Math.min(now, this.newsAt + SETTLE_MS) + SETTLE_MS;
    this.hasSpoken = this.hasNews = true;
    this.hasBegun ||= saying.meaning === 'start';
  }

  /** Brings the verdict up to date, and returns the time after which it must be called again. */
  settle(): number {
    this.isConfirmed = true;
    this.hasBuilt = this.hasSaidGood;
    this.hasNews = false;
    return this.decide(performance.now());
  }

  protected abstract hear(saying: Saying, now: number): void;

  /** Sets `failure`, and returns what `settle` does. */
  protected abstract decide(now: number): number;
}

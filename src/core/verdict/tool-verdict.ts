import { causeOf, SEARCHED_LENGTH, shortened } from './cause';
import type { Problem } from './problem';
import { plainLines } from './lines';
import type { Meaning, Watcher } from './watchers';

/** How long a verdict waits: for a cause that follows it, for a quick second build, and for a one-off tool to exit. */
export const SETTLE_MS = 300;
/** A retry counts as a recovery once it has lasted this long, plus one and a half times what the last crash took. */
const RETRY_MS = 1000;
/** A crash that comes later than this is no failure to start, and says nothing about how long a start takes. */
const MAX_START_MS = 10_000;
/** A time of day as tsc, Vite and process managers print it. */
const TIME = /\[?(?:[\d-]{10}[ T])?(?:[上下]午)?\d\d?[:.]\d\d[:.]\d\d(?:\.\d+)?(?:\s[AP]\.?M\.?)?\]? (?:- )?/gi;

/** What one tool in a run has said. Its lines change the verdict only when `settle` is called. */
export class ToolVerdict {
  problem: Problem | undefined;
  hasBuilt = false;
  /** The lines of its last bad build. */
  lines: string[] = [];
  /** `settle` has been called, so the tool was seen running after it had spoken. */
  isConfirmed = false;
  /** It has printed more than a count. */
  hasSpoken = false;
  /** When its latest lines may be believed. */
  settlesAt = -Infinity;
  private hasNews = false;
  private newsAt = 0;
  private hasSaidGood = false;
  private latest: { meaning: 'good' | 'bad' | 'retry'; count: number } | undefined;
  private count = 0;
  private timeToCrash = 0;

  constructor(
    readonly watcher: Watcher,
    /** What a process manager puts before each of the tool's lines. */
    readonly label: string,
    /** When the tool last started its program. */
    private triedAt: number,
  ) {}

  handle(meaning: Meaning, count: number): void {
    if (meaning === 'count') {
      this.count = count;
      return;
    }
    const now = performance.now();
    if (!this.hasNews) this.newsAt = now;
    // A tool that keeps talking must not put its verdict off for ever.
    this.settlesAt = Math.min(now, this.newsAt + SETTLE_MS) + SETTLE_MS;
    this.hasSpoken = this.hasNews = true;
    if (meaning === 'end') meaning = this.count > 0 ? 'bad' : 'good';
    if (meaning === 'retry') this.triedAt = now;
    if (meaning === 'bad' && this.latest?.meaning !== 'bad') {
      this.timeToCrash = now - this.triedAt < MAX_START_MS ? now - this.triedAt : 0;
    }
    if (meaning !== 'start') this.latest = { meaning, count: count || this.count };
    this.hasSaidGood ||= meaning === 'good';
    this.count = 0;
  }

  /** Brings the verdict up to date, and returns the time after which it must be called again. */
  settle(recentOutput: () => string): number {
    const { latest, hasNews } = this;
    this.isConfirmed = true;
    this.hasBuilt = this.hasSaidGood;
    this.hasNews = false;
    if (latest?.meaning === 'bad') {
      if (!hasNews) return Infinity;
      const { count } = latest;
      const cause = this.findCause(recentOutput());
      this.problem = { kind: this.watcher.kind, ...(count > 0 && { count }), ...(cause && { cause }) };
      return Infinity;
    }
    const left = this.triedAt + RETRY_MS + 1.5 * this.timeToCrash - performance.now();
    if (this.problem && latest?.meaning === 'retry' && left > 0) return left;
    this.problem = undefined;
    return Infinity;
  }

  /** Searches this tool's lines of its last bad build. Some tools print the cause before the verdict, and some after. */
  private findCause(output: string): string | undefined {
    const { start, retry, good, bad, end, count } = this.watcher.lines;
    // webpack's name for a configuration is only on the line of the verdict.
    const label = this.label.replace(/ *\S+ \($/, '');
    const own = plainLines(output).flatMap((line) => {
      const text = withoutTime(line.slice(0, SEARCHED_LENGTH)).trim();
      return text.startsWith(label) ? text.slice(label.length).trim() : [];
    });
    const beforeVerdict = own.slice(0, Math.max(lastMatching(own, [bad, end]), 0));
    const build = own.slice(lastMatching(beforeVerdict, [start, retry, good, bad, end]) + 1);
    this.lines = build;
    const match = build.map((line) => this.watcher.cause?.exec(line)).find(Boolean);
    if (match) return shortened(match.slice(1).find(Boolean) ?? match[0]);
    return causeOf(build.filter((line) => !bad?.test(line) && !count?.test(line)));
  }
}

export function withoutTime(text: string): string {
  return text.replace(TIME, '');
}

/** The index of the last line that matches one of the patterns, or -1. */
function lastMatching(lines: string[], patterns: (RegExp | undefined)[]): number {
  return lines.map((line) => patterns.some((pattern) => pattern?.test(line))).lastIndexOf(true);
}

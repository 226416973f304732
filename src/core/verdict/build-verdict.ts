import { bounded, causeIn, type Failure } from './failure';
import { type Saying, ToolVerdict } from './tool-verdict';
import { lastTrace } from './traces';
import type { Mark } from './transcript';

/** More lines than this before a build's first error are taken for a log, all but those that may name its file. */
const LOG_LINES = 200;
const HEADING_LINES = 3;

interface BadBuild {
  from: Mark;
  /** Where the next build begins. Some tools print their errors before the verdict, and some after. */
  to?: number;
  count: number;
}

/** The verdict of a tool whose latest build or start decides. */
export class BuildVerdict extends ToolVerdict {
  private latest: 'good' | 'bad' | 'retry' | undefined;
  /** Where the present build began, or else where the last one ended. */
  private from: Mark = { at: 0 };
  /** A bad build that has not been read yet. */
  private unread: BadBuild | undefined;
  private count = 0;
  private isFreshlyGood = false;

  protected hear({ meaning, count, at, end }: Saying, now: number): void {
    if (meaning === 'count') {
      this.count = count;
      return;
    }
    if (meaning === 'end') meaning = this.count > 0 ? 'bad' : 'good';
    if (this.unread) this.unread.to ??= at;
    if (meaning === 'retry') this.retry.begin(now);
    if (meaning === 'bad') {
      this.retry.fail(now);
      // A crash may be told in several lines, such as a trace and then "startup failed".
      const isSameCrash = this.watcher.kind === 'crashed' && this.latest === 'bad' && this.unread?.to === at;
      const from = isSameCrash && this.unread ? this.unread.from : this.watcher.errorsFollow ? { at } : this.from;
      if (from !== this.unread?.from) this.forgetUnread();
      this.unread = { from, count: count || this.count };
    }
    if (meaning === 'good' || meaning === 'retry') this.forgetUnread();
    if (this.from !== this.unread?.from) this.output.release(this.from);
    this.from = { at: end };
    if (meaning === 'start' && this.watcher.kind !== 'crashed') this.output.hold(this.from);
    if (meaning !== 'start') this.latest = meaning;
    this.hasSaidGood ||= meaning === 'good';
    this.isFreshlyGood = meaning === 'good';
    this.count = 0;
  }

  protected decide(now: number): number {
    if (this.unread) {
      this.failure = this.read(this.unread);
      // What followed the verdict belongs to this build, and not to the next.
      if (this.unread.to === undefined) this.from = { at: this.output.end };
      this.forgetUnread();
    }
    // With no line to begin a build, the errors that another part printed just after this one's verdict are left behind.
    const { kind, lines } = this.watcher;
    if (this.isFreshlyGood && kind === 'errors' && !lines.start) this.from = { at: this.output.end };
    this.isFreshlyGood = false;
    if (this.latest === 'bad') return Infinity;
    if (this.failure && this.latest === 'retry' && this.retry.holdsAt > now) return this.retry.holdsAt - now;
    this.failure = undefined;
    return Infinity;
  }

  private forgetUnread(): void {
    if (this.unread) this.output.release(this.unread.from);
    this.unread = undefined;
  }

  private read({ from, to, count }: BadBuild): Failure {
    const { kind, merge } = this.watcher;
    let { lines, isCut } = this.output.linesOf(this.label, from, to);
    const trace = kind === 'crashed' ? lastTrace(lines) : undefined;
    // What a program logged before it died is not the crash.
    if (trace) [lines, isCut] = [lines.slice(trace.start), false];
    // Where no line says that a build begins, a server's log may come before it.
    const firstError = this.hasBegun ? -1 : lines.findIndex((line) => this.watcher.cause?.test(line.trim()));
    if (firstError > LOG_LINES) [lines, isCut] = [lines.slice(firstError - HEADING_LINES), false];
    if (merge) lines = merge(this.failure?.lines ?? [], lines);
    const kept = bounded({ lines, isCut }, kind === 'crashed' ? 'last' : 'first');
    const cause = causeIn(kept.lines, this.watcher);
    return { ...kept, problem: { kind, ...(count > 0 && { count }), ...(cause && { cause }) } };
  }
}

/** A retry counts as a recovery once it has lasted this long, plus one and a half times what the last failure took. */
const RETRY_MS = 1000;
/** A failure that comes later than this is no failure to start, and says nothing about how long a start takes. */
const MAX_START_MS = 10_000;

/** Says when to believe in a recovery, for a tool that tries again and speaks only if that fails. */
export class Retry {
  private timeToFail = 0;
  private hasFailed = false;

  /** `triedAt` is when the tool first started its program. Times are those of `performance.now`. */
  constructor(private triedAt: number) {}

  /** When the latest try counts as a recovery. */
  get holdsAt(): number {
    return this.triedAt + RETRY_MS + 1.5 * this.timeToFail;
  }

  begin(now: number): void {
    [this.triedAt, this.hasFailed] = [now, false];
  }

  fail(now: number): void {
    if (!this.hasFailed) this.timeToFail = now - this.triedAt < MAX_START_MS ? Math.max(now - this.triedAt, 0) : 0;
    this.hasFailed = true;
  }
}

/** How long after a cause, such as Enter, the processes have usually changed. */
const SOON_MS = 100;
/** A program that prints nothing may still be starting at the first process snapshot, so a second one follows. */
const FOLLOW_UP_MS = 600;
/** The time between process snapshots while there is only output. Each starts a process on macOS. */
const STEADY_MS = 1000;

/**
 * Decides when to look at a session's processes. No event says that they changed, so this looks after whatever may
 * have changed them, and never while nothing happens.
 */
export class Poller {
  private timer: NodeJS.Timeout | undefined;
  private dueAt = Infinity;
  private lastLookAt = -Infinity;
  private needsFollowUp = false;
  private isStopped = false;

  constructor(private readonly look: () => void) {}

  /** Something happened that starts or ends jobs. */
  pollSoon(): void {
    this.needsFollowUp = true;
    this.pollWithin(SOON_MS);
  }

  /** The session printed, which a job does all the time without changing. */
  pollAfterOutput(): void {
    this.pollWithin(Math.max(SOON_MS, this.lastLookAt + STEADY_MS - performance.now()));
  }

  pollWithin(ms: number): void {
    const dueAt = performance.now() + ms;
    // Within a millisecond is no earlier, or every piece of a flood would set the timer anew.
    if (this.isStopped || dueAt > this.dueAt - 1) return;
    clearTimeout(this.timer);
    this.dueAt = dueAt;
    this.timer = setTimeout(() => this.handleTimer(), ms);
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
  }

  private handleTimer(): void {
    this.dueAt = Infinity;
    this.lastLookAt = performance.now();
    if (this.needsFollowUp) this.pollWithin(FOLLOW_UP_MS);
    this.needsFollowUp = false;
    this.look();
  }
}

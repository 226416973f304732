import { Deadline } from '../base/deadline';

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
  private readonly deadline = new Deadline(() => this.handleTimer());
  private lastLookAt = -Infinity;
  private needsFollowUp = false;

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
    this.deadline.within(ms);
  }

  stop(): void {
    this.deadline.dispose();
  }

  private handleTimer(): void {
    this.lastLookAt = performance.now();
    if (this.needsFollowUp) this.pollWithin(FOLLOW_UP_MS);
    this.needsFollowUp = false;
    this.look();
  }
}

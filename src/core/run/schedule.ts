import { Mutex } from 'async-mutex';
import { Deadline } from '../base/deadline';

/** The time between process snapshots: while something is about to change, while a run starts, and otherwise. */
export const POLL_MS = { urgent: 100, starting: 250, steady: 1000 };
/** This many sessions take their process snapshots at the same moment. */
const GROUP_SIZE = 24;
/** The time between the moments of two groups. It divides no polling interval, so groups do not fall together. */
const GROUP_OFFSET_MS = 37;

const takenSlots = new Set<number>();

/**
 * When a session takes its regular process snapshots. Those that are taken together share one reading of the system's
 * processes, but hundreds at once would stall the event loop. So sessions go in groups.
 */
export class Schedule {
  private readonly slot: number;
  private readonly deadline = new Deadline(() => void this.now());
  private readonly observing = new Mutex();
  private isDisposed = false;

  /** `observe` takes one snapshot and acts on it. `intervalMs` then says how often it is needed, if at all. */
  constructor(
    private readonly observe: () => Promise<void>,
    private readonly intervalMs: () => number | undefined,
  ) {
    let slot = 0;
    while (takenSlots.has(slot)) slot++;
    takenSlots.add((this.slot = slot));
  }

  /** A snapshot that fails, as when no descriptor is free, changes nothing and is tried again. */
  now(): Promise<void> {
    return this.observing.runExclusive(async () => {
      if (this.isDisposed) return;
      const intervalMs = await this.observe().then(this.intervalMs, () => POLL_MS.starting);
      const offsetMs = Math.floor(this.slot / GROUP_SIZE) * GROUP_OFFSET_MS;
      if (intervalMs) this.within(intervalMs - ((performance.now() + offsetMs) % intervalMs));
    });
  }

  within(ms: number): void {
    this.deadline.within(ms);
  }

  dispose(): void {
    if (!this.isDisposed) takenSlots.delete(this.slot);
    this.isDisposed = true;
    this.deadline.dispose();
  }
}

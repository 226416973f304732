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

  constructor() {
    let slot = 0;
    while (takenSlots.has(slot)) slot++;
    takenSlots.add((this.slot = slot));
  }

  /** The time until this session's next moment, if those come every `intervalMs`. */
  untilNext(intervalMs: number): number {
    const offsetMs = Math.floor(this.slot / GROUP_SIZE) * GROUP_OFFSET_MS;
    return intervalMs - ((Date.now() - offsetMs) % intervalMs);
  }

  dispose(): void {
    takenSlots.delete(this.slot);
  }
}

import { checkpoint, FIRST_UNUSED_MODE } from './tab-input';

/** A probe is a checkpoint for this mode. Released windows and keepers expect the same one. */
export const PROBE_MODE = FIRST_UNUSED_MODE;
/** Output between two probes. A larger window keeps a distant tab busier, and leaves more to parse after Ctrl-C. */
export const PROBE_INTERVAL = 32 * 1024;
const MAX_PROBES = 4;
/** The most output that a tab is sent before it has to answer. */
export const WINDOW = MAX_PROBES * PROBE_INTERVAL;
/** A tab that sends keys is awake. If it has owed a reply for this long, the reply was lost. */
const LOST_AFTER_MS = 5000;

/** What a probe follows: live output, the first repaint, or a repaint that stands in for skipped output. */
export type ProbeKind = 'output' | 'attach' | 'catchUp';

/** A Pseudoterminal has no flow control. This makes some, from probes that the tab answers as it parses them. */
export class FlowControl {
  private unanswered: ProbeKind[] = [];
  private weightSinceProbe = 0;
  /** When the tab started on the oldest unanswered probe. */
  private waitingSince = 0;

  /** After a catch-up, output waits for its reply, which shows whether the tab is falling behind again. */
  get maySend(): boolean {
    return this.unanswered.length < MAX_PROBES && !this.unanswered.includes('catchUp');
  }

  get isAllAnswered(): boolean {
    return this.unanswered.length === 0;
  }

  get isRepainting(): boolean {
    return this.unanswered.some((kind) => kind !== 'output');
  }

  get hasLostReplies(): boolean {
    return !this.isAllAnswered && performance.now() - this.waitingSince > LOST_AFTER_MS;
  }

  /**
   * Counts a piece of output, and returns the probe to send before it, if one is due. A probe would part a combining
   * character or a repeat from the character before it, so if the output `joins`, it waits for a better place.
   */
  admit(weight: number, joins: boolean): string {
    const isDue = this.weightSinceProbe >= PROBE_INTERVAL * (joins ? MAX_PROBES : 1);
    const probe = isDue ? this.probe('output') : '';
    this.weightSinceProbe += weight;
    return probe;
  }

  probe(kind: ProbeKind): string {
    if (this.isAllAnswered) this.waitingSince = performance.now();
    this.unanswered.push(kind);
    this.weightSinceProbe = 0;
    return checkpoint(PROBE_MODE);
  }

  /** Returns which probe was answered, and how long the tab took over it. */
  handleReply(): { kind: ProbeKind | undefined; tookMs: number } {
    const now = performance.now();
    const tookMs = now - this.waitingSince;
    this.waitingSince = now;
    return { kind: this.unanswered.shift(), tookMs };
  }

  forgetProbes(): void {
    this.unanswered = [];
  }
}

import type { Slice } from '../screen/scanner';
import type { Screen } from '../screen/screen';
import { Backlog, weightOf } from './backlog';
import { FlowControl, PROBE_MODE, WINDOW } from './flow-control';
import { toLegacyMouse, USE_SGR_MOUSE } from './mouse';
import { RepaintPacer } from './repaint-pacer';
import { decodeTabInput, SIZE_QUERY } from './tab-input';

/** Only a repaint asks the tab for its size, in 0.1.0 too. */
export function isRepaint(paint: string): boolean {
  return paint.includes(SIZE_QUERY);
}

/** Which repaints hold the history. A terminal whose scrollback may not be erased would get a copy from each. */
export type HistoryPainting = 'always' | 'once' | 'never';

export interface FeedListener {
  /** Output for the tab. */
  handlePaint(data: string): void;
  /** Input for the program. */
  handleInput(data: Buffer): void;
}

/**
 * Keeps one tab in step with a screen. It sends no more than the tab has acknowledged, and never makes
 * the program wait: a tab that falls too far behind is repainted instead.
 */
export class Feed {
  private readonly backlog = new Backlog();
  private readonly flow = new FlowControl();
  private readonly pacer = new RepaintPacer();
  /** Output was skipped, and only a repaint can bring the tab up to date. */
  private needsRepaint = false;
  private history: HistoryPainting = 'always';
  private repaintTimer: NodeJS.Timeout | undefined;
  /** The last focus report that came during a repaint. */
  private withheldFocus: string | undefined;

  /** `focus` has the last focus report that the program was given, by this feed or an earlier one. */
  constructor(
    private readonly screen: Screen,
    private readonly focus: { lastReported?: string },
    private readonly listener: FeedListener,
  ) {}

  /** Paints the tab. It need not be blank: "Relaunch Active Terminal" reuses the old one. */
  start(history: HistoryPainting = 'always'): void {
    this.history = history;
    this.repaint('attach');
  }

  push(slice: Slice): void {
    if (slice.changesMouse && this.screen.wantsLegacyMouse) slice.forTab += USE_SGR_MOUSE;
    this.pacer.handleOutput();
    this.backlog.push(slice);
    if (this.needsRepaint || this.backlog.overflows(this.screen.capacity)) this.invalidate();
    else this.sendWhatIsDue();
  }

  /** Replaces the backlog with a repaint, as when the screen has changed in a way that output does not describe. */
  invalidate(): void {
    this.backlog.skip();
    this.needsRepaint = true;
    this.sendWhatIsDue();
  }

  handleResize(): void {
    this.pacer.handleResize();
    // What the tab has yet to parse was laid out for the old size.
    const isBehind = !this.backlog.isEmpty || !this.flow.isAllAnswered;
    if (isBehind || this.screen.needsRepaintAfterResize) this.invalidate();
  }

  /** Sends all that is owed without waiting, for a session that will say no more. */
  flush(): void {
    if (this.needsRepaint) this.repaint('catchUp');
    while (!this.backlog.isEmpty) this.sendNext();
  }

  handleTabInput(chunk: string): void {
    for (const input of decodeTabInput(chunk)) {
      if (input.kind === 'keys') this.handleKeys(input.text);
      else if (input.kind === 'focus') this.handleFocus(input.text);
      else if (input.kind === 'checkpoint' && input.mode === PROBE_MODE) this.handleProbeReply();
      else if (input.kind === 'size' && this.pacer.shouldRetry(input.size)) this.invalidate();
    }
  }

  dispose(): void {
    clearTimeout(this.repaintTimer);
  }

  /** Output is still coming, faster than the tab could be sent it. */
  private get isFlooded(): boolean {
    return !this.pacer.isQuiet && this.backlog.skippedWeight > WINDOW;
  }

  private handleKeys(keys: string): void {
    if (this.flow.hasLostReplies) {
      this.flow.forgetProbes();
      this.pacer.forgetRepaints();
      this.sendWhatIsDue();
    }
    this.listener.handleInput((this.screen.wantsLegacyMouse && toLegacyMouse(keys)) || Buffer.from(keys));
  }

  private handleProbeReply(): void {
    const { kind, tookMs } = this.flow.handleReply();
    if (kind === 'catchUp') this.pacer.handleParsed(tookMs);
    this.releaseFocus();
    this.sendWhatIsDue();
  }

  /** A repaint turns focus reports on again, which makes the tab send one though nothing has changed. */
  private handleFocus(report: string): void {
    if (this.flow.isRepainting) this.withheldFocus = report;
    else this.reportFocus(report);
  }

  /** Corrects a program that was last told otherwise, as when its old tab lost the focus and the new one has it. */
  private releaseFocus(): void {
    const [report, { lastReported }] = [this.withheldFocus, this.focus];
    this.withheldFocus = undefined;
    if (report && lastReported && report !== lastReported && this.screen.reportsFocus) this.reportFocus(report);
  }

  private reportFocus(report: string): void {
    this.focus.lastReported = report;
    this.listener.handleInput(Buffer.from(report));
  }

  private sendWhatIsDue(): void {
    if (!this.needsRepaint) {
      while (!this.backlog.isEmpty && this.flow.maySend) this.sendNext();
    } else if (this.flow.isAllAnswered && !this.repaintTimer) {
      const { waitMs } = this.pacer;
      if (waitMs <= 0) return this.repaint('catchUp', this.isFlooded);
      this.repaintTimer = setTimeout(() => {
        this.repaintTimer = undefined;
        this.sendWhatIsDue();
      }, waitMs);
    }
  }

  private sendNext(): void {
    const slice = this.backlog.shift();
    if (slice.forTab) this.listener.handlePaint(this.flow.admit(weightOf(slice), slice.joins) + slice.forTab);
  }

  /**
   * A repaint is one write, which the tab parses in one go, so that no blank frame is drawn. The history is most of
   * its cost, and in a flood would be out of date at once. So an interim repaint has only the screen, and another follows.
   */
  private repaint(kind: 'attach' | 'catchUp', isInterim = false): void {
    const startedAt = performance.now();
    const { body, tail } = this.screen.repaint(this.history !== 'never' && !isInterim);
    if (this.history === 'once') this.history = 'never';
    const extras = (this.screen.wantsLegacyMouse ? USE_SGR_MOUSE : '') + this.backlog.takeSkippedEffects();
    this.needsRepaint = isInterim;
    this.pacer.handleRepaint(this.screen.size, startedAt);
    this.listener.handlePaint(body + extras + SIZE_QUERY + this.flow.probe(kind) + tail);
  }
}

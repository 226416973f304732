import { toLegacyMouse, USE_SGR_MOUSE } from './mouse';
import type { Slice } from '../screen/scanner';
import type { Screen } from '../screen/screen';
import { CSI } from '../screen/sequences';
import { sameSize, type Size } from '../base/size';

/** A query for a mode that does not exist. The tab answers once it has parsed all that came before. */
const PROBE = `${CSI}?7777$p`;
export const ACKNOWLEDGEMENT = `${CSI}?7777;0$y`;
const SIZE_QUERY = `${CSI}18t`;
const SIZE_REPORT = /^8;(\d+);(\d+)t$/;
const FOCUS_IN = `${CSI}I`;
const FOCUS_OUT = `${CSI}O`;

/** A larger window keeps a distant tab busier, and leaves more to parse after Ctrl-C. */
const PROBE_INTERVAL = 32 * 1024;
const MAX_PROBES = 4;
/** Output that redraws in place never scrolls out, so its backlog is bounded by size instead. */
const MIN_BACKLOG_BOUND = 1024 * 1024;
/** Twenty frames a second look like motion. More would only take time from reading. */
const MIN_REPAINT_INTERVAL_MS = 50;
const MAX_REST_MS = 300;
/** A flood that has paused for this long is probably over, and its end should show at once. */
const QUIET_MS = 20;
/** A tab that takes keys is awake. If it still owes answers after this long, they were lost. */
const LOST_AFTER_MS = 5000;
/** The editor announces a new size a moment before it gives it to the tab. */
const MISFIT_RETRIES_MS = [50, 150, 400, 1000];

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
  private backlog: Slice[] = [];
  private behind = { weight: 0, lines: 0 };
  /** The backlog was dropped, and only a repaint can bring the tab up to date. */
  private isStale = false;
  private skipped = { bell: '', clipboard: '' };
  private unprobed = 0;
  /** The probes not yet answered, and what each follows. */
  private probes: ('output' | 'attach' | 'catch-up')[] = [];
  private lastHeard = performance.now();
  private nextRepaint = 0;
  private restsUntil = 0;
  private lastOutput = 0;
  private timer: NodeJS.Timeout | undefined;
  private paintedSizes: Size[] = [];
  private misfits = 0;
  private withheldFocus: string | undefined;

  constructor(
    private readonly screen: Screen,
    private readonly focus: { lastReported?: string },
    private readonly listener: FeedListener,
  ) {}

  /** Paints the tab. It need not be blank: "Relaunch Active Terminal" reuses the old one. */
  start(): void {
    this.repaint('attach');
  }

  push(slice: Slice): void {
    if (slice.changesMouse && this.screen.wantsLegacyMouse) slice.forTab += USE_SGR_MOUSE;
    this.lastOutput = performance.now();
    this.backlog.push(slice);
    this.behind.weight += weightOf(slice);
    this.behind.lines += slice.lineFeeds;
    const { lines, cells } = this.screen.capacity;
    const hasScrolledOut = this.behind.lines > lines && this.behind.weight > PROBE_INTERVAL;
    if (this.isStale || hasScrolledOut || this.behind.weight > Math.max(MIN_BACKLOG_BOUND, 4 * cells)) this.skip();
    this.pump();
  }

  /** The screen changed in a way that output does not describe. */
  invalidate(): void {
    this.skip();
    this.pump();
  }

  handleResize(): void {
    this.misfits = 0;
    // What the tab has yet to parse was laid out for the old size.
    if (this.backlog.length > 0 || this.probes.length > 0) this.invalidate();
  }

  /** Sends all that is owed without waiting, for a session that will say no more. */
  flush(): void {
    if (this.isStale) this.repaint('catch-up');
    while (this.backlog.length > 0) this.sendNext();
  }

  handleTabInput(data: string): void {
    const size = data.startsWith(CSI) && SIZE_REPORT.exec(data.slice(CSI.length));
    if (data === ACKNOWLEDGEMENT) {
      const now = performance.now();
      // The editor gets as long again for typing and for other tabs as this repaint took it.
      if (this.probes.shift() === 'catch-up') this.restsUntil = now + Math.min(now - this.lastHeard, MAX_REST_MS);
      this.lastHeard = now;
      this.pump();
    } else if (size) {
      this.checkFit({ rows: Number(size[1]), columns: Number(size[2]) });
    } else if (data === FOCUS_IN || data === FOCUS_OUT) {
      this.handleFocus(data);
    } else {
      this.handleKeys(data);
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
  }

  /** Turning focus reports on makes the tab send one, and a repaint must send nothing to the program. */
  private handleFocus(report: string): void {
    const isEcho = this.probes.some((kind) => kind !== 'output');
    this.withheldFocus = isEcho ? report : undefined;
    if (isEcho) return;
    this.focus.lastReported = report;
    this.listener.handleInput(Buffer.from(report));
  }

  private handleKeys(data: string): void {
    if (this.probes.length > 0 && performance.now() - this.lastHeard > LOST_AFTER_MS) {
      this.probes = [];
      this.paintedSizes = [];
      this.pump();
    }
    // The program was told that the old tab lost focus, and would go on believing so.
    if (this.withheldFocus === FOCUS_IN && this.focus.lastReported === FOCUS_OUT) this.handleFocus(FOCUS_IN);
    this.listener.handleInput((this.screen.wantsLegacyMouse && toLegacyMouse(data)) || Buffer.from(data));
  }

  private checkFit(actual: Size): void {
    const painted = this.paintedSizes.shift();
    if (!painted || sameSize(painted, actual)) return;
    if (this.misfits === MISFIT_RETRIES_MS.length) return;
    this.nextRepaint = performance.now() + MISFIT_RETRIES_MS[this.misfits++];
    this.invalidate();
  }

  private skip(): void {
    for (const { bell, clipboard } of this.backlog) {
      if (bell) this.skipped.bell = '\x07';
      if (clipboard) this.skipped.clipboard = clipboard;
    }
    this.backlog = [];
    this.behind = { weight: 0, lines: 0 };
    this.isStale = true;
  }

  private pump(): void {
    if (!this.isStale) {
      // After catching up, see first whether the tab is falling behind again.
      while (this.backlog.length > 0 && this.probes.length < MAX_PROBES && !this.probes.includes('catch-up')) {
        this.sendNext();
      }
    } else if (this.probes.length === 0 && !this.timer) {
      const wait =
        Math.max(this.nextRepaint, Math.min(this.restsUntil, this.lastOutput + QUIET_MS)) - performance.now();
      if (wait <= 0) return this.repaint('catch-up');
      this.timer = setTimeout(() => {
        this.timer = undefined;
        this.pump();
      }, wait);
    }
  }

  private sendNext(): void {
    const [slice] = this.backlog.splice(0, 1);
    this.behind.weight -= weightOf(slice);
    this.behind.lines -= slice.lineFeeds;
    // A probe would part a mark or a repeat from its character, so it waits for a better place.
    const isDue = this.unprobed >= PROBE_INTERVAL * (slice.joins ? MAX_PROBES : 1);
    const probe = isDue && slice.forTab ? this.probe('output') : '';
    this.unprobed += weightOf(slice);
    if (slice.forTab) this.listener.handlePaint(probe + slice.forTab);
  }

  private probe(kind: Feed['probes'][number]): string {
    if (this.probes.push(kind) === 1) this.lastHeard = performance.now();
    this.unprobed = 0;
    return PROBE;
  }

  /** One write, which the tab parses in one go, so that no blank frame is drawn. */
  private repaint(kind: 'attach' | 'catch-up'): void {
    const started = performance.now();
    const { body, tail } = this.screen.repaint();
    const extras = (this.screen.wantsLegacyMouse ? USE_SGR_MOUSE : '') + this.skipped.bell + this.skipped.clipboard;
    this.isStale = false;
    this.skipped = { bell: '', clipboard: '' };
    this.paintedSizes.push(this.screen.size);
    // A long history takes long to describe. Leave most of the time for everything else.
    this.nextRepaint = started + Math.max(MIN_REPAINT_INTERVAL_MS, 5 * (performance.now() - started));
    this.listener.handlePaint(body + extras + SIZE_QUERY + this.probe(kind) + tail);
  }
}

/** The tab's work in parsing a slice, in characters of plain text. The constant is for its place in a queue. */
function weightOf(slice: Slice): number {
  return slice.forTab.length + (slice.cost >> 4) + 16;
}

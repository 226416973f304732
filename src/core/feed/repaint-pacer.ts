import { sameSize, type Size } from '../base/size';

/** The least time between two repaints, as while a window's edge is dragged. */
const MIN_INTERVAL_MS = 50;
/** Describing a long history is slow. This leaves four fifths of this process's time for everything else. */
const INTERVAL_PER_BUILD_TIME = 5;
/** The rest between repaints while a flood goes on. Nobody can read one, and drawing it takes time from reading it. */
const REST_MS = { least: 100, most: 300 };
/** A flood that has paused for this long is probably over, and its end should show at once. */
const QUIET_MS = 20;
/** The editor announces a new size a moment before it gives it to the tab. These are the waits for that. */
const WRONG_SIZE_RETRIES_MS = [50, 150, 400, 1000];

/** Decides when a tab may next be repainted. */
export class RepaintPacer {
  private earliest = 0;
  private restsUntil = 0;
  private lastOutput = 0;
  /** The screen's size at each repaint whose size report has yet to come. */
  private paintedSizes: Size[] = [];
  private retries = 0;

  /** Zero or less when a repaint may be sent now. */
  get waitMs(): number {
    return Math.max(this.earliest, Math.min(this.restsUntil, this.lastOutput + QUIET_MS)) - performance.now();
  }

  get isQuiet(): boolean {
    return performance.now() - this.lastOutput >= QUIET_MS;
  }

  handleOutput(): void {
    this.lastOutput = performance.now();
  }

  /** A repaint of a screen of this size has been built, which began at `startedAt`. */
  handleRepaint(size: Size, startedAt: number): void {
    this.paintedSizes.push(size);
    this.earliest = startedAt + Math.max(MIN_INTERVAL_MS, INTERVAL_PER_BUILD_TIME * (performance.now() - startedAt));
  }

  /** Rests for at least as long as the tab took to parse the repaint, so that a flood leaves the renderer half its time. */
  handleParsed(tookMs: number): void {
    this.restsUntil = performance.now() + Math.min(Math.max(tookMs, REST_MS.least), REST_MS.most);
  }

  /** Takes the size that the tab had when it parsed a repaint, and returns whether to paint it again. */
  shouldRetry(actual: Size): boolean {
    const painted = this.paintedSizes.shift();
    if (!painted || sameSize(painted, actual) || this.retries === WRONG_SIZE_RETRIES_MS.length) return false;
    this.earliest = performance.now() + WRONG_SIZE_RETRIES_MS[this.retries++];
    return true;
  }

  handleResize(): void {
    this.retries = 0;
  }

  forgetRepaints(): void {
    this.paintedSizes = [];
  }
}

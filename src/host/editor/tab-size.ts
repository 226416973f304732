// VS Code 1.96 to 1.139 open a Pseudoterminal with a guess at its size: 80x30, or the size of the last terminal that
// they laid out. `setDimensions` follows only if the real size differs from their latest guess, which they do not
// pass on. So a tab that gets no such call is asked. If it does not answer, its session keeps the size that it has.

import { sameSize, type Size } from '../../core/base/size';
import { CELL_QUERY, type Reply, SIZE_QUERY } from '../../core/feed/tab-input';
import type { Ask } from './questions';

/** The size of every tab until it is laid out. */
const FALLBACK_SIZE = { columns: 80, rows: 30 };
/** The waits between questions. A tab that is still hidden after these is left alone until `measure`. */
const RETRIES_MS = [50, 100, 250, 600, 1000];
/** A tab on show that keeps the fallback size for this long really has it. */
const SETTLE_MS = 250;

export interface TabSizeListener {
  /** `wasGuessed`: the tab has had this size ever since it opened with it. */
  handleSize(size: Size, wasGuessed: boolean): void;
  isActive(): boolean;
}

/** Finds a tab's real size. */
export class TabSize {
  /** Nothing while there is only the editor's guess. */
  real: Size | undefined;
  private isOpening = false;
  private guess: Size | undefined;
  private hadFallbackSince: number | undefined;
  /** Only the latest round of questions goes on. */
  private round = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly ask: Ask,
    private readonly listener: TabSizeListener,
  ) {}

  handleOpen(guess: Size | undefined): void {
    this.guess = guess;
    // The editor repeats its guess through `setDimensions` as soon as `open` returns.
    this.isOpening = true;
    queueMicrotask(() => (this.isOpening = false));
    this.measure();
  }

  handleDimensions(size: Size): void {
    if (this.isOpening && this.guess && sameSize(size, this.guess)) return;
    if (size.columns > 0 && size.rows > 0) this.learn(size, false);
  }

  /** Call this whenever the tab may have come into view. */
  measure(): void {
    this.stop();
    if (!this.real) this.askForSize(this.round, 0);
  }

  stop(): void {
    clearTimeout(this.timer);
    this.round++;
  }

  private askForSize(round: number, attempt: number): void {
    this.ask(CELL_QUERY + SIZE_QUERY, (replies) => {
      if (this.real) return;
      const size = this.believe(replies);
      if (size) return this.learn(size, this.guess !== undefined && sameSize(size, this.guess));
      this.guess = undefined;
      if (round !== this.round || attempt === RETRIES_MS.length) return;
      this.timer = setTimeout(() => this.askForSize(round, attempt + 1), RETRIES_MS[attempt]);
    });
  }

  /** A tab that has never been drawn cannot measure a cell, and its size is still a guess. */
  private believe(replies: Reply[]): Size | undefined {
    const isDrawn = replies.some((reply) => reply.kind === 'cell' && reply.height > 0);
    const size = isDrawn ? replies.find((reply) => reply.kind === 'size')?.size : undefined;
    if (size && !sameSize(size, FALLBACK_SIZE)) return size;
    // A tab may also have been drawn and hidden again before its layout. The active one cannot have been.
    const now = performance.now();
    this.hadFallbackSince = size && this.listener.isActive() ? (this.hadFallbackSince ?? now) : undefined;
    return now - (this.hadFallbackSince ?? now) >= SETTLE_MS ? size : undefined;
  }

  private learn({ columns, rows }: Size, wasGuessed: boolean): void {
    this.stop();
    if (this.real && sameSize(this.real, { columns, rows })) return;
    this.real = { columns, rows };
    this.listener.handleSize(this.real, wasGuessed);
  }
}

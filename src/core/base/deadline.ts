/** A timer that keeps the earliest of the times that it is given. It goes by a monotonic clock. */
export class Deadline {
  private timer: NodeJS.Timeout | undefined;
  private dueAt = Infinity;
  private isDisposed = false;

  constructor(private readonly callback: () => void) {}

  /** Calls back after `ms`, unless a call is due sooner. */
  within(ms: number): void {
    const dueAt = performance.now() + ms;
    // Less than a millisecond sooner does not count, or every piece of a flood would set the timer anew.
    if (this.isDisposed || ms === Infinity || dueAt > this.dueAt - 1) return;
    clearTimeout(this.timer);
    this.dueAt = dueAt;
    this.timer = setTimeout(() => {
      this.dueAt = Infinity;
      this.callback();
    }, ms);
  }

  /** No call comes after this. */
  dispose(): void {
    this.isDisposed = true;
    clearTimeout(this.timer);
  }
}

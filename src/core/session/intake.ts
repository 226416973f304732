/** The longest that one session parses before others, and other extensions, get a turn. */
const TURN_MS = 4;

export interface IntakeListener {
  /** Takes the start of `data`, and returns how much. */
  consume(data: string): number;
  setReading(isReading: boolean): void;
}

/** Hands output on in short turns, and stops reading more while any is left or someone holds it up. */
export class Intake {
  private pending = '';
  private readonly holds = new Set<object>();
  isReading = true;
  /** What is consumed may cause more to be pushed, which then waits its turn. */
  private isTaking = false;
  private nextTurn: NodeJS.Immediate | undefined;
  private readonly afterLast: (() => void)[] = [];

  constructor(private readonly listener: IntakeListener) {}

  push(data: string): void {
    this.pending += data;
    if (!this.nextTurn && !this.isTaking) this.takeTurn();
  }

  /** Calls back once everything pushed so far has been handed on. */
  finish(callback: () => void): void {
    this.afterLast.push(callback);
    if (!this.nextTurn && !this.isTaking) this.takeTurn();
  }

  /** Makes the program wait until the returned function is called. */
  hold(): () => void {
    const hold = {};
    this.holds.add(hold);
    this.updateReading();
    return () => {
      this.holds.delete(hold);
      this.updateReading();
    };
  }

  releaseHolds(): void {
    this.holds.clear();
    this.updateReading();
  }

  private takeTurn(): void {
    this.nextTurn = undefined;
    const deadline = performance.now() + TURN_MS;
    this.isTaking = true;
    try {
      while (this.pending) {
        const consumed = this.listener.consume(this.pending);
        this.pending = this.pending.slice(consumed);
        if (performance.now() > deadline) break;
      }
    } finally {
      this.isTaking = false;
    }
    if (this.pending) this.nextTurn = setImmediate(() => this.takeTurn());
    this.updateReading();
    if (!this.pending) for (const callback of this.afterLast.splice(0)) callback();
  }

  private updateReading(): void {
    const shouldRead = !this.pending && this.holds.size === 0;
    if (shouldRead !== this.isReading) this.listener.setReading((this.isReading = shouldRead));
  }
}

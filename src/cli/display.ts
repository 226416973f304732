import type { Step } from './paint';
import type { Terminal } from './terminal';

/**
 * SSH takes megabytes from a terminal however slow its link, and Ctrl-C would wait behind them all. So the keeper's
 * probes are answered no more often than this. It then skips a flood, and sends only a few screens a second.
 */
const PROBE_INTERVAL_MS = 50;

/** Writes the keeper's output to the terminal, no faster than that takes it. */
export class Display {
  private queue: Step[] = [];
  private writing: Promise<void> | undefined;
  private readonly heldAnswers = new Set<NodeJS.Timeout>();
  private lastAnswerAt = -Infinity;

  constructor(
    private readonly terminal: Terminal,
    /** Is called once all before a probe has been written. */
    private readonly handleProbe: (endsRepaint: boolean) => void,
  ) {}

  /** Output is waiting here, or may be in the keeper. */
  get isBehind(): boolean {
    return this.queue.length > 0 || this.heldAnswers.size > 0;
  }

  show(steps: Step[]): void {
    this.queue = this.queue.concat(steps);
    if (this.queue.length > 0) this.writing ??= this.writeAll();
  }

  /** Drops what is still to be written. Only a repaint can follow. */
  discard(): void {
    this.queue = [];
    for (const timer of this.heldAnswers) clearTimeout(timer);
    this.heldAnswers.clear();
  }

  async whenWritten(): Promise<void> {
    await this.writing;
  }

  private async writeAll(): Promise<void> {
    for (let step; (step = this.queue.shift());) await this.take(step);
    this.writing = undefined;
  }

  private async take(step: Step): Promise<void> {
    if (step.kind === 'output') await this.terminal.write(step.text);
    else if (step.kind === 'blank') await this.terminal.blank();
    else this.answerWhenDue(step.endsRepaint);
  }

  private answerWhenDue(endsRepaint: boolean): void {
    const now = performance.now();
    // After a repaint the keeper holds its output until the answer. If a flood goes on meanwhile, it skips that too.
    const earliest = endsRepaint ? now + PROBE_INTERVAL_MS : now;
    // A full-screen program is not held back, since it would only fall behind.
    const interval = this.terminal.isOnAlternateScreen ? 0 : PROBE_INTERVAL_MS;
    this.lastAnswerAt = Math.max(earliest, this.lastAnswerAt + interval);
    const timer = setTimeout(() => {
      this.heldAnswers.delete(timer);
      this.handleProbe(endsRepaint);
    }, this.lastAnswerAt - now);
    this.heldAnswers.add(timer);
  }
}

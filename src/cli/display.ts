import { setTimeout as delay } from 'node:timers/promises';
import type { Step } from './paint';
import type { Terminal } from './terminal';

/**
 * SSH takes megabytes from a terminal however slow its link, and Ctrl-C would wait behind them all. So the keeper's
 * probes are answered no more often than this. It then skips a flood, and sends only a few screens a second.
 */
const PROBE_INTERVAL_MS = 50;

export interface DisplayListener {
  /** All before a probe has been written. */
  handleProbe(endsRepaint: boolean): void;
}

/** Writes the keeper's output to the terminal, no faster than that takes it. */
export class Display {
  private queue: Step[] = [];
  private writing: Promise<void> | undefined;
  private nextProbeAt = 0;

  constructor(
    private readonly terminal: Terminal,
    private readonly listener: DisplayListener,
  ) {}

  get isBehind(): boolean {
    return this.queue.length > 0;
  }

  show(steps: Step[]): void {
    this.queue = this.queue.concat(steps);
    if (this.isBehind) this.writing ??= this.writeAll();
  }

  /** Drops what is still to be written. Only a repaint can follow. */
  discard(): void {
    this.queue = [];
  }

  async whenWritten(): Promise<void> {
    await this.writing;
  }

  private async writeAll(): Promise<void> {
    for (let step; (step = this.queue.at(0));) {
      if (step.kind === 'probe') await this.pace(step.endsRepaint);
      // It was discarded meanwhile.
      if (step !== this.queue.at(0)) continue;
      this.queue.shift();
      if (step.kind === 'probe') this.listener.handleProbe(step.endsRepaint);
      else await (step.kind === 'blank' ? this.terminal.blank() : this.terminal.write(step.text));
    }
    this.writing = undefined;
  }

  /** A full-screen program is not held back, since it would only fall behind. */
  private async pace(endsRepaint: boolean): Promise<void> {
    const waitMs = this.nextProbeAt - performance.now();
    if (waitMs > 0 && (endsRepaint || !this.terminal.isOnAlternateScreen)) await delay(waitMs);
    this.nextProbeAt = performance.now() + PROBE_INTERVAL_MS;
  }
}

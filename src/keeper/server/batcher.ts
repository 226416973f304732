/** Less than the 5 ms for which the editor itself gathers a terminal's output. */
const BATCH_MS = 4;

/**
 * Joins the pieces of each stream into fewer messages. A PTY gives a flood 4 KB at a time, and a message for each piece
 * would cost as much as parsing it. The first piece after a pause is not delayed, so that a key echoes at once.
 */
export class Batcher {
  private readonly waiting = new Map<string, { data: string; send(data: string): void }>();
  private timer: NodeJS.Timeout | undefined;

  add(stream: string, data: string, send: (data: string) => void): void {
    this.waiting.set(stream, { data: (this.waiting.get(stream)?.data ?? '') + data, send });
    if (!this.timer) this.flushAndPause();
  }

  /** Sends all that waits. It must come before any other message, which could otherwise overtake the output. */
  flush(): void {
    const batches = [...this.waiting.values()];
    this.waiting.clear();
    for (const { data, send } of batches) send(data);
  }

  private flushAndPause(): void {
    this.timer = this.waiting.size > 0 ? setTimeout(() => this.flushAndPause(), BATCH_MS) : undefined;
    this.flush();
  }
}

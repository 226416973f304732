// The editor (1.96 to 1.139) joins all that a Pseudoterminal writes within 5 ms, and serializes it in one turn of the
// extension host's event loop. For the repaint of 100,000 lines that is a stall. The `stalls` benchmark measures it.

const PIECE_LENGTH = 512 * 1024;
/** Longer than the editor's 5 ms. It is still far faster than a tab can parse. */
const PAUSE_MS = 10;

/** Writes at once, except that something very long goes out in pieces, and what follows it waits its turn. */
export class PacedWriter {
  private waiting = '';
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly send: (data: string) => void) {}

  write(data: string): void {
    this.waiting += data;
    if (!this.timer) this.sendPiece();
  }

  /** Drops what has not been sent. */
  clear(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.waiting = '';
  }

  private sendPiece(): void {
    const splitsPair = (this.waiting.codePointAt(PIECE_LENGTH - 1) ?? 0) > 0xffff;
    const piece = this.waiting.slice(0, PIECE_LENGTH + (splitsPair ? 1 : 0));
    this.waiting = this.waiting.slice(piece.length);
    this.timer = this.waiting ? setTimeout(() => this.sendPiece(), PAUSE_MS) : undefined;
    this.send(piece);
  }
}

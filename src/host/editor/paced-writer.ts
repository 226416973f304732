// The editor (1.96 to 1.139) joins all that a Pseudoterminal writes within 5 ms, and serializes it in one turn of the
// extension host's event loop. For the repaint of 100,000 lines that is a stall. The `stalls` benchmark measures it.

const PIECE_LENGTH = 512 * 1024;
/** Longer than the editor's 5 ms. It is still far faster than a tab can parse. */
const PAUSE_MS = 10;

/** Writes at once, except that something very long goes out in pieces, and what follows it waits its turn. */
export class PacedWriter {
  /** Not one string, because adding to a long one would copy it. */
  private waiting: string[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly send: (data: string) => void) {}

  write(data: string): void {
    this.waiting.push(data);
    if (!this.timer) this.sendPiece();
  }

  /** Drops what has not been sent. */
  clear(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.waiting = [];
  }

  private sendPiece(): void {
    let piece = '';
    while (piece.length < PIECE_LENGTH && this.waiting.length > 0) {
      const [data] = this.waiting;
      const room = PIECE_LENGTH - piece.length;
      const splitsPair = (data.codePointAt(room - 1) ?? 0) > 0xffff;
      const length = room + (splitsPair ? 1 : 0);
      piece += data.slice(0, length);
      if (length < data.length) this.waiting[0] = data.slice(length);
      else this.waiting.shift();
    }
    this.timer = this.waiting.length > 0 ? setTimeout(() => this.sendPiece(), PAUSE_MS) : undefined;
    this.send(piece);
  }
}

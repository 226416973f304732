import { Bg, Colour } from '../cells';
import { ERASE_LEFT, RESET_STYLE } from '../controls';
import { type Emulator, RECENT_ROWS } from '../xterm';
import { toOutput } from './compact';
import type { History } from './history';
import { type Lines, Typesetter } from './typesetter';

/** What is held may have to be parsed at once, which must not take long. */
const MAX_HELD_LENGTH = 256 * 1024;
const PRINTABLE_ASCII = /^[ -~]+$/;

/**
 * Spares the emulator the lines of a flood that would only scroll through it. They are typeset and held back, and once
 * enough have followed to fill the emulator, the older ones go straight to the archive. Output that the typesetter
 * refuses ends that. Whoever reads the emulator or the history calls `flush` first, and then cannot tell that it happened.
 */
export class FastPath {
  private typesetter: Typesetter | undefined;
  private held: Lines[] = [];
  private heldRows = 0;
  private heldLength = 0;

  constructor(
    private readonly emulator: Emulator,
    private readonly history: History,
    private readonly parse: (output: string) => void,
  ) {}

  write(output: string): void {
    if (!this.typesetter) return this.parseUntilNewRow(output);
    const { lines, rest } = this.typesetter.read(output);
    if (lines.rows > 0) this.hold(lines);
    if (rest || this.heldLength + this.typesetter.unfinishedLength > MAX_HELD_LENGTH) this.flush();
    if (rest) this.parse(rest);
  }

  /** Brings the emulator up to date. */
  flush(): void {
    if (!this.typesetter) return;
    const compact = this.held.map(({ text }) => text).join('') + this.typesetter.unfinished;
    this.typesetter = undefined;
    this.held = [];
    this.heldRows = this.heldLength = 0;
    this.parse(toOutput(compact, this.history.layout));
  }

  /** Starts typesetting on a row that has just scrolled in: after a line feed, or where a very long line wraps. */
  private parseUntilNewRow(output: string): void {
    const lineFeed = output.indexOf('\n');
    const startsLine = lineFeed >= 0;
    const end = startsLine ? lineFeed : this.nextWrapIn(output);
    if (end < 0) return this.parse(output);
    this.parse(output.slice(0, end));
    if (!this.canStartAt(startsLine ? 0 : this.emulator.terminal.cols)) return this.parse(output.slice(end));
    this.typesetter = new Typesetter(this.emulator, startsLine);
    // The typesetter has the style now, and its lines start in the default one.
    this.parse(RESET_STYLE + (startsLine ? '\n' : ` ${ERASE_LEFT}\r`));
    this.write(output.slice(startsLine ? end + 1 : end));
  }

  /** Where in `output` a very long line goes on to its next row, or -1 if that is not plain to see. */
  private nextWrapIn(output: string): number {
    const { terminal, buffers, pen } = this.emulator;
    const room = terminal.cols - buffers.normal.x;
    if (output.length <= room || pen.bg & Colour.Mode || !this.history.isInLongLine) return -1;
    return PRINTABLE_ASCII.test(output.slice(0, room + 1)) ? room : -1;
  }

  /** The cursor is in this column of the last row, and text would only print, wrap and scroll. */
  private canStartAt(x: number): boolean {
    const { terminal, buffers, pen } = this.emulator;
    const { normal, active } = buffers;
    if (active !== normal || normal.x !== x || normal.y < terminal.rows - 1) return false;
    if (this.emulator.hasScrollRegion(normal) || !this.emulator.hasDefaultTabStops(normal)) return false;
    const { wraparoundMode, insertMode } = terminal.modes;
    const { current, sets } = this.emulator.charsets;
    if (!wraparoundMode || insertMode || current || sets.some(Boolean)) return false;
    return !(pen.bg & Bg.Protected) && !pen.extended.urlId;
  }

  private hold(lines: Lines): void {
    this.held.push(lines);
    this.heldRows += lines.rows;
    this.heldLength += lines.text.length;
    while (this.heldRows - this.held[0].rows >= this.emulator.terminal.rows + RECENT_ROWS) {
      const [oldest] = this.held.splice(0, 1);
      this.heldRows -= oldest.rows;
      this.heldLength -= oldest.text.length;
      this.history.archiveUnparsed(oldest);
    }
  }
}

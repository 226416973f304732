import { Colour, underlineOf } from '../cells';
import { cursorToColumn, ERASE_RIGHT, RESET_STYLE } from '../controls';
import { graphicRendition } from '../pen';
import { Code, ESC, NOTHING } from '../sequences';
import type { Emulator, StyleReader } from '../xterm';
import type { Addition } from './archive';
import { EMPTY, LINE_END, MAX_PART_ROWS } from './compact';

/** In place of the index after some output: only the emulator can tell what that output does. */
const REFUSED = -1;
/** A regular expression finds the end of a run faster than a loop does. */
const ASCII_RUN = /[ -~]+/y;
/** OSC 8, as it opens a link or ends one. */
const LINK = /\x1b\]8;(?:;|[^\0-\x1f;]*;([^\0-\x1f]+))(?:\x07|\x1b\\)/y;
/** SCS for ASCII, which `tput sgr0` prints. It changes nothing while no other character set is designated. */
const ASCII_CHARSET = `${ESC}(B`;
/** The final characters of SGR, EL, CHA and CUF. */
const Final = { Style: 0x6d, Erase: 0x4b, ToColumn: 0x47, Forward: 0x43 } as const;
/** The parameters of EL. */
const Erase = { Right: 0, Row: 2 } as const;

// Looking these up for each character would slow the loops down.
const { Bell, CarriageReturn, ControlIntroducer, Delete, Escape, LineFeed, NoBreakSpace, Space, Tab } = Code;

const NO_TEXT = { text: '', width: 0 };

/** Whole rows, and how many. */
export type Lines = Required<Addition> & { rows: number };

const noLines = (): Lines => ({ text: '', lineEnds: 0, endsLine: true, textBytes: 0, rows: 0 });

/**
 * Turns output into the compact form without laying it out in cells, by following only the cursor's column and the
 * style. It starts on a blank row at the bottom of the screen, and takes whatever stays within the line being printed:
 * text, styles, links, moves to the right, and a row that is printed again from its start.
 */
export class Typesetter {
  private readonly style: StyleReader;
  private readonly columns: number;
  private readonly tabWidth: number;

  /** The output being read. Most of it is compact already, so it is copied in long runs, the next from `copied` on. */
  private input = '';
  private copied = 0;
  private lineStart = 0;
  private finished = noLines();
  /** The style in force after the last finished row, as the three words of a rendition. */
  private readonly lastStyle = [0, 0, 0];

  /** What has been copied of the unfinished line, and the length of all its plain text in UTF-8. */
  private line = '';
  private lineBytes = 0;
  /** How often it has wrapped, and how many of its rows have been given out already. */
  private wraps = 0;
  private finishedRows = 0;
  /** The cursor's column, and the column after the text on its row. They differ only after a move or an erasure. */
  private x = 0;
  private width = 0;
  /** Earlier text on the row, which is being printed over, and the column after it. */
  private beneath = NO_TEXT;
  /** The background of the row after its text. Scrolling and erasing both fill with the current one. */
  private fill = 0;
  private isInLink = false;
  /** A combining character would join the character before it. */
  private canJoin = false;

  constructor(
    private readonly emulator: Emulator,
    startsLine: boolean,
  ) {
    this.wraps = this.finishedRows = startsLine ? 0 : 1;
    this.style = emulator.forkStyle();
    this.columns = emulator.terminal.cols;
    this.tabWidth = emulator.terminal.options.tabStopWidth ?? 8;
    this.startBlankRow();
  }

  get unfinishedLength(): number {
    return this.beneath.text.length + this.line.length;
  }

  /** The line so far, with what then gives a terminal the same cursor and style. */
  get unfinished(): string {
    const beneath = this.beneath.width > this.width ? this.beneath.text : '';
    return beneath + this.line + (this.x === this.width ? '' : cursorToColumn(this.x)) + (this.canJoin ? '' : NOTHING);
  }

  /** Reads whole sequences up to the first that it refuses. Gives the lines that they finish, and the unread rest. */
  read(output: string): { lines: Lines; rest: string } {
    this.input = output;
    this.copied = this.lineStart = 0;
    const lines = (this.finished = noLines());
    let index = 0;
    while (index < output.length) {
      const next = this.step(output, index);
      if (next === REFUSED) break;
      index = next;
    }
    this.skip(index, index);
    const [fg, bg, underline] = this.lastStyle;
    if (lines.rows > 0 && (fg || bg || underline)) {
      lines.text = lines.endsLine
        ? lines.text.slice(0, -LINE_END.length) + RESET_STYLE + LINE_END
        : lines.text + RESET_STYLE;
      if (this.beneath.text) this.beneath.text = graphicRendition(fg, bg, underline) + this.beneath.text;
      else this.line = graphicRendition(fg, bg, underline) + this.line;
    }
    return { lines, rest: output.slice(index) };
  }

  private get background(): number {
    const { bg } = this.style.pen;
    return bg & Colour.Mode ? bg & Colour.Any : 0;
  }

  private get rendition(): string {
    const { fg, bg, extended } = this.style.pen;
    const underline = underlineOf(extended);
    return fg || bg || underline ? graphicRendition(fg, bg, underline) : RESET_STYLE;
  }

  private step(input: string, index: number): number {
    const code = input.charCodeAt(index);
    if (code >= Space) return code < Delete ? this.printAscii(input, index) : this.printOther(input, index);
    let next = REFUSED;
    if (code === Escape) {
      next = input.charCodeAt(index + 1) === ControlIntroducer ? this.control(index) : this.escape(index);
    } else if (code === CarriageReturn) {
      const endsLine = input.charCodeAt(index + 1) === LineFeed;
      next = endsLine ? this.endLine(index, index + 2) : this.moveTo(0, index, index + 1);
    } else if (code === LineFeed) {
      if (this.x === 0) next = this.endLine(index, index + 1);
    } else if (code === Tab) {
      const stop = this.x - (this.x % this.tabWidth) + this.tabWidth;
      next = this.x < this.columns ? this.moveTo(stop, index, index + 1) : this.skip(index, index + 1);
    } else if (code === 0 || code === Bell) {
      next = this.skip(index, index + 1);
    }
    if (next !== REFUSED) this.canJoin = false;
    return next;
  }

  private printAscii(input: string, start: number): number {
    if (this.x !== this.width && !this.reachCursor(start, 1)) return REFUSED;
    ASCII_RUN.lastIndex = start;
    ASCII_RUN.test(input);
    const end = ASCII_RUN.lastIndex;
    let x = this.x + end - start;
    this.lineBytes += end - start;
    if (x > this.columns) {
      for (; x > this.columns; x -= this.columns) this.wrap();
      if (this.wraps - this.finishedRows >= MAX_PART_ROWS && !this.isInLink && !this.fill) this.endPart(end - x, x);
    }
    this.x = this.width = x;
    this.canJoin = true;
    return end;
  }

  private printOther(input: string, index: number): number {
    const code = input.codePointAt(index) ?? 0;
    if (code < NoBreakSpace) return REFUSED;
    const width = this.emulator.widthOf(code);
    if (width === 0 ? !this.canJoin : this.x !== this.width && !this.reachCursor(index, width)) return REFUSED;
    if (this.x + width > this.columns) {
      // A wide character that does not fit leaves a cell that may have text beneath it.
      if (this.beneath.width > this.x) return REFUSED;
      this.wrap();
      this.x = 0;
    }
    this.width = this.x += width;
    this.lineBytes += code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    this.canJoin = true;
    return index + (code > 0xffff ? 2 : 1);
  }

  private wrap(): void {
    this.wraps++;
    this.fill = this.background;
    this.beneath = NO_TEXT;
  }

  /** Prepares to print a character of this width where the cursor was moved to. Returns whether it could. */
  private reachCursor(index: number, width: number): boolean {
    if (this.fill) return false;
    if (this.x > this.width) {
      if (this.beneath.width > this.width || this.x + width > this.columns) return false;
      this.skip(index, index);
      this.line += EMPTY.repeat(this.x - this.width);
      this.lineBytes += this.x - this.width;
    } else {
      if (this.x > 0 || this.wraps > 0 || this.isInLink) return false;
      this.skip(index, index);
      const older = this.beneath.width > this.width ? this.beneath.text : '';
      this.beneath = { text: `${older}${this.line}\r`, width: Math.max(this.beneath.width, this.width) };
      this.line = this.rendition;
      this.lineBytes = 0;
    }
    this.width = this.x;
    return true;
  }

  private control(start: number): number {
    const end = this.style.readParameters(this.input, start + 2) + 1;
    switch (this.input.charCodeAt(end - 1)) {
      case Final.Style:
        this.style.applyParameters();
        return end;
      case Final.Erase:
        return this.erase(this.style.firstParameter, start, end);
      case Final.ToColumn:
        return this.moveTo((this.style.firstParameter || 1) - 1, start, end);
      case Final.Forward:
        return this.moveTo(this.x + (this.style.firstParameter || 1), start, end);
      default:
        return REFUSED;
    }
  }

  private escape(start: number): number {
    LINK.lastIndex = start;
    const link = LINK.exec(this.input);
    if (!link) return this.input.startsWith(ASCII_CHARSET, start) ? this.skip(start, start + 3) : REFUSED;
    this.isInLink = Boolean(link[1]);
    return LINK.lastIndex;
  }

  private moveTo(x: number, start: number, end: number): number {
    this.x = Math.min(x, this.columns - 1);
    return this.skip(start, end);
  }

  private erase(what: number, start: number, end: number): number {
    if (what === Erase.Row || (what === Erase.Right && this.x === 0)) {
      if (this.wraps > 0 || this.isInLink || this.x === this.columns) return REFUSED;
      this.skip(start, end);
      this.startBlankRow();
      return end;
    }
    if (what !== Erase.Right || this.x < this.width) return REFUSED;
    if (this.x > this.width) {
      const isBlank = !this.background && !this.fill && this.beneath.width <= this.width;
      return isBlank ? this.skip(start, end) : REFUSED;
    }
    this.fill = this.background;
    this.beneath = NO_TEXT;
    return end;
  }

  private startBlankRow(): void {
    this.fill = this.background;
    this.line = this.rendition + (this.fill ? ERASE_RIGHT : '');
    this.width = this.lineBytes = 0;
    this.beneath = NO_TEXT;
  }

  private endLine(start: number, end: number): number {
    if (this.isInLink || this.beneath.width > this.width) return REFUSED;
    const { background, finished } = this;
    // A repaint does not always scroll, so the fill is written out, here and on the next row.
    const refills = this.fill !== 0 && this.wraps > 0;
    if (refills || background || end - start < LINE_END.length) {
      this.skip(start, end);
      if (refills) this.line += graphicRendition(0, this.fill) + ERASE_RIGHT + this.rendition;
      this.line += (background ? RESET_STYLE : '') + LINE_END;
    }
    this.finishRows(this.wraps + 1, this.lineBytes + 1, true);
    finished.lineEnds++;
    this.lineStart = end;
    this.x = this.width = this.wraps = this.finishedRows = this.fill = this.lineBytes = 0;
    this.beneath = NO_TEXT;
    if (background) {
      this.lastStyle.fill(0);
      this.startBlankRow();
    }
    return end;
  }

  /** Gives out the rows of a long line before the last, which starts at `index` and has `length` characters of ASCII. */
  private endPart(index: number, length: number): void {
    this.skip(index, index);
    this.finishRows(this.wraps, this.lineBytes - length, false);
    this.lineBytes = length;
  }

  private finishRows(rowsOfLine: number, textBytes: number, endsLine: boolean): void {
    const { finished, lastStyle } = this;
    if (this.line) finished.text += this.line;
    finished.rows += rowsOfLine - this.finishedRows;
    finished.textBytes += textBytes;
    finished.endsLine = endsLine;
    this.line = '';
    this.finishedRows = rowsOfLine;
    const { fg, bg, extended } = this.style.pen;
    lastStyle[0] = fg;
    lastStyle[1] = bg;
    lastStyle[2] = underlineOf(extended);
  }

  /** Copies the input up to `start`, and leaves out what follows up to `end`. Returns `end`. */
  private skip(start: number, end: number): number {
    if (this.copied < this.lineStart) this.finished.text += this.input.slice(this.copied, this.lineStart);
    if (this.lineStart < start) this.line += this.input.slice(this.lineStart, start);
    return (this.copied = this.lineStart = end);
  }
}

import {
  asciiRunAt,
  Bg,
  bgAt,
  Colour,
  Content,
  contentAt,
  EMPTY_CELL,
  erasedRunAt,
  fgAt,
  RIGHT_HALF,
  type Row,
  textAt,
} from '../cells';
import { ERASE_RIGHT } from '../controls';
import type { Links } from '../links';
import type { Mark } from '../marks';
import { type MarksByRow, Painter } from '../painter';
import { Pen } from '../pen';
import type { Emulator } from '../xterm';
import { EMPTY, EXACT, LINE_END } from './compact';

/** xterm.js takes it for a line feed, but it does not end a compact line. */
const VERTICAL_TAB = '\v';

/** The rows of one line, or of a part of a very long one. */
export interface LinePart {
  rows: Row[];
  marks: MarksByRow;
  startsLine: boolean;
  endsLine: boolean;
}

/** Turns rows of cells into the compact form. The result starts and ends in the default style. */
export function encode(emulator: Emulator, links: Links, part: LinePart): string {
  const encoder = new Encoder(emulator, new Pen(links), part);
  const flowing = encoder.encode();
  if (!part.endsLine) return flowing;
  if (encoder.isExact || !part.startsLine) return flowing + LINE_END;
  const painter = new Painter(emulator, new Pen(links));
  painter.paintRows(part.rows, part.marks);
  const exact = painter.output.replaceAll('\n', VERTICAL_TAB) + painter.pen.reset();
  return `${flowing}${EXACT}${emulator.terminal.cols};${exact}${LINE_END}`;
}

/** Writes a line as text that wraps by itself, and notes whether printing that gives the same cells. */
class Encoder {
  isExact = true;
  private output = '';
  private usesBackground = false;

  constructor(
    private readonly emulator: Emulator,
    private readonly pen: Pen,
    private readonly part: LinePart,
  ) {}

  encode(): string {
    const { rows, marks, endsLine } = this.part;
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index];
      const end = Math.min(row.getTrimmedLength(), this.emulator.terminal.cols);
      this.addRow(row, end, marks.get(index));
      // Only a character can make a row wrap.
      if (index > 0 && end === 0) this.isExact = false;
      if (index + 1 < rows.length) this.isExact &&= this.wrapsByItself(row, end, rows[index + 1]);
      else if (endsLine) this.addBlankEnd(row, end);
    }
    return this.output + this.pen.reset();
  }

  private addRow(row: Row, end: number, marks: Mark[] = []): void {
    let x = 0;
    for (const mark of marks) {
      x = this.addCells(row, x, Math.min(mark.x, end));
      if (x !== mark.x) this.isExact = false;
      this.output += mark.sequence;
    }
    this.addCells(row, x, end);
  }

  /** Returns the column after the last cell added. */
  private addCells(row: Row, start: number, end: number): number {
    let x = start;
    while (x < end) {
      this.output += this.pen.changeToCell(row, x);
      this.usesBackground ||= this.pen.hasBackground;
      const content = contentAt(row, x);
      const run = content & Content.Any ? asciiRunAt(row, x, end) : this.emptyRun(row, x, end);
      this.output += run || this.character(row, x);
      x += run.length || content >> Content.WidthShift || 1;
    }
    return x;
  }

  private character(row: Row, x: number): string {
    const text = textAt(row, x);
    const width = contentAt(row, x) >> Content.WidthShift;
    const isWhole = width === 1 || (width === 2 && contentAt(row, x + 1) === RIGHT_HALF);
    if (!isWhole || width !== this.emulator.widthOf(text.codePointAt(0) ?? 0)) this.isExact = false;
    return text;
  }

  private emptyRun(row: Row, x: number, end: number): string {
    const { rows, startsLine, endsLine } = this.part;
    const length = erasedRunAt(row, x, end);
    if (length > 0 && bgAt(row, x) === 0 && rows.length === 1 && startsLine && endsLine) return EMPTY.repeat(length);
    this.isExact = false;
    return ' '.repeat(length || 1);
  }

  /** A row wraps when it is full, or when a wide character does not fit and leaves its style in the last cell. */
  private wrapsByItself(row: Row, end: number, next: Row): boolean {
    const spare = this.emulator.terminal.cols - end;
    if (spare !== 1) return spare === 0;
    const hasItsStyle = fgAt(row, end) === fgAt(next, 0) && bgAt(row, end) === bgAt(next, 0);
    const isPlainBlank = contentAt(row, end) === EMPTY_CELL && !(bgAt(row, end) & Bg.Extended);
    return contentAt(next, 0) >> Content.WidthShift === 2 && hasItsStyle && isPlainBlank;
  }

  private addBlankEnd(row: Row, end: number): void {
    const columns = this.emulator.terminal.cols;
    if (end < columns && erasedRunAt(row, end, columns) < columns - end) this.isExact = false;
    const background = end < columns ? bgAt(row, end) & Colour.Any : 0;
    // A character with a background that wraps fills its new row with that, so the rest must be erased again.
    if (background || this.usesBackground) this.output += this.pen.change(0, background) + ERASE_RIGHT;
  }
}

import type { Mark } from './marks';
import type { Pen } from './pen';
import { CSI, NOTHING } from './sequences';
import { Bg, CELL_WORDS, cellsOf, Colour, Content, type Emulator, extendedOf, type Line, textOf } from './xterm';

const WIDE = '一';
const SPACER = 0;
const EMPTY = 1 << Content.WidthShift;
const UNKNOWN = -1;

/** Writes the sequences that lay down rows of cells, on a terminal in its default modes. */
export class Painter {
  private output = '';
  private readonly earlier: Buffer[] = [];
  private x = UNKNOWN;
  private readonly cols: number;
  private readonly runBuffer: Buffer;

  constructor(
    private readonly emulator: Emulator,
    readonly pen: Pen,
  ) {
    this.cols = emulator.terminal.cols;
    this.runBuffer = Buffer.alloc(this.cols);
  }

  finish(): string {
    this.setAside();
    return Buffer.concat(this.earlier).toString();
  }

  /** Writes something that may move the cursor. */
  write(sequence: string): void {
    this.output += sequence;
    this.x = UNKNOWN;
  }

  /** Paints from the top of a blank screen, so that all but the last screenful scrolls into history. */
  paintRows(lines: Line[], marksOf: (index: number) => Mark[] | undefined): void {
    // Only a real wrap marks a row as wrapped, and going back to tidy up after one takes two rows.
    const canGoBack = this.emulator.terminal.rows > 1;
    this.write(`${this.pen.reset()}${CSI}H`);
    if (lines[0].isWrapped && canGoBack) this.write(`${this.wrapWithFiller()}${CSI}H${CSI}M`);
    this.x = 0;

    let wrapIsPending = false;
    lines.forEach((line, index) => {
      const marks = marksOf(index) ?? [];
      const firstLate = marks.findIndex((mark) => mark.x > 0);
      const lateMarks = firstLate < 0 ? [] : marks.slice(firstLate);
      const wraps = lines[index + 1]?.isWrapped ?? false;
      const wrapsAhead = wraps && canGoBack && (lateMarks.length > 0 || !this.isFull(line));
      const styledBlanks = this.styledBlanksOf(line);

      let isDirty = styledBlanks.length > 0;
      if (wrapIsPending) {
        if (wrapsAhead || isDirty || marks.length > 0 || this.widthAt(line, 0) < 1) {
          this.write(`${this.pen.reset()} ${CSI}1K`);
        } else {
          // The first character will do the wrapping, and fill the new row with its background.
          this.x = 0;
          isDirty = (cellsOf(line)[2] & Colour.Mode) !== 0;
        }
      }
      if (wrapsAhead) this.write(`${this.wrapWithFiller()}${CSI}A${CSI}${this.cols}G${CSI}X`);

      this.writeMarks(marks.slice(0, marks.length - lateMarks.length));
      this.paintStyledBlanks(line, styledBlanks);
      this.paintCells(line, 0, isDirty);
      this.writeMarks(lateMarks);

      wrapIsPending = wraps && !wrapsAhead && this.x === this.cols;
      if (wrapIsPending || index === lines.length - 1) return;
      if (this.pen.hasBackground) this.output += this.pen.reset();
      // A line feed would take the wrap mark off again.
      this.output += wrapsAhead ? `\r${CSI}B` : '\r\n';
      if (index % 32 === 0) this.setAside();
      this.x = 0;
    });
  }

  /** Prints the row's last character again, to leave the cursor past the edge. Fails if there is none. */
  reprintEnd(line: Line, moveTo: (x: number) => string): boolean {
    if (!this.isFull(line)) return false;
    this.x = this.cols - (this.widthAt(line, this.cols - 2) === 2 ? 2 : 1);
    this.output += moveTo(this.x);
    this.paintCells(line, this.x, false);
    return true;
  }

  /** The background of a row that erasing alone would produce. */
  erasedBackgroundOf(line: Line): number | undefined {
    const cells = cellsOf(line);
    return this.erasedRun(cells, 0) === this.cols ? cells[2] : undefined;
  }

  /** A string built from a million pieces keeps them all, and the collector would walk them again and again. */
  private setAside(): void {
    this.earlier.push(Buffer.from(this.output));
    this.output = '';
  }

  private paintCells(line: Line, start: number, isDirty: boolean): void {
    const cells = cellsOf(line);
    for (let x = start; x < this.cols;) {
      const word = x * CELL_WORDS;
      const width = this.widthAt(line, x);
      if (width < 0) {
        const run = this.erasedRun(cells, x);
        if (run > 0 ? isDirty || cells[word + 2] & Colour.Mode : !isStyledBlank(cells, x)) {
          this.moveTo(x);
          this.output += `${this.pen.change(0, cells[word + 2] & Colour.Any)}${CSI}${run || 1}X`;
        }
        x += run || 1;
        continue;
      }

      this.moveTo(x);
      this.output += this.pen.change(cells[word + 1], cells[word + 2], extendedOf(line, x));
      const run = this.asciiRun(cells, x);
      this.output += run || (width === 0 ? NOTHING : '') + textOf(line, x);
      x += run.length || width || 1;
      this.x = x;
      if (width === 2 && x === this.cols && cells[word + CELL_WORDS] !== SPACER) {
        // Without autowrap, a character can land on the right half of a wide one.
        const last = word + CELL_WORDS;
        this.output += this.pen.change(cells[last + 1], cells[last + 2], extendedOf(line, x - 1));
        this.output += `${CSI}?7l${textOf(line, x - 1)}${CSI}?7h`;
      }
    }
  }

  /** The columns that printing the cell again would take, or -1 if there is nothing that can be printed. */
  private widthAt(line: Line, x: number): number {
    const cells = cellsOf(line);
    const content = cells[x * CELL_WORDS];
    if (!(content & Content.Any)) return -1;
    const width = content >> Content.WidthShift;
    if (width === 1 && (content & Content.Any) < 0x7f) return 1;
    // The two differ after a change of Unicode version. The rest of the row must still keep its place.
    const printed = this.emulator.widthOf(textOf(line, x).codePointAt(0) ?? 0);
    if (printed > Math.max(width, 1) || (printed === 0 && content & Content.Combined)) return -1;
    if (printed < 2) return printed;
    if (x === this.cols - 1) return -1;
    const next = cells[(x + 1) * CELL_WORDS];
    return next === SPACER || (x === this.cols - 2 && this.widthAt(line, x + 1) === 1) ? 2 : -1;
  }

  /** The ASCII text from `start` on that has one style. Joining it a character at a time is mostly garbage. */
  private asciiRun(cells: Uint32Array, start: number): string {
    const fg = cells[start * CELL_WORDS + 1];
    const bg = cells[start * CELL_WORDS + 2];
    let length = 0;
    for (let word = start * CELL_WORDS; start + length < this.cols && !(bg & Bg.Extended); word += CELL_WORDS) {
      const code = cells[word] - EMPTY;
      if (code <= 0 || code >= 0x7f || cells[word + 1] !== fg || cells[word + 2] !== bg) break;
      this.runBuffer[length++] = code;
    }
    return this.runBuffer.toString('latin1', 0, length);
  }

  private isFull(line: Line): boolean {
    return this.widthAt(line, this.cols - 1) >= 0 || this.widthAt(line, this.cols - 2) === 2;
  }

  private erasedRun(cells: Uint32Array, start: number): number {
    const bg = cells[start * CELL_WORDS + 2];
    if (bg & ~Colour.Any) return 0;
    let x = start;
    for (let word = x * CELL_WORDS; x < this.cols; x++, word += CELL_WORDS) {
      if (cells[word] !== EMPTY || cells[word + 1] !== 0 || cells[word + 2] !== bg) break;
    }
    return x - start;
  }

  private styledBlanksOf(line: Line): number[] {
    const cells = cellsOf(line);
    const columns: number[] = [];
    for (let x = 0; x < this.cols; x++) if (isStyledBlank(cells, x)) columns.push(x);
    return columns;
  }

  /**
   * An empty cell with attributes is what remains of a wide character when its other half is
   * overwritten, so that is how one is made. The other half is a neighbour that is painted later.
   */
  private paintStyledBlanks(line: Line, columns: number[]): void {
    const cells = cellsOf(line);
    const leading = columns.filter((x, index) => x === index && x < this.cols - 1);
    for (const x of [...leading, ...columns.slice(leading.length).reverse()]) {
      const neighbour = x < leading.length ? x + 1 : x - 1;
      const word = x * CELL_WORDS;
      this.write(this.pen.change(cells[word + 1], cells[word + 2], extendedOf(line, x)));
      this.write(`${CSI}${Math.min(x, neighbour) + 1}G${WIDE}${CSI}${neighbour + 1}G `);
    }
  }

  /** Ends on the next row, which is then wrapped and blank. */
  private wrapWithFiller(): string {
    return `${this.pen.reset()}${CSI}${this.cols}G  ${CSI}1K`;
  }

  private writeMarks(marks: Mark[]): void {
    for (const mark of marks) {
      this.moveTo(Math.min(mark.x, this.cols - 1));
      this.output += mark.sequence;
    }
  }

  private moveTo(x: number): void {
    if (this.x !== x) this.output += `${CSI}${x + 1}G`;
    this.x = x;
  }
}

function isStyledBlank(cells: Uint32Array, x: number): boolean {
  const word = x * CELL_WORDS;
  return cells[word] === EMPTY && (cells[word + 1] !== 0 || (cells[word + 2] & ~Colour.Any) !== 0);
}

import {
  asciiRunAt,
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
} from './cells';
import {
  CURSOR_DOWN,
  CURSOR_HOME,
  CURSOR_UP,
  cursorToColumn,
  deleteRows,
  ERASE_LEFT,
  eraseCells,
  Mode,
  resetMode,
  setMode,
} from './controls';
import type { Mark } from './marks';
import type { Pen } from './pen';
import { NOTHING } from './sequences';
import type { Emulator } from './xterm';

const ANY_WIDE_CHARACTER = '一';
const UNKNOWN_COLUMN = -1;
const UNPRINTABLE = -1;

/** The shell marks of a row, by its index among those being painted. */
export type MarksByRow = ReadonlyMap<number, Mark[]>;

/** Writes the sequences that lay down rows of cells, on a terminal in its default modes. */
export class Painter {
  output = '';
  /** The cursor's column on the terminal being painted. */
  private x = UNKNOWN_COLUMN;
  private readonly columns: number;
  /** Only a real wrap sets a row's wrap flag, and going back to tidy up after a forced one takes two rows. */
  private readonly canForceWrap: boolean;

  constructor(
    private readonly emulator: Emulator,
    readonly pen: Pen,
  ) {
    this.columns = emulator.terminal.cols;
    this.canForceWrap = emulator.terminal.rows > 1;
  }

  /** Writes something that may move the cursor. */
  write(sequence: string): void {
    this.output += sequence;
    this.x = UNKNOWN_COLUMN;
  }

  /** Paints `above` and then `rows` from the top of a blank screen. All but the last screenful scrolls into history. */
  paintScreen(rows: Row[], marks: MarksByRow = new Map(), above = ''): void {
    this.write(this.pen.reset() + CURSOR_HOME + above);
    if (!above && rows[0].isWrapped && this.canForceWrap) this.write(this.forceWrap() + CURSOR_HOME + deleteRows(1));
    this.paintRows(rows, marks);
  }

  /** Paints downwards from the start of the cursor's row, which is blank, as are those below it. */
  paintRows(rows: Row[], marksByRow: MarksByRow): void {
    this.x = 0;
    let isWrapPending = false;
    rows.forEach((row, index) => {
      const marks = marksByRow.get(index) ?? [];
      // The marks at the start of the row go before its text, and the others after it.
      const firstLate = marks.findIndex((mark) => mark.x > 0);
      const lateMarks = firstLate < 0 ? [] : marks.slice(firstLate);
      const wraps = rows[index + 1]?.isWrapped ?? false;
      const forcesWrap = wraps && this.canForceWrap && (lateMarks.length > 0 || !this.isFull(row));
      const styledBlanks = this.styledBlanksOf(row);

      let needsErasing = styledBlanks.length > 0;
      if (isWrapPending) {
        if (forcesWrap || needsErasing || marks.length > 0 || this.widthAt(row, 0) < 1) {
          this.write(`${this.pen.reset()} ${ERASE_LEFT}`);
        } else {
          // The first character will do the wrapping, and fill the new row with its background.
          this.x = 0;
          needsErasing = (bgAt(row, 0) & Colour.Mode) !== 0;
        }
      }
      if (forcesWrap) this.write(this.pen.reset() + wrapBlankEnd(this.columns));

      this.writeMarks(marks.slice(0, marks.length - lateMarks.length));
      this.paintStyledBlanks(row, styledBlanks);
      this.paintCells(row, 0, needsErasing);
      this.writeMarks(lateMarks);

      isWrapPending = wraps && !forcesWrap && this.x === this.columns;
      if (isWrapPending || index === rows.length - 1) return;
      if (this.pen.hasBackground) this.output += this.pen.reset();
      this.output += forcesWrap ? `\r${CURSOR_DOWN}` : '\r\n';
      this.x = 0;
    });
  }

  /** Prints the row's last character again, to leave the cursor past the edge. Returns whether there is one. */
  reprintEnd(row: Row, moveTo: (x: number) => string): boolean {
    if (!this.isFull(row)) return false;
    this.x = this.columns - (this.widthAt(row, this.columns - 2) === 2 ? 2 : 1);
    this.output += moveTo(this.x);
    this.paintCells(row, this.x, false);
    return true;
  }

  private paintCells(row: Row, start: number, needsErasing: boolean): void {
    for (let x = start; x < this.columns;) {
      const width = this.widthAt(row, x);
      if (width === UNPRINTABLE) {
        const run = erasedRunAt(row, x, this.columns);
        if (run > 0 ? needsErasing || bgAt(row, x) & Colour.Mode : !isStyledBlank(row, x)) {
          this.moveTo(x);
          this.output += this.pen.change(0, bgAt(row, x) & Colour.Any) + eraseCells(run || 1);
        }
        x += run || 1;
        continue;
      }

      this.moveTo(x);
      this.output += this.pen.changeToCell(row, x);
      const run = asciiRunAt(row, x, this.columns);
      this.output += run || (width === 0 ? NOTHING : '') + textAt(row, x);
      x += run.length || width || 1;
      this.x = x;
      if (width === 2 && x === this.columns && contentAt(row, x - 1) !== RIGHT_HALF) {
        // Without autowrap, a character can land on the right half of a wide one.
        this.output += this.pen.changeToCell(row, x - 1);
        this.output += resetMode(Mode.Autowrap) + textAt(row, x - 1) + setMode(Mode.Autowrap);
      }
    }
  }

  /** The columns that printing the cell again would take, or `UNPRINTABLE`. */
  private widthAt(row: Row, x: number): number {
    const content = contentAt(row, x);
    if (!(content & Content.Any)) return UNPRINTABLE;
    const stored = content >> Content.WidthShift;
    if (stored === 1 && (content & Content.Any) < 0x7f) return 1;
    // The two widths differ after a change of Unicode version. The rest of the row must still keep its place.
    const printed = this.emulator.widthOf(textAt(row, x).codePointAt(0) ?? 0);
    if (printed > Math.max(stored, 1) || (printed === 0 && content & Content.Combined)) return UNPRINTABLE;
    if (printed < 2) return printed;
    if (x === this.columns - 1) return UNPRINTABLE;
    const isOverprinted = x === this.columns - 2 && this.widthAt(row, x + 1) === 1;
    return contentAt(row, x + 1) === RIGHT_HALF || isOverprinted ? 2 : UNPRINTABLE;
  }

  private isFull(row: Row): boolean {
    return this.widthAt(row, this.columns - 1) !== UNPRINTABLE || this.widthAt(row, this.columns - 2) === 2;
  }

  private styledBlanksOf(row: Row): number[] {
    const columns: number[] = [];
    for (let x = 0; x < this.columns; x++) if (isStyledBlank(row, x)) columns.push(x);
    return columns;
  }

  /**
   * An empty cell with attributes is what remains of a wide character when its other half is
   * overwritten, so that is how one is made. The other half is a neighbour that is painted later.
   */
  private paintStyledBlanks(row: Row, columns: number[]): void {
    const leading = columns.filter((x, index) => x === index && x < this.columns - 1);
    for (const x of [...leading, ...columns.slice(leading.length).reverse()]) {
      const neighbour = x < leading.length ? x + 1 : x - 1;
      this.write(this.pen.changeToCell(row, x));
      this.write(`${cursorToColumn(Math.min(x, neighbour))}${ANY_WIDE_CHARACTER}${cursorToColumn(neighbour)} `);
    }
  }

  private forceWrap(): string {
    return this.pen.reset() + wrapWithSpaces(this.columns);
  }

  private writeMarks(marks: Mark[]): void {
    for (const mark of marks) {
      this.moveTo(Math.min(mark.x, this.columns - 1));
      this.output += mark.sequence;
    }
  }

  private moveTo(x: number): void {
    if (this.x !== x) this.output += cursorToColumn(x);
    this.x = x;
  }
}

/** Prints spaces across the right edge. It ends on the next row, which is then wrapped and blank. */
function wrapWithSpaces(columns: number): string {
  return `${cursorToColumn(columns - 1)}  ${ERASE_LEFT}`;
}

/** Sets the next row's wrap flag, though the cursor's row ends in an empty cell. It ends on the cursor's row. */
export function wrapBlankEnd(columns: number): string {
  return wrapWithSpaces(columns) + CURSOR_UP + cursorToColumn(columns - 1) + eraseCells(1);
}

function isStyledBlank(row: Row, x: number): boolean {
  return contentAt(row, x) === EMPTY_CELL && (fgAt(row, x) !== 0 || (bgAt(row, x) & ~Colour.Any) !== 0);
}

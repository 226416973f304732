import type { Size } from '../../base/size';
import type { Row } from '../cells';
import { numberAt } from '../keyboard';
import type { ScreenOptions } from '../options';
import type { PaintedHistory, ScreenState } from '../repaint';
import { type Emulator, RECENT_ROWS, type RowBuffer } from '../xterm';
import { type Addition, Archive, type Block, makeBlock, newestWithin, type Retention } from './archive';
import { type Layout, LINE_END, MAX_PART_ROWS } from './compact';
import { encode } from './encoder';
import { type CrossingLine, reprint } from './reprint';
import { Timeline } from './timeline';
import type { Lines } from './typesetter';

/** Room for styles on top of `scrollbackMaxBytes`, so that a small bound does not cost a screenful its colours. */
const EXTRA_STYLE_BYTES = 1024 * 1024;
/** The most that a cell in a tab is taken to need in the archive. */
const CELL_BYTES = { text: 4, style: 40 };
/** The parameters of ED. */
const Erase = { Below: 0, Screen: 2, History: 3 } as const;

/** The newest part of the history: some archived blocks and all the emulator's rows, or only its later rows. */
interface Extent {
  blocks: Block[];
  firstRow: number;
}

/** The lines above the screen. The emulator holds the newest as cells, and the archive has the rest. */
export class History {
  /** What a program erases is kept in the archive, marked as erased. */
  keepsErased = false;
  private readonly emulator: Emulator;
  private readonly archive = new Archive(() => this.retention());
  private readonly timeline = new Timeline();
  private hasTab = false;
  /**
   * How many rows of history a tab has. In xterm.js a saved cursor moves up with the text until the history is
   * full, and then stays put. The emulator's is full much sooner than a tab's, so we move its saved cursor ourselves.
   */
  private tabRows = 0;

  constructor(
    private readonly state: ScreenState,
    private readonly options: () => ScreenOptions,
  ) {
    const { terminal } = (this.emulator = state.emulator);
    this.emulator.onWillScrollIntoHistory(() => this.handleScroll());
    // ED and its selective form, then the full reset, RIS. Returning false lets xterm.js handle each too.
    for (const prefix of [undefined, '?']) {
      terminal.parser.registerCsiHandler({ prefix, final: 'J' }, (parameters) => {
        if (terminal.buffer.active.type === 'normal') this.handleErase(numberAt(parameters, 0));
        return false;
      });
    }
    terminal.parser.registerEscHandler({ final: 'c' }, () => {
      this.willEraseScreen();
      this.erase();
      state.marks.clear();
      return false;
    });
  }

  /** No older line is kept, though this one may be past the bound already. */
  get oldestLine(): number {
    return this.archive.firstLine;
  }

  get layout(): Layout {
    return { columns: this.emulator.terminal.cols, widthOf: (codePoint) => this.emulator.widthOf(codePoint) };
  }

  /** The cursor is in a line that is long enough to be archived in parts. */
  get isInLongLine(): boolean {
    const row = this.buffer.ybase + this.buffer.y;
    let count = 0;
    while (count < Math.min(row, MAX_PART_ROWS) && this.isWrapped(row - count)) count++;
    return count === MAX_PART_ROWS;
  }

  /** Output that comes now is too late to share the time of the output before it. */
  get needsTime(): boolean {
    return this.timeline.isDue;
  }

  /** Notes that the cursor's line, and those after it, are printed from now on. */
  noteTime(): void {
    this.timeline.stamp(this.lineOfRow(this.buffer.ybase + this.buffer.y), this.archive.nextLine);
  }

  /** The number of the line that one of the emulator's rows is part of. */
  lineOfRow(row: number): number {
    let line = this.archive.nextLine;
    for (let index = 1; index <= row; index++) if (!this.isWrapped(index)) line++;
    return line;
  }

  /** While there is a tab, history keeps all that the tab does too, so that a repaint can stand in for any output. */
  setHasTab(hasTab: boolean): void {
    this.hasTab = hasTab;
    const { blocks, firstRow } = this.withinBound();
    if (firstRow > 0) this.forgetRows(firstRow);
    else this.archive.keepOnly(blocks);
  }

  /** Returns whether a tab, with its own length of history, pulls different rows back onto its screen. */
  resize(size: Size): boolean {
    const before = this.buffer.ybase;
    let tabRows = this.tabRows;
    this.emulator.resize(size, () => {
      tabRows += this.buffer.ybase - before;
      while (this.buffer.ybase > RECENT_ROWS) this.emulator.dropRows(this.archiveOldestLine());
    });
    const hasRunOut = tabRows < 0 || (this.buffer.ybase === 0 && tabRows > 0);
    this.tabRows = Math.min(Math.max(tabRows, 0), this.options().scrollbackLines);
    return hasRunOut;
  }

  /** Leaves only the cursor's line at the top of the screen, with the whole of the prompt if that ends on it. */
  clear(): void {
    const { buffer } = this;
    const { prompt } = this.state.marks;
    let first = buffer.ybase + buffer.y;
    let last = first;
    while (first > buffer.ybase && this.isWrapped(first)) first--;
    if (prompt && prompt.last >= first) first = Math.max(Math.min(prompt.first, first), buffer.ybase);
    while (this.isWrapped(last + 1)) last++;

    this.state.marks.takeOldest(first);
    this.archive.eraseUpTo(this.lineOfRow(first), true);
    this.emulator.keepRows(first, last);
    this.tabRows = 0;
  }

  /** Adds rows as if they had been printed. The cursor is at the start of a blank last row. */
  archiveUnparsed(lines: Lines): void {
    if (this.buffer.ybase + this.buffer.y > 0) this.archiveAboveCursor();
    this.append(lines);
    this.addTabRows(lines.rows);
    this.setWrapped(0, !lines.endsLine);
  }

  /** All the history that a tab holds, for a tab that is about to be painted with it. */
  forTab(): PaintedHistory {
    const painted = this.newestRows({ blocks: this.archive.blocks, firstRow: 0 }, 'include');
    this.tabRows = painted.rows;
    this.buffer.savedY = Math.max(this.buffer.savedY, this.buffer.ybase - painted.rows);
    return painted;
  }

  /** The newest whole lines that fit both the bound in bytes and a tab. */
  forReplay(): PaintedHistory {
    return this.newestRows(this.withinBound(), 'omit');
  }

  /** The history within its bound, then the screen, then the alternate screen if that is showing. */
  contents(): { archived: Block[]; recent: Block[] } {
    const { blocks, firstRow } = this.withinBound();
    const { normal, alt, active } = this.emulator.buffers;
    let text = `${this.textOf(normal, firstRow).trimEnd()}\n`;
    if (active === alt) text = `${(text + this.textOf(alt, 0)).trimEnd()}\n`;
    return { archived: blocks, recent: this.blocksOf(text, this.lineOfRow(firstRow)) };
  }

  /** The rows from `firstRow` on, with wrapped ones joined. */
  textOf({ lines }: RowBuffer, firstRow: number): string {
    let text = '';
    for (let row = firstRow; row < lines.length; row++) {
      const continues = row + 1 < lines.length && lines.get(row + 1)?.isWrapped;
      text += (lines.get(row)?.translateToString(true, 0, this.emulator.terminal.cols) ?? '') + (continues ? '' : '\n');
    }
    return text;
  }

  private get buffer(): RowBuffer {
    return this.emulator.buffers.normal;
  }

  private isWrapped(row: number): boolean {
    const { lines } = this.buffer;
    return row < lines.length && lines.get(row)?.isWrapped === true;
  }

  private setWrapped(index: number, isWrapped: boolean): void {
    const row = this.buffer.lines.get(index);
    if (row) row.isWrapped = isWrapped;
  }

  /** Whole lines of plain text, from line `first` on, as a block for each time that they have. */
  private blocksOf(text: string, first: number): Block[] {
    const lines = text.split('\n').slice(0, -1);
    const starts = [first, ...this.timeline.changesBetween(first, first + lines.length)];
    return starts.map((firstLine, index) => {
      const own = lines.slice(firstLine - first, (starts.at(index + 1) ?? Infinity) - first);
      const time = this.timeline.timeOf(firstLine);
      return makeBlock(own.join(LINE_END) + LINE_END, { firstLine, lineEnds: own.length, startsLine: true, time });
    });
  }

  private retention(): Retention {
    const { scrollbackMaxBytes, scrollbackLines } = this.options();
    const lines = this.hasTab ? scrollbackLines : 0;
    const cells = lines * this.emulator.terminal.cols;
    return {
      textBytes: scrollbackMaxBytes,
      lines,
      textBytesOfLines: cells * CELL_BYTES.text,
      styleBytes: Math.max(scrollbackMaxBytes + EXTRA_STYLE_BYTES, cells * CELL_BYTES.style),
    };
  }

  private handleScroll(): void {
    const { buffer } = this;
    if (buffer.lines.isFull) {
      const count = this.archiveOldestLine();
      // A full ring drops one row by itself and reuses it, which is much faster than making a new one.
      if (count > 1) this.emulator.dropRows(count);
    }
    if (!buffer.lines.isFull) buffer.savedY++;
    this.addTabRows(1);
  }

  private addTabRows(count: number): void {
    const added = Math.min(count, this.options().scrollbackLines - this.tabRows);
    this.tabRows += added;
    this.buffer.savedY -= Math.max(added, 0);
  }

  /** Leaves the emulator blank, with its cursor at the top. */
  private archiveAboveCursor(): void {
    const { buffer } = this;
    // A tab scrolls as often as the cursor will now move down.
    this.addTabRows(buffer.y);
    while (buffer.ybase + buffer.y > 0) {
      const count = this.archiveOldestLine(Math.min(buffer.ybase + buffer.y, MAX_PART_ROWS));
      buffer.y -= Math.max(count - buffer.ybase, 0);
      this.emulator.dropRows(count);
    }
    this.emulator.keepRows(0, 0);
  }

  /** Returns how many rows it took. The caller drops them from the emulator. */
  private archiveOldestLine(maxRows = MAX_PART_ROWS): number {
    const rows: Row[] = [];
    do rows.push(this.buffer.lines.get(rows.length) ?? this.buffer.getBlankLine());
    while (rows.length < maxRows && this.isWrapped(rows.length));
    const endsLine = !this.isWrapped(rows.length);
    const part = { rows, marks: this.state.marks.takeOldest(rows.length), startsLine: this.archive.endsLine, endsLine };
    this.append({ text: encode(this.emulator, this.state.links, part), lineEnds: endsLine ? 1 : 0, endsLine });
    return rows.length;
  }

  private append(addition: Addition): void {
    this.archive.append(addition, this.timeline.timeOf(this.archive.nextLine));
  }

  private handleErase(what: number): void {
    const { x, y } = this.buffer;
    if (what === Erase.History) this.erase();
    else if (what === Erase.Screen ? !this.options().scrollsOnErase : what === Erase.Below && x + y === 0) {
      this.willEraseScreen();
    }
  }

  private willEraseScreen(): void {
    const text = this.keepsErased ? this.textOf(this.buffer, this.buffer.ybase).trimEnd() : '';
    if (text) {
      this.archiveHistoryRows();
      this.state.marks.takeOldest(this.buffer.lines.length);
      this.archive.appendErased(this.blocksOf(`${text}\n`, this.archive.nextLine));
    }
    this.timeline.stamp(this.lineOfRow(this.buffer.ybase), this.archive.nextLine);
  }

  /** Leaves the emulator only its screen. A line that runs on into the screen is ended there. */
  private archiveHistoryRows(): void {
    this.setWrapped(this.buffer.ybase, false);
    while (this.buffer.ybase > 0) this.emulator.dropRows(this.archiveOldestLine());
    if (!this.archive.endsLine) this.append({ text: LINE_END, lineEnds: 1, endsLine: true });
  }

  private erase(): void {
    if (this.keepsErased) {
      this.archiveHistoryRows();
      this.archive.markAllErased();
    } else {
      this.forgetRows(this.buffer.ybase);
      // What remains of a line on the screen is now all of it.
      this.archive.eraseUpTo(this.archive.nextLine, true);
    }
    this.buffer.savedY += this.tabRows;
    this.tabRows = 0;
  }

  private forgetRows(count: number): void {
    this.state.marks.takeOldest(count);
    this.archive.eraseUpTo(this.lineOfRow(count), !this.isWrapped(count));
    this.emulator.dropRows(count);
  }

  /** The newest whole lines that fit `scrollbackMaxBytes`. */
  private withinBound(): Extent {
    const { lines, ybase } = this.buffer;
    let room = this.options().scrollbackMaxBytes;
    for (let row = ybase; row > 0; row--) {
      room -= Buffer.byteLength(lines.get(row - 1)?.translateToString(true) ?? '') + (this.isWrapped(row) ? 0 : 1);
      if (room < 0) return this.fromWholeLine({ blocks: [], firstRow: row });
    }
    const extent = { blocks: newestWithin(this.archive.blocks, room), firstRow: 0 };
    return (extent.blocks.at(0)?.startsLine ?? this.archive.endsLine) ? extent : this.fromWholeLine(extent);
  }

  /** Skips the rest of a line whose start is missing, unless it runs on into the screen and so may never end. */
  private fromWholeLine(extent: Extent): Extent {
    let firstRow = extent.firstRow;
    while (firstRow <= this.buffer.ybase && this.isWrapped(firstRow)) firstRow++;
    return firstRow <= this.buffer.ybase ? { blocks: [], firstRow } : extent;
  }

  private newestRows(extent: Extent, crossingLine: CrossingLine): PaintedHistory {
    const { ybase } = this.buffer;
    const spareRows = this.options().scrollbackLines - (ybase - extent.firstRow);
    if (spareRows <= 0) {
      const cut = { blocks: [], firstRow: extent.firstRow - spareRows };
      const { firstRow } = crossingLine === 'omit' ? this.fromWholeLine(cut) : cut;
      return { archived: '', firstRow, rows: ybase - firstRow };
    }
    const shown = extent.blocks.filter((block) => !block.isErased);
    const { output, rows } = reprint(shown, spareRows, this.layout, crossingLine);
    return { archived: output, firstRow: extent.firstRow, rows: rows + ybase - extent.firstRow };
  }
}

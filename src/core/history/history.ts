import { CELL_WORDS, cellsOf, Content, type Emulator, type Line } from '../screen/xterm';

/** The rows above the screen: which of them fit the bound, and how to let the others go. */
export class History {
  /** The top row, when it is the middle of a line too long to keep whole. */
  private fragment: Line | undefined;

  constructor(private readonly emulator: Emulator) {}

  /**
   * The first row of the newest whole lines that fit. A line that runs on into the screen may never
   * end, so of that one alone the newest rows are kept.
   */
  firstRowWithin(maxBytes: number): number {
    const { lines, ybase } = this.emulator.buffers.normal;
    let bytes = 0;
    let row = ybase;
    for (; row > 0; row--) {
      bytes += byteLengthOf(lines.get(row - 1)) + (lines.get(row)?.isWrapped ? 0 : 1);
      if (bytes > maxBytes) break;
    }
    if (row === 0 && !lines.isFull && lines.get(0) !== this.fragment) return 0;
    let whole = row;
    while (whole <= ybase && lines.get(whole)?.isWrapped) whole++;
    return whole <= ybase ? whole : row;
  }

  dropRowsBefore(row: number): void {
    if (row === 0) return;
    const buffer = this.emulator.buffers.normal;
    // The ring would hold on to them until it came round again.
    for (let index = 0; index < row; index++) buffer.lines.set(index, undefined);
    buffer.lines.trimStart(row);
    buffer.ydisp = buffer.ybase = Math.max(buffer.ybase - row, 0);
    buffer.savedY = Math.max(buffer.savedY - row, 0);
    this.fragment = buffer.lines.get(0)?.isWrapped ? buffer.lines.get(0) : undefined;
  }

  /** Leaves only the cursor's line at the top of the screen, with the whole of the prompt if that ends on it. */
  clear(prompt: { first: number; last: number } | undefined): void {
    const buffer = this.emulator.buffers.normal;
    const cursorRow = buffer.ybase + buffer.y;
    let first = cursorRow;
    while (first > buffer.ybase && buffer.lines.get(first)?.isWrapped) first--;
    if (prompt && prompt.last >= first) first = Math.max(Math.min(prompt.first, first), buffer.ybase);
    let last = cursorRow;
    while (last + 1 < buffer.lines.length && buffer.lines.get(last + 1)?.isWrapped) last++;

    buffer.lines.length = last + 1;
    this.dropRowsBefore(first);
    buffer.y = cursorRow - first;
    while (buffer.lines.length < this.emulator.terminal.rows) buffer.lines.push(buffer.getBlankLine());
  }

  /** The history from `row` on and the screen, with wrapped rows joined. */
  text(row: number): string {
    const { normal, alt, active } = this.emulator.buffers;
    let text = '';
    for (let index = row; index < normal.lines.length; index++) text += this.textOfRow(index);
    if (active === alt) {
      text = `${text.trimEnd()}\n`;
      for (let index = 0; index < alt.lines.length; index++) text += this.textOfRow(index, alt);
    }
    return `${text.trimEnd()}\n`;
  }

  private textOfRow(row: number, { lines } = this.emulator.buffers.normal): string {
    const continues = row + 1 < lines.length && lines.get(row + 1)?.isWrapped;
    return (lines.get(row)?.translateToString(true) ?? '') + (continues ? '' : '\n');
  }
}

/** The row's length as UTF-8 text. Making the text itself takes ten times as long, so ASCII is only counted. */
function byteLengthOf(line: Line | undefined): number {
  if (!line) return 0;
  const cells = cellsOf(line);
  let length = 0;
  for (let x = 0; x < line.length; x++) {
    const character = cells[x * CELL_WORDS] & Content.Any;
    if (character >= 0x80) return Buffer.byteLength(line.translateToString(true));
    if (character > 0) length = x + 1;
  }
  return length;
}

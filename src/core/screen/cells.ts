// How xterm.js stores a row: three 32-bit words for each cell. This is private to xterm.js, and
// test/core/screen/xterm.test.ts fails when an upgrade changes it.

const CELL_WORDS = 3;
const FG_WORD = 1;
const BG_WORD = 2;

/** The first word. A cell with combining characters keeps its text beside the words. */
export const Content = { CodePoint: 0x1fffff, Combined: 0x200000, Any: 0x3fffff, WidthShift: 22 } as const;
/** The content of a cell that was never written, or was erased. */
export const EMPTY_CELL = 1 << Content.WidthShift;
/** The content of the cell under the right half of a wide character. */
export const RIGHT_HALF = 0;

/** The low bits of the second and third words, and of an underline. Mode 0 is the default colour. */
export const Colour = {
  Index: 0xff,
  Mode: 0x3000000,
  Palette16: 0x1000000,
  Palette256: 0x2000000,
  Rgb: 0x3000000,
  Any: 0x3ffffff,
} as const;
/** The flags in the second word, above the foreground colour. */
export const Fg = {
  Inverse: 0x4000000,
  Bold: 0x8000000,
  Underline: 0x10000000,
  Blink: 0x20000000,
  Invisible: 0x40000000,
  Strikethrough: 0x80000000,
} as const;
/** The flags in the third word, above the background colour. */
export const Bg = {
  Italic: 0x4000000,
  Dim: 0x8000000,
  /** The cell has `Extended` attributes. */
  Extended: 0x10000000,
  Protected: 0x20000000,
  Overline: 0x40000000,
} as const;
/** An underline is a colour with a style above it. */
export const Underline = { StyleShift: 26, Any: 0x1fffffff } as const;

export interface Extended {
  /** Holds the `Underline`. */
  _ext: number;
  urlId: number;
}

export interface Row {
  /** It continues the row above. */
  isWrapped: boolean;
  _data: Uint32Array;
  _extendedAttrs: Record<number, Extended | undefined>;
  getString(x: number): string;
  resize(columns: number, fill: unknown): void;
  /** The column after its last character. */
  getTrimmedLength(): number;
  translateToString(trimRight: boolean, start?: number, end?: number): string;
}

export function contentAt(row: Row, x: number): number {
  return row._data[x * CELL_WORDS];
}

export function fgAt(row: Row, x: number): number {
  return row._data[x * CELL_WORDS + FG_WORD];
}

export function bgAt(row: Row, x: number): number {
  return row._data[x * CELL_WORDS + BG_WORD];
}

export function textAt(row: Row, x: number): string {
  const content = contentAt(row, x);
  return content & Content.Combined ? row.getString(x) : String.fromCodePoint(content & Content.CodePoint);
}

/** A cell's underline and link, if it has either. */
export function extendedAt(row: Row, x: number): Extended | undefined {
  return bgAt(row, x) & Bg.Extended ? row._extendedAttrs[x] : undefined;
}

export function underlineOf(extended: Extended | undefined): number {
  return (extended?._ext ?? 0) & Underline.Any;
}

// Every row that scrolls out passes through the next two loops, so they walk the words directly.

/** How many cells from `start` on are as one erasure leaves them: empty, with only a background colour. */
export function erasedRunAt(row: Row, start: number, end: number): number {
  const bg = bgAt(row, start);
  if (bg & ~Colour.Any) return 0;
  const words = row._data;
  let x = start;
  for (let cell = x * CELL_WORDS; x < end; x++, cell += CELL_WORDS) {
    if (words[cell] !== EMPTY_CELL || words[cell + FG_WORD] !== 0 || words[cell + BG_WORD] !== bg) break;
  }
  return x - start;
}

/** The ASCII text from `start` on that has one style, and no underline or link. */
export function asciiRunAt(row: Row, start: number, end: number): string {
  const fg = fgAt(row, start);
  const bg = bgAt(row, start);
  if (bg & Bg.Extended) return '';
  const words = row._data;
  const codes: number[] = [];
  for (let cell = start * CELL_WORDS; cell < end * CELL_WORDS; cell += CELL_WORDS) {
    const code = words[cell] - EMPTY_CELL;
    if (code <= 0 || code >= 0x7f || words[cell + FG_WORD] !== fg || words[cell + BG_WORD] !== bg) break;
    codes.push(code);
  }
  return String.fromCharCode(...codes);
}

// The compact form of lines that have left the emulator: the output that prints them again at any width. That is
// their text with SGR sequences, links and shell marks, each line ending in CR LF, and two control characters of ours.

import { cursorForward, RESET_STYLE } from '../controls';
import { Code, CSI, ESC } from '../sequences';

export const LINE_END = '\r\n';
/** Stands for an empty cell, such as a tab leaves. */
export const EMPTY = '\x02';
/**
 * Ends a line that the compact form only approximates. After it come a width, a semicolon, and the output that
 * paints the line exactly at that width.
 */
export const EXACT = '\x01';
/** A longer line is archived in parts, since it may never end. */
export const MAX_PART_ROWS = 64;

const SHORT_RESET_STYLE = `${CSI}m`;
const EMPTY_CODE = EMPTY.charCodeAt(0);
const EXACT_CODE = EXACT.charCodeAt(0);
const EMPTY_RUN = new RegExp(`${EMPTY}+`, 'g');
const SGR = /\x1b\[[\d:;]*m/g;

export interface Layout {
  columns: number;
  widthOf(codePoint: number): number;
}

/** Only the text, with a line feed after each line. Both are UTF-8. */
export function plainTextOf(compact: Buffer): Buffer {
  // Looking the codes up for each byte would slow the loop down.
  const { Space, Escape, LineFeed, ControlIntroducer, FirstFinal } = Code;
  const end = compact.length;
  const text = Buffer.allocUnsafe(end);
  let length = 0;
  for (let index = 0; index < end; index++) {
    const byte = compact[index];
    if (byte >= Space || byte === LineFeed) {
      text[length++] = byte;
    } else if (byte === Escape) {
      if (compact[++index] === ControlIntroducer) while (++index < end && compact[index] < FirstFinal);
      else while (++index < end && !endsString(compact[index], compact[index - 1]));
    } else if (byte === EMPTY_CODE) {
      text[length++] = Space;
    } else if (byte === EXACT_CODE) {
      while (index + 1 < end && compact[index + 1] !== LineFeed) index++;
    }
  }
  return text.subarray(0, length);
}

/** How many rows a line in `compact` takes from `start`, at column `x`, to `end`, and the column where it ends. */
export function measure(
  compact: string,
  start: number,
  end: number,
  layout: Layout,
  x = 0,
): { rows: number; x: number } {
  let rows = 1;
  let canJoin = false;
  for (let index = start; index < end; index++) {
    const code = compact.codePointAt(index) ?? 0;
    if (code === EXACT_CODE) break;
    if (code === Code.Escape) {
      const isControl = compact.charCodeAt(++index) === Code.ControlIntroducer;
      if (isControl) while (++index < end && compact.charCodeAt(index) < Code.FirstFinal);
      else while (++index < end && !endsString(compact.charCodeAt(index), compact.charCodeAt(index - 1)));
      canJoin = false;
    } else if (code === Code.CarriageReturn) {
      x = 0;
    } else if (code >= Code.Space || code === EMPTY_CODE) {
      const width = code < Code.Delete ? 1 : layout.widthOf(code);
      if (code > 0xffff) index++;
      if (x + width > layout.columns) {
        rows++;
        x = 0;
      }
      // A combining character with nothing to join takes a cell of its own.
      x += width || (canJoin ? 0 : 1);
      if (width > 0) canJoin = code !== EMPTY_CODE;
    }
  }
  return { rows, x };
}

/** The output that prints `compact` on a terminal of the layout's width. */
export function toOutput(compact: string, layout: Layout): string {
  const width = `${layout.columns};`;
  const chooseForm = (line: string): string => {
    const [flowing, exact] = line.split(EXACT) as [string, string?];
    return exact?.startsWith(width) ? exact.slice(width.length) : flowing;
  };
  const chosen = compact.includes(EXACT) ? compact.split(LINE_END).map(chooseForm).join(LINE_END) : compact;
  if (!chosen.includes(EMPTY)) return chosen;
  let previous = { end: 0, x: 0 };
  return chosen.replace(EMPTY_RUN, (run, start: number) => {
    const lineStart = chosen.lastIndexOf('\n', start) + 1;
    if (lineStart > previous.end) previous = { end: lineStart, x: 0 };
    const { x } = measure(chosen, previous.end, start, layout, previous.x);
    previous = { end: start + run.length, x: measure(run, 0, run.length, layout, x).x };
    // The cursor cannot be moved across the right edge, so spaces stand in for a gap that now reaches it.
    return x + run.length < layout.columns ? cursorForward(run.length) : ' '.repeat(run.length);
  });
}

/** The rest of `compact` from the line at `start` on, with the style that earlier lines leave in force. */
export function sliceWithStyle(compact: string, start: number): string {
  return stylesInForceAfter(compact.slice(0, start)) + compact.slice(start);
}

/** The SGR sequences of `output` from its last reset on, which change the style as all of it would. */
function stylesInForceAfter(output: string): string {
  if (!output.includes(ESC)) return '';
  const lastReset = output.lastIndexOf(RESET_STYLE);
  return (
    output.slice(Math.max(lastReset < 0 ? output.lastIndexOf(SHORT_RESET_STYLE) : lastReset, 0)).match(SGR) ?? []
  ).join('');
}

/** The only sequences here are control sequences, and OSC strings. Those end in BEL, or in ESC and a backslash. */
function endsString(code: number, previous: number): boolean {
  return code === Code.Bell || previous === Code.Escape;
}

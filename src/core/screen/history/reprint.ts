import { CURSOR_DOWN, ERASE_LEFT } from '../controls';
import { wrapBlankEnd } from '../painter';
import type { Block } from './archive';
import { type Layout, LINE_END, measure, sliceWithStyle, toOutput } from './compact';

/** What becomes of the line that crosses the limit. A terminal that has that limit itself cuts the line to fit. */
export type CrossingLine = 'include' | 'omit';

/** The output that prints the newest `maxRows` rows of the blocks, and ends at the start of a blank row. */
export function reprint(
  blocks: Block[],
  maxRows: number,
  layout: Layout,
  crossingLine: CrossingLine,
): { output: string; rows: number } {
  // Added to and never searched: a search would first copy its parts into one, and there may be megabytes.
  let output = '';
  let endsLine = true;
  let rows = 0;
  let isFull = maxRows <= 0;
  for (let index = blocks.length - 1; index >= 0 && !isFull; index--) {
    const compact = blocks[index].data.toString();
    // A line this short takes one row, whatever is in it. Most lines are, and need no measuring.
    const isAscii = compact.length === blocks[index].data.length;
    const shortLength = isAscii ? layout.columns : layout.columns / 2;
    const lineStarts = lineStartsOf(compact);
    let start = compact.length;
    while (start > 0 && !isFull) {
      const end = compact[start - 1] === '\n' ? start - LINE_END.length : start;
      const lineStart = lineStarts.pop() ?? 0;
      const lineRows = end - lineStart <= shortLength ? 1 : measure(compact, lineStart, end, layout).rows;
      isFull = rows + lineRows >= maxRows;
      if (rows + lineRows > maxRows && crossingLine === 'omit' && end < start) break;
      rows += lineRows;
      start = lineStart;
    }
    if (start === compact.length) continue;
    if (!output) endsLine = compact.endsWith('\n');
    output = toOutput(sliceWithStyle(compact, start), layout) + output;
  }
  return { output: endsLine ? output : output + wrapAfter(output, layout), rows: Math.min(rows, maxRows) };
}

/** Searching forwards is several times as fast as searching backwards. */
function lineStartsOf(compact: string): number[] {
  const starts: number[] = [];
  for (let start = 0; start < compact.length; start = compact.indexOf('\n', start) + 1 || compact.length) {
    starts.push(start);
  }
  return starts;
}

/** Where the output ends in the middle of a line, the next row must continue it. */
function wrapAfter(output: string, layout: Layout): string {
  const { x } = measure(output, output.lastIndexOf('\n') + 1, output.length, layout);
  return x === layout.columns ? ` ${ERASE_LEFT}\r` : `${wrapBlankEnd(layout.columns)}\r${CURSOR_DOWN}`;
}

import { CURSOR_DOWN, ERASE_LEFT } from '../screen/controls';
import { wrapBlankEnd } from '../screen/painter';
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
  const parts: string[] = [];
  let rows = 0;
  let isFull = maxRows <= 0;
  for (let index = blocks.length - 1; index >= 0 && !isFull; index--) {
    const compact = blocks[index].data.toString();
    // A line this short takes one row, whatever is in it. Most lines are, and need no measuring.
    const isAscii = compact.length === blocks[index].data.length;
    const shortLength = isAscii ? layout.columns : layout.columns / 2;
    let start = compact.length;
    while (start > 0 && !isFull) {
      const end = compact[start - 1] === '\n' ? start - LINE_END.length : start;
      const lineStart = end > 0 ? compact.lastIndexOf('\n', end - 1) + 1 : 0;
      const lineRows = end - lineStart <= shortLength ? 1 : measure(compact, lineStart, end, layout).rows;
      isFull = rows + lineRows >= maxRows;
      if (rows + lineRows > maxRows && crossingLine === 'omit' && end < start) break;
      rows += lineRows;
      start = lineStart;
    }
    if (start < compact.length) parts.push(toOutput(sliceWithStyle(compact, start), layout));
  }
  const output = parts.reverse().join('');
  return { output: output + wrapAfter(output, layout), rows: Math.min(rows, maxRows) };
}

/** Where the output ends in the middle of a line, the next row must continue it. */
function wrapAfter(output: string, layout: Layout): string {
  if (output === '' || output.endsWith('\n')) return '';
  const { x } = measure(output, output.lastIndexOf('\n') + 1, output.length, layout);
  return x === layout.columns ? ` ${ERASE_LEFT}\r` : `${wrapBlankEnd(layout.columns)}\r${CURSOR_DOWN}`;
}

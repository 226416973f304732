import type { Block } from './archive';
import { plainTextOf } from './compact';
import type { Pause } from './turns';

/** A session's history and screen as plain text. A line keeps its number as older ones are dropped. */
export interface Transcript {
  /** The number of the first line of `text`. */
  firstLine: number;
  /** The number of the oldest line that the session still has. */
  oldestLine: number;
  /** The lines from this one on may still change. */
  screenLine: number;
  /** Wrapped rows are joined, and every line ends with a line feed. A part can begin or end inside a long line. */
  text: string;
  /** Every command that the session still has a line of, oldest first, whatever `firstLine` is. */
  commands: TranscriptCommand[];
  /** Whether the session has text before and after this. It is set only if a part was asked for. */
  omits?: { earlier: boolean; later: boolean };
}

export interface TranscriptCommand {
  /** Where its prompt begins, or `oldestLine` if that has been dropped. */
  firstLine: number;
  lastLine: number;
  line?: string;
  /** The shell's directory when it began. */
  directory?: string;
  status?: number;
  /** Missing while it runs. */
  durationMs?: number;
  /** In milliseconds since the epoch. */
  startedAt?: number;
}

/** Asks for only a part of a transcript: by default, the newest. */
export interface TranscriptOptions {
  /** The size of the part. It can be longer by a block or two. */
  bytes: number;
  /** The part has the start of this line near its middle, unless the newest part has that too. */
  line?: number;
  /** The part begins at this column of `line` instead. For a place far along a very long line. */
  column?: number;
}

export type TextBlock = Pick<Block, 'data' | 'firstLine' | 'lineEnds' | 'textBytes'> & { time?: number };

/** A session's lines at one moment. Later output does not change it. */
export interface Snapshot {
  /** There is at least one, and the last ends a line. */
  blocks: TextBlock[];
  screenLine: number;
  commands: TranscriptCommand[];
}

/** The plain text of one block, or of some of it. */
export interface Piece {
  text: string;
  /** The number of the line that it starts with, or in. */
  firstLine: number;
  time?: number;
}

/** The lines from `fromLine` up to `beforeLine`, a block at a time, so that a reader need never hold them all. */
export function* piecesOf(blocks: TextBlock[], fromLine: number, beforeLine = Infinity): Generator<Piece> {
  for (const { data, firstLine, lineEnds, time } of blocks) {
    if (firstLine >= beforeLine) return;
    if (firstLine + lineEnds < fromLine) continue;
    const whole = plainTextOf(data).toString();
    const end = firstLine + lineEnds < beforeLine ? whole.length : startOfLine(whole, beforeLine - firstLine);
    const text = whole.slice(startOfLine(whole, fromLine - firstLine), end);
    if (text) yield { text, firstLine: Math.max(firstLine, fromLine), time };
  }
}

/** The index of the newest block from which those before `end` hold `bytes` of text, or 0 if they hold less. */
export function indexBack(blocks: TextBlock[], end: number, bytes: number): number {
  let index = end;
  for (let held = 0; index > 0 && held < bytes;) held += blocks[--index].textBytes;
  return index;
}

export async function transcriptOf(snapshot: Snapshot, fromLine: number, pause: Pause): Promise<Transcript> {
  const { blocks, screenLine, commands } = snapshot;
  const oldestLine = blocks[0].firstLine;
  let text = '';
  for (const piece of piecesOf(blocks, fromLine)) {
    text += piece.text;
    await pause();
  }
  return { firstLine: Math.max(fromLine, oldestLine), oldestLine, screenLine, text, commands };
}

/** If the line that was asked for has been dropped, this gives the newest part. */
export async function partOf(snapshot: Snapshot, options: TranscriptOptions, pause: Pause): Promise<Transcript> {
  const { blocks, screenLine, commands } = snapshot;
  const { bytes, line = -1, column = 0 } = options;
  const oldestLine = blocks[0].firstLine;
  const newest = indexBack(blocks, blocks.length, Math.max(bytes, 1));
  const withLine = line < oldestLine ? -1 : blocks.findIndex((block) => block.firstLine + block.lineEnds >= line);
  const startsAtColumn = withLine >= 0 && column > 0;
  let start = newest;
  if (startsAtColumn) start = withLine;
  else if (withLine >= 0 && withLine < newest) start = indexBack(blocks, withLine, bytes / 2);

  const firstLine = startsAtColumn ? line : blocks[start].firstLine;
  const omits = { earlier: start > 0 || startsAtColumn, later: false };
  let unwanted = startsAtColumn ? column : 0;
  let room = start < newest ? bytes : Infinity;
  let text = '';
  for (const piece of piecesOf(blocks.slice(start), firstLine)) {
    omits.later = room <= 0;
    if (omits.later) break;
    const lineFeed = piece.text.indexOf('\n');
    const wanted = piece.text.slice(lineFeed < 0 ? unwanted : Math.min(unwanted, lineFeed));
    unwanted = wanted ? 0 : unwanted - piece.text.length;
    text += wanted;
    room -= Buffer.byteLength(wanted);
    await pause();
  }
  return { firstLine, oldestLine, screenLine, text, commands, omits };
}

/** Where a line of `text` starts, counting lines from 0. */
export function startOfLine(text: string, line: number): number {
  let start = 0;
  for (let count = 0; count < line; count++) start = text.indexOf('\n', start) + 1;
  return start;
}

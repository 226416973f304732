import { indexBack, type Piece, piecesOf, type Snapshot } from './transcript';
import type { Pause } from './turns';

/** The text of a match begins at most this many characters before the match itself. */
export const EXCERPT_BEFORE = 30;
const EXCERPT_LENGTH = 200;
/** A much longer query would not compile as a regular expression. */
const MAX_QUERY_LENGTH = 4096;

/** Asks for one page of a search. Pages go from the newest lines back, and the caller may stop after any of them. */
export interface SearchOptions {
  /** How much text to search. A page is whole lines, so it can be longer. */
  bytes: number;
  /** The `nextBeforeLine` of the page before. */
  beforeLine?: number;
}

export interface SearchResult {
  /** How many lines match, including those past the limit. */
  total: number;
  /** The first match on each line, newest first. */
  matches: SearchMatch[];
  /** The lines before this one are still to be searched. It is missing if there are none. */
  nextBeforeLine?: number;
}

export interface SearchMatch {
  /** Numbered as in a transcript. */
  line: number;
  /** Where the match is in the whole line, in UTF-16 code units. */
  column: number;
  length: number;
  /** The part of the line around the match. */
  text: string;
  /** The command that printed it. */
  command?: string;
  /** When that command started, in milliseconds since the epoch. */
  time?: number;
  /** Roughly when the line was printed, likewise. A keeper of an earlier release does not know. */
  printedAt?: number;
}

/** Finds `query` literally. Case matters only if the query has a capital. Without `page`, it searches every line. */
export async function searchSnapshot(
  { blocks, commands }: Snapshot,
  query: string,
  limit: number,
  page: SearchOptions | null | undefined,
  pause: Pause,
): Promise<SearchResult> {
  if (!query || query.length > MAX_QUERY_LENGTH || query.includes('\n')) return { total: 0, matches: [] };
  const { bytes = Infinity, beforeLine = Infinity } = page ?? {};
  const end = blocks.filter((block) => block.firstLine < beforeLine).length;
  const fromLine = blocks[indexBack(blocks, end, Math.max(bytes, 1))].firstLine;
  const finder = new Finder(query, limit);
  for (const piece of piecesOf(blocks, fromLine, beforeLine)) {
    finder.add(piece);
    await pause();
  }
  const matches = finder.newest.reverse().map((match) => {
    const command = commands.find(({ firstLine, lastLine }) => firstLine <= match.line && match.line <= lastLine);
    return { ...match, ...(command && { command: command.line, time: command.startedAt }) };
  });
  return { total: finder.total, matches, ...(fromLine > blocks[0].firstLine && { nextBeforeLine: fromLine }) };
}

/** Counts the lines that match in a series of pieces, and keeps the newest matches. A line may span many pieces. */
class Finder {
  total = 0;
  /** Oldest first. */
  newest: SearchMatch[] = [];
  private readonly pattern: RegExp;
  /** The end of a line that goes on in the next piece, and the column where that end begins. */
  private carried = { text: '', column: 0 };
  private lastMatchedLine = -1;

  constructor(
    private readonly query: string,
    private readonly limit: number,
  ) {
    const literal = query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    this.pattern = new RegExp(literal, query === query.toLowerCase() ? 'gi' : 'g');
  }

  add({ text: added, firstLine, time }: Piece): void {
    const { text: before, column: firstColumn } = this.carried;
    const text = before + added;
    // In a line that goes on, a match near the end is left to the next piece, which has the rest of its excerpt.
    const lastLineStart = text.lastIndexOf('\n') + 1;
    const undecided = Math.max(text.length - this.query.length - EXCERPT_LENGTH, lastLineStart);
    const hits: { line: number; start: number; index: number }[] = [];
    let line = firstLine;
    let start = 0;
    const advanceTo = (index: number): void => {
      for (let end = text.indexOf('\n', start); end >= 0 && end < index; end = text.indexOf('\n', start)) {
        start = end + 1;
        line++;
      }
    };
    for (let index = this.find(text, 0); index < undecided;) {
      advanceTo(index);
      if (line > this.lastMatchedLine) hits.push({ line, start, index });
      this.lastMatchedLine = line;
      index = this.find(text, text.indexOf('\n', index) + 1 || text.length);
    }

    const columnOf = (index: number, lineStart: number): number => index - lineStart + (lineStart ? 0 : firstColumn);
    const matches = lastOf(hits, this.limit).map((hit) => ({
      line: hit.line,
      column: columnOf(hit.index, hit.start),
      length: this.query.length,
      text: excerptOf(text, Math.max(hit.index - EXCERPT_BEFORE, hit.start)),
      printedAt: time,
    }));
    this.total += hits.length;
    this.newest = lastOf([...this.newest, ...matches], this.limit);
    const kept = Math.max(undecided - EXCERPT_BEFORE, lastLineStart);
    this.carried = { text: text.slice(kept), column: columnOf(kept, lastLineStart) };
  }

  private find(text: string, from: number): number {
    this.pattern.lastIndex = from;
    return this.pattern.test(text) ? this.pattern.lastIndex - this.query.length : Infinity;
  }
}

function excerptOf(text: string, start: number): string {
  const [excerpt] = text.slice(start, start + EXCERPT_LENGTH).split('\n', 1);
  // The cut may split a surrogate pair at either end.
  return excerpt.replace(/\p{Surrogate}/gu, '');
}

function lastOf<Item>(items: Item[], count: number): Item[] {
  return items.slice(Math.max(items.length - count, 0));
}

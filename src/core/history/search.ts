import type { Transcript } from './transcript';
import { readInTurns } from './turns';

/** About this many characters are searched between pauses. */
const STEP_LENGTH = 32 * 1024;
const EXCERPT_BEFORE = 30;
const EXCERPT_LENGTH = 200;
/** A much longer query would not compile as a regular expression. */
const MAX_QUERY_LENGTH = 4096;

export interface SearchResult {
  /** How many lines match, including those past the limit. */
  total: number;
  /** The first match on each line, newest first. */
  matches: SearchMatch[];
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
}

/** Finds `query` literally. Case matters only if the query has a capital. */
export async function search(transcript: Transcript, query: string, limit: number): Promise<SearchResult> {
  if (!query || query.length > MAX_QUERY_LENGTH || query.includes('\n')) return { total: 0, matches: [] };
  const literal = query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const pattern = new RegExp(literal, query === query.toLowerCase() ? 'gi' : 'g');
  const { text } = transcript;
  return readInTurns(async (pause) => {
    let total = 0;
    let newest: Hit[] = [];
    for (let start = 0, line = transcript.firstLine; start < text.length;) {
      const end = text.indexOf('\n', start + STEP_LENGTH) + 1 || text.length;
      const { hits, lineCount } = findIn(text.slice(start, end), pattern, line);
      total += hits.length;
      newest = newest.concat(hits).slice(Math.max(newest.length + hits.length - limit, 0));
      start = end;
      line += lineCount;
      await pause();
    }
    return { total, matches: newest.reverse().map((hit) => describe(hit, query.length, transcript)) };
  });
}

interface Hit {
  line: number;
  lineText: string;
  /** The column after the match. */
  end: number;
}

/** The first match on each of these lines. */
function findIn(lines: string, pattern: RegExp, firstLine: number): { hits: Hit[]; lineCount: number } {
  const hits: Hit[] = [];
  const nextMatchEnd = (from: number): number => {
    pattern.lastIndex = from;
    return pattern.test(lines) ? pattern.lastIndex : Infinity;
  };
  let lineCount = 0;
  for (let start = 0, matchEnd = nextMatchEnd(0); start < lines.length; lineCount++) {
    const lineFeed = lines.indexOf('\n', start);
    const end = lineFeed < 0 ? lines.length : lineFeed;
    if (matchEnd <= end) {
      hits.push({ line: firstLine + lineCount, lineText: lines.slice(start, end), end: matchEnd - start });
      matchEnd = nextMatchEnd(end);
    }
    start = end + 1;
  }
  return { hits, lineCount };
}

function describe({ line, lineText, end }: Hit, length: number, { commands }: Transcript): SearchMatch {
  const column = end - length;
  const start = Math.max(column - EXCERPT_BEFORE, 0);
  // The cut may split a surrogate pair at either end.
  const text = lineText.slice(start, start + EXCERPT_LENGTH).replace(/\p{Surrogate}/gu, '');
  const command = commands.find(({ firstLine, lastLine }) => firstLine <= line && line <= lastLine);
  return { line, column, length, text, ...(command && { command: command.line, time: command.startedAt }) };
}

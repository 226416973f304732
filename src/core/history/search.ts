import type { Transcript } from './transcript';

const EXCERPT_BEFORE = 40;
const EXCERPT_LENGTH = 200;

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
}

/** Finds `query` literally. Case matters only if the query has a capital. */
export function search(transcript: Transcript, query: string, limit: number): SearchResult {
  const result: SearchResult = { total: 0, matches: [] };
  if (!query) return result;
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), query === query.toLowerCase() ? 'iu' : 'u');
  const lines = transcript.text.split('\n');
  for (let index = lines.length - 1; index >= 0; index--) {
    const match = pattern.exec(lines[index]);
    if (!match || result.total++ >= limit) continue;
    const start = Math.max(match.index - EXCERPT_BEFORE, 0);
    const text = lines[index].slice(start, start + EXCERPT_LENGTH);
    result.matches.push({ line: transcript.firstLine + index, column: match.index, length: match[0].length, text });
  }
  return result;
}

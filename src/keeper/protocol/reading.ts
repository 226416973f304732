// The data of the calls that read a session's history. Like wire.ts, released versions depend on every name here.

import * as v from 'valibot';
import { Amount } from './wire';

// Since revision 3. An earlier keeper ignores these arguments.
export const TranscriptOptions = v.nullish(v.object({ maxLength: v.optional(Amount) }));
export const SearchOptions = v.nullish(v.object({ searcher: v.optional(v.string()) }));

export interface Transcript {
  firstLine: number;
  oldestLine: number;
  screenLine: number;
  text: string;
  commands: {
    firstLine: number;
    lastLine: number;
    line?: string;
    directory?: string;
    status?: number;
    durationMs?: number;
    startedAt?: number;
  }[];
}

export interface SearchResult {
  total: number;
  matches: { line: number; column: number; length: number; text: string; command?: string; time?: number }[];
}

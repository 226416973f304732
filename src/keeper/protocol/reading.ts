// The data of the calls that read a session's history. Like wire.ts, released versions depend on every name here.

import * as v from 'valibot';
import { Amount } from './wire';

// Since revision 3. An earlier keeper ignores these arguments.
export const TranscriptOptions = v.nullish(
  v.object({ bytes: Amount, line: v.optional(Amount), column: v.optional(Amount) }),
);
export const SearchOptions = v.nullish(v.object({ bytes: Amount, beforeLine: v.optional(Amount) }));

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
  /** Since revision 3. */
  omits?: { earlier: boolean; later: boolean };
}

export interface SearchResult {
  total: number;
  matches: {
    line: number;
    column: number;
    length: number;
    text: string;
    command?: string;
    time?: number;
    /** Since revision 3. */
    printedAt?: number;
  }[];
  /** Since revision 3. */
  nextBeforeLine?: number;
}

// The part of a session's history that an output document shows.

import type { SearchMatch } from '../../../core/screen/history/search';
import {
  startOfLine,
  type Transcript,
  type TranscriptCommand,
  type TranscriptOptions,
} from '../../../core/screen/history/transcript';
import { countLineFeeds } from '../../../core/screen/sequences';
import type { SessionCalls } from '../../../core/session/backend';

/** A history of the default size fits, with its screen. The editor takes a document in one step, and stalls on more. */
export const PART_BYTES = 1.25 * 1024 * 1024;
/** Each line costs the editor time too. So where the whole history cannot be shown anyway, a part has no more lines. */
export const PART_LINES = 15_000;
/** The editor draws only the first 10,000 characters of a line, so a part starts near a match that is past this. */
const MAX_MATCH_COLUMN = 5000;
const COLUMNS_BEFORE_MATCH = 1000;

/** The lines that stand in a document for the text that it leaves out. */
export interface Notes {
  earlier: string;
  later: string;
}

export interface Part {
  /** All of the document, with its notes. */
  text: string;
  /** The number that the session would give to the document's first line. */
  firstLine: number;
  /** How many lines of the document come before the output. */
  linesOfNote: number;
  /** The number of the last line of output. */
  lastLine: number;
  omits: { earlier: boolean; later: boolean };
  commands: TranscriptCommand[];
  /** The shell's directory when the part was read. */
  directory: string;
}

/** Asks for the part that has `match`, or else for the newest. */
export function optionsFor(match?: SearchMatch): TranscriptOptions {
  const column = match && match.column > MAX_MATCH_COLUMN ? match.column - COLUMNS_BEFORE_MATCH : undefined;
  return { bytes: PART_BYTES, line: match?.line, column };
}

export async function readPart(
  sessions: Pick<SessionCalls, 'transcript'>,
  { id, currentDirectory }: { id: string; currentDirectory: string },
  options: TranscriptOptions,
  notes: Notes,
): Promise<Part> {
  const given = await sessions.transcript(id, 0, options);
  const transcript = withFewerLines(given, options.line);
  const { firstLine, commands, omits = { earlier: false, later: false } } = transcript;
  const output = transcript.text.endsWith('\n') ? transcript.text : `${transcript.text}\n`;
  const linesOfNote = omits.earlier ? 1 : 0;
  return {
    text: (omits.earlier ? `${notes.earlier}\n` : '') + output + (omits.later ? `${notes.later}\n` : ''),
    firstLine: firstLine - linesOfNote,
    linesOfNote,
    lastLine: firstLine + countLineFeeds(output) - 1,
    omits,
    commands,
    directory: currentDirectory,
  };
}

/** Where a match starts in the part that `optionsFor` asked for. It is missing if the session has dropped its line. */
export function placeOf(match: SearchMatch, part: Part): { line: number; column: number } | undefined {
  if (match.line < part.firstLine + part.linesOfNote || match.line > part.lastLine) return undefined;
  return { line: match.line - part.firstLine, column: match.column - (optionsFor(match).column ?? 0) };
}

/** Keeps the `PART_LINES` around `line`, or else the last ones. It leaves a whole history as it is. */
function withFewerLines(transcript: Transcript, line = -1): Transcript {
  const { text, firstLine, omits } = transcript;
  const spare = omits?.earlier || omits?.later ? countLineFeeds(text) - PART_LINES : 0;
  if (!omits || spare <= 0) return transcript;
  const dropped = line < firstLine ? spare : Math.min(Math.max(line - firstLine - PART_LINES / 2, 0), spare);
  const rest = text.slice(startOfLine(text, dropped));
  return {
    ...transcript,
    firstLine: firstLine + dropped,
    text: dropped < spare ? rest.slice(0, startOfLine(rest, PART_LINES)) : rest,
    omits: { earlier: omits.earlier || dropped > 0, later: omits.later || dropped < spare },
  };
}

// A label is what a process manager puts before each line of a program, to say whose line it is.

import { addTo } from '../pty/process-table';
import { plainLines } from './lines';

const MAX_PREFIX_LENGTH = 200;
const MAX_PIECES = 3;

/** A date or time in digits alone, which a process manager may put on either side of its label. */
const STAMP = String.raw`\d+(?:[-:./T,+]\d+){2,}Z?`;
const LEADING_STAMPS = new RegExp(String.raw`^(?:(?:${STAMP}:?|\[${STAMP}(?: ${STAMP})?\])(?: |$))+`);
/** After the label, only a stamp with a colon is the manager's. Any other is part of what the program printed. */
const TRAILING_STAMP = new RegExp(String.raw`^${STAMP}:(?: |$)`);
const INNER_STAMPS = new RegExp(String.raw`(?<=\[)(?:${STAMP} )+|(?: ${STAMP})+(?=\])`);
/**
 * One manager's piece of a label, with the space after it. The three shapes are `[api] ` (concurrently, Yarn),
 * `api-1 | ` (Compose, pm2, foreman) and `api dev: ` (pnpm, turbo, nx).
 */
const PIECE =
  /^(?:\[[^\]]{1,60}\]:?|(?:\d+\|)?[A-Za-z@][\w@/.:-]{0,60} +\||(?:[a-z@./][\w@/.:#-]{0,80}|[A-Z][\w-]{0,40}:[\w:-]{1,40})(?:(?<!:) [\w:-]{1,40})?:)(?: |$)/;
/**
 * A time of day has three numbers close together, in every language and script. What is between and around them
 * varies too much to list: `11 h 13 min 05 s`, `오후 5:43:22`, `٥:٤٣:٢٢ م`.
 */
const CLOCK = /^[\p{L}\p{M}\p{P}\p{Z}\p{Cf}]{0,24}\p{Nd}+(?:\P{Nd}{1,12}\p{Nd}+){2,6}\P{Nd}{0,24}$/u;
/** Pieces with which programs begin their own lines: a level, or the name of a file. */
const NO_LABEL = /^\[?(?:\w*error|warn\w*|info|debug|note|help|hint|fatal|panic)\b|\.\w+(?::\d+)*:$|:\d+:$/i;

interface Piece {
  written: string;
  /** Without times, and with single spaces. */
  name: string;
  /** The line after it. */
  rest: string;
}

/** The label in the text before a tool's own words, which may be empty. Undefined if that text is anything else. */
export function labelOf(before: string): string | undefined {
  if (before.length > MAX_PREFIX_LENGTH || /\S$/.test(before)) return undefined;
  const names: string[] = [];
  let rest = before.trimStart();
  for (let piece; names.length < MAX_PIECES && (piece = firstPiece(rest)); rest = piece.rest) {
    // The tool's own time comes last, and may be in brackets.
    if (!piece.rest.trim() && piece.name.startsWith('[') && CLOCK.test(piece.written)) return names.join(' ');
    names.push(piece.name);
  }
  return !rest.trim() || CLOCK.test(rest.trim()) ? names.join(' ') : undefined;
}

/** The line without the label. Undefined if it does not have that label. */
export function afterLabel(line: string, label: string): string | undefined {
  for (let left = label; left;) {
    const piece = firstPiece(line);
    if (!piece || !`${left} `.startsWith(`${piece.name} `)) return undefined;
    [left, line] = [left.slice(piece.name.length + 1), piece.rest];
  }
  return line;
}

/** The plain lines of raw output. A tool that clears the screen does so after its label, which stays with its words. */
export function labelledLines(output: string): string[] {
  return output.split('\n').flatMap((raw) => {
    const lines = plainLines(raw).map((line) => line.trimEnd());
    const hasLabel = lines.length > 1 && firstPiece(lines[0]) && labelOf(`${lines[0]} `) !== undefined;
    return hasLabel ? lines.slice(1).map((line) => `${lines[0]} ${line}`) : lines;
  });
}

/**
 * Sorts lines by label, and takes the label off. With no tool's words to go by, a label is a piece that begins several
 * lines. A bare `sh: ` or `make: ` is more often a program's own name, unless it also begins a blank or indented line.
 */
export function byLabel(lines: string[], outer: string[] = []): Map<string, string[]> {
  const pieces = lines.map((line) => (outer.length < MAX_PIECES ? firstPiece(line) : undefined));
  const rests = new Map<string, string[]>();
  for (const piece of pieces) {
    if (piece && !NO_LABEL.test(piece.name)) addTo(rests, piece.name, piece.rest);
  }
  for (const [name, all] of rests) {
    const isOwnName = /^[\w-]+(?: [\w-]+)?:$/.test(name) && !all.some((rest) => /^(?:$|[ >])|^Failed$/.test(rest));
    if (all.length < 2 || isOwnName) rests.delete(name);
  }
  const own = lines.filter((line, index) => line.trim() && !rests.has(pieces[index]?.name ?? ''));
  return new Map([
    ...[...rests].flatMap(([name, all]) => [...byLabel(all, [...outer, name])]),
    ...(own.length > 0 ? [[outer.join(' '), own] as const] : []),
  ]);
}

function firstPiece(line: string): Piece | undefined {
  const start = line.replace(LEADING_STAMPS, '');
  const [written] = PIECE.exec(start) ?? [];
  if (!written) return undefined;
  const name = written.replace(INNER_STAMPS, '').replace(/ +/g, ' ').trimEnd();
  return { written, name, rest: start.slice(written.length).replace(TRAILING_STAMP, '') };
}

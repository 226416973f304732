// Finds the places in files that compilers, test runners and stack traces print.

import { fileURLToPath } from 'node:url';

export interface FileReference {
  /**
   * What the path may be, the longest first, each with the offset at which it starts in the line of output.
   * Only the disk can tell whether a space or a parenthesis is part of a path.
   */
  readings: { start: number; path: string }[];
  end: number;
  /** Both count from 1. */
  line: number;
  column?: number;
}

/** The rest of a longer line is not searched. */
const MAX_LINE_LENGTH = 2000;
const MAX_PATH_LENGTH = 300;
const MAX_READINGS = 8;

const NUMBER = String.raw`\d{1,9}`;
/** What follows a path. Each form captures a line and a column. */
const POSITION = new RegExp(
  [
    // src/app.ts:12:5 and src/app.ts:12
    String.raw`:(${NUMBER})(?::(${NUMBER}))?`,
    // src/app.ts(12,5), from tsc, MSVC and C#
    String.raw`\((${NUMBER})(?:, ?(${NUMBER}))?\)(?![\\/]|\.\w)`,
    // File "src/app.py", line 12, from Python
    String.raw`", line (${NUMBER})()`,
    // ./src/app.js 12:4-9 from webpack, and src/app.js (12:4) from Babel and Rollup
    String.raw`(?<=\.[a-z]{1,6}) \(?(${NUMBER}):(${NUMBER})(?![:\d])(?:-\d+|\))?`,
  ].join('|'),
  'g',
);

/** The text before a position that has no character which ends a path. */
const PATH_TEXT = /(?:\b[A-Za-z]:(?=[\\/]))?[^\t"'`<>{}|:,;=*?，：（）]*$/;
const FILE_URL = /file:\/\/\/\S*$/;
/** Windows would contact the named server to look at such a path. This also leaves out what follows `http:`. */
const NETWORK_PATH = /^[\\/]{2}/;

/** Whatever looks like a reference. Only the disk can tell `Makefile:12` from `localhost:3000`. */
export function findFileReferences(wholeText: string): FileReference[] {
  const text = wholeText.slice(0, MAX_LINE_LENGTH);
  const references: FileReference[] = [];
  let end = 0;
  for (const match of text.matchAll(POSITION)) {
    const from = Math.max(end, match.index - MAX_PATH_LENGTH);
    end = match.index + match[0].length;
    // A time of day has no letter before its colon.
    const readings = readingsOf(text.slice(from, match.index))
      .filter(({ path }) => !NETWORK_PATH.test(path) && /\p{L}/u.test(path))
      .map(({ start, path }) => ({ start: from + start, path }));
    const [line, column] = match.slice(1).filter(Boolean).map(Number);
    if (readings.length === 0 || line === 0) continue;
    // The tools that put a space before the position count columns from 0.
    const shift = match[0].startsWith(' ') ? 1 : 0;
    references.push({
      readings,
      end,
      line,
      column: column === undefined ? undefined : Math.max(column + shift, 1),
    });
  }
  return references;
}

/** The paths that `text` may end with. */
function readingsOf(text: string): FileReference['readings'] {
  const url = FILE_URL.exec(text);
  if (url) return [{ start: url.index, path: pathOfUrl(url[0]) }];
  // `node:fs:12` is a module of Node's own.
  if (/\s$|\bnode:\S*$/.test(text)) return [];
  const readings: FileReference['readings'] = [];
  for (let start = text.search(PATH_TEXT), first = start; start < text.length; start++) {
    if (start > first && !/[\s([]/.test(text[start - 1])) continue;
    const path = text.slice(start);
    if (!/^\s/.test(path) && isBalanced(path)) readings.push({ start, path });
  }
  return readings.slice(-MAX_READINGS);
}

/** Web frameworks name files `app/(shop)/[id]/page.tsx`. A bracket that has no partner is not part of a path. */
function isBalanced(path: string): boolean {
  const count = (character: string): number => path.split(character).length;
  return count('(') === count(')') && count('[') === count(']');
}

/** Empty for a URL that names no file, as one with a broken escape. */
function pathOfUrl(url: string): string {
  try {
    return fileURLToPath(url);
  } catch {
    return '';
  }
}

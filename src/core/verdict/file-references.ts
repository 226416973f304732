// Finds the places in files that compilers, test runners and stack traces print.

import { fileURLToPath } from 'node:url';

export interface FileReference {
  /** Where the reference is in the line of output. */
  start: number;
  end: number;
  path: string;
  /** Both count from 1. */
  line: number;
  column?: number;
}

/** These end a path. Square brackets do not, because web frameworks name files with them. */
const DELIMITERS = String.raw`\s"'\`()<>{}|:,;=*?，：（）`;
const DRIVE = String.raw`[A-Za-z]:(?=[\\/])`;
/** A path may follow an opening square bracket, as in `[Makefile:4: all]`, but does not begin with one. */
const PATH = String.raw`(?<=^|[${DELIMITERS}[])(?!\[)(?<path>(?:${DRIVE})?[^${DELIMITERS}]{1,300})`;
const NUMBER = String.raw`\d{1,9}`;

const PATTERNS = [
  // file:///src/app.mjs:12:5, from Node. A URL can hold parentheses, and a loader may add a query.
  String.raw`(?<path>file:///\S{1,1000}?):(?<line>${NUMBER})(?::(?<column>${NUMBER}))?`,
  // src/app.ts:12:5 and src/app.ts:12
  String.raw`${PATH}:(?<line>${NUMBER})(?::(?<column>${NUMBER}))?`,
  // src/app.ts(12,5), from tsc, MSVC and C#
  String.raw`${PATH}\((?<line>${NUMBER})(?:, ?(?<column>${NUMBER}))?\)`,
  // File "src/my app.py", line 12, from Python
  String.raw`"(?<path>[^"]{1,300})", line (?<line>${NUMBER})`,
].map((source) => new RegExp(source, 'g'));

/** A quick test that spares most lines the search. */
const MAYBE_REFERENCE = /[:(]\d|", line \d/;

/** Windows would contact the named server to look at such a path. This also leaves out what follows `http:`. */
const NETWORK_PATH = /^[\\/]{2}/;

/** Whatever looks like a reference. Only the disk can tell `Makefile:12` from `localhost:3000`. */
export function findFileReferences(text: string): FileReference[] {
  if (!MAYBE_REFERENCE.test(text)) return [];
  return PATTERNS.flatMap((pattern) => [...text.matchAll(pattern)]).flatMap(({ 0: whole, index, groups = {} }) => {
    const { line, column } = groups;
    const path = groups.path.startsWith('file:///') ? pathOfUrl(groups.path) : groups.path;
    // A time of day has no letter before its colon.
    if (NETWORK_PATH.test(path) || !/\p{L}/u.test(path)) return [];
    return {
      start: index,
      end: index + whole.length,
      path,
      line: Number(line),
      column: column ? Number(column) : undefined,
    };
  });
}

/** Empty for a URL that names no file, as one with a broken escape. */
function pathOfUrl(url: string): string {
  try {
    return fileURLToPath(url);
  } catch {
    return '';
  }
}

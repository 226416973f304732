// Parses the text of an env file. Its values are often secrets, so no error here quotes one.
// The dotenv library cannot do this job: it cuts `abc#123` at the `#`, and does not say which quotes a value had.

import { TerminalError } from '../base/errors';
import type { Assignment, ValuePart } from '../launch/assignment';

/** `NAME=`, `export NAME =` or `NAME: `. */
const START = /^\s*(?:export\s+)?([\w.-]+)(?:\s*=|:(?=\s|$))/;
/** A blank line, a comment, an INI heading, a name that is only passed on, or the `set -a` of a file that is sourced. */
const SETS_NOTHING = /^\s*(?:$|#|;|\/\/|(?:\[[^\]]*\]|(?:export\s+)?\w+|set\s+[-+]a)\s*(?:$|#))/;
/** A quoted value, which may span lines, with nothing but a comment after it. */
const QUOTED = /(["'`])((?:\\[^]|(?!\1)[^\\])*)\1[^\S\n]*(?:#[^\n]*)?(?=\n|$)/y;
/** The same on one line, where the quotes inside are not escaped, as in `"{"a":1}"`, or it ends in a backslash. */
const LOOSELY_QUOTED = /^(["'`])(.*?)\1(?:\s+#.*|\s*)$/s;
/** An escape, the start of a reference, or the brace that may end a default. */
const TOKEN = /\\(.)|\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)(\}|:-|:?[-+=?])|\}/g;

/** By a value's quote, what a backslash and the character after it stand for. Any other backslash is kept. */
const ESCAPES: Record<string, Record<string, string | undefined>> = {
  '"': { n: '\n', r: '\r', '"': '"', '\\': '\\', $: '$' },
  '`': { '`': '`', $: '$' },
  '': { $: '$' },
};

interface WrittenValue {
  /** Empty if the value has no quotes. */
  quote: string;
  body: string;
}

/** The file's assignments, in its order. `path` is only for errors. */
export function parseEnvText(text: string, path: string): Assignment[] {
  const lines = text.split(/\r\n?|\n/);
  const whole = lines.join('\n');
  const assignments: Assignment[] = [];
  let lineEnd = -1;
  let linesInValue = 0;
  for (const [index, line] of lines.entries()) {
    lineEnd += line.length + 1;
    if (linesInValue-- > 0 || SETS_NOTHING.test(line)) continue;
    const [start, name] = START.exec(line) ?? [];
    if (start === undefined) throw notAnAssignment(index + 1, path);
    const rest = line.slice(start.length);
    const written = quotedAt(whole, lineEnd - rest.trimStart().length) ?? onOneLine(rest);
    if (!written) throw unclosedQuote(index + 1, path);
    const value = partsOf(written);
    if (!value) throw unknownReference(index + 1, path);
    assignments.push({ name, value });
    linesInValue = written.body.split('\n').length - 1;
  }
  return assignments;
}

function quotedAt(text: string, offset: number): WrittenValue | undefined {
  QUOTED.lastIndex = offset;
  const match = QUOTED.exec(text);
  return match ? { quote: match[1], body: match[2] } : undefined;
}

/** `rest` is what follows the `=`. Nothing if it opens a quote that the line does not close. */
function onOneLine(rest: string): WrittenValue | undefined {
  const match = LOOSELY_QUOTED.exec(rest.trim());
  if (match) return { quote: match[1], body: match[2] };
  const body = rest.split(/\s#/, 1)[0].trim();
  return /^["'`]/.test(body) && !body.includes(body[0], 1) ? undefined : { quote: '', body };
}

/** Nothing if the value has a form of `${…}` that we cannot expand. */
function partsOf({ quote, body }: WrittenValue): ValuePart[] | undefined {
  // A single quote inside single quotes is written in one of a shell's two ways, or with a backslash.
  if (quote === "'") return body ? [body.replace(/'\\''|'"'"'|\\'/g, "'")] : [];
  /** The value, and then each default that is still open. */
  const open: ValuePart[][] = [[]];
  let position = 0;
  for (const match of body.matchAll(TOKEN)) {
    const [token, escaped, bareName, name, operator] = match;
    const parts = open[open.length - 1];
    addText(parts, body.slice(position, match.index));
    position = match.index + token.length;
    if (escaped) addText(parts, ESCAPES[quote][escaped] ?? token);
    else if (bareName) parts.push({ name: bareName, isBare: true });
    else if (operator === '}') parts.push({ name });
    else if (operator === ':-') {
      const fallback: ValuePart[] = [];
      parts.push({ name, fallback });
      open.push(fallback);
    } else if (operator) return undefined;
    else if (open.length > 1) open.pop();
    else addText(parts, token);
  }
  addText(open[0], body.slice(position));
  return open.length === 1 ? open[0] : undefined;
}

function addText(parts: ValuePart[], text: string): void {
  const last = parts.at(-1);
  if (typeof last === 'string') parts[parts.length - 1] = last + text;
  else if (text) parts.push(text);
}

function notAnAssignment(line: number, path: string): TerminalError {
  return new TerminalError(
    'BAD_ARGUMENT',
    'Line {0} of the env file {1} is not like NAME=value. Begin a comment with #, and put a value of several lines in quotes.',
    line,
    path,
  );
}

function unclosedQuote(line: number, path: string): TerminalError {
  return new TerminalError(
    'BAD_ARGUMENT',
    'Line {0} of the env file {1} opens a quote that is not closed. End the value with the same quote.',
    line,
    path,
  );
}

function unknownReference(line: number, path: string): TerminalError {
  return new TerminalError(
    'BAD_ARGUMENT',
    'Line {0} of the env file {1} has a reference that is not like {2} or {3}. Correct it, or put the value in single quotes to keep it as written.',
    line,
    path,
    '${NAME}',
    '${NAME:-default}',
  );
}

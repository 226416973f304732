// Tells the errors in a failure's output from the other places that it names: warnings, notes and outer stack frames.

import { shortened } from './cause';
import { type FileReference, findFileReferences } from './file-references';
import type { FailureReport } from './problem';
import { CHAINED } from './traces';

export interface Place extends FileReference {
  /** The text of that line of the file, where the tool printed it with its number. */
  quote?: string;
}

export interface PrintedError {
  /** A compiler's error has one. A stack trace has its frames, the innermost first. */
  places: Place[];
  /** Only a compiler's error has one. */
  message?: string;
}

/** How many lines a tool may print between an error's message and its place, or between the place and its source. */
const NEARBY_LINES = 8;

/** What follows the place in an error of one line: ` - error TS2322: …`, `: fatal error: …`. */
const MESSAGE_AFTER = /^(?::| -) (?:fatal )?error:? (.+)/i;
/** A message whose place comes on a later line: from Rust, esbuild, Oxc and Vite. */
const MESSAGE_ABOVE =
  /^error(?:\[\w+\])?: (.+)|^[✘X] \[ERROR\] (.+)|\[[A-Z_]+_ERROR\] (?:Error: )?(.+)|\[vite\].* (?:server|Pre-transform) error: (.+)/;
/** The line with that place. */
const PLACE_BELOW = /^\s*(?:--> |╭─\[|File: )|^ {4}\S.*:\d+:\d+:$/;
/** A place whose message comes on the next line: from webpack and Next.js. */
const PLACE_ABOVE = /^\s*(?:\[tsl\] )?ERROR(?:\[\w+\])? in |^\s*⨯ \.\/\S.*:\d+:\d+$/;
const SVELTE_MESSAGE = /^Error: .* \((?:ts|js|svelte|css)\)$/;
/** ESLint prints a path on a line of its own, and then one such line for each error. */
const LINT_ERROR = /^\s+(\d+):(\d+)\s+error\s+(.+)/;
const NOT_AN_ERROR = /\b(?:warn(?:ing)?|note|info|hint)\b|Warning: /i;

/** Frames that are printed from the innermost outwards: by JavaScript, Vitest, Rust, Java, Ruby and Go. */
const INNERMOST_FIRST = /^\s*(?:at|❯|from|File:) |panicked at |:\d+:in [`']|^\s+\S.*\.go:\d+(?: \+0x\w+)?$/;
/** Frames that are printed from the outermost inwards: by Python and pytest. */
const INNERMOST_LAST = /^[\s|]*File ".*", line \d|^\S.*\.py:\d+:(?: in \S+| [\w.]+)?\s*$/;
/** Node prints the place of an uncaught error before its trace. For a syntax error, no frame has that place. */
const UNCAUGHT = /^(?:file:\/\/|[A-Za-z]:)?[\\/].*:\d+$|^node:\S+:\d+$/;
/** Node and Vite name some files without a line: one that imports a missing module, and a bad configuration. */
const WHOLE_FILE = /^(?:Error \[ERR_\w+\]: .* imported from|failed to load config from|-(?= (?:[A-Za-z]:)?[\\/])) (.+)/;
/** Babel, under Jest, puts the message between the path and the position. */
const BABEL_ERROR = /^\s*SyntaxError: (.+?): .* \((\d+):(\d+)\)$/;
const GO_TEST = /^\s+\S+_test\.go:\d+: /;
/** Lines after which a frame belongs to another trace. */
const TRACE_START =
  /^Traceback |^_+ [^_].* _+$|^\s*(?:●|FAIL\b|✖|\d+\) )|^panic: |panicked at |^\s*(?:Uncaught )?[\w.]*(?:Error|Exception)\b.*: /;
/** Test runners show what a test printed, and where. That lasts until the next failure's heading. */
const CAPTURED_OUTPUT = /^\s*(?:● Console|console\.\w+)$|^-+ Captured .* -+$|^=+ warnings summary|^std(?:out|err) \| /;
const TEST_HEADING =
  /^_+ [^_].* _+$|^\s*(?:● (?!.*━)|FAIL\b|✖ (?!\d+ problem)|--- FAIL: |not ok \d|\d+ failing$)|^(?:FAIL|ERROR): \w+ \(|^failures:$/;

/** The errors that a failure's output tells of, in the order in which to visit them. */
export function printedErrors({ kind, lines: wholeLines }: Pick<FailureReport, 'kind' | 'lines'>): PrintedError[] {
  const lines = wholeLines.map((line) => line.slice(0, 1000).trimEnd()).filter(Boolean);
  const places = lines.map((line, index) =>
    findFileReferences(line).map((reference) => ({ ...reference, quote: quoteOf(reference, lines, index) })),
  );
  const isTestRun = kind === 'failing' || lines.some((line) => TEST_HEADING.test(line));
  const compiled = compilerErrors(lines, places);
  const traces = stackTraces(lines, places);
  // A test's output can hold anything, so nothing in it is taken for a compiler's words.
  if (isTestRun) compiled.forEach((error) => delete error.message);
  // A program may have logged earlier errors and survived them.
  const errors = [...compiled, ...(isTestRun ? traces : compiled.length > 0 ? [] : traces.slice(-1))];
  if (errors.length > 0) return errors;
  return lines.flatMap((line, index) => {
    const [place] = places[index];
    return place && isAtStart(place, line) && !NOT_AN_ERROR.test(line) ? { places: [place] } : [];
  });
}

function compilerErrors(lines: string[], places: Place[][]): PrintedError[] {
  const errors: PrintedError[] = [];
  const add = (place: Place, message: string): number => errors.push({ places: [place], message: shortened(message) });
  let heading: { message: string; index: number } | undefined;
  let lintedPath: string | undefined;
  lines.forEach((line, index) => {
    const [place] = places[index];
    const inline = place && inlineMessage(place, line);
    const above = MESSAGE_ABOVE.exec(line);
    const lint = LINT_ERROR.exec(line);
    if (/^\S/.test(line)) lintedPath = line;
    if (inline) {
      add(withColumnFromOne(place, line), inline);
      heading = undefined;
    } else if (above) {
      heading = { message: above.slice(1).join(''), index };
    } else if (place && heading && index - heading.index <= NEARBY_LINES && PLACE_BELOW.test(line)) {
      add(withColumnFromOne(place, line), heading.message);
      heading = undefined;
    } else if (place && PLACE_ABOVE.test(line)) {
      add(place, lines[index + 1] ?? line);
    } else if (lint && lintedPath) {
      add(placeAt(lintedPath, Number(lint[1]), Number(lint[2])), lint[3]);
    } else if (PLACE_ABOVE.test(line)) {
      // Rspack gives the line only by quoting it, and marks it on the next.
      const below = lines.slice(index + 1, index + NEARBY_LINES);
      const marked = below.find((_, at) => /^\s*·/.test(below[at + 1] ?? ''));
      const message = below.filter((text) => text.includes('× ')).at(-1) ?? below[0] ?? line;
      add(placeAt(line.replace(PLACE_ABOVE, ''), parseInt(marked ?? '') || 1), message.replace(/.*× /, ''));
    } else if (place && isAtStart(place, line) && SVELTE_MESSAGE.test(lines[index + 1] ?? '')) {
      add(place, lines[index + 1]);
    } else if (/^(?:warning\b|▲ \[WARNING\])/.test(line)) {
      heading = undefined;
    }
  });
  return errors;
}

/** esbuild and Vite count columns from 0. `findFileReferences` has made 1 of a 0 already. */
function withColumnFromOne(place: Place, line: string): Place {
  const column = /:\d+:(\d+)(?::$|: ERROR: )|^\s*File: .*:(\d+)$/.exec(line)?.slice(1).join('');
  return column ? { ...place, column: Number(column) + 1 } : place;
}

/** The message of an error that a compiler prints on one line, after its place. */
function inlineMessage(place: Place, line: string): string | undefined {
  if (!isAtStart(place, line)) return undefined;
  const { path } = place.readings[0];
  const rest = line.slice(place.end);
  // Loggers and some test runners print a place in the same way, but with no column. So do mypy and javac.
  if (!place.column && !/\.(?:pyi?|java)$/.test(path)) return undefined;
  return (path.endsWith('.go') ? /^: (.+)/ : MESSAGE_AFTER).exec(rest)?.[1];
}

function stackTraces(lines: string[], places: Place[][]): PrintedError[] {
  const traces: PrintedError[] = [];
  let frames: Place[] | undefined;
  /** Node's report of an uncaught error, and Python's chain of exceptions, each count as one trace. */
  let continues: 'uncaught' | 'chain' | undefined;
  let isCaptured = false;
  const lastResorts = new Map<Place[], Place>();
  const open = (): Place[] => {
    if (!frames) traces.push({ places: (frames = []) });
    return frames;
  };
  lines.forEach((line, index) => {
    const place = places[index].at(-1);
    const wholeFile = WHOLE_FILE.exec(line)?.[1];
    const babel = BABEL_ERROR.exec(line);
    if (CAPTURED_OUTPUT.test(line)) isCaptured = true;
    else if (TEST_HEADING.test(line)) [isCaptured, continues] = [false, undefined];
    if (isCaptured) return;

    if (UNCAUGHT.test(line) && /^\s*\^+$/.test(lines[index + 2] ?? '')) {
      [frames, continues] = [undefined, 'uncaught'];
      open().push(...places[index]);
    } else if (line.startsWith('Node.js v')) {
      [frames, continues] = [undefined, undefined];
    } else if (CHAINED.test(line)) {
      [frames, continues] = [traces.at(-1)?.places, 'chain'];
    } else if (wholeFile) {
      if (!lastResorts.has(open())) lastResorts.set(open(), placeAt(wholeFile, 1));
    } else if (babel) {
      frames = undefined;
      open().push(placeAt(babel[1], Number(babel[2]), Number(babel[3]) + 1));
    } else if (GO_TEST.test(line)) {
      traces.push({ places: places[index].slice(0, 1) });
    } else if (INNERMOST_LAST.test(line)) {
      if (place) open().unshift(place);
      continues = undefined;
    } else {
      if (!continues && TRACE_START.test(line)) frames = undefined;
      if (!INNERMOST_FIRST.test(line)) return;
      const trace = open();
      // The line before Node's trace has no column, and the frame for the same line has one.
      if (place && trace.length === 1 && !trace[0].column && isSameLine(trace[0], place)) trace.pop();
      if (place) trace.push(place);
    }
  });
  for (const [trace, place] of lastResorts) trace.push(place);
  return traces;
}

/** For a place that a tool prints in pieces. */
function placeAt(path: string, line: number, column?: number): Place {
  return { readings: [{ start: 0, path }], end: 0, line: Math.max(line, 1), column: column || undefined };
}

function isSameLine(a: Place, b: Place): boolean {
  return a.line === b.line && a.readings.some(({ path }) => b.readings.some((other) => other.path === path));
}

function isAtStart(place: Place, line: string): boolean {
  return place.readings[0].start === line.search(/\S/);
}

/** Finds `12 | const a = 1;` or `12 const a = 1;` under the line that names line 12. */
function quoteOf({ line }: FileReference, lines: string[], index: number): string | undefined {
  for (const text of lines.slice(index + 1, index + NEARBY_LINES)) {
    const [, number, quote] = /^\s*>?\s*(\d+)(?: ?[|│]| (?=.))(.*)/.exec(text) ?? [];
    if (Number(number) === line) return quote.trim() || undefined;
    // The source under another place may be that of another file.
    if (!number && /\w[:(]\d/.test(text)) return undefined;
  }
  return undefined;
}

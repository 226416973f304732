// The stack traces that Node, Python and Go print when a program dies.

/** Raw output has this in a line that has `TRACE_LINE`. */
export const TRACE_HINT = /Node\.js v|<module>|_module_as_main|(?:Syntax|Indentation|Tab)Error|\[running\]/;
/** A line that only the trace of a dying program is likely to have. One that is logged for a request has none. */
export const TRACE_LINE =
  /Node\.js v\d[\d.]+\d$|File ".+", line \d+, in (?:<module>|_run_module_as_main)$|(?:Syntax|Indentation|Tab)Error: |goroutine \d+ .*\[running\]:$/;

/** Python's words between an exception and the next one, which it led to. */
export const CHAINED = /^(?:During handling of the above exception|The above exception was the direct cause)/;

export interface Trace {
  /** The index of its first line. */
  start: number;
  /** The index after its last line. */
  end: number;
  /** Python prints the same for an exception that it catches. The script has died only if nothing runs it now. */
  pythonScript?: string;
}

/** The last trace of a death in plain lines that have no label. */
export function lastTrace(lines: string[]): Trace | undefined {
  const traces = [nodeTrace(lines), pythonTrace(lines), goTrace(lines)].flatMap((trace) => trace ?? []);
  return traces.sort((a, b) => a.end - b.end).at(-1);
}

/** Node names the place, quotes it with a caret, prints the error, and ends with its own version. */
function nodeTrace(lines: string[]): Trace | undefined {
  const last = lastIndex(lines, /^Node\.js v\d[\d.]+\d$/);
  if (last < 0) return undefined;
  const earlier = lastIndex(lines.slice(0, last), /^Node\.js v\d/);
  const caret = lastIndex(lines.slice(0, last), /^\s*\^+$/);
  return { start: Math.max(caret - 2, earlier + 1), end: last + 1 };
}

function pythonTrace(lines: string[]): Trace | undefined {
  const frame = lastIndex(lines, /^ {2}File ".+", line \d+/);
  const exception = lines.findIndex((line, index) => index > frame && !line.startsWith(' '));
  if (frame < 0 || exception < 0 || /^(?:KeyboardInterrupt|SystemExit)\b/.test(lines[exception])) return undefined;
  const header = lastIndex(lines.slice(0, frame), /^\S/);
  // A script that does not compile has one frame, and no header.
  const hasHeader = lines[header]?.startsWith('Traceback ') ?? false;
  const outermost = hasHeader
    ? /^ {2}File "(.+)", line \d+, in (?:<module>|_run_module_as_main)$/.exec(lines[header + 1])
    : /^ {2}File "(.+)", line \d+$/.exec(lines[frame]);
  // A name in angle brackets is what was typed at a prompt.
  if (!outermost || /^<(?!frozen)/.test(outermost[1])) return undefined;
  let start = hasHeader ? header : frame;
  while (CHAINED.test(lines[start - 1] ?? '')) start = Math.max(lastIndex(lines.slice(0, start), /^Traceback /), 0);
  return { start, end: exception + 1, pythonScript: outermost[1] };
}

/** A panic that a server recovers from is logged with other words before it. */
function goTrace(lines: string[]): Trace | undefined {
  const start = lastIndex(lines, /^(?:panic|fatal error): /);
  if (start < 0 || !lines.slice(start, start + 10).some((line) => /^goroutine \d+ /.test(line))) return undefined;
  return { start, end: Math.max(lastIndex(lines, /^\s+\S.*:\d+(?: |$)/), start) + 1 };
}

function lastIndex(lines: string[], pattern: RegExp): number {
  let index = lines.length - 1;
  while (index >= 0 && !pattern.test(lines[index])) index--;
  return index;
}

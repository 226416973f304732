const MAX_LENGTH = 160;
/** Only the start of a line is searched: some patterns are slow on a long one, such as a line of minified code. */
export const SEARCHED_LENGTH = 500;
/** An error further than this before the last sign of one is taken for an earlier error, which the program survived. */
const REPORT_LINES = 12;

/** Lines that never say why: a package manager's or make's report of the failure, stack frames and counts. */
const NOISE = [
  /^npm (?:ERR!|error|warn|notice)(?! (?:Missing script|enoent Could not|\d{3} .* - |could not determine))/i,
  /^(?:ELIFECYCLE|ERR_PNPM_RECURSIVE|error Command failed|info Visit|error: script ".*" exited|g?make(?:\[\d+\])?: \*\*\* \[)/,
  /^(?:at .*(?::\d+|\))(?: \{)?$|File ".*", line \d+|from .*:\d+:in |Node\.js v\d|Traceback |note: |exit status \d+$)/,
  /^(?:throw|raise) |^>? ?\d+ *[|│]|^\[nodemon\]|^Failed running |^error: (?:could not compile|aborting due)/,
  /^(?:Found )?\d+ errors?\b|\b0 (?:errors|failed)\b/,
  // esbuild's heading for its errors, and turbo's report of a task that failed.
  /^Error: \w+ failed with \d+ errors?:$|^ERROR:? +(?:run failed|command finished with error)|^Failed: +\S+#/,
  // Node prints an error's fields after its stack, and Rust numbers its frames.
  /^\w+: (?:'.*'|-?\d+|true|false|undefined),?$|^Emitted 'error' event|^\d+: \S*::/,
  /^[^\p{L}]*$/u,
];

/** What a cause looks like, the surest kind first. */
const CAUSES = [
  // An exception: `ValueError: bad job`, `Error [ERR_X]: …`, `java.io.IOException: …`.
  /^(?:Uncaught |Exception in thread ".*" |Caused by: )?[\w.$]*(?:Error|Exception)(?: \[\w+\])?: \S|^(?:KeyboardInterrupt|[\w.]+Error)$/,
  // A line that labels itself, from a compiler, a database or a logger.
  /\b(?:FATAL|PANIC|ERROR)\b|\b(?:[Ee]rror|[Ff]atal|panic)(?: TS\d+|\[\w+\])?:/,
  /not found|no such file|permission denied|already in use|refused|missing script|segmentation fault|^Killed|out of memory/i,
  /\b(?:errors?|fail(?:ed|ure|s)?|cannot|can't|could not|unable to|invalid|unknown|missing|panicked)\b|\*\*\*|错误|失败/i,
];

/** The line that best says why a command failed, out of its last lines. Undefined if none reads like a cause. */
export function causeOf(lines: string[]): string | undefined {
  const candidates = lines
    .map((line) => line.slice(0, SEARCHED_LENGTH))
    // Rust prints a panic's message on the line after its place.
    .map((line, index) => (/panicked at .*:$/.test(line) ? `panic: ${lines[index + 1] ?? line}` : line.trim()))
    .filter((line) => !NOISE.some((noise) => noise.test(line)));
  const last = candidates.map((line) => CAUSES.some((pattern) => pattern.test(line))).lastIndexOf(true);
  const report = candidates.slice(0, last + 1).slice(-REPORT_LINES);
  for (const pattern of CAUSES) {
    const line = report.filter((line) => pattern.test(line)).at(-1);
    if (line) return shortened(line);
  }
  return undefined;
}

/** A line as it fits in a notification: with single spaces, without a log's time stamp, and cut short. */
export function shortened(line: string): string {
  const text = line.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  const characters = [...text.replace(/^\d{4}-\d\d-\d\d[ T][\d:.,]+Z?(?: [A-Z]{3,4} \[\d+\])? /, '')];
  return characters.length > MAX_LENGTH ? `${characters.slice(0, MAX_LENGTH - 1).join('')}…` : characters.join('');
}

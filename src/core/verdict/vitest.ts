/** The first line of a failure. The group is the file, after its project's name if there is one. */
const FAILURE = /^ ?FAIL +(.+?) (?:> |\[ )/;
/** The rule under a failure or a group of them. */
const RULE = /^⎯/;
/** A failing file in the list that each run prints, which includes the files that it did not run again. */
const FAILING_FILE = /^ ?❯ +(.+?) \(\d+ tests?\b/;

/** The lines of Vitest's latest run, and then the earlier failures of the files that it did not run again. */
export function withStandingFailures(before: string[], now: string[]): string[] {
  const filesIn = (pattern: RegExp): string[] => now.flatMap((line) => pattern.exec(line)?.[1] ?? []);
  const standing = new Set(filesIn(FAILING_FILE));
  for (const file of filesIn(FAILURE)) standing.delete(file);
  let isKept = false;
  const kept = before.filter((line) => {
    const file = FAILURE.exec(line)?.[1];
    const isOwn = file ? standing.has(file) : isKept;
    isKept = isOwn && !RULE.test(line);
    return isOwn;
  });
  return [...now, ...kept];
}

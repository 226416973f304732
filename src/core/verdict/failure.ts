import { causeOf, SEARCHED_LENGTH, shortened } from './cause';
import type { Problem } from './problem';
import type { Watcher } from './watchers';

const MAX_LINES = 2000;
const MAX_CHARACTERS = 256 * 1024;
const MAX_LINE_LENGTH = 2000;

/** Plain lines without their label. */
export interface Lines {
  lines: string[];
  isCut: boolean;
}

/** A problem, with the output that tells of it. */
export interface Failure extends Lines {
  problem: Problem;
}

/** As many of the first or last lines as a report may have. */
export function bounded({ lines, isCut }: Lines, keep: 'first' | 'last'): Lines {
  const kept: string[] = [];
  let characters = 0;
  for (const whole of keep === 'first' ? lines : [...lines].reverse()) {
    const line = whole.slice(0, MAX_LINE_LENGTH);
    if (kept.length === MAX_LINES || (characters += line.length) > MAX_CHARACTERS) break;
    kept.push(line);
  }
  return { lines: keep === 'first' ? kept : kept.reverse(), isCut: isCut || kept.length < lines.length };
}

/** What is wrong in the lines of a tool's bad build, with the file's name if the tool gives one. */
export function causeIn(lines: string[], watcher: Watcher): string | undefined {
  const texts = lines.map((line) => line.slice(0, SEARCHED_LENGTH).trim());
  const { bad, count } = watcher.lines;
  const at = texts.findIndex((text) => watcher.cause?.test(text));
  const cause =
    firstMatch(texts, watcher.cause) ?? causeOf(texts.filter((text) => !bad?.test(text) && !count?.test(text)));
  // The file is named on the line before the cause, or after it.
  const place = firstMatch(texts.slice(Math.max(at - 1, 0)), watcher.file)?.replace(/^.*[/\\]/, '');
  return cause && shortened(place && !cause.includes(place.split(':')[0]) ? `${place}: ${cause}` : cause);
}

/** The first group that matched, or else the whole match, in the first line that matches. */
export function firstMatch(lines: string[], pattern: RegExp | undefined): string | undefined {
  for (const line of lines) {
    const match = pattern?.exec(line.slice(0, SEARCHED_LENGTH).trim());
    if (match) return match.slice(1).find(Boolean) ?? match[0];
  }
  return undefined;
}

/** One problem for a run in which several tools have one: a crash if there is any, and else the first tool's kind. */
export function combined(problems: Problem[]): Problem | undefined {
  const first = problems.find(({ kind }) => kind === 'crashed') ?? problems.at(0);
  if (!first?.count) return first;
  return { ...first, count: problems.reduce((sum, { kind, count = 1 }) => sum + (kind === first.kind ? count : 0), 0) };
}

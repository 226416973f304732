import { statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { bounded, causeIn, firstMatch } from './failure';
import { type Saying, ToolVerdict } from './tool-verdict';

const MAX_MODULES = 50;
const MAX_UNREAD = 200;
/** How many lines of one error are kept. */
const ERROR_LINES = 60;
/** A save that seems to come this soon after an error may be the one that caused it. */
const SAVE_MS = 10;
const STYLE_SHEET = /\.(?:css|s[ac]ss|less|styl|p(?:ost)?css)$/;
/** An error that may be mended outside the module that has it, as by adding the file that it imports. */
const NEEDS_ANOTHER = /Failed to (?:resolve|load)|Cannot find|ENOENT/;
/** The reason comes before this line, and only another restart mends it. */
const RESTART_FAILED = /server restart failed/;

interface BadModule {
  lines: string[];
  /** Empty if the error names none. */
  file: string;
  /** When the file was last changed, if it can be seen from here. */
  changedAt: number | undefined;
  /** When it counts as mended, if it has been updated and has not failed again. */
  mendedAt: number;
}

/** The verdict of Vite, which builds a module when it is asked for. An error stands until its own module is updated. */
export class ModuleVerdict extends ToolVerdict {
  private modules: BadModule[] = [];
  private unread: (Saying & { time: number })[] = [];
  private readTo = 0;

  protected hear(saying: Saying, time: number): void {
    this.unread = [...this.unread.slice(-MAX_UNREAD), { ...saying, time }];
    this.hasSaidGood ||= saying.meaning === 'good';
  }

  protected decide(now: number): number {
    const sayings = this.unread.splice(0);
    for (const [index, saying] of sayings.entries()) {
      if (saying.meaning === 'good') this.modules = [];
      if (saying.meaning === 'retry') this.update(saying.words, saying.time);
      if (saying.meaning === 'bad') this.fail(saying, sayings[index + 1]?.at, saying.time);
      this.readTo = saying.end;
    }
    // A hot update names the modules that accept it, which need not include the one that was saved.
    for (const module of this.modules) {
      if (module.mendedAt < Infinity || changedAt(module.file) === module.changedAt) continue;
      this.retry.begin(now);
      module.mendedAt = this.retry.holdsAt;
    }
    this.modules = this.modules.filter(({ mendedAt }) => mendedAt > now);
    this.report();
    return Math.min(...this.modules.map(({ mendedAt }) => mendedAt)) - now;
  }

  private update(words: string, time: number): void {
    this.retry.begin(time);
    const named = words
      .replace(/^.*?(?:page reload|hmr update|\[watch\]) ?| \(x\d+\)$/g, '')
      .split(', ')
      .map((url) => url.replace(/^\/@fs|\?.*/g, ''));
    const hasScript = named.some((path) => !STYLE_SHEET.test(path));
    for (const module of this.modules) {
      const has = (pattern: RegExp): boolean => module.lines.some((line) => pattern.test(line));
      const isUpdated = module.file
        ? named.some((path) => isSameFile(path, module.file)) || (hasScript && has(NEEDS_ANOTHER))
        : !has(RESTART_FAILED);
      if (isUpdated) module.mendedAt = this.retry.holdsAt;
    }
  }

  private fail({ words, at, end }: Saying, nextAt: number | undefined, time: number): void {
    this.retry.fail(time);
    const isRestart = RESTART_FAILED.test(words);
    const lines = isRestart
      ? this.output.linesOf(this.label, { at: this.readTo }, end).lines.slice(-ERROR_LINES)
      : this.output.linesOf(this.label, { at }, nextAt).lines.slice(0, ERROR_LINES);
    const file = isRestart ? '' : (firstMatch(lines, this.watcher.file)?.replace(/(?:\?.*)?(?::\d+){0,2}$/, '') ?? '');
    const module = { lines, file, changedAt: changedAt(file), mendedAt: Infinity };
    // The file may have been saved again since the error was printed.
    const ageMs = Date.now() - (module.changedAt ?? 0);
    if (ageMs >= 0 && ageMs < performance.now() - time - SAVE_MS) module.changedAt = 0;
    const index = this.modules.findIndex((other) => isSameFile(other.file, file));
    if (index >= 0) this.modules[index] = module;
    else if (this.modules.length < MAX_MODULES) this.modules.push(module);
  }

  private report(): void {
    const first = this.modules.at(0);
    const cause = first && causeIn(first.lines, this.watcher);
    const all = { lines: this.modules.flatMap(({ lines }) => lines), isCut: this.modules.length === MAX_MODULES };
    this.failure = first && { ...bounded(all, 'first'), problem: { kind: this.watcher.kind, ...(cause && { cause }) } };
  }
}

/** Vite names one file by its whole path, by its path in the project, and by its URL. */
function isSameFile(a: string, b: string): boolean {
  const [one, other] = [a, b].map((path) => `/${path}`.replace(/[/\\]+/g, '/'));
  return one.endsWith(other) || other.endsWith(one);
}

function changedAt(file: string): number | undefined {
  try {
    return isAbsolute(file) ? statSync(file).mtimeMs : undefined;
  } catch {
    return undefined;
  }
}

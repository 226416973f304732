import { isDeepStrictEqual } from 'node:util';
import { causeOf, shortened } from './cause';
import { LineFinder, plainLines } from './lines';
import { CONTAINER_OUTPUT, LAUNCHERS, type Meaning, type Watcher, WATCHER_PROGRAMS, WATCHERS } from './watchers';

/** How long a verdict waits: for a cause that follows it, for a quick second build, and for a one-off tool to exit. */
const SETTLE_MS = 300;
/** A retry counts as a recovery once it has lasted this long, plus one and a half times what the last crash took. */
const RETRY_MS = 1000;
/** A crash that comes later than this is no failure to start, and says nothing about how long a start takes. */
const MAX_START_MS = 10_000;
/** While there is a problem, this is how often its tool is looked for. A run can go on without it. */
const RECHECK_MS = 2000;
const MAX_SOURCES = 64;

/** What `concurrently` (`[api] `), Compose (`api-1 | `), pnpm (`api dev: `) and the like put before each line. */
const LABEL = /^(?:\[[^\]]{0,60}\] |[a-z][\w.-]{0,60} +\| |[a-z@][\w@/.:-]{0,60}(?: [\w:-]{1,40})?: ){0,2}$/;
/** A time of day as tsc, Vite and process managers print it. */
const TIME = /\[?(?:[\d-]{10}[ T])?(?:[上下]午)?\d\d?[:.]\d\d[:.]\d\d(?:\.\d+)?(?:\s[AP]\.?M\.?)?\]? (?:- )?/gi;
/** The switch to or from the alternate screen, on which editors and pagers draw. */
const SCREEN_SWITCH = /\x1b\[\?(?:1049|1047|47)([hl])/g;

const RULES = WATCHERS.flatMap((watcher) =>
  Object.entries(watcher.lines).map(([meaning, pattern]) => ({ watcher, meaning: meaning as Meaning, pattern })),
);

export interface Problem {
  kind: Watcher['kind'];
  count?: number;
  /** One short plain line. */
  cause?: string;
}

export interface Verdict {
  problem?: Problem;
  /** A known watcher has shown itself. */
  isWatcher: boolean;
  /** A known watcher has reported a good build, or a `fixedWhen` text was printed. */
  hasBuilt: boolean;
  hasReadyText: boolean;
}

export interface WatchOptions {
  brokenWhen?: string[];
  fixedWhen?: string[];
  readyText?: string;
  /** The command lines of the run's processes now. Undefined where processes cannot be seen. */
  commandLines: () => Promise<string[] | undefined>;
}

/** Reads the output of one run, and says whether it is failing. */
export class Watch {
  private current: Verdict = { isWatcher: false, hasBuilt: false, hasReadyText: false };
  private readonly sources = new Map<string, Source>();
  private readonly finder: LineFinder;
  private readonly startedAt = performance.now();
  private readonly brokenWhen: string[];
  private readonly fixedWhen: string[];
  private isOnAlternateScreen = false;
  private timer: NodeJS.Timeout | undefined;
  private dueAt = Infinity;
  private isDisposed = false;

  constructor(
    private readonly options: WatchOptions,
    private readonly onChange: () => void,
  ) {
    this.brokenWhen = options.brokenWhen?.filter(Boolean) ?? [];
    this.fixedWhen = options.fixedWhen?.filter(Boolean) ?? [];
    const texts = [...this.brokenWhen, ...this.fixedWhen, options.readyText ?? ''].filter(Boolean);
    const hints = [...WATCHERS.map(({ hint }) => hint.source), SCREEN_SWITCH.source, ...texts.map(hintOf)];
    this.finder = new LineFinder({
      hint: new RegExp(hints.join('|')),
      texts,
      handleLine: (line) => this.handleLine(line),
      handleUnfinishedLine: (line) => plainLines(line).forEach((text) => this.matchTexts(text)),
    });
  }

  get verdict(): Verdict {
    return this.current;
  }

  write(output: string): void {
    if (!this.isDisposed) this.finder.write(output);
  }

  dispose(): void {
    this.isDisposed = true;
    this.finder.dispose();
    clearTimeout(this.timer);
  }

  private get hasOwnRules(): boolean {
    return this.brokenWhen.length + this.fixedWhen.length > 0;
  }

  private handleLine(raw: string): void {
    for (const line of plainLines(raw)) this.matchTexts(line);
    for (const [index, part] of raw.split(SCREEN_SWITCH).entries()) {
      if (index % 2 === 1) this.isOnAlternateScreen = part === 'h';
      else if (!this.isOnAlternateScreen) for (const line of labelledLines(part)) this.matchRules(line);
    }
  }

  private matchTexts(line: string): void {
    const { readyText } = this.options;
    if (readyText && line.includes(readyText)) this.update({ hasReadyText: true });
    const fixed = this.fixedWhen.filter((text) => line.includes(text));
    // "error" does not count where it is part of "0 errors".
    const isBroken = this.brokenWhen.some((text) => line.includes(text) && !fixed.some((all) => all.includes(text)));
    if (isBroken) this.update({ problem: this.current.problem ?? { kind: 'failing', cause: shortened(line) } });
    else if (fixed.length > 0) this.update({ problem: undefined, hasBuilt: true });
  }

  private matchRules(line: string): void {
    for (const { watcher, meaning, pattern } of RULES) {
      const match = pattern.exec(line);
      const label = match && labelOf(line.slice(0, match.index));
      if (!match || typeof label !== 'string') continue;
      const key = `${label}${watcher.name}`;
      if (!this.sources.has(key)) {
        if (this.sources.size >= MAX_SOURCES || (watcher.needsStart && meaning !== 'start')) continue;
        this.sources.set(key, new Source(watcher, label, this.startedAt));
      }
      this.sources.get(key)?.handle(meaning, Number(match.slice(1).find(Boolean) ?? 0));
      if (meaning !== 'count') this.judgeWithin(SETTLE_MS);
    }
  }

  private judgeWithin(delayMs: number): void {
    const dueAt = performance.now() + delayMs;
    if (dueAt >= this.dueAt || this.isDisposed) return;
    clearTimeout(this.timer);
    this.dueAt = dueAt;
    this.timer = setTimeout(() => void this.judge(), delayMs).unref();
  }

  private async judge(): Promise<void> {
    this.dueAt = Infinity;
    const askedAt = performance.now();
    // If the processes cannot be read this time, the verdict waits for the next.
    const commandLines = await this.options.commandLines().catch(() => null);
    if (commandLines === null) return this.judgeWithin(RECHECK_MS);
    for (const [key, source] of this.sources) {
      if (!source.hasSpoken) continue;
      if (source.settlesAt > askedAt) this.judgeWithin(source.settlesAt - performance.now());
      else if (commandLines && !isRunning(source.watcher, commandLines)) this.sources.delete(key);
      else this.judgeWithin(source.settle(() => this.finder.recent));
    }
    const sources = [...this.sources.values()];
    const problem = combined(sources.flatMap((source) => source.problem ?? []));
    if (problem && commandLines) this.judgeWithin(RECHECK_MS);
    this.update({
      ...(!this.hasOwnRules && { problem }),
      isWatcher: this.current.isWatcher || sources.some((source) => source.isConfirmed),
      hasBuilt: this.current.hasBuilt || sources.some((source) => source.isConfirmed && source.hasBuilt),
    });
  }

  private update(changes: Partial<Verdict>): void {
    const { problem, ...facts } = { ...this.current, ...changes };
    const verdict = problem ? { problem, ...facts } : facts;
    if (this.isDisposed || isDeepStrictEqual(verdict, this.current)) return;
    this.current = verdict;
    this.onChange();
  }
}

/** One tool under one label, with its own verdict. */
class Source {
  /** The settled verdict. */
  problem: Problem | undefined;
  hasBuilt = false;
  /** It has printed more than a count. */
  hasSpoken = false;
  /** It was seen running after it had spoken. */
  isConfirmed = false;
  /** When its latest lines may be believed. */
  settlesAt = -Infinity;
  private hasNews = false;
  private latest: { meaning: 'good' | 'bad' | 'retry'; count: number } | undefined;
  private count = 0;
  private timeToCrash = 0;

  constructor(
    readonly watcher: Watcher,
    private readonly label: string,
    private triedAt: number,
  ) {}

  handle(meaning: Meaning, count: number): void {
    if (meaning === 'count') return void (this.count = count);
    const now = performance.now();
    if (!this.hasNews) this.settlesAt = now + SETTLE_MS;
    this.hasSpoken = this.hasNews = true;
    if (meaning === 'end') meaning = this.count > 0 ? 'bad' : 'good';
    if (meaning === 'retry') this.triedAt = now;
    if (meaning === 'bad' && this.latest?.meaning !== 'bad') {
      this.timeToCrash = now - this.triedAt < MAX_START_MS ? now - this.triedAt : 0;
    }
    if (meaning !== 'start') this.latest = { meaning, count: count || this.count };
    this.hasBuilt ||= meaning === 'good';
    this.count = 0;
  }

  /** Brings `problem` up to date, and returns the time after which it must be called again. */
  settle(recentOutput: () => string): number {
    const { latest, hasNews } = this;
    this.isConfirmed = true;
    this.hasNews = false;
    if (latest?.meaning === 'bad') {
      if (!hasNews) return Infinity;
      const cause = this.findCause(recentOutput());
      this.problem = {
        kind: this.watcher.kind,
        ...(latest.count > 0 && { count: latest.count }),
        ...(cause && { cause }),
      };
      return Infinity;
    }
    const left = this.triedAt + RETRY_MS + 1.5 * this.timeToCrash - performance.now();
    if (this.problem && latest?.meaning === 'retry' && left > 0) return left;
    this.problem = undefined;
    return Infinity;
  }

  /** Searches this tool's lines of the last bad build. */
  private findCause(output: string): string | undefined {
    const { lines: rules, cause: pattern } = this.watcher;
    const own = plainLines(output).flatMap((line) => {
      const text = line.replace(TIME, '').trim();
      return text.startsWith(this.label) ? text.slice(this.label.length).trim() : [];
    });
    const lastOf = (lines: string[], ...patterns: (RegExp | undefined)[]): number =>
      lines.map((line) => patterns.some((pattern) => pattern?.test(line))).lastIndexOf(true);
    const before = own.slice(0, Math.max(lastOf(own, rules.bad, rules.end), 0));
    const build = own.slice(lastOf(before, rules.start, rules.retry, rules.good, rules.bad, rules.end) + 1);
    const match = pattern && build.map((line) => pattern.exec(line)).find(Boolean);
    if (match) return shortened(match.slice(1).find(Boolean) ?? match[0]);
    return causeOf(build.filter((line) => !rules.bad?.test(line) && !rules.count?.test(line)));
  }
}

/** The label in the text before a tool's own words, which may be empty. Undefined if that text is anything else. */
function labelOf(before: string): string | undefined {
  const label = before.replace(TIME, '').trim();
  return LABEL.test(label && `${label} `) ? label : undefined;
}

/** The plain lines of a raw one. A tool that clears the screen does so after its label, which stays with its words. */
function labelledLines(raw: string): string[] {
  const [first, ...others] = plainLines(raw).map((line) => line.trimEnd());
  if (first === undefined) return [];
  return others.length > 0 && labelOf(first) ? others.map((line) => `${first} ${line}`) : [first, ...others];
}

/** A pattern that finds a user's text in raw output, also where its colour changes. */
function hintOf(text: string): string {
  const characters = [...text].map((character) => character.replace(/[\\^$.*+?()[\]{}|]/, '\\$&'));
  return characters.join(String.raw`(?:\x1b[[(][\d;:]*[mKB])*`);
}

/** Whether one of the run's processes could be the watcher. */
function isRunning(watcher: Watcher, commandLines: string[]): boolean {
  return commandLines.some((commandLine) => {
    if (CONTAINER_OUTPUT.test(commandLine)) return !watcher.process;
    const [program, script = ''] = commandLine.split(' ').map((word) => word.replace(/.*[\\/]/, ''));
    return WATCHER_PROGRAMS.test(program) && !LAUNCHERS.test(script) && (watcher.process?.test(commandLine) ?? true);
  });
}

/** One problem for a run in which several tools have one: a crash if there is any, and else the first tool's kind. */
function combined(problems: Problem[]): Problem | undefined {
  const first = problems.find(({ kind }) => kind === 'crashed') ?? problems.at(0);
  if (!first?.count) return first;
  return { ...first, count: problems.reduce((sum, { kind, count = 1 }) => sum + (kind === first.kind ? count : 0), 0) };
}

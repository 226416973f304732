import { isDeepStrictEqual } from 'node:util';
import { causeOf, shortened } from './cause';
import type { FailureReport, Problem, RunProcess } from './problem';
import { LineFinder, plainLines } from './lines';
import { SeenProcesses } from './seen-processes';
import { SETTLE_MS, ToolVerdict, withoutTime } from './tool-verdict';
import {
  CONTAINER_OUTPUT,
  LAUNCHER,
  type Meaning,
  TEST_RUNNER,
  type Watcher,
  WATCHER_PROGRAM,
  WATCHERS,
} from './watchers';

/** When the processes are first read, for a watcher that starts silently. */
const FIRST_CHECK_MS = 1000;
/** While there is a problem, this is how often its tool is looked for. A run can go on without it. */
const RECHECK_MS = 2000;
const MAX_TOOLS = 64;
const MAX_LABEL_LENGTH = 200;

/**
 * What `concurrently` (`[api] `), Compose (`api-1 | `), pnpm (`api dev: `) and the like put before each line.
 * It may end in the name of one of webpack's configurations (`client (`).
 */
const LABEL =
  /^(?:\[[^\]]{0,60}\] |[a-z][\w.-]{0,60} +\| |[a-z@][\w@/.:-]{0,60}(?: [\w:-]{1,40})?: ){0,2}(?: *[\w.-]{1,60} \()?$/;
/** The switch to or from the alternate screen, on which editors and pagers draw. */
const SCREEN_SWITCH = /\x1b\[\?(?:1049|1047|47)([hl])/g;

const RULES = WATCHERS.flatMap((watcher) =>
  Object.entries(watcher.lines).map(([meaning, pattern]) => ({ watcher, meaning: meaning as Meaning, pattern })),
);

export interface Verdict {
  problem?: Problem;
  /** A known watcher has shown itself. */
  isWatcher: boolean;
  /** A known watcher has reported a good build, or a `fixedWhen` text was printed. */
  hasBuilt: boolean;
  hasReadyText: boolean;
  /** Grows whenever `reports` would give something else. */
  revision: number;
  /** The latest problem of a tool that was good before. `serial` grows with each. */
  newProblem?: { serial: number; problem: Problem };
  /** A test runner has been seen among the run's processes or in its output. */
  runsTests: boolean;
}

export interface WatchOptions {
  brokenWhen?: string[];
  fixedWhen?: string[];
  readyText?: string;
  /** The run's processes now. Undefined where processes cannot be seen. */
  processes: () => Promise<RunProcess[] | undefined>;
}

/** Reads the output of one run, and says whether it is failing. */
export class Watch {
  private current: Verdict = { isWatcher: false, hasBuilt: false, hasReadyText: false, revision: 0, runsTests: false };
  private readonly seen = new SeenProcesses();
  private failures: FailureReport[] = [];
  private readonly tools = new Map<string, ToolVerdict>();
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
    this.judgeWithin(FIRST_CHECK_MS);
  }

  get verdict(): Verdict {
    return this.current;
  }

  write(output: string): void {
    if (!this.isDisposed) this.finder.write(output);
  }

  /** To be called whenever the run's processes change. */
  noteProcesses(processes: RunProcess[]): void {
    this.seen.note(processes);
    if (processes.some(({ commandLine }) => TEST_RUNNER.test(commandLine))) this.update({ runsTests: true });
  }

  /** The last bad build of each tool that is failing now. */
  reports(): FailureReport[] {
    return this.failures;
  }

  /** The end of the output, for a command that has just failed. */
  exitReports(): FailureReport[] {
    const lines = plainLines(this.finder.tail);
    return [{ kind: 'exited', label: '', lines, isCut: false, processes: this.seen.all }];
  }

  /** Why the command has just failed, if its output says so. */
  causeOfExit(): string | undefined {
    return causeOf(plainLines(this.finder.tail).slice(-60));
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
    if (isBroken && !this.current.problem) {
      const problem: Problem = { kind: 'failing', cause: shortened(line) };
      this.announce(problem);
      this.report([{ kind: 'failing', label: '', lines: [line], isCut: false, processes: this.seen.all }], { problem });
    } else if (!isBroken && fixed.length > 0) this.report([], { problem: undefined, hasBuilt: true });
  }

  private announce(problem: Problem): void {
    this.current = { ...this.current, newProblem: { serial: (this.current.newProblem?.serial ?? 0) + 1, problem } };
  }

  private report(failures: FailureReport[], changes: Partial<Verdict>): void {
    const isSame = isDeepStrictEqual(failures, this.failures);
    this.failures = failures;
    this.update({ ...changes, revision: this.current.revision + (isSame ? 0 : 1) });
  }

  private matchRules(line: string): void {
    // A tool's words that are indented are being quoted, as by a test report or a chat.
    const isQuoted = line.startsWith('   ');
    for (const { watcher, meaning, pattern } of RULES) {
      if (isQuoted && meaning !== 'count') continue;
      const match = pattern.exec(line);
      const label = match && labelOf(line.slice(0, match.index));
      if (!match || typeof label !== 'string') continue;
      const key = `${label}${watcher.name}`;
      if (!this.tools.has(key)) {
        if (this.tools.size >= MAX_TOOLS || (watcher.needsStart && meaning !== 'start')) continue;
        this.tools.set(key, new ToolVerdict(watcher, label, this.startedAt));
      }
      this.tools.get(key)?.handle(meaning, Number(match.slice(1).find(Boolean) ?? 0));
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
    const processes = await this.options.processes().catch(() => null);
    if (processes === null) return this.judgeWithin(RECHECK_MS);
    if (processes) this.noteProcesses(processes);
    const commandLines = processes?.map(({ commandLine }) => commandLine);
    const good = [...this.tools.values()].filter((tool) => !tool.problem);
    const canCheck = commandLines && !commandLines.some((line) => CONTAINER_OUTPUT.test(line));
    for (const [key, tool] of this.tools) {
      if (!tool.hasSpoken) continue;
      if (tool.settlesAt > askedAt) this.judgeWithin(tool.settlesAt - performance.now());
      else if (canCheck && !isRunning(tool.watcher, commandLines)) this.tools.delete(key);
      else this.judgeWithin(tool.settle(() => this.finder.recent));
    }
    const tools = [...this.tools.values()];
    const problem = combined(tools.flatMap((tool) => tool.problem ?? []));
    if (problem && canCheck) this.judgeWithin(RECHECK_MS);
    const isSilentWatcher = WATCHERS.some(
      (watcher) => watcher.startsSilently && isRunning(watcher, commandLines ?? []),
    );
    for (const tool of good) if (tool.problem && !this.hasOwnRules) this.announce(tool.problem);
    const failures = tools.flatMap(({ problem, label, lines }) =>
      problem ? { kind: problem.kind, label, lines, isCut: false, processes: this.seen.all } : [],
    );
    this.report(this.hasOwnRules ? this.failures : failures, {
      ...(!this.hasOwnRules && { problem }),
      isWatcher: this.current.isWatcher || isSilentWatcher || tools.some((tool) => tool.isConfirmed),
      hasBuilt: this.current.hasBuilt || tools.some((tool) => tool.hasBuilt),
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

/** The label in the text before a tool's own words, which may be empty. Undefined if that text is anything else. */
function labelOf(before: string): string | undefined {
  if (before.length > MAX_LABEL_LENGTH) return undefined;
  const label = withoutTime(before).trimStart().replace(/ +$/, ' ');
  return LABEL.test(label) ? label.trimEnd() : undefined;
}

/** The plain lines of a raw one. A tool that clears the screen does so after its label, which stays with its words. */
function labelledLines(raw: string): string[] {
  const [first, ...others] = plainLines(raw).map((line) => line.trimEnd());
  if (first === undefined) return [];
  return others.length > 0 && labelOf(`${first} `) ? others.map((line) => `${first} ${line}`) : [first, ...others];
}

/** A pattern that finds a user's text in raw output, also where its colour changes. */
function hintOf(text: string): string {
  const characters = [...text].map((character) => character.replace(/[\\^$.*+?()[\]{}|]/, '\\$&'));
  return characters.join(String.raw`(?:\x1b[[(][\d;:]*[mKB])*`);
}

/** Whether one of the run's processes could be the watcher. */
function isRunning(watcher: Watcher, commandLines: string[]): boolean {
  return commandLines.some(
    (line) => WATCHER_PROGRAM.test(line) && !LAUNCHER.test(line) && (watcher.process?.test(line) ?? true),
  );
}

/** One problem for a run in which several tools have one: a crash if there is any, and else the first tool's kind. */
function combined(problems: Problem[]): Problem | undefined {
  const first = problems.find(({ kind }) => kind === 'crashed') ?? problems.at(0);
  if (!first?.count) return first;
  return { ...first, count: problems.reduce((sum, { kind, count = 1 }) => sum + (kind === first.kind ? count : 0), 0) };
}

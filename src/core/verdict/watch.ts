import { isDeepStrictEqual } from 'node:util';
import { Mutex } from 'async-mutex';
import { Deadline } from '../base/deadline';
import { listeningPorts } from '../pty/ports';
import { BuildVerdict } from './build-verdict';
import { causeOf } from './cause';
import { type CrashContext, CrashVerdict, DEATH_MS } from './crash-verdict';
import { bounded, combined, type Failure } from './failure';
import { watchesFiles } from './file-watching';
import { byLabel, labelledLines, labelOf } from './labels';
import { LineFinder, plainLines } from './lines';
import { ModuleVerdict } from './module-verdict';
import { Output } from './output';
import { OwnRules } from './own-rules';
import type { FailureReport, Problem, RunProcess } from './problem';
import { CONTAINER_OUTPUT, LAUNCHER, TEST_RUNNER, WATCHER_PROGRAM } from './programs';
import { SeenProcesses } from './seen-processes';
import { SETTLE_MS, type ToolVerdict } from './tool-verdict';
import { TRACE_HINT, TRACE_LINE } from './traces';
import { type Meaning, type Watcher, WATCHERS } from './watchers';

/** When the processes are first read, for a watcher that starts silently. */
const FIRST_CHECK_MS = 1000;
/** While there is a problem, this is how often its tool is looked for. A run can go on without it. */
const RECHECK_MS = 2000;
const MAX_TOOLS = 64;
/** The cause of an exit is looked for in this many of a label's last lines. */
const CAUSE_LINES = 60;

/** The switch to or from the alternate screen, on which editors and pagers draw. */
const SCREEN_SWITCH = /\x1b\[\?(?:1049|1047|47)([hl])/g;

export interface Verdict {
  problem?: Problem;
  /** A known watcher has shown itself. */
  isWatcher: boolean;
  /** Each known watcher that has begun has had a good build, or a `fixedWhen` text was printed. */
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
  /** Whether a process listens on a port. By default the system is asked. */
  isListening?: (pid: number) => Promise<boolean>;
  /** Whether a process watches files. By default the system is asked. */
  watchesFiles?: (process: RunProcess) => Promise<boolean>;
}

/** A failure, and whose it is. The parts of one tool, such as webpack's configurations, have the same `owner`. */
interface Finding {
  owner: string;
  label: string;
  failure: Failure;
}

/** Reads the output of one run, and says whether it is failing. */
export class Watch {
  private current: Verdict = { isWatcher: false, hasBuilt: false, hasReadyText: false, revision: 0, runsTests: false };
  private findings: Finding[] = [];
  private currentReports: FailureReport[] = [];
  private readonly tools = new Map<string, ToolVerdict>();
  private readonly crashes = new Map<string, CrashVerdict>();
  private readonly ownRules: OwnRules | undefined;
  private readonly output = new Output();
  private readonly seen = new SeenProcesses();
  private readonly judging = new Mutex();
  private readonly nextJudgement = new Deadline(() => void this.judging.runExclusive(() => this.judge()));
  private readonly finder: LineFinder;
  private readonly startedAt = performance.now();
  private isOnAlternateScreen = false;
  private isDisposed = false;

  constructor(
    private readonly options: WatchOptions,
    private readonly onChange: () => void,
  ) {
    const [brokenWhen, fixedWhen] = [options.brokenWhen, options.fixedWhen].map((all) => all?.filter(Boolean) ?? []);
    if (brokenWhen.length + fixedWhen.length > 0) this.ownRules = new OwnRules(brokenWhen, fixedWhen, this.output);
    const texts = [...brokenWhen, ...fixedWhen, options.readyText ?? ''].filter(Boolean);
    const hints = [...WATCHERS.map(({ hint }) => hint), TRACE_HINT, SCREEN_SWITCH].map(({ source }) => source);
    this.finder = new LineFinder({
      hint: new RegExp([...hints, ...texts.map(hintOf)].join('|')),
      texts,
      transcript: this.output,
      handleLine: (line, at) => this.handleLine(line, at),
      handleUnfinishedLine: (line) => this.matchTexts(line, this.output.end),
    });
    this.nextJudgement.within(FIRST_CHECK_MS);
  }

  get verdict(): Verdict {
    return this.current;
  }

  write(output: string): void {
    if (!this.isDisposed) this.finder.write(output);
  }

  /** To be called whenever the run's processes change. */
  noteProcesses(processes: RunProcess[]): void {
    const hasNew = processes.some(({ pid }) => !this.seen.live.some((known) => known.pid === pid));
    this.seen.note(processes);
    if (hasNew && [...this.crashes.values()].some(({ failure }) => failure)) this.nextJudgement.within(0);
    if (processes.some(({ commandLine }) => TEST_RUNNER.test(commandLine))) this.update({ runsTests: true });
  }

  /** The last bad build of each tool that is failing now. */
  reports(): FailureReport[] {
    return this.currentReports;
  }

  /** The end of the output, for a command that has just failed. Lines that have no label come last. */
  exitReports(): FailureReport[] {
    const { text, isCut } = this.output.read({ at: 0 });
    const pieces = (text + this.finder.unsearched).split(SCREEN_SWITCH);
    const onNormalScreen = pieces.filter((_, index) => index % 2 === 0 && pieces[index - 1] !== 'h');
    return [...byLabel(labelledLines(onNormalScreen.join('\n')))].map(([label, lines]) => ({
      kind: 'exited',
      label,
      ...bounded({ lines, isCut }, 'last'),
      processes: this.seen.all,
    }));
  }

  /** Why the command has just failed, if its output says so. */
  causeOfExit(): string | undefined {
    return causeOf(this.exitReports().flatMap(({ lines }) => causeOf(lines.slice(-CAUSE_LINES)) ?? []));
  }

  dispose(): void {
    this.isDisposed = true;
    this.finder.dispose();
    this.nextJudgement.dispose();
  }

  private handleLine(raw: string, at: number): void {
    this.matchTexts(raw, at);
    const watchers = WATCHERS.filter(({ hint }) => hint.test(raw));
    for (const [index, part] of raw.split(SCREEN_SWITCH).entries()) {
      if (index % 2 === 1) this.isOnAlternateScreen = part === 'h';
      else if (!this.isOnAlternateScreen) {
        for (const line of labelledLines(part)) {
          for (const watcher of watchers) this.matchRules(watcher, line, at, at + raw.length + 1);
          this.matchTrace(line, at);
        }
      }
    }
  }

  private matchTexts(raw: string, at: number): void {
    const { readyText } = this.options;
    if (!readyText && !this.ownRules) return;
    for (const line of plainLines(raw)) {
      if (readyText && line.includes(readyText)) this.update({ hasReadyText: true });
      if (!this.ownRules?.handleLine(line, at, Math.min(at + raw.length + 1, this.output.end))) continue;
      this.publish({ hasBuilt: this.current.hasBuilt || this.ownRules.hasBuilt });
      this.nextJudgement.within(SETTLE_MS);
    }
  }

  private matchRules(watcher: Watcher, line: string, at: number, end: number): void {
    const isIndented = line.startsWith('   ');
    for (const [meaning, pattern] of Object.entries(watcher.lines) as [Meaning, RegExp][]) {
      if (isIndented && meaning !== 'count' && !watcher.isIndented) continue;
      const match = pattern.exec(line);
      const label = match && labelOf(line.slice(0, match.index));
      if (!match || typeof label !== 'string') continue;
      const part = match.groups?.part;
      const key = [label, watcher.name, part].join('\n');
      if (!this.tools.has(key)) {
        if (this.tools.size >= MAX_TOOLS || (watcher.needsStart && meaning !== 'start')) continue;
        const Kind = watcher.isByModule ? ModuleVerdict : BuildVerdict;
        this.tools.set(key, new Kind(watcher, label, this.output, this.startedAt));
        if (this.output.labels.size < MAX_TOOLS) this.output.labels.add(label);
      }
      const count = Number(match.slice(1).find((group) => group && group !== part) ?? 0);
      this.tools.get(key)?.handle({ meaning, count, words: line.slice(match.index), at, end });
      if (meaning !== 'count') this.nextJudgement.within(SETTLE_MS);
    }
  }

  private matchTrace(line: string, at: number): void {
    const match = this.ownRules ? null : TRACE_LINE.exec(line);
    const label = match && labelOf(line.slice(0, match.index));
    if (typeof label !== 'string') return;
    if (!this.crashes.has(label) && this.crashes.size < MAX_TOOLS) {
      this.crashes.set(label, new CrashVerdict(label, this.crashContext));
    }
    this.crashes.get(label)?.handleTrace(at);
    this.nextJudgement.within(DEATH_MS);
  }

  private get crashContext(): CrashContext {
    const { output, seen } = this;
    const { isListening = async (pid) => (await listeningPorts([pid])).length > 0 } = this.options;
    return {
      output,
      seen,
      runsTests: () => this.current.runsTests,
      // In doubt it is a server, which raises no alarm.
      isListening: (pid) => isListening(pid).catch(() => true),
      watchesFiles: this.options.watchesFiles ?? watchesFiles,
    };
  }

  private async judge(): Promise<void> {
    const askedAt = performance.now();
    // If the processes cannot be read this time, the verdict waits for the next.
    const processes = await this.options.processes().catch(() => null);
    if (processes === null) return this.nextJudgement.within(RECHECK_MS);
    if (processes) this.noteProcesses(processes);
    const commandLines = processes?.map(({ commandLine }) => commandLine);
    const canCheck = commandLines && !commandLines.some((line) => CONTAINER_OUTPUT.test(line));
    for (const [key, tool] of this.tools) {
      if (!tool.hasSpoken) continue;
      if (tool.settlesAt > askedAt) this.nextJudgement.within(tool.settlesAt - performance.now());
      else if (canCheck && !isRunning(tool.watcher, commandLines)) this.tools.delete(key);
      else this.nextJudgement.within(tool.settle());
    }
    const tools = [...this.tools.values()];
    // A tool that tells of crashes itself knows better than a stack trace does.
    const told = tools.filter(({ watcher }) => watcher.kind === 'crashed' && watcher.lines.bad);
    for (const [label, crash] of this.crashes) {
      if (!processes || told.some((tool) => tool.label === label)) this.crashes.delete(label);
      else this.nextJudgement.within(await crash.settle());
    }
    this.ownRules?.settle();
    const { isWatcher, hasBuilt, runsTests } = this.current;
    const confirmed = tools.filter((tool) => tool.isConfirmed);
    const isSilent = WATCHERS.some((watcher) => watcher.startsSilently && isRunning(watcher, commandLines ?? []));
    this.publish({
      isWatcher: isWatcher || isSilent || confirmed.length > 0,
      hasBuilt: hasBuilt || (tools.some((tool) => tool.hasBuilt) && !tools.some((tool) => tool.isAwaited)),
      runsTests: runsTests || confirmed.some(({ watcher }) => watcher.kind === 'failing'),
    });
    if (this.findings.length > 0 && processes && !this.ownRules) this.nextJudgement.within(RECHECK_MS);
  }

  /** Makes the failures that are known now the verdict, together with other changes. */
  private publish(changes: Partial<Verdict>): void {
    const sources = this.ownRules ? [this.ownRules] : [...this.tools.values(), ...this.crashes.values()];
    const findings = sources.flatMap((source): Finding | [] => {
      const { label, failure } = source;
      const owner = source === this.ownRules ? '' : `${label}\n${'watcher' in source ? source.watcher.name : ''}`;
      return failure ? { owner, label, failure } : [];
    });
    const before = this.findings;
    this.findings = findings;
    let { revision, newProblem } = this.current;
    const fresh = findings.filter(({ owner }) => !before.some((other) => other.owner === owner));
    const problem = combined(fresh.map(({ failure }) => failure.problem));
    if (problem) newProblem = { serial: (newProblem?.serial ?? 0) + 1, problem };
    if (!isDeepStrictEqual(findings, before)) {
      revision++;
      this.currentReports = findings.map(({ label, failure: { problem, lines, isCut } }) => {
        // A compiler or a test runner is still there, and what crashed is not.
        const processes = problem.kind === 'crashed' || this.ownRules ? this.seen.all : this.seen.live;
        return { kind: problem.kind, label, lines, isCut, processes };
      });
    }
    const all = combined(findings.map(({ failure }) => failure.problem));
    this.update({ ...changes, revision, problem: all, ...(newProblem && { newProblem }) });
  }

  private update(changes: Partial<Verdict>): void {
    const { problem, ...facts } = { ...this.current, ...changes };
    const verdict = problem ? { problem, ...facts } : facts;
    if (this.isDisposed || isDeepStrictEqual(verdict, this.current)) return;
    this.current = verdict;
    this.onChange();
  }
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

import { setImmediate as nextTurn, setTimeout as delay } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import { preciseNow } from '../base/time';
import type { TerminalSnapshot } from '../pty/pty';
import type { CommandEvent } from '../screen/commands';
import { CTRL_C } from '../screen/sequences';
import { type CommandResult, RESUMES_JOB } from './activity';
import type { Declaration } from '../project/declaration';
import type { Admission } from '../run/members';
import { Run } from '../run/run';
import { Schedule } from '../run/schedule';
import { isUnderWay, type LineEnd, type Machine, next, NO_RUN, type RunEvent } from '../run/state';
import { Stopper } from '../run/stopper';
import type { RunProcess } from '../verdict/problem';
import type { ShellSession, Typist } from './typist';

/** The time between process snapshots: while something is about to change, while a run starts, and otherwise. */
const POLL_MS = { urgent: 100, starting: 250, steady: 1000 };
/** For this long after it began, a declared run counts as starting. */
const STARTING_MS = 10_000;
/** How long `ready.port` is waited for after the run has finished, as `docker compose up -d` does at once. */
const PORT_AFTER_FINISH_MS = 300_000;
/** A shell that stays at its prompt for this long after our Enter, in silence, is not going to run the line. */
const NOT_RUN_MS = 5000;
/** A shell without marks that is silent at its prompt for this long has finished the line. */
const UNMARKED_END_MS = 300;
/** A mark that the shell has written is read within this long. */
const MARK_MS = 20;
/** A `&` that starts a job, and is no part of `&&` or a redirection. It may yet be in quotes. */
const STARTS_JOB = /(?<![&<>|])&(?![&>])/;
const QUOTED = /\\.|'[^']*'|"(?:\\.|[^"\\])*"/g;

export interface TrackerListener {
  handleChange(before: Machine): void;
  /** The line that was typed for the run did not run: it is incomplete, say. */
  handleNotRun(): void;
  handleSurvivors(run: Run): void;
}

/** What the shell has said of the run's line. */
interface Line {
  text: string;
  /** We have typed it, and the shell's mark of its start has yet to come. */
  awaitsMark: boolean;
  /** Whether new processes may be the line's: while it runs, at the first snapshot after it, and then never. */
  admits: 'running' | 'closing' | 'none';
  result?: CommandResult;
  /** Set while `fg` is the last line. Its result is the run's if no snapshot saw the run in the foreground again. */
  fg?: { result?: CommandResult };
}

/** Follows a session's current run through marks, output and process snapshots, and feeds its state machine. */
export class Tracker {
  machine = NO_RUN;
  run: Run | undefined;
  stopper: Stopper | undefined;
  /** The stop may not begin yet, because Stop All goes in order. */
  isStopHeld = false;
  private line: Line = { text: '', awaitsMark: false, admits: 'none' };
  /** A suspended run that a later line has replaced, which `fg` brings back. */
  private suspended: Run | undefined;
  private isOtherLineRunning = false;
  /** The snapshot of the present prompt. Each new line and each end of one outdates it. */
  private atPrompt: { snapshot?: TerminalSnapshot } | undefined;
  private wasAtPrompt = false;
  private readonly observing = new Mutex();
  private readonly schedule = new Schedule();
  private timer: NodeJS.Timeout | undefined;
  private dueAt = Infinity;

  constructor(
    private readonly session: ShellSession,
    private readonly typist: Typist,
    private readonly listener: TrackerListener,
  ) {}

  get status(): number | undefined {
    return this.line.result?.status;
  }

  get lineText(): string {
    return this.line.text;
  }

  /** Whether the run is under way, or has ended and left processes behind. */
  get isAnyLeft(): boolean {
    return isUnderWay(this.machine) || Boolean(this.run?.members.all.length);
  }

  get isSuspended(): boolean {
    return isUnderWay(this.machine) && this.machine.lineEnd === 'suspend';
  }

  private get isLineOpen(): boolean {
    return isUnderWay(this.machine) && !this.machine.lineEnd;
  }

  dispatch(event: RunEvent): void {
    const before = this.machine;
    this.machine = next(before, event);
    if (!isUnderWay(this.machine)) [this.stopper, this.isStopHeld] = [undefined, false];
    const { run } = this;
    this.session.screen.keepsErased = this.isLineOpen && Boolean(run?.declaration ?? run?.isWatcher);
    this.listener.handleChange(before);
  }

  /** Notes what is on the terminal now, none of which belongs to the next line. */
  async notePrompt(): Promise<void> {
    const atPrompt: Tracker['atPrompt'] = (this.atPrompt ??= {});
    const snapshot = await this.takeSnapshot();
    // The shell may have started the next line before the snapshot. If so, its mark of that outdates `atPrompt`.
    await delay(MARK_MS);
    const isIdle = snapshot?.foreground === snapshot?.shell.pid && !this.typist.typedText.awaitsMore;
    if (isIdle) atPrompt.snapshot = snapshot;
  }

  /** Makes `text` the current run. `by` says how it is known: we are typing it, or a mark or the processes show it. */
  begin(text: string, declaration: Declaration | undefined, by: 'typing' | 'mark' | 'processes'): Run {
    (this.isSuspended ? this.suspended : this.run)?.dispose();
    if (this.isSuspended) this.suspended = this.run;
    const run: Run = new Run(declaration, this.atPrompt?.snapshot, {
      handleVerdict: () => run === this.run && this.dispatchOutput(run),
      processes: () => this.processesOf(run),
    });
    const awaitsMark = by === 'typing' && this.session.monitor.activity.isMarked;
    if (by !== 'processes' && !awaitsMark) run.skipEchoUntil(by === 'mark' ? 'mark' : 'lineFeed');
    this.follow(run, { text, awaitsMark, admits: 'running' });
    return run;
  }

  /** The session has no run any more, although what it started is left alone. */
  forget(event: RunEvent): void {
    this.run?.dispose();
    this.run = undefined;
    this.line = { text: '', awaitsMark: false, admits: 'none' };
    this.dispatch(event);
  }

  /** `runOf` says whether a line that the user entered is a run, and of which declaration. */
  handleMark(event: CommandEvent, runOf: (line: string) => { declaration?: Declaration } | undefined): void {
    if (event.kind === 'prompt' && !this.atPrompt) void this.notePrompt();
    if (event.kind === 'prompt' || event.kind === 'finish') this.isOtherLineRunning = false;
    if (event.kind === 'finish') this.atPrompt = undefined;
    if (event.kind !== 'start') return;
    const text = event.line ?? '';
    const resumes = RESUMES_JOB.test(text);
    const kind = resumes ? undefined : runOf(text);
    if (this.line.awaitsMark) {
      this.line.awaitsMark = false;
      this.run?.skipEchoUntil('mark');
    } else if (kind) {
      this.begin(text, kind.declaration, 'mark');
    } else {
      // A bare `fg` straight after a suspension can only mean the run, which no snapshot may have shown yet.
      const isRunAgain = text.trim() === 'fg' && this.isSuspended && this.line.admits === 'closing';
      this.line.admits = isRunAgain ? 'running' : 'none';
      this.isOtherLineRunning = true;
      if (resumes) this.restoreSuspended();
      this.line.fg = resumes && text.includes('fg') ? {} : undefined;
    }
    this.atPrompt = undefined;
    this.observeWithin(POLL_MS.urgent);
  }

  /** Returns whether the result is the run's. */
  handleResult(result: CommandResult): boolean {
    if (this.isSuspended && this.line.fg) {
      this.line.fg.result = result;
      if (this.line.admits === 'running') this.line.admits = 'closing';
      this.observeWithin(0);
    }
    if (!this.isLineOpen || this.line.awaitsMark) return false;
    [this.line.result, this.line.fg] = [result, undefined];
    if (this.session.monitor.activity.isMarked) this.endLine();
    else this.observeWithin(0);
    return true;
  }

  /** Without marks, no snapshot may fall between a declared command's end and the user's next line, which is not its. */
  handleEnter(): void {
    const { run } = this;
    const { isMarked, wasInterrupted } = this.session.monitor.activity;
    if (isMarked || !run?.declaration || !this.isLineOpen) return;
    const isBack = this.typist.isAtPrompt && Date.now() - run.startedAt > UNMARKED_END_MS;
    if (!isBack && !run.members.hasForegroundExited) return;
    this.line.result ??= { durationMs: 0, wasInterrupted };
    this.endLine();
  }

  handleOutput(output: string): void {
    if (this.machine.phase === 'live' && !this.line.awaitsMark && !this.isOtherLineRunning) this.run?.write(output);
  }

  handleExit(status: number, wasInterrupted: boolean): void {
    clearTimeout(this.timer);
    if (this.run) [this.run.members.all, this.run.ports] = [[], []];
    if (this.isLineOpen) this.line.result = { status, durationMs: 0, wasInterrupted };
    this.dispatch({ type: 'withdraw' });
    if (this.isLineOpen) this.dispatch({ type: 'lineEnd', how: lineEndOf(this.line.result) });
    this.dispatch({ type: 'snapshot', hasProcesses: false });
  }

  /** Begins to stop whatever is left of the run, unless that has begun. */
  stop(graceMs: number): Stopper | undefined {
    const { run } = this;
    if (!run || !this.isAnyLeft) return undefined;
    const host = {
      pressInterrupt: () => this.pressInterrupt(run),
      offerKill: () => this.listener.handleSurvivors(run),
    };
    this.stopper ??= new Stopper(run.members, host, graceMs, this.machine.lineEnd === 'interrupt');
    this.stopper.graceMs = graceMs;
    this.dispatch({ type: 'stop' });
    this.observeWithin(0);
    return this.stopper;
  }

  /** Takes a process snapshot, and brings the run and its state up to date with it. */
  observe(): Promise<void> {
    return this.observing.runExclusive(async () => {
      const { run, line, machine } = this;
      if (!run || !this.session.hasShell) return;
      const { monitor } = this.session;
      const { admits } = line;
      // Just after a line, the prompt's hooks would make the session look busy. So its jobs are read only if needed.
      const needsJobs = admits === 'closing' && (STARTS_JOB.test(line.text) || line.result?.wasSuspended);
      if (needsJobs || line.awaitsMark || this.stopper || this.wasAtPrompt) await monitor.refresh();
      const snapshot = await this.takeSnapshot();
      // A mark that came meanwhile has asked for a new snapshot.
      const isCurrent = (): boolean =>
        run === this.run && admits === line.admits && machine.lineEnd === this.machine.lineEnd && this.session.hasShell;
      if (isCurrent()) {
        const hasReplacedShell = this.isLineOpen && monitor.activity.processes?.replacement !== undefined;
        await run.observe(snapshot, this.admission, hasReplacedShell);
      }
      if (isCurrent()) this.conclude(run);
      const delayMs = this.nextDelayMs;
      if (delayMs) this.observeWithin(this.schedule.untilNext(delayMs));
    });
  }

  dispose(): void {
    this.schedule.dispose();
    clearTimeout(this.timer);
    this.run?.dispose();
    this.suspended?.dispose();
  }

  private follow(run: Run, line: Line): void {
    void this.stopper?.finishAlone();
    [this.run, this.line, this.stopper, this.isStopHeld] = [run, line, undefined, false];
    [this.isOtherLineRunning, this.wasAtPrompt] = [false, false];
    this.dispatch({ type: 'begin', isStarting: run.isStarting });
    this.observeWithin(POLL_MS.urgent);
  }

  private restoreSuspended(): void {
    const run = this.suspended;
    if (!run || isUnderWay(this.machine)) return;
    this.suspended = undefined;
    this.run?.dispose();
    this.follow(run, { text: '', awaitsMark: false, admits: 'none' });
    this.dispatch({ type: 'lineEnd', how: 'suspend' });
  }

  private endLine(): void {
    if (this.line.admits === 'running') this.line.admits = 'closing';
    this.dispatch({ type: 'lineEnd', how: lineEndOf(this.line.result) });
    this.observeWithin(0);
  }

  private get admission(): Admission {
    const { text, admits, awaitsMark, result } = this.line;
    if (admits === 'none' || awaitsMark) return { foreground: false };
    const { processes } = this.session.monitor.activity;
    // A `&` in quotes may start a job through `eval`. It counts only where earlier jobs can be told from that one.
    const hasJobs = STARTS_JOB.test(this.run?.members.earlier ? text : text.replace(QUOTED, '_'));
    const jobs = ((hasJobs || result?.wasSuspended) && processes?.otherJobs) || [];
    return {
      foreground: admits === 'running',
      isInShellGroup: processes?.isShellInFront && processes.foreground !== undefined,
      jobs: jobs.map(({ group }) => group),
    };
  }

  /** Acts on what the last snapshot showed. */
  private conclude(run: Run): void {
    const { members } = run;
    if (this.line.admits === 'closing') this.line.admits = 'none';
    if (members.foreground !== undefined && this.machine.lineEnd) {
      // By `fg`, or because the mark of the line's end came from a program, such as a nested shell.
      this.isOtherLineRunning = false;
      this.dispatch({ type: 'resume' });
    }
    if (this.isLineOpen && this.isBackAtPrompt(run))
      return this.line.awaitsMark ? this.listener.handleNotRun() : this.endLine();
    if (this.isSuspended && this.line.fg && members.all.length === 0 && !this.stopper) {
      if (!this.line.fg.result && this.isOtherLineRunning) return;
      this.line.result = this.line.fg.result ?? this.line.result;
      this.dispatch({ type: 'lineEnd', how: lineEndOf(this.line.result) });
    }
    // `bg` has let a suspended run go on.
    if (this.machine.lineEnd === 'suspend' && members.all.length > 0 && !members.all.some((info) => info.isStopped)) {
      this.dispatch({ type: 'lineEnd', how: 'success' });
    }
    this.dispatchOutput(run);
    this.dispatch({ type: 'snapshot', hasProcesses: members.all.length > 0 });
    if (!this.isStopHeld && !this.line.awaitsMark) this.stopper?.handleSnapshot(this.isLineOpen);
  }

  /** For when no mark ends the line. It must hold twice: between two jobs, the shell is in front for a moment. */
  private isBackAtPrompt(run: Run): boolean {
    const quietMs = Math.min(this.typist.silenceMs, preciseNow() - run.startedAt);
    const isQuiet = quietMs > (this.line.awaitsMark ? NOT_RUN_MS : run.members.all.length > 0 ? 0 : UNMARKED_END_MS);
    const wasAtPrompt = this.wasAtPrompt;
    this.wasAtPrompt = isQuiet && run.members.foreground === undefined && this.typist.isAtPrompt;
    return wasAtPrompt && this.wasAtPrompt;
  }

  private dispatchOutput(run: Run): void {
    this.dispatch({ type: 'output', isStarting: run.isStarting, isBroken: run.problem !== undefined });
  }

  private pressInterrupt(run: Run): void {
    // A job that is already ending may be gone when Ctrl-C arrives, and then the shell gets it.
    this.typist.mayHoldInterrupt ||=
      run.members.foreground === undefined || this.session.monitor.activity.wasInterrupted;
    // Ctrl-C also throws away the keys that the program has not read.
    this.typist.typedText.handleKeys(CTRL_C);
    this.session.press(CTRL_C);
  }

  private get nextDelayMs(): number | undefined {
    const { run } = this;
    if (!run || !this.session.hasShell) return undefined;
    const ageMs = Date.now() - run.startedAt;
    if (this.stopper ? !this.stopper.isStuck : this.isLineOpen && this.wasAtPrompt) return POLL_MS.urgent;
    if (this.line.admits === 'closing') return POLL_MS.urgent;
    const awaitsPort =
      this.machine.phase === 'finished' && run.isStarting && run.declaration?.ready?.port !== undefined;
    if (!this.isAnyLeft && !(awaitsPort && ageMs < PORT_AFTER_FINISH_MS)) return undefined;
    return run.declaration && !run.hasBeenReady && ageMs < STARTING_MS ? POLL_MS.starting : POLL_MS.steady;
  }

  private observeWithin(ms: number): void {
    if (performance.now() + ms >= this.dueAt || !this.run) return;
    clearTimeout(this.timer);
    this.dueAt = performance.now() + ms;
    this.timer = setTimeout(() => {
      this.dueAt = Infinity;
      void this.observe();
    }, ms);
  }

  /** A snapshot can show a line whose marks have yet to be read, so the terminal gets a turn before it is used. */
  private async takeSnapshot(): Promise<TerminalSnapshot | undefined> {
    const snapshot = await this.session.pty.listProcesses?.().catch(() => undefined);
    // The result of a suspended run depends on whether `fg` came before its end, so that is given more time.
    await (this.isSuspended ? delay(MARK_MS) : nextTurn());
    return snapshot;
  }

  private async processesOf(run: Run): Promise<RunProcess[] | undefined> {
    if (!this.session.pty.listProcesses) return undefined;
    await this.observe();
    return run.members.all.map((info) => ({
      pid: info.pid,
      parent: info.parent,
      commandLine: info.readArguments().join(' '),
    }));
  }
}

function lineEndOf(result: CommandResult | undefined): LineEnd {
  if (result?.wasSuspended) return 'suspend';
  if (result?.wasInterrupted) return 'interrupt';
  return result?.status ? 'failure' : 'success';
}

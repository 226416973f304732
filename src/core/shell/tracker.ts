import { setImmediate as nextTurn, setTimeout as delay } from 'node:timers/promises';
import { CTRL_C } from '../base/keys';
import { identitiesOf } from '../pty/process-table';
import type { TerminalSnapshot } from '../pty/pty';
import type { Plan } from '../run/closing';
import type { RunInfo } from '../run/info';
import { type Admission, Members } from '../run/members';
import { Run, type RunHost } from '../run/run';
import { POLL_MS, Schedule } from '../run/schedule';
import { endsInBackground, isUnderWay, type LineEnd, type Machine, next, NO_RUN, type RunEvent } from '../run/state';
import { type Stop, Stopper } from '../run/stopper';
import type { CommandEvent } from '../screen/commands';
import { type CommandResult, RESUMES_JOB } from './activity';
import type { Shell, Typist } from './typist';

/** What is still there this long after the user's Ctrl-C has ended the line is not stopping. It is in the background. */
const OUTLAST_MS = 3000;
/** A shell that stays at its prompt for this long after our Enter, in silence, is not going to run the line. */
const NOT_RUN_MS = 5000;
/** A shell without marks that is silent at its prompt for this long has finished the line. */
const UNMARKED_END_MS = 300;
/** A mark that the shell has written is read within this long. */
const MARK_MS = 20;
/** A `&` that starts a job, and is no part of `&&` or a redirection. It may yet be in quotes. */
const STARTS_JOB = /(?<![&<>|])&(?![&>])/;
/** The shell mark that comes between a command line, as it was echoed, and the command's output. */
const OUTPUT_MARK = /\x1b\](?:633|133);C/g;
const QUOTED = /\\.|'[^']*'|"(?:\\.|[^"\\])*"/g;

export interface TrackerListener extends Pick<RunHost, 'handleNotice'> {
  handleChange(before: Machine): void;
  /** The line that was typed for the run did not run: it is incomplete, say. */
  handleNotRun(): void;
}

/** What the shell has said of the run's line. */
interface Line {
  text: string;
  /** We have typed it, and the shell's mark of its start has yet to come. */
  awaitsMark: boolean;
  /**
   * Whether a new process may belong to this line. While it is `running`, any may. When it has ended it is `closing`, and
   * one more snapshot picks up the jobs that it left. After that, new processes are other work.
   */
  admits: 'running' | 'closing' | 'none';
  result?: CommandResult;
  /** What ends the echo of the command line, which must not be taken for output. */
  echoEnd?: 'mark' | 'lineFeed';
  /** The session is ending, and the line's jobs in the background are no longer the run's. */
  sparesJobs?: boolean;
  /** When the shell got its prompt back. */
  endedAt?: number;
  /**
   * Set while `fg` is the last line that was entered. A run that it resumes may end before any snapshot shows it in the
   * foreground, and then the result of `fg` is the only word of how the run ended.
   */
  fg?: { result?: CommandResult };
}

/** Follows a shell session's current run through marks, output and process snapshots, and feeds its state machine. */
export class Tracker {
  machine = NO_RUN;
  run: Run | undefined;
  stopper: Stopper | undefined;
  /** The wait between Ctrl-C and SIGTERM, if the session ends without the user's End. */
  graceMs = 0;
  /** For a run that counts as an entry's. */
  order: Plan['order'];
  private line: Line = { text: '', awaitsMark: false, admits: 'none' };
  /** A suspended run that a later line has replaced, which `fg` brings back. */
  private suspended: Run | undefined;
  private isOtherLineRunning = false;
  /** The snapshot of the present prompt. Each new line and each end of one outdates it. */
  private atPrompt: { snapshot?: TerminalSnapshot; hasEnter?: boolean } | undefined;
  private mayHaveLineAhead = false;
  private wasAtPrompt = false;
  private wasAlternate = false;
  private readonly schedule = new Schedule(
    () => this.observeOnce(),
    () => this.nextDelayMs,
  );

  constructor(
    private readonly session: Shell,
    private readonly typist: Typist,
    private readonly listener: TrackerListener,
  ) {}

  get info(): RunInfo | undefined {
    const { run, machine, isSuspended } = this;
    if (!run) return undefined;
    const info = run.infoIn(machine, this.line.result?.status);
    const isServing = info.state === 'running' && (run.servicePorts.length > 0 || run.verdict.hasBuilt);
    const isReady = isServing || info.state === 'finished';
    return { ...info, isReady, isSuspended };
  }

  /** Whether the run is under way, or has ended and left processes behind. */
  get isAnyLeft(): boolean {
    return isUnderWay(this.machine) || Boolean(this.run?.members.all.length);
  }

  /** The line has ended, and a later snapshot has still shown processes of it. */
  get hasOrphans(): boolean {
    return this.line.admits === 'none' && Boolean(this.run?.members.all.length);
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
    if (!isUnderWay(this.machine)) {
      if (this.stopper && !this.machine.isWanted) this.run?.offerToEndListeners().catch(() => undefined);
      this.stopper = undefined;
    }
    this.session.screen.keepsErased = this.isLineOpen && Boolean(this.run?.verdict.isWatcher);
    this.leavePlan();
    this.listener.handleChange(before);
  }

  /** Notes what is on the terminal now, none of which belongs to the next line. */
  async notePrompt(): Promise<void> {
    const atPrompt: Tracker['atPrompt'] = (this.atPrompt ??= {});
    const snapshot = await this.takeSnapshot().catch(() => undefined);
    if (snapshot?.foreground !== snapshot?.shell.pid || atPrompt.hasEnter) return;
    // A line that was typed ahead may have started before the snapshot. If so, its mark outdates `atPrompt` meanwhile.
    if (this.mayHaveLineAhead) await delay(MARK_MS);
    atPrompt.snapshot = snapshot;
  }

  /** The line that Enter begins may have a process before its mark has been read. */
  handleEnter(isOneLine: boolean): void {
    this.mayHaveLineAhead = !this.atPrompt || this.atPrompt.hasEnter === true || !isOneLine;
    if (this.atPrompt) this.atPrompt.hasEnter = true;
  }

  /** Makes `text` the current run. `by` says how it is known: we are typing it, or a mark or the processes show it. */
  begin(text: string, by: 'typing' | 'mark' | 'processes'): void {
    for (const { parent, group } of this.run?.members.roots ?? []) {
      if (parent !== this.session.pty.pid) this.session.monitor.activity.leftGroups.add(group);
    }
    (this.isSuspended ? this.suspended : this.run)?.dispose();
    if (this.isSuspended) this.suspended = this.run;
    const run: Run = new Run(new Members(this.atPrompt?.snapshot?.others), {
      handleVerdict: () => run === this.run && this.dispatchOutput(run),
      handleNotice: (...notice) => run === this.run && this.listener.handleNotice(...notice),
      observe: () => this.observe().then(() => this.session.pty.listProcesses !== undefined),
    });
    const awaitsMark = by === 'typing' && this.session.monitor.activity.isMarked;
    const echoEnd = by === 'processes' ? undefined : by === 'mark' || awaitsMark ? 'mark' : 'lineFeed';
    this.follow(run, { text, awaitsMark, admits: 'running', echoEnd });
  }

  /** The session has no run any more, although what it started is left alone. */
  forget(event: RunEvent): void {
    this.run?.dispose();
    this.run = undefined;
    this.line = { text: '', awaitsMark: false, admits: 'none' };
    this.dispatch(event);
  }

  /** With `isOurs`, a line that starts is the `cd` of a restart, and no run. */
  handleMark(event: CommandEvent, isOurs: boolean): void {
    if (event.kind === 'prompt' && !this.atPrompt) void this.notePrompt();
    if (event.kind === 'prompt' || event.kind === 'finish') this.isOtherLineRunning = false;
    if (event.kind === 'finish') this.atPrompt = undefined;
    if (event.kind !== 'start') return;
    const text = event.line ?? '';
    const resumes = RESUMES_JOB.test(text);
    if (this.line.awaitsMark) {
      this.line.awaitsMark = false;
    } else if (!resumes && !isOurs) {
      this.begin(text, 'mark');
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

  handleResult(result: CommandResult): void {
    if (this.isSuspended && this.line.fg) {
      this.line.fg.result = result;
      if (this.line.admits === 'running') this.line.admits = 'closing';
      this.observeWithin(0);
    }
    if (!this.isLineOpen || this.line.awaitsMark) return;
    [this.line.result, this.line.fg] = [result, undefined];
    if (this.session.monitor.activity.isMarked) this.endLine();
    else this.observeWithin(0);
  }

  handleOutput(output: string): void {
    if (this.session.screen.isAlternate !== this.wasAlternate) this.leavePlan();
    const { line } = this;
    if (this.machine.phase !== 'live' || line.awaitsMark || this.isOtherLineRunning) return;
    let start = 0;
    if (line.echoEnd === 'mark') start = [...output.matchAll(OUTPUT_MARK)].at(-1)?.index ?? 0;
    if (line.echoEnd === 'lineFeed') start = output.indexOf('\n');
    if (start < 0) return;
    line.echoEnd = undefined;
    this.run?.write(output.slice(start));
  }

  handleExit(status: number, wasInterrupted: boolean): void {
    this.schedule.dispose();
    if (this.run) [this.run.members.all, this.run.ports] = [[], []];
    if (this.isLineOpen) this.line.result = { status, durationMs: 0, wasInterrupted };
    this.dispatch({ type: 'withdraw' });
    if (this.isLineOpen) this.dispatch({ type: 'lineEnd', how: lineEndOf(this.line) });
    this.dispatch({ type: 'snapshot', hasProcesses: false });
  }

  /** Begins to stop whatever is left of the run, unless that has begun. */
  stop({ graceMs, turn }: Stop): Stopper | undefined {
    const { run } = this;
    if (!run || !this.isAnyLeft) return undefined;
    const host = {
      pressInterrupt: () => this.session.press(CTRL_C),
      handleDue: () => this.observeWithin(0),
      offerKill: () => run.offerKill(() => stopper.killWithin(0)),
    };
    const wasInterrupted = this.machine.lineEnd === 'interrupt';
    const stopper: Stopper = (this.stopper ??= new Stopper(run.members, host, { graceMs, turn, wasInterrupted }));
    stopper.graceMs = graceMs;
    this.dispatch({ type: 'stop' });
    return stopper;
  }

  /** For a session that is ending. Resolves with whether anything is to be stopped before the hang-up. */
  async spareForEnd(): Promise<boolean> {
    await this.observe();
    const snapshot = await this.takeSnapshot().catch(() => undefined);
    this.line.sparesJobs = true;
    if (snapshot) this.run?.members.spareBackground(snapshot);
    // tmux and its like would pass Ctrl-C on to a program that is meant to outlive this terminal.
    return !this.session.screen.isAlternate && (this.isLineOpen || Boolean(this.run?.members.all.length));
  }

  /** Takes a process snapshot, and brings the run and its state up to date with it. */
  observe(): Promise<void> {
    return this.schedule.now();
  }

  dispose(): void {
    this.schedule.dispose();
    this.run?.dispose();
    this.suspended?.dispose();
  }

  /** Tells the watchdog how to stop the run, should this process go away. */
  leavePlan(): void {
    const { run, graceMs, order, stopper } = this;
    this.wasAlternate = this.session.screen.isAlternate;
    const plan: Plan | undefined = run && {
      graceMs,
      order,
      wasInterrupted: stopper?.hasInterrupted ?? false,
      roots: identitiesOf(run.members.roots),
    };
    this.session.pty.leavePlan?.(this.isAnyLeft && !this.wasAlternate ? plan : undefined);
  }

  private async observeOnce(): Promise<void> {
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
    if (!isCurrent()) return;
    if (snapshot) run.members.update(snapshot, this.admission);
    if (snapshot && line.sparesJobs) run.members.spareBackground(snapshot);
    if (snapshot && this.isLineOpen && monitor.activity.processes?.replacement) {
      run.members.all = [snapshot.shell, ...snapshot.others];
    }
    await run.readPorts();
    if (isCurrent()) this.conclude(run);
  }

  private follow(run: Run, line: Line): void {
    void this.stopper?.finishAlone();
    [this.run, this.line, this.stopper, this.order] = [run, line, undefined, undefined];
    [this.isOtherLineRunning, this.wasAtPrompt] = [false, false];
    this.dispatch({ type: 'begin' });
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
    this.line.endedAt = performance.now();
    this.dispatch({ type: 'lineEnd', how: lineEndOf(this.line) });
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
      this.dispatch({ type: 'lineEnd', how: lineEndOf(this.line) });
    }
    // `bg` has let a suspended run go on.
    if (this.machine.lineEnd === 'suspend' && members.all.length > 0 && !members.all.some((info) => info.isStopped)) {
      this.dispatch({ type: 'lineEnd', how: 'unknown' });
    }
    const hasOutlasted = members.all.length > 0 && performance.now() - (this.line.endedAt ?? Infinity) > OUTLAST_MS;
    if (hasOutlasted && !this.stopper) this.dispatch({ type: 'outlast' });
    this.dispatchOutput(run);
    this.dispatch({ type: 'snapshot', hasProcesses: members.all.length > 0 });
    if (!this.line.awaitsMark) this.stopper?.handleSnapshot(this.isLineOpen);
  }

  /** For when no mark ends the line. It must hold twice: between two jobs, the shell is in front for a moment. */
  private isBackAtPrompt(run: Run): boolean {
    const quietMs = Math.min(this.typist.silenceMs, run.ageMs);
    const isQuiet = quietMs > (this.line.awaitsMark ? NOT_RUN_MS : run.members.all.length > 0 ? 0 : UNMARKED_END_MS);
    const wasAtPrompt = this.wasAtPrompt;
    this.wasAtPrompt = isQuiet && run.members.foreground === undefined && this.typist.isAtPrompt;
    return wasAtPrompt && this.wasAtPrompt;
  }

  private dispatchOutput(run: Run): void {
    this.dispatch({ type: 'output', isStarting: false, isBroken: run.verdict.problem !== undefined });
  }

  private get nextDelayMs(): number | undefined {
    if (!this.run || !this.session.hasShell) return undefined;
    if (this.stopper ? !this.stopper.isStuck : this.isLineOpen && this.wasAtPrompt) return POLL_MS.urgent;
    if (this.line.admits === 'closing') return POLL_MS.urgent;
    return this.isAnyLeft || (this.run.ports.length > 0 && this.machine.phase !== 'stopped')
      ? POLL_MS.steady
      : undefined;
  }

  private observeWithin(ms: number): void {
    if (this.run) this.schedule.within(ms);
  }

  /** A snapshot can show a line whose marks have yet to be read, so the terminal gets a turn before it is used. */
  private async takeSnapshot(): Promise<TerminalSnapshot | undefined> {
    const snapshot = await this.session.pty.listProcesses?.(this.run?.members.family);
    // The result of a suspended run depends on whether `fg` came before its end, so that is given more time.
    await (this.isSuspended ? delay(MARK_MS) : nextTurn());
    return snapshot;
  }
}

function lineEndOf({ result, text }: Line): LineEnd {
  if (result?.wasSuspended) return 'suspend';
  if (result?.wasInterrupted) return 'interrupt';
  if (result?.status) return 'failure';
  return result?.status === undefined || endsInBackground(text) ? 'unknown' : 'success';
}

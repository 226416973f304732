import { randomInt, randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { dataOf, type ErrorData, TerminalError } from '../base/errors';
import { CTRL_C } from '../base/keys';
import {
  commandLaunch,
  type CommandShell,
  parseReport,
  type Report,
  reportsReaching,
  underLeader,
  untilSuccess,
} from '../launch/command';
import { requiredNames, valueIn } from '../launch/variables';
import { identitiesOf, type ProcessInfo } from '../pty/process-table';
import type { Exit, Launch, Pty, TerminalSnapshot } from '../pty/pty';
import { sendSignal } from '../pty/signals';
import { LAST_GRACE_MS, type Plan } from '../run/closing';
import type { RunInfo } from '../run/info';
import { Members } from '../run/members';
import { Run, type RunHost } from '../run/run';
import { POLL_MS, Schedule } from '../run/schedule';
import {
  endsInBackground,
  isUnderWay,
  type LineEnd,
  type Machine,
  next,
  NO_RUN,
  type RunEvent,
  stateOf,
} from '../run/state';
import { Stopper } from '../run/stopper';
import { CARRIED_ON_MS } from '../shell/activity';
import type { Declaration } from './declaration';
import { stampsOf } from './env-file';
import { Readiness } from './readiness';

/** For this long after it began, a run that is not ready is looked at more often, and a detached process may yet listen. */
const STARTING_MS = 10_000;
/** What has finished and is still not ready after this long blocks its dependents, until it is. */
const OVERDUE_MS = 30_000;
/** The shell's report of something may still be on its way for this long after a snapshot has shown it. */
const REPORT_MS = 1000;
/** A limit on file locks that no program reaches, and that still fits in 31 bits. */
const TAGS = { first: 2 ** 30, last: 2 ** 31 - 1 };

/** All that is settled before a run begins. */
export interface Setup {
  declaration: Declaration;
  shell: CommandShell;
  /** The number of `ready.port`. */
  port?: number;
  /** Nobody listens there, or only what this session's last run has left. */
  isPortFree: boolean;
  graceMs: number;
  order: Plan['order'];
}

export interface CommandRunHost extends Pick<RunHost, 'handleNotice'> {
  /** Opens a terminal whose output goes to the session's screen. `handleExit` comes after the last of it. */
  spawn(launch: Launch, handleExit: (exit: Exit) => void): Pty;
  print(text: string): void;
  handleChange(): void;
}

/** One run of a command session, on a terminal of its own that closes once nothing of the run is left on it. */
export class CommandRun {
  machine: Machine = next(NO_RUN, { type: 'begin' });
  readonly pty: Pty;
  readonly run: Run;
  readonly readiness: Readiness;
  stopper: Stopper | undefined;
  status: number | undefined;
  /** The shell has got through its start-up files, to the command. */
  hasReached: boolean;
  /** The terminal has closed, and all of its output has been read. */
  isClosed = false;
  private readonly token = randomUUID();
  private readonly members = new Members(undefined, randomInt(TAGS.first, TAGS.last));
  private readonly schedule = new Schedule(
    () => this.observe(),
    () => this.intervalMs,
  );
  private readonly envStamps: RunInfo['envStamps'];
  private readonly stopLaunch: Launch | undefined;
  private reached: Extract<Report, { kind: 'reached' }> | undefined;
  private hasOutputBegun: boolean;
  private hasShellExited = false;
  /** A process snapshot has followed the shell's exit, so it is known whether the run has finished. */
  private isExitSeen = false;
  private error: ErrorData | undefined;
  private unset: string[] = [];
  /** When the user last pressed Ctrl-C, and when they first pressed Enter after that. */
  private interrupt: { at: number; enteredAt?: number } | undefined;
  /** Since when the snapshots have shown something that the shell should have reported. */
  private unreportedSince: number | undefined;
  private endedAt = Infinity;

  constructor(
    readonly setup: Setup,
    private readonly host: CommandRunHost,
  ) {
    const { declaration, shell, port, isPortFree } = setup;
    const { command = '', envFile = [], ready, stop, brokenWhen, fixedWhen } = declaration;
    const launchOf = (text: string): Launch => commandLaunch(shell, text, this.token);
    const launch = launchOf(command);
    this.hasOutputBegun = this.hasReached = !reportsReaching(launch);
    if (this.hasReached) {
      this.unset = requiredNames(shell.assignments).filter((name) => valueIn(shell.launch.env, name) === undefined);
      this.members.earlier = [];
    }
    const led = process.platform === 'win32' ? launch : underLeader(launch, this.token, this.members.tag ?? 0);
    try {
      this.pty = host.spawn(led, (exit) => this.handleClose(exit));
    } catch (error) {
      this.schedule.dispose();
      throw error;
    }
    const observe = (): Promise<boolean> => this.schedule.now().then(() => this.pty.listProcesses !== undefined);
    const handleVerdict = (): void => this.review();
    this.run = new Run(
      this.members,
      { ...host, observe, handleVerdict },
      { brokenWhen, fixedWhen, readyText: ready?.text },
    );
    const rules = {
      port,
      hasText: ready?.text !== undefined,
      command: ready?.command ? launchOf(untilSuccess(shell.launch, ready.command)) : undefined,
    };
    this.readiness = new Readiness(rules, isPortFree, this.run, handleVerdict);
    this.stopLaunch = stop ? launchOf(stop) : undefined;
    this.envStamps = envFile.length > 0 ? stampsOf(envFile) : undefined;
    this.machine = { ...this.machine, isStarting: this.readiness.isStarting };
    this.leavePlan();
    void this.pty.starting?.then(() => host.handleChange());
    this.schedule.within(POLL_MS.starting);
  }

  get info(): RunInfo {
    const { machine, readiness, error, isSuspended } = this;
    if (!this.hasReached && machine.phase === 'live') {
      return { state: 'waiting', ports: [], addresses: [], wait: { reason: 'shell' } };
    }
    const info = this.run.infoIn(machine, this.status);
    const canBeReady = info.state === 'running' || info.state === 'finished';
    const unready = canBeReady || info.state === 'starting' ? readiness.unready : undefined;
    const isOverdue =
      info.state === 'finished' && (unready?.rule === 'text' || performance.now() - this.endedAt > OVERDUE_MS);
    return {
      ...info,
      isReady: canBeReady && !isSuspended && readiness.isReady(this.hasExitedWell && this.isExitSeen),
      unready,
      isOverdue: isOverdue && unready !== undefined,
      isSuspended,
      isStuck: info.state === 'stopping' && this.stopper?.isStuck ? true : undefined,
      hasLeftovers: info.hasLeftovers || this.owesStop || (error !== undefined && !this.hasShellExited),
      envStamps: isUnderWay(machine) || info.state === 'failed' ? this.envStamps : undefined,
      unset: this.unset.length > 0 ? this.unset : undefined,
      lostPort: info.state === 'broken' ? readiness.lostPort : undefined,
      error,
    };
  }

  /** Whether the run is under way, or has ended and left something. */
  get isAnyLeft(): boolean {
    return isUnderWay(this.machine) || !this.isClosed || this.members.all.length > 0;
  }

  /** The user has pressed Ctrl-C. A program that takes a line after that, and stays, took the key for something else. */
  get wasInterrupted(): boolean {
    return this.interrupt !== undefined && performance.now() - (this.interrupt.enteredAt ?? Infinity) < CARRIED_ON_MS;
  }

  /** The command has failed and its `stop` has not been run. It may have started some of its containers first. */
  private get owesStop(): boolean {
    return this.machine.phase === 'failed' && this.hasReached && this.stopLaunch !== undefined;
  }

  private get isSuspended(): boolean {
    return this.machine.phase === 'live' && this.members.all.some(({ isStopped }) => isStopped);
  }

  private get hasExitedWell(): boolean {
    return this.machine.lineEnd === 'success';
  }

  /** Takes a process snapshot now. */
  refresh(): Promise<void> {
    return this.schedule.now();
  }

  /**
   * Begins to stop whatever is left, unless that has begun. `turn` is as in `Stop`. A failed command that has left no
   * process gets its `stop` only if that `isAskedFor`: it may have failed because the user runs the daemon by hand.
   */
  stop(graceMs: number, turn?: Promise<void>, isAskedFor = false): void {
    const { members, stopLaunch, host, pty } = this;
    this.readiness.dispose();
    const isGone = !isUnderWay(this.machine) && this.hasShellExited && members.all.length === 0;
    if (isGone && !(isAskedFor && this.owesStop)) return;
    const stopperHost = {
      pressInterrupt: () => pty.write(Buffer.from(CTRL_C)),
      handleDue: () => this.schedule.within(0),
      // Windows shows no processes, and closing the console is its way to end them.
      handleTerminate: () => void (pty.listProcesses ?? pty.end(0)),
      offerKill: () => this.run.offerKill(() => stopper.killWithin(0)),
    };
    const command = stopLaunch && {
      launch: stopLaunch,
      handleOutput: (text: string) => host.print(text.replace(/\r?\n/g, '\r\n')),
      handleEnd: (status?: number) =>
        status === 0 || host.handleNotice({ kind: 'warning', error: dataOf(stopFailed(status)) }),
    };
    const stopper: Stopper = (this.stopper ??= new Stopper(members, stopperHost, {
      graceMs,
      turn,
      wasInterrupted: this.isWindingDown(graceMs),
      endsLine: reportsReaching(this.setup.shell.launch),
      command: this.hasReached ? command : undefined,
    }));
    stopper.graceMs = graceMs;
    this.dispatch({ type: 'stop' });
  }

  /** The user's keys. */
  write(data: Buffer, isInterrupt: boolean): void {
    // No shell is there to take `fg`, so any key lets a program go on that has suspended itself.
    if (this.isSuspended) for (const { pid } of this.members.all) sendSignal({ pid }, 'SIGCONT');
    if (this.interrupt && data.includes('\r')) this.interrupt.enteredAt ??= performance.now();
    // Once the shell has gone, the key would reach nothing that it left in the background.
    if (isInterrupt && (!this.hasReached || this.hasShellExited)) return this.stop(this.setup.graceMs);
    if (isInterrupt) this.handleInterrupt();
    this.pty.write(data);
  }

  handleInterrupt(): void {
    this.interrupt = { at: performance.now() };
    this.leavePlan();
    this.schedule.within(POLL_MS.urgent);
  }

  handleOutput(output: string): void {
    if (!this.hasReached || this.machine.phase !== 'live') return;
    // What came before the report is the start-up files'.
    const start = this.hasOutputBegun ? 0 : output.indexOf('\x07', output.indexOf(this.token)) + 1;
    this.hasOutputBegun = true;
    this.run.write(output.slice(start));
  }

  handleReport(fields: string): void {
    const report = parseReport(fields, this.token);
    if (report?.kind === 'exited') this.handleShellExit(report.status);
    if (report?.kind !== 'reached' || this.hasReached || this.error) return;
    [this.hasReached, this.reached, this.unset, this.unreportedSince] = [true, report, report.unset, undefined];
    this.schedule.within(0);
    this.host.handleChange();
  }

  dispose(): void {
    this.schedule.dispose();
    this.readiness.dispose();
    this.run.dispose();
  }

  /** Whether the user's Ctrl-C is still being acted on. A second one makes some programs give up their clean-up. */
  isWindingDown(graceMs: number): boolean {
    return this.machine.lineEnd === 'interrupt' || performance.now() - (this.interrupt?.at ?? -Infinity) < graceMs;
  }

  private dispatch(event: RunEvent): void {
    const before = this.machine;
    this.machine = next(before, event);
    if (isUnderWay(before) && !isUnderWay(this.machine)) [this.stopper, this.endedAt] = [undefined, performance.now()];
    if (this.machine.phase === 'failed' || this.machine.phase === 'stopped') this.readiness.dispose();
    const { lostPort } = this.readiness;
    if (lostPort && stateOf(this.machine) === 'broken' && stateOf(before) !== 'broken' && !this.run.verdict.problem) {
      this.host.handleNotice({ kind: 'notListening', port: lostPort });
    }
    this.leavePlan();
    this.host.handleChange();
  }

  private review(): void {
    const { readiness, run } = this;
    if (this.hasReached) readiness.review();
    this.dispatch({
      type: 'output',
      isStarting: readiness.isStarting,
      isBroken: Boolean(run.verdict.problem ?? readiness.lostPort),
    });
  }

  private handleShellExit(status: number | undefined): void {
    if (this.hasShellExited) return;
    [this.hasShellExited, this.status] = [true, status];
    let how: LineEnd = endsInBackground(this.setup.declaration.command ?? '') ? 'unknown' : 'success';
    if (status !== 0 || !this.hasReached) how = 'failure';
    if (this.wasInterrupted) how = 'interrupt';
    if (!this.hasReached && this.machine.phase === 'live')
      this.error = dataOf(exitedEarly(this.setup.shell.launch.shell));
    this.dispatch({ type: 'lineEnd', how });
    this.schedule.within(0);
  }

  private handleClose({ exitCode }: Exit): void {
    this.isClosed = true;
    // On Unix the leader has reported the shell's status by now, unless it was killed together with the shell.
    this.handleShellExit(exitCode);
    this.schedule.within(0);
    this.host.handleChange();
  }

  private async observe(): Promise<void> {
    const { members, pty, hasReached, hasShellExited } = this;
    const snapshot = await pty.listProcesses?.(members.family);
    if (snapshot && !hasShellExited) this.checkShell(snapshot);
    if (snapshot && hasReached) {
      members.earlier ??= this.startUpJobsIn(snapshot);
      members.updateWhole(snapshot);
    } else if (hasReached && pty.listProcesses) {
      // The leader has only just been forked, or its last output is still being read.
      if (!this.isClosed) return;
      await members.updateWithoutTerminal();
    }
    if (this.machine.lineEnd === 'interrupt' && this.machine.phase === 'live') this.stop(this.setup.graceMs);
    if (hasReached) this.stopper?.handleSnapshot(!this.hasShellExited);
    else if (this.stopper) await this.hangUpOnStartUp();
    await this.run.readPorts();
    const isWatchingPort = hasReached && (this.machine.phase === 'live' || this.readiness.isStarting);
    if (isWatchingPort && this.machine.phase !== 'stopping')
      await this.readiness.update(hasShellExited && this.hasExitedWell, this.stopLaunch !== undefined);
    this.review();
    // A snapshot that began before the shell exited has missed what the shell started last.
    if (hasShellExited || this.error) this.conclude(snapshot);
  }

  /** Ctrl-C would only cut a start-up file short, and the command would follow. */
  private async hangUpOnStartUp(): Promise<void> {
    // The command may have begun, with the report of that yet to be read.
    await delay(POLL_MS.urgent);
    if (!this.hasReached) void this.pty.end(LAST_GRACE_MS);
  }

  private conclude(snapshot: TerminalSnapshot | undefined): void {
    const { members, machine, stopper } = this;
    this.isExitSeen = this.hasShellExited;
    // With `stop`, whatever the command has started elsewhere counts as running until that has been run.
    const isHeld = stopper ? stopper.awaitsCommand : this.stopLaunch !== undefined && machine.phase === 'live';
    const isEndless = !this.hasShellExited && machine.phase === 'stopping';
    this.dispatch({ type: 'snapshot', hasProcesses: members.all.length > 0 || isHeld || isEndless });
    if (!snapshot || !this.hasShellExited || isUnderWay(this.machine) || members.all.length > 0) return;
    // The jobs of the start-up files are hung up on, as when any terminal closes.
    for (const { pid } of snapshot.others) sendSignal({ pid }, 'SIGHUP');
    sendSignal({ pid: snapshot.shell.pid }, 'SIGKILL');
  }

  /** Looks for what the shell cannot report: that another program has taken its place, or that its report was lost. */
  private checkShell({ shell: leader, others }: TerminalSnapshot): void {
    const shell = others.find(({ parent }) => parent === leader.pid);
    const words = this.hasReached ? undefined : shell?.readArguments();
    const isReplaced = words !== undefined && !words.join(' ').includes('OPERATOR_TERMINAL_CODE_');
    // Ctrl-C makes the terminal discard the output that is on its way.
    const isLost = !shell && this.hasReached && (this.wasInterrupted || this.stopper !== undefined);
    this.unreportedSince = isReplaced || isLost ? (this.unreportedSince ?? performance.now()) : undefined;
    if (performance.now() - (this.unreportedSince ?? Infinity) < REPORT_MS) return;
    if (isLost) return this.handleShellExit(undefined);
    if (this.hasReached || this.machine.phase !== 'live') return;
    this.error = dataOf(replaced(this.setup.shell.launch.shell, words?.[0] ?? ''));
    this.dispatch({ type: 'lineEnd', how: 'failure' });
  }

  /** Pids rise and wrap around, so those of the start-up files lie between the leader's and that of the report. */
  private startUpJobsIn({ shell: leader, others, elsewhere }: TerminalSnapshot): ProcessInfo[] {
    const { firstPid = 0, shellPid = 0 } = this.reached ?? {};
    const isEarlier = (pid: number): boolean =>
      leader.pid < firstPid ? pid > leader.pid && pid < firstPid : pid > leader.pid || pid < firstPid;
    const shells = new Set<number>();
    for (let pid: number | undefined = shellPid; pid; pid = others.find((info) => info.pid === pid)?.parent)
      shells.add(pid);
    return [...others, ...elsewhere].filter(
      ({ pid, started }) => isEarlier(pid) && started >= leader.started && !shells.has(pid),
    );
  }

  private get intervalMs(): number | undefined {
    const { machine, run, members } = this;
    if (machine.phase === 'stopping') return this.stopper?.isStuck ? POLL_MS.steady : POLL_MS.urgent;
    if (performance.now() - (this.interrupt?.at ?? -Infinity) < STARTING_MS && !this.hasShellExited)
      return POLL_MS.urgent;
    const isFinished = machine.phase === 'finished';
    const mayListen =
      run.ports.length > 0 || (members.detached.length > 0 && performance.now() - this.endedAt < STARTING_MS);
    const awaitsPort = isFinished && this.readiness.unready?.rule !== 'text' && this.readiness.isStarting;
    if (!this.isAnyLeft && !awaitsPort && !(mayListen && machine.phase !== 'stopped')) return undefined;
    return run.ageMs < STARTING_MS && !this.readiness.isReady(false) ? POLL_MS.starting : POLL_MS.steady;
  }

  private leavePlan(): void {
    const { stopper, members, setup } = this;
    const plan: Plan = {
      graceMs: setup.graceMs,
      order: setup.order,
      wasInterrupted: stopper?.hasInterrupted ?? this.isWindingDown(setup.graceMs),
      allBut: identitiesOf(members.earlier ?? []),
      stop: (stopper?.awaitsCommand ?? this.machine.phase === 'live') ? this.stopLaunch : undefined,
    };
    this.pty.leavePlan?.(this.hasReached ? plan : undefined);
  }
}

function exitedEarly(shell: string): TerminalError {
  return new TerminalError(
    'NO_SHELL',
    'The command never ran, because {0} exited in its start-up files. Its tab shows what they printed. Look for an "exit" or an "exec" in them.',
    shell,
  );
}

function replaced(shell: string, program: string): TerminalError {
  return new TerminalError(
    'NO_SHELL',
    'The command never ran, because a start-up file of {0} put {1} in its place with "exec". Skip that line when the shell is given a command, or set operatorTerminal.shellPath.',
    shell,
    program,
  );
}

function stopFailed(status: number | undefined): TerminalError {
  return status === undefined
    ? new TerminalError('NO_SHELL', 'The command of "stop" did not run to its end, so something may still be running.')
    : new TerminalError(
        'NO_SHELL',
        'The command of "stop" failed with status {0}, so something may still be running. The tab shows its output.',
        status,
      );
}

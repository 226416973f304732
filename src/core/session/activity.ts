import { constants } from 'node:os';
import type { Job, Processes } from '../pty/pty';
import type { CommandEvent } from '../screen/commands';
import { AddressFinder } from './address';
import { isTypable, type SessionSpec } from './spec';
import { Titles } from './titles';

const MAX_LINE_LENGTH = 256;
const MAX_JOBS = 16;
/** A program that catches Ctrl-C exits within this long, often with a status of its own. */
const INTERRUPT_MS = 5000;
/** A shell gives a job that a signal ended or suspended this status, plus the signal's number. */
const SIGNALLED = 128;
const SUSPENDED = [constants.signals.SIGTSTP, constants.signals.SIGSTOP].map((signal) => SIGNALLED + signal);
/** These lines carry on a suspended command, and are no command of their own. */
const RESUMES_JOB = /^\s*[fb]g\s*$/;

export interface CommandResult {
  line?: string;
  /** Known only with shell integration. */
  status?: number;
  durationMs: number;
  /** The user stopped or suspended the command, so its status is no failure. */
  wasInterrupted: boolean;
}

/** What a session is doing. */
export interface ActivityState {
  /** `unknown` is a shell whose processes cannot be seen. Ask `isIdle` or `isBusy` rather than reading this. */
  status: 'idle' | 'busy' | 'unknown';
  /** The shell itself reads the keys. It may still have jobs in the background. */
  isAtPrompt: boolean;
  /** The title that the program in the foreground set. */
  title?: string;
  /** The name of the foreground job's program. */
  program?: string;
  /** The running command as it was typed, or else the foreground job's arguments. */
  command?: string;
  /** When `command` started, in milliseconds since 1970. */
  commandStartedAt?: number;
  /** The jobs that are not in the foreground. */
  jobs: { state: 'background' | 'suspended'; command: string }[];
  lastCommand?: CommandResult;
  /** A local address that the running command printed. */
  url?: string;
  /** The line that a restart would run, and where. */
  restartLine?: string;
  restartDirectory?: string;
  currentDirectory: string;
}

/** A command that may be run again, because it was declared or the shell vouched for it. */
export interface Rerun {
  line: string;
  directory: string;
}

interface Run {
  line?: string;
  startedAt: number;
}

/** Where the shell is, by its own marks. */
type Phase =
  /** It has sent no mark: it is still starting, has no integration, or lost that in an `exec`. */
  | { kind: 'unmarked'; run?: Run }
  | { kind: 'prompt' }
  /** `image` is the shell's program when the command began. If that changes, no mark will end the command. */
  | { kind: 'running'; run: Run; image?: string };

/**
 * Works out what a session is doing from its shell's marks, its output and looks at its processes. It has no timer
 * and reads nothing itself. Marks take effect in `state` at the next look, so that the two always agree.
 */
export class Activity {
  state: ActivityState;
  /** What the last look saw, or nothing if it failed. */
  processes: Processes | undefined;
  private phase: Phase = { kind: 'unmarked' };
  private readonly titles = new Titles();
  private readonly address = new AddressFinder();
  private readonly declared: Rerun | undefined;
  private vouched: Rerun | undefined;
  private suspended: Rerun | undefined;
  private directory: string;
  private lastCommand: CommandResult | undefined;
  private wasLastSuspended = false;
  /** When the user last tried to stop or suspend the running command. */
  private interrupt: { at: number; suspends: boolean } | undefined;
  /** Until a line is entered, whatever runs belongs to the start-up files, and has no result. */
  private hasEnteredLine = false;

  constructor(
    private readonly spec: Pick<SessionSpec, 'nonce' | 'command'> & { launch: { directory: string } },
    private readonly handleResult: (result: CommandResult) => void,
    /** Windows does not show a shell's jobs, so there a marked prompt is all that can be known. */
    private readonly trustsPrompt = process.platform === 'win32',
  ) {
    const { directory } = spec.launch;
    this.directory = directory;
    this.declared = spec.command?.submit ? { line: spec.command.line, directory } : undefined;
    this.state = { status: 'idle', isAtPrompt: false, jobs: [], currentDirectory: directory };
  }

  get isMarked(): boolean {
    return this.phase.kind !== 'unmarked';
  }

  /** The directory that the shell last reported, or was last seen in. */
  get knownDirectory(): string {
    return this.directory;
  }

  /** Nothing once a program has replaced the shell, since no prompt would follow it. */
  get rerun(): Rerun | undefined {
    return this.processes?.replacement ? undefined : (this.vouched ?? this.declared);
  }

  /** The job that the last command left suspended or in the background. */
  get leftJob(): Job | undefined {
    const line = this.lastCommand?.line ?? '';
    const hasLeftOne = this.wasLastSuspended || /&\s*$/.test(line) || RESUMES_JOB.test(line);
    return hasLeftOne && this.state.isAtPrompt ? this.processes?.otherJobs.at(-1) : undefined;
  }

  get wasJustInterrupted(): boolean {
    return this.interrupt !== undefined && Date.now() - this.interrupt.at < INTERRUPT_MS;
  }

  handleTitle(title: string): void {
    this.titles.set(title);
  }

  handleOutput(data: string): void {
    if (this.phase.kind !== 'prompt') this.address.push(data);
  }

  handleEnter(): void {
    this.hasEnteredLine = true;
    if (!this.processes?.foreground) this.titles.leavePrompt();
  }

  /** The user pressed Ctrl-C or the like, or sent a signal. */
  handleInterrupt(suspends: boolean): void {
    this.interrupt = { at: Date.now(), suspends };
  }

  handleMark(event: CommandEvent): void {
    if (event.kind === 'directory') {
      this.directory = event.path;
    } else if (event.kind === 'start') {
      this.start(event.line, event.nonce === this.spec.nonce);
    } else if (event.kind === 'line') {
      if (event.nonce === this.spec.nonce) this.extend(event.line);
    } else {
      const { phase } = this;
      if (event.kind === 'finish' && phase.kind === 'running') this.finish(phase.run, event.status);
      this.phase = { kind: 'prompt' };
    }
  }

  /** Takes what a look at the processes saw, or nothing if it failed, and brings `state` up to date. */
  handleLook(processes: Processes | undefined): void {
    this.processes = processes;
    this.directory = processes?.directory ?? this.directory;
    const job = processes?.foreground ?? processes?.replacement;
    if (processes) this.followProcesses(processes, job);

    const { phase } = this;
    const run = phase.kind === 'prompt' ? undefined : phase.run;
    const jobs = (processes?.otherJobs ?? []).slice(0, MAX_JOBS);
    const isRunning = Boolean(job ?? run);
    const isKnown = processes !== undefined || (this.trustsPrompt && phase.kind === 'prompt');
    const isAtPrompt = !isRunning && (isKnown || phase.kind === 'prompt');
    if (isAtPrompt) this.address.reset();
    this.state = {
      status: isRunning || jobs.length > 0 ? 'busy' : isKnown ? 'idle' : 'unknown',
      isAtPrompt,
      title: this.titles.choose(job),
      program: job?.program,
      command: shorten(phase.kind === 'running' ? (run?.line ?? job?.commandLine) : job?.commandLine),
      commandStartedAt: run?.startedAt,
      jobs: jobs.map(({ state, commandLine }) => ({ state, command: commandLine.slice(0, MAX_LINE_LENGTH) })),
      lastCommand: this.lastCommand,
      url: isRunning ? this.address.url : undefined,
      restartLine: this.rerun?.line,
      restartDirectory: this.rerun?.directory,
      currentDirectory: this.directory,
    };
  }

  /** The shell has exited. What it did last stays. */
  handleExit(): void {
    const { lastCommand, directory } = this;
    const title = this.titles.choose(undefined);
    this.state = { status: 'idle', isAtPrompt: false, jobs: [], title, lastCommand, currentDirectory: directory };
  }

  /** Does for a shell without marks what they would have done, as far as the processes show it. */
  private followProcesses({ image, foreground }: Processes, job: Job | undefined): void {
    if (this.phase.kind === 'running' && !foreground && image !== (this.phase.image ??= image)) {
      this.phase = { kind: 'unmarked' };
      this.vouched = undefined;
    }
    if (this.phase.kind !== 'unmarked') return;
    const { run } = this.phase;
    if (run && !job && this.hasEnteredLine) this.finish(run, undefined);
    this.phase.run = job && (run ?? { line: job.commandLine, startedAt: Date.now() });
  }

  private start(line: string | undefined, hasNonce: boolean): void {
    const rerun = line?.trim() && hasNonce && isTypable(line) ? { line, directory: this.directory } : undefined;
    const isResumed = rerun && RESUMES_JOB.test(rerun.line);
    this.vouched = isResumed ? this.suspended : rerun;
    // An interrupt at the prompt only threw a line away.
    this.interrupt = undefined;
    this.address.reset();
    this.phase = { kind: 'running', run: { line, startedAt: Date.now() }, image: this.processes?.image };
  }

  /** Of several lines that were pasted together, bash reports the first, and then all so far before each further one. */
  private extend(line: string | undefined): void {
    if (this.phase.kind !== 'running') return;
    this.phase.run.line = line || this.phase.run.line;
    this.vouched = this.vouched && line && isTypable(line) ? { ...this.vouched, line } : undefined;
  }

  private finish({ line, startedAt }: Run, status: number | undefined): void {
    // fish reports 0 for a job that was suspended.
    const isSuspended =
      SUSPENDED.includes(status ?? 0) || (this.wasJustInterrupted && this.interrupt?.suspends === true);
    this.wasLastSuspended = isSuspended;
    if (isSuspended) this.suspended = this.vouched;
    const wasSignalled = (status ?? 0) > SIGNALLED && this.interrupt !== undefined;
    const wasInterrupted = isSuspended || wasSignalled || this.wasJustInterrupted;
    this.interrupt = undefined;
    this.lastCommand = { line: shorten(line), status, durationMs: Math.max(Date.now() - startedAt, 0), wasInterrupted };
    this.handleResult(this.lastCommand);
  }
}

function shorten(line: string | undefined): string | undefined {
  return line?.slice(0, MAX_LINE_LENGTH);
}

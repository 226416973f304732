import { constants } from 'node:os';
import type { Job, Processes } from '../pty/pty';
import type { CommandEvent } from '../screen/commands';
import { isTypable, type ShellSpec } from './spec';
import { Titles } from './titles';

export const MAX_LINE_LENGTH = 256;
const MAX_JOBS = 16;
/** A program that is given a line after Ctrl-C, and is still there this much later, took the key for something else. */
export const CARRIED_ON_MS = 10_000;
/** A job that Ctrl-Z suspends gives the prompt back within this long. */
const SUSPEND_MS = 5000;
/** How long a shell's mark may take to be read on a busy machine. */
const MARK_DELAY_MS = 1000;
/** A shell gives a job that a signal ended or suspended this status, plus the signal's number. */
const SIGNALLED = 128;
const SUSPENDED = [constants.signals.SIGTSTP, constants.signals.SIGSTOP].map((signal) => SIGNALLED + signal);
/** These lines carry on a suspended command, and are no command of their own. */
export const RESUMES_JOB = /^\s*[fb]g(?:\s+%?\w*)?\s*$/;

export interface CommandResult {
  line?: string;
  /** Known only with shell integration. */
  status?: number;
  durationMs: number;
  /** The user stopped or suspended the command, so its status is no failure. */
  wasInterrupted: boolean;
  wasSuspended?: boolean;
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
  currentDirectory: string;
}

/** A command line and where it was entered. */
export interface EnteredLine {
  line: string;
  directory: string;
}

interface Command {
  line?: string;
  startedAt: number;
}

/** Where the shell is, by its own marks. */
type Phase =
  /** It has sent no mark: it is still starting, has no integration, or lost that in an `exec`. */
  | { kind: 'unmarked'; run?: Command }
  /** `isDrawn` is false from the end of a command until the shell has run its hooks. */
  | { kind: 'prompt'; isDrawn: boolean }
  /** `image` is the shell's program when the command began. If that changes, no mark will end the command. */
  | { kind: 'running'; run: Command; image?: string };

/**
 * Works out what a session is doing from its shell's marks, its titles and snapshots of its processes. It has no timer
 * and reads nothing itself. Marks take effect in `state` at the next snapshot, so that the two always agree.
 */
export class Activity {
  state: ActivityState;
  /** What the last snapshot showed, or nothing if it failed. */
  processes: Processes | undefined;
  private phase: Phase = { kind: 'unmarked' };
  private readonly titles = new Titles();
  private readonly first: EnteredLine | undefined;
  private vouched: EnteredLine | undefined;
  private suspended: EnteredLine | undefined;
  private directory: string;
  /**
   * The shell's directory and program before its newest line ran. A snapshot can show the line's `cd` or `exec` before
   * the mark of its start has been read, so only a snapshot from before Enter counts here.
   */
  private beforeLine: { directory: string; image?: string };
  private lastCommand: CommandResult | undefined;
  /** When the user last tried to stop or suspend the running command. */
  private interrupt: { at: number; suspends: boolean; lineEnteredAt?: number } | undefined;
  /** Until a line is entered, whatever runs belongs to the start-up files, and has no result. */
  hasEnteredLine = false;
  /** The groups that the start-up files have left on the terminal. */
  private readonly startUpGroups = new Set<number>();
  /** The groups that earlier runs have left on the terminal. */
  readonly leftGroups = new Set<number>();

  constructor(
    private readonly spec: Pick<ShellSpec, 'nonce' | 'command'> & { launch: { directory: string } },
    private readonly handleResult: (result: CommandResult) => void,
    /** Windows does not show a shell's jobs, so there a marked prompt is all that can be known. */
    private readonly trustsPrompt = process.platform === 'win32',
  ) {
    const { directory } = spec.launch;
    this.directory = directory;
    this.beforeLine = { directory };
    this.first = spec.command?.submit ? { line: spec.command.line, directory } : undefined;
    this.state = { status: 'idle', isAtPrompt: false, jobs: [], currentDirectory: directory };
  }

  get isMarked(): boolean {
    return this.phase.kind !== 'unmarked';
  }

  /** The directory that the shell last reported, or was last seen in. */
  get knownDirectory(): string {
    return this.directory;
  }

  /**
   * The last line that the shell vouched for, or else the session's first command. Nothing once a program has replaced
   * the shell, since no prompt would follow it.
   */
  get lastLine(): EnteredLine | undefined {
    return this.processes?.replacement ? undefined : (this.vouched ?? this.first);
  }

  /** Whether the user has tried to stop the running command, however long ago. */
  get wasInterrupted(): boolean {
    const { suspends = true, lineEnteredAt = Infinity } = this.interrupt ?? {};
    return !suspends && Date.now() - lineEnteredAt < CARRIED_ON_MS;
  }

  handleTitle(title: string): void {
    this.titles.set(title);
  }

  handleEnter(): void {
    this.hasEnteredLine = true;
    const image = this.phase.kind === 'prompt' ? this.processes?.image : undefined;
    this.beforeLine = { directory: this.directory, image };
    if (this.interrupt) this.interrupt.lineEnteredAt ??= Date.now();
    if (!this.processes?.foreground) this.titles.leavePrompt();
  }

  /** The user pressed Ctrl-C or the like, or sent a signal. */
  handleInterrupt(suspends: boolean): void {
    this.interrupt = { at: Date.now(), suspends };
  }

  handleMark(event: CommandEvent): void {
    if (event.kind === 'directory') {
      this.directory = event.path;
      this.beforeLine = { directory: event.path };
    } else if (event.kind === 'start') {
      this.start(event.line, event.nonce === this.spec.nonce);
    } else if (event.kind === 'line') {
      if (event.nonce === this.spec.nonce) this.extend(event.line);
    } else if (event.kind === 'prompt' || event.kind === 'finish') {
      const { phase } = this;
      if (event.kind === 'finish' && phase.kind === 'running') this.finish(phase.run, event.status);
      this.phase = { kind: 'prompt', isDrawn: event.kind === 'prompt' };
    }
  }

  /** Takes what a snapshot of the processes showed, or nothing if it failed, and brings `state` up to date. */
  handleProcesses(processes: Processes | undefined): void {
    this.processes = processes;
    this.directory = processes?.directory ?? this.directory;
    // A start-up file's job, such as fish's `sleep 777 &; disown`, shares the shell's group and its terminal.
    const isBystander = this.phase.kind === 'prompt' && this.phase.isDrawn && processes?.isShellInFront;
    const job = (isBystander ? undefined : processes?.foreground) ?? processes?.replacement;
    if (processes) this.followProcesses(processes, job);

    const { phase } = this;
    const run = phase.kind === 'prompt' ? undefined : phase.run;
    const jobs = [...(processes?.otherJobs ?? []), ...this.leftBehind(processes?.orphans)].slice(0, MAX_JOBS);
    const isRunning = Boolean(job ?? run);
    const isKnown = processes !== undefined || (this.trustsPrompt && phase.kind === 'prompt');
    const isAtPrompt = !isRunning && (isKnown || phase.kind === 'prompt');
    this.state = {
      status: isRunning || jobs.length > 0 ? 'busy' : isKnown ? 'idle' : 'unknown',
      isAtPrompt,
      title: this.titles.choose(job),
      program: job?.program,
      command: shorten(phase.kind === 'running' ? (run?.line ?? job?.commandLine) : job?.commandLine),
      commandStartedAt: run?.startedAt,
      jobs: jobs.map(({ state, commandLine }) => ({ state, command: commandLine.slice(0, MAX_LINE_LENGTH) })),
      lastCommand: this.lastCommand,
      currentDirectory: this.directory,
    };
  }

  /** Whether the shell's exit is the user's doing. Ctrl-C at a prompt only throws a line away. */
  get isExitExpected(): boolean {
    const isRecent = Date.now() - (this.interrupt?.at ?? 0) < SUSPEND_MS;
    return this.wasInterrupted && (isRecent || !this.state.isAtPrompt);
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

  /**
   * What a script has left counts as a job in the background. Without marks, a script can come and go between two
   * snapshots, so there all counts that the start-up files did not leave.
   */
  private leftBehind(orphans: Job[] = []): Processes['otherJobs'] {
    if (!this.hasEnteredLine) for (const { group } of orphans) this.startUpGroups.add(group);
    const isLeft = ({ group }: Job): boolean =>
      this.isMarked ? this.leftGroups.has(group) : !this.startUpGroups.has(group);
    return orphans.filter(isLeft).map((job) => ({ ...job, state: 'background' }));
  }

  private start(line: string | undefined, hasNonce: boolean): void {
    const { directory, image = this.processes?.image } = this.beforeLine;
    const entered = line?.trim() && hasNonce && isTypable(line) ? { line, directory } : undefined;
    const isResumed = entered && RESUMES_JOB.test(entered.line);
    this.vouched = isResumed ? this.suspended : entered;
    // An interrupt before Enter only threw a line away. One just after it can come before this mark has been read.
    const { at = 0, lineEnteredAt } = this.interrupt ?? {};
    if (lineEnteredAt !== undefined || Date.now() - at > MARK_DELAY_MS) this.interrupt = undefined;
    this.phase = { kind: 'running', run: { line, startedAt: Date.now() }, image };
  }

  /** Of several lines that were pasted together, bash reports the first, and then all so far before each further one. */
  private extend(line: string | undefined): void {
    if (this.phase.kind !== 'running') return;
    this.phase.run.line = line || this.phase.run.line;
    this.vouched = this.vouched && line && isTypable(line) ? { ...this.vouched, line } : undefined;
  }

  private finish({ line, startedAt }: Command, status: number | undefined): void {
    // fish reports 0 for a job that was suspended.
    const wasJustSuspended = this.interrupt?.suspends === true && Date.now() - this.interrupt.at < SUSPEND_MS;
    const wasSuspended = SUSPENDED.includes(status ?? 0) || wasJustSuspended;
    if (wasSuspended) this.suspended = this.vouched;
    const wasSignalled = (status ?? 0) > SIGNALLED && this.interrupt !== undefined;
    const wasInterrupted = wasSuspended || wasSignalled || this.wasInterrupted;
    this.interrupt = undefined;
    const durationMs = Math.max(Date.now() - startedAt, 0);
    this.lastCommand = {
      line: shorten(line),
      status,
      durationMs,
      wasInterrupted,
      ...(wasSuspended && { wasSuspended }),
    };
    this.handleResult(this.lastCommand);
  }
}

function shorten(line: string | undefined): string | undefined {
  return line?.slice(0, MAX_LINE_LENGTH);
}

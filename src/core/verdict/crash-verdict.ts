import { causeOf } from './cause';
import { bounded, type Failure } from './failure';
import type { Output } from './output';
import type { RunProcess } from './problem';
import { LAUNCHER, saysItWatches } from './programs';
import type { SeenProcesses } from './seen-processes';
import { lastTrace } from './traces';
import { type Death, hasSurvived, isIdle, isProgram, waitersAfter } from './waiters';

/** The time for a trace to be printed whole, for its process to end, and for the parent to say so. */
export const DEATH_MS = 600;
/** A parent whose command line does not say that it watches must be idle this long. It may be about to restart. */
const PATIENCE_MS = 3000;
/** A program that is started again has recovered once it has lasted this long. */
const RECOVERY_MS = 2000;
/** How far before the line that gave it away a trace may begin. */
const TRACE_LENGTH = 32 * 1024;
/** What `concurrently` says of a command that it does not start again. */
const LEFT_DEAD = / exited with code [1-9]\d*$/;
/** What a parent that waits for changes may say after the trace. */
const SAYS_IT_WAITS = /\b(?:wait|watch)ing\b.*\bchange/i;

export interface CrashContext {
  output: Output;
  seen: SeenProcesses;
  runsTests(): boolean;
  isListening(pid: number): Promise<boolean>;
  watchesFiles(process: RunProcess): Promise<boolean>;
}

/** A trace that may be a crash. */
interface Suspect {
  at: number;
  time: number;
  read?: Pick<Death, 'trace' | 'after'> & { lines: string[] };
}

/** Whether the program under one label has died with a stack trace, while its parent only waits for changes. */
export class CrashVerdict {
  failure: Failure | undefined;
  private suspect: Suspect | undefined;
  private waiters: RunProcess[] = [];
  /** When it will count as running again, if it has been started and has not died by then. */
  private recoversAt: number | undefined;
  /** The output up to here has been read. */
  private readTo = 0;

  constructor(
    readonly label: string,
    private readonly context: CrashContext,
  ) {}

  /** `at` is the position of a line that looks like part of a trace. */
  handleTrace(at: number): void {
    if (!this.suspect || this.suspect.read) this.suspect = { at, time: performance.now() };
  }

  /** Brings the verdict up to date, and returns the time after which it must be called again. */
  async settle(): Promise<number> {
    const now = performance.now();
    const { suspect } = this;
    if (suspect && now < suspect.time + DEATH_MS) return suspect.time + DEATH_MS - now;
    if (suspect && !suspect.read) this.readTrace(suspect);
    else if (this.hasPrinted()) this.runsAgain(now);
    if (this.suspect?.read && (await this.judge(this.suspect, now))) return DEATH_MS;
    if (!this.failure) return this.suspect ? DEATH_MS : Infinity;

    const { live } = this.context.seen;
    const left = this.waiters.filter(({ pid }) => live.some((process) => process.pid === pid));
    const isWaiting = (await this.silent(left)).some((one) => LAUNCHER.test(one.commandLine) || isIdle(one, live));
    if (!isWaiting) this.noteTry(now);
    const { recoversAt = Infinity } = this;
    if (left.length > 0 && now < recoversAt) return recoversAt - now;
    // A trace that came while the ports were read is judged first.
    if (this.suspect && !this.suspect.read) return DEATH_MS;
    this.failure = this.recoversAt = undefined;
    return this.suspect ? DEATH_MS : Infinity;
  }

  private readTrace(suspect: Suspect): void {
    const { output } = this.context;
    const { lines } = output.linesOf(this.label, { at: Math.max(suspect.at - TRACE_LENGTH, this.readTo) });
    const trace = lastTrace(lines);
    this.readTo = output.end;
    suspect.read = trace && { trace, lines: lines.slice(trace.start, trace.end), after: lines.slice(trace.end) };
    if (!trace) this.suspect = undefined;
    // Only a program that runs can log a trace and live.
    if (!trace || hasSurvived(trace, this.context.seen.live)) this.noteTry(suspect.time);
  }

  /** Makes the suspect the failure, if it is one by now. Returns whether it is too soon to tell. */
  private async judge(suspect: Suspect, now: number): Promise<boolean> {
    const { seen } = this.context;
    if (!suspect.read) return false;
    const { trace, after, lines } = suspect.read;
    const isLastLook = now >= suspect.time + PATIENCE_MS;
    const isAlive = hasSurvived(trace, seen.live);
    const death = { trace, after, ended: seen.endedSince(suspect.time - PATIENCE_MS), earlier: this.waiters };
    const isLeftDead = this.label !== '' && LEFT_DEAD.test(after.at(-1) ?? '');
    const candidates = isLeftDead
      ? seen.live.filter(({ commandLine }) => LAUNCHER.test(commandLine))
      : await those(waitersAfter(death, seen.live), (parent) => this.waitsForChanges(parent, after, isLastLook));
    const waiters = isAlive || (isLeftDead && !isLastLook) ? [] : await this.silent(candidates);
    if (suspect !== this.suspect) return true;
    if (waiters.length > 0 || isLastLook) this.suspect = undefined;
    if (waiters.length === 0) return !isAlive && !isLastLook;
    const cause = causeOf(lines);
    const problem = { kind: 'crashed' as const, ...(cause && { cause }) };
    this.failure = { ...bounded({ lines, isCut: false }, 'first'), problem };
    [this.waiters, this.recoversAt] = [waiters, undefined];
    return false;
  }

  /** Silence alone does not show it, since a worker is silent between its jobs too. */
  private async waitsForChanges(parent: RunProcess, after: string[], isLastLook: boolean): Promise<boolean> {
    if (saysItWatches(parent.commandLine)) return true;
    if (this.failure && this.waiters.some(({ pid }) => pid === parent.pid)) return true;
    if (!isLastLook || this.context.runsTests()) return false;
    return after.some((line) => SAYS_IT_WAITS.test(line)) || this.context.watchesFiles(parent);
  }

  /** Whether there is new output that can only be the parent's or its program's. */
  private hasPrinted(): boolean {
    const { output, seen } = this.context;
    if (!this.suspect && (!this.failure || this.recoversAt)) return false;
    const from = { at: this.readTo };
    this.readTo = output.end;
    const isShared = !this.label && !this.suspect && seen.live.filter(isProgram).length > this.waiters.length;
    return !isShared && output.linesOf(this.label, from).lines.length > 0;
  }

  private runsAgain(now: number): void {
    if (this.suspect?.read) this.suspect = undefined;
    this.noteTry(now);
  }

  private noteTry(time: number): void {
    if (this.failure) this.recoversAt ??= time + RECOVERY_MS;
  }

  /** Those that listen on no port. One that does is a server, for which the dead program was one job. */
  private silent(processes: RunProcess[]): Promise<RunProcess[]> {
    return those(processes, async ({ pid }) => !(await this.context.isListening(pid)));
  }
}

async function those(processes: RunProcess[], test: (process: RunProcess) => Promise<boolean>): Promise<RunProcess[]> {
  const passes = await Promise.all(processes.map(test));
  return processes.filter((_, index) => passes[index]);
}

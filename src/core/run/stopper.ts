import { setTimeout as delay } from 'node:timers/promises';
import type { ProcessInfo } from '../pty/process-table';
import type { Launch } from '../pty/pty';
import { system } from '../pty/shell-process';
import { sendSignal } from '../pty/signals';
import { runAside } from './aside';
import { type Members, stillThere } from './members';

/** How long processes get to act on SIGTERM before the user is offered Kill. */
const TERMINATE_MS = 5000;
/** A wrapper that exits on Ctrl-C may have just told its children to stop. They get this long before SIGTERM. */
const LEFTOVER_MS = 500;
/** An entry's `stop` gets this long, or the grace if that is longer. Compose alone gives a container ten seconds. */
const STOP_COMMAND_MS = 60_000;
/** A second Stop within this time is part of a double-click, and asks for nothing more. */
const DOUBLE_CLICK_MS = 1500;
const KILL_POLL_MS = 100;

/** The steps of stopping, in order. Only the user can ask for the one after these, which is SIGKILL. */
type Step = 'held' | 'stopCommand' | 'due' | 'interrupted' | 'terminated' | 'offeredKill';

export interface StopperHost {
  /** A key, and not a signal, because watchers read it in raw mode. */
  pressInterrupt(): void;
  /** The next step is due, and needs a process snapshot. */
  handleDue(): void;
  /** SIGTERM has been sent to the processes that can be seen. */
  handleTerminate?(): void;
  offerKill(): void;
}

export interface Stop {
  /** The wait between Ctrl-C and SIGTERM. */
  graceMs: number;
  /** Nothing is done until this resolves, so that the sessions which depend on this one can stop first. */
  turn?: Promise<void>;
  /** The user has pressed Ctrl-C already. */
  wasInterrupted?: boolean;
  /** The shell is a command session's, which abandons the rest of its line on SIGURG. Programs ignore that signal. */
  endsLine?: boolean;
  /** The entry's `stop`. `handleEnd` gets its status, unless it was cut short. */
  command?: { launch: Launch; handleOutput?(text: string): void; handleEnd?(status: number | undefined): void };
}

/** Takes one run from its `stop` command to Ctrl-C, SIGTERM and the offer of Kill. Each process snapshot moves it on. */
export class Stopper {
  graceMs: number;
  private step: Step = 'held';
  private stepAt = 0;
  private askedAt = performance.now();
  private isHurried = false;
  private readonly commandLimit = new AbortController();
  /** A second interrupt makes some programs give up their clean-up, so each group gets one. */
  private readonly interrupted = new Set<number | undefined>();
  /** The processes that were ignoring SIGINT when it was sent, as `command &` in a script does. */
  private deaf = new Set<number>();

  constructor(
    private readonly members: Members,
    private readonly host: StopperHost,
    private readonly stop: Stop,
  ) {
    this.graceMs = stop.graceMs;
    void (stop.turn?.then(() => this.begin()) ?? this.begin());
  }

  /** The entry's `stop` has yet to run, or is running. */
  get awaitsCommand(): boolean {
    return this.stop.command !== undefined && (this.step === 'held' || this.step === 'stopCommand');
  }

  /** Ctrl-C has been pressed. */
  get hasInterrupted(): boolean {
    return Boolean(this.stop.wasInterrupted) || !['held', 'stopCommand', 'due'].includes(this.step);
  }

  /** Nothing more will happen unless the user asks. */
  get isStuck(): boolean {
    return this.step === 'offeredKill';
  }

  /** The user has pressed Stop again, and gets the next step at once. A Stop that calls off a restart is their first. */
  hurry(cancelsRestart: boolean): void {
    if (!cancelsRestart && performance.now() - this.askedAt < DOUBLE_CLICK_MS) return;
    this.askedAt = performance.now();
    if (cancelsRestart) return;
    if (this.step === 'held') void this.begin();
    else if (this.step === 'stopCommand') this.commandLimit.abort();
    else this.isHurried = true;
    this.host.handleDue();
  }

  /** Kills what is left of the run, if it is still there after `ms`. */
  async killWithin(ms: number): Promise<void> {
    const deadline = performance.now() + ms;
    let left = await this.findLeft();
    for (; left.length > 0 && performance.now() < deadline; left = await this.findLeft()) await delay(KILL_POLL_MS);
    for (const { pid } of left) sendSignal({ pid }, 'SIGKILL');
  }

  /** For when another line becomes the session's run, so no more snapshots come. SIGTERM still follows the grace. */
  async finishAlone(): Promise<void> {
    if (this.step !== 'interrupted') return;
    await delay(Math.max(this.stepAt + this.graceMs - performance.now(), 0), undefined, { ref: false });
    for (const { pid } of await this.findLeft()) wakeWith(pid, 'SIGTERM');
  }

  /** Call this only just after `members` was updated. `isLineOpen` says that the shell is still waiting for the command. */
  handleSnapshot(isLineOpen: boolean): void {
    if (this.step === 'held' || this.step === 'stopCommand') return;
    const now = performance.now();
    const isDue = (ms: number): boolean => this.isHurried || now - this.stepAt >= ms;
    const enter = (step: Step): void => {
      [this.step, this.stepAt] = [step, now];
      if (step !== 'interrupted') this.isHurried = false;
    };
    if (this.step === 'due') {
      this.deaf = new Set(this.members.all.map(({ pid }) => pid).filter((pid) => system.source.ignores(pid, 'SIGINT')));
      // A program that reads Ctrl-C as a key keeps it from the shell.
      if (this.stop.endsLine && isLineOpen) for (const group of this.members.jobs) sendSignal({ group }, 'SIGURG');
      if (!this.stop.wasInterrupted) this.interrupt(isLineOpen);
      for (const { pid, isStopped } of this.members.all) if (isStopped) sendSignal({ pid }, 'SIGCONT');
      enter('interrupted');
    } else if (this.step === 'interrupted' && isDue(!isLineOpen && this.areAllDeaf() ? LEFTOVER_MS : this.graceMs)) {
      for (const { pid } of this.members.all) wakeWith(pid, 'SIGTERM');
      this.host.handleTerminate?.();
      enter('terminated');
    } else if (this.step === 'terminated' ? isDue(TERMINATE_MS) : this.isStuck && this.isHurried) {
      this.host.offerKill();
      enter('offeredKill');
    } else if (
      isLineOpen &&
      !this.stop.wasInterrupted &&
      this.members.jobs.some((group) => group === this.members.foreground)
    ) {
      // In `a; b`, the shell goes on to `b` if `a` catches Ctrl-C. A nested shell's job is not among `jobs`, because
      // the user may have typed it since.
      this.interruptForeground();
    }
  }

  private async begin(): Promise<void> {
    if (this.step !== 'held') return;
    const { command } = this.stop;
    if (command) {
      this.step = 'stopCommand';
      const timer = setTimeout(() => this.commandLimit.abort(), Math.max(STOP_COMMAND_MS, this.graceMs));
      const status = await runAside(command.launch, this.commandLimit.signal, command.handleOutput).catch(
        () => undefined,
      );
      clearTimeout(timer);
      command.handleEnd?.(status);
    }
    this.step = 'due';
    this.host.handleDue();
  }

  /** A pid may have been given to another process since the last snapshot, so none is signalled unless it is seen. */
  private findLeft(): Promise<ProcessInfo[]> {
    return stillThere(this.members.all).catch(() => []);
  }

  private interrupt(isLineOpen: boolean): void {
    if (isLineOpen) this.interruptForeground();
    for (const group of this.members.jobs)
      if (!isLineOpen || group !== this.members.foreground) this.interruptJob(group);
  }

  private interruptForeground(): void {
    if (this.interrupted.has(this.members.foreground)) return;
    this.interrupted.add(this.members.foreground);
    this.host.pressInterrupt();
  }

  private interruptJob(group: number): void {
    // By pid, since a group may be the shell's own.
    for (const info of this.members.all) if (info.group === group) wakeWith(info.pid, 'SIGINT');
  }

  private areAllDeaf(): boolean {
    const byPid = new Map(this.members.all.map((info) => [info.pid, info]));
    const isDeaf = (info: ProcessInfo | undefined): boolean =>
      info !== undefined && (this.deaf.has(info.pid) || isDeaf(byPid.get(info.parent)));
    return this.members.all.every(isDeaf);
  }
}

/** A suspended process acts on a signal only once it runs again. */
export function wakeWith(pid: number, signal: NodeJS.Signals): void {
  sendSignal({ pid }, signal);
  sendSignal({ pid }, 'SIGCONT');
}

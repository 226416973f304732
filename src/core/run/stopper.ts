import { setTimeout as delay } from 'node:timers/promises';
import type { ProcessInfo } from '../pty/process-table';
import { system } from '../pty/shell-process';
import { sendSignal, type Target } from '../pty/signals';
import type { Members } from './members';

/** How long processes get to act on SIGTERM before the user is offered Kill. */
const TERMINATE_MS = 5000;
/** A wrapper that exits on Ctrl-C may have just told its children to stop. They get this long before SIGTERM. */
const LEFTOVER_MS = 500;
const KILL_POLL_MS = 100;

/** The steps of stopping, in order. Only the user can ask for the one after these, which is SIGKILL. */
type Step = 'notBegun' | 'interrupted' | 'terminated' | 'offeredKill';

export interface StopperHost {
  /** A key, and not a signal, because watchers read it in raw mode. */
  pressInterrupt(): void;
  offerKill(): void;
}

/** Takes one run from Ctrl-C to SIGTERM to the offer of Kill. Each process snapshot moves it on. */
export class Stopper {
  private step: Step = 'notBegun';
  private stepAt = 0;
  private isHurried = false;
  /** A second interrupt makes some programs give up their clean-up, so each group gets one. */
  private readonly interrupted = new Set<number | undefined>();
  /** The processes that were ignoring SIGINT when it was sent, as `command &` in a script does. */
  private deaf = new Set<number>();

  constructor(
    private readonly members: Members,
    private readonly host: StopperHost,
    public graceMs: number,
    /** The user has pressed Ctrl-C already. */
    private readonly wasInterrupted: boolean,
  ) {}

  get hasBegun(): boolean {
    return this.step !== 'notBegun';
  }

  /** Nothing more will happen unless the user asks. */
  get isStuck(): boolean {
    return this.step === 'offeredKill';
  }

  /** The next snapshot takes the next step, whatever the time. */
  hurry(): void {
    this.isHurried = true;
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
    if (this.step !== 'interrupted' || this.graceMs === Infinity) return;
    await delay(Math.max(this.stepAt + this.graceMs - performance.now(), 0), undefined, { ref: false });
    for (const { pid } of await this.findLeft()) wakeWith({ pid }, 'SIGTERM');
  }

  /** `isLineOpen` says that the shell is still waiting for the command. */
  handleSnapshot(isLineOpen: boolean): void {
    const now = performance.now();
    const isDue = (ms: number): boolean => this.isHurried || now - this.stepAt >= ms;
    const enter = (step: Step): void => {
      [this.step, this.stepAt] = [step, now];
      if (step !== 'interrupted') this.isHurried = false;
    };
    if (this.step === 'notBegun') {
      this.deaf = new Set(this.members.all.map(({ pid }) => pid).filter((pid) => system.source.ignoresInterrupt(pid)));
      if (!this.wasInterrupted) this.interrupt(isLineOpen);
      enter('interrupted');
    } else if (this.step === 'interrupted' && isDue(!isLineOpen && this.areAllDeaf() ? LEFTOVER_MS : this.graceMs)) {
      for (const { pid } of this.members.all) wakeWith({ pid }, 'SIGTERM');
      enter('terminated');
    } else if (this.step === 'terminated' ? isDue(TERMINATE_MS) : this.isStuck && this.isHurried) {
      this.host.offerKill();
      enter('offeredKill');
    } else if (isLineOpen && this.members.jobs.some((group) => group === this.members.foreground)) {
      // In `a; b`, the shell goes on to `b` if `a` catches Ctrl-C. A nested shell's job is not among `jobs`, because
      // the user may have typed it since.
      this.interruptForeground();
    }
  }

  /** By their start times, since a pid may have been given to another process since the last snapshot. */
  private async findLeft(): Promise<ProcessInfo[]> {
    const table = await system.source.readAll().catch(() => undefined);
    return this.members.all.filter((info) => table?.has(info));
  }

  private interrupt(isLineOpen: boolean): void {
    if (isLineOpen) this.interruptForeground();
    for (const group of this.members.jobs) if (group !== this.members.foreground) this.interruptJob(group);
  }

  private interruptForeground(): void {
    if (this.interrupted.has(this.members.foreground)) return;
    this.interrupted.add(this.members.foreground);
    this.host.pressInterrupt();
  }

  private interruptJob(group: number): void {
    // By pid, since a group may be the shell's own.
    for (const info of this.members.all) if (info.group === group) wakeWith({ pid: info.pid }, 'SIGINT');
  }

  private areAllDeaf(): boolean {
    const byPid = new Map(this.members.all.map((info) => [info.pid, info]));
    const isDeaf = (info: ProcessInfo | undefined): boolean =>
      info !== undefined && (this.deaf.has(info.pid) || isDeaf(byPid.get(info.parent)));
    return this.members.all.every(isDeaf);
  }
}

/** A suspended process acts on a signal only once it runs again. */
function wakeWith(target: Target, signal: NodeJS.Signals): void {
  sendSignal(target, signal);
  sendSignal(target, 'SIGCONT');
}

import type { ProcessInfo, ProcessTable } from './process-table';
import type { ShellProcess, Sighting } from './shell-process';
import { sendSignal } from './signals';

/** After the shell has gone, its job usually follows within this long, and the grace need not run out. */
const SETTLE_MS = 50;
const STDIN = 0;

/**
 * Takes one shell and its foreground job from SIGHUP to gone. Background jobs are the shell's to hang up, as in any
 * terminal. Ending is how to get descriptors and processes back, so it goes on even if no process can be looked up.
 */
export class HangUp {
  readonly done: Promise<void>;
  private resolveDone = (): void => undefined;
  private deadline = Infinity;
  private timers: NodeJS.Timeout[] = [];
  private isOver = false;
  private readonly hungUp: Promise<void>;

  constructor(
    private readonly shell: ShellProcess,
    /** The processes seen in the foreground. Only a group that still holds one of them is killed. */
    private readonly seen: ProcessInfo[] = [],
  ) {
    this.done = new Promise((resolve) => (this.resolveDone = resolve));
    this.hungUp = this.hangUp();
  }

  /** A later call can only bring the deadline forward. */
  killAfter(graceMs: number): void {
    if (this.isOver || performance.now() + graceMs >= this.deadline) return;
    this.deadline = performance.now() + graceMs;
    this.timers.push(setTimeout(() => void this.kill(), graceMs));
  }

  handleShellExit(): void {
    void this.finishIfAllGone().then(() => {
      if (!this.isOver) this.timers.push(setTimeout(() => void this.finishIfAllGone(), SETTLE_MS));
    });
  }

  private async hangUp(): Promise<void> {
    const sighting = await this.look();
    if (!sighting) return;
    // A stopped process acts on the hang-up only once it runs again.
    for (const signal of ['SIGHUP', 'SIGCONT'] as const) {
      const isShellInForeground = sighting !== 'failed' && sighting.foreground === sighting.shell.group;
      if (!isShellInForeground) this.signalShell(signal);
      if (sighting !== 'failed') sendSignal({ group: sighting.foreground }, signal);
    }
  }

  private async kill(): Promise<void> {
    await this.hungUp;
    const sighting = await this.look();
    const survivors = await this.findSurvivors(typeof sighting === 'object' ? sighting.table : undefined);
    for (const { pid, group } of survivors ?? []) {
      // Killing the whole group also catches a child that was forked a moment ago.
      sendSignal(group === this.shell.pid ? { pid } : { group }, 'SIGKILL');
    }
    if (sighting) this.signalShell('SIGKILL');
    this.finish();
  }

  private async finishIfAllGone(): Promise<void> {
    await this.hungUp;
    if (!this.isOver && (await this.findSurvivors())?.length === 0) this.finish();
  }

  private finish(): void {
    this.isOver = true;
    this.timers.forEach(clearTimeout);
    this.resolveDone();
  }

  private signalShell(signal: NodeJS.Signals): void {
    if (!this.shell.hasExited) sendSignal({ pid: this.shell.pid }, signal);
  }

  /** Notes what is in the foreground. Gives nothing once the shell is gone. */
  private async look(): Promise<Sighting | 'failed' | undefined> {
    try {
      const sighting = await this.shell.look('all');
      if (sighting) this.seen.push(...sighting.table.membersOf(sighting.foreground));
      return sighting;
    } catch {
      return 'failed';
    }
  }

  /** What is left of the groups that were seen in the foreground, or nothing if that cannot be read. */
  private async findSurvivors(recent?: ProcessTable): Promise<ProcessInfo[] | undefined> {
    const groups = new Set(this.seen.map((info) => info.group));
    if ([...groups].every((group) => sendSignal({ group }, 0) === 'gone')) return [];
    try {
      const table = recent ?? (await this.shell.source.readAll());
      const stillThere = this.seen.filter((info) => table.has(info) && table.get(info.pid)?.group === info.group);
      const ours = new Set(stillThere.filter((info) => !this.isStartUpJob(info)).map((info) => info.group));
      return [...ours].flatMap((group) => table.membersOf(group)).filter((info) => !this.isStartUpJob(info));
    } catch {
      return undefined;
    }
  }

  /**
   * A start-up file runs without job control, so its `nohup job &` stays in the shell's own group. Such a job is given
   * /dev/null to read, which only Linux shows.
   */
  private isStartUpJob({ pid, group }: ProcessInfo): boolean {
    return group === this.shell.pid && this.shell.source.openFiles(pid, [STDIN]).get(STDIN) === '/dev/null';
  }
}

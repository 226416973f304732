import { hasNoInput, membersOf, type ProcessInfo, sendSignal, type ShellProcess } from './processes';

/** After the shell has gone, its job usually follows within this long, and the grace need not run out. */
const SETTLE_MS = 50;

/** Takes one shell from SIGHUP to gone. Background jobs are the shell's to hang up, as in any terminal. */
export class Ending {
  readonly done: Promise<void>;
  private finish = (): void => undefined;
  private deadline = Infinity;
  private timers: NodeJS.Timeout[] = [];
  private isOver = false;
  /** The processes seen in the foreground. Only a group that still holds one of them is killed. */
  private known: ProcessInfo[] = [];
  private readonly hungUp: Promise<void>;

  constructor(private readonly shell: ShellProcess) {
    this.done = new Promise((resolve) => (this.finish = resolve));
    this.hungUp = this.hangUp();
  }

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
    const shell = await this.lookAgain();
    if (!shell) return;
    // A stopped process acts on the hang-up only once it runs again.
    for (const signal of ['SIGHUP', 'SIGCONT'] as const) {
      if (shell.foreground !== shell.group) sendSignal({ pid: shell.pid }, signal);
      sendSignal({ group: shell.foreground }, signal);
    }
  }

  private async kill(): Promise<void> {
    await this.hungUp;
    const shell = await this.lookAgain();
    for (const group of await this.survivingGroups()) {
      if (group !== this.shell.pid) sendSignal({ group }, 'SIGKILL');
      else for (const { pid } of await this.foregroundIn(group)) sendSignal({ pid }, 'SIGKILL');
    }
    if (shell && !this.shell.hasExited) sendSignal({ pid: shell.pid }, 'SIGKILL');
    this.stop();
  }

  /** Notes what is in the foreground, and returns the shell if it is still the same process. */
  private async lookAgain(): Promise<ProcessInfo | undefined> {
    const shell = await this.shell.inspect();
    if (shell) this.known.push(...(await membersOf(shell.foreground)));
    return shell;
  }

  private async survivingGroups(): Promise<number[]> {
    const groups: number[] = [];
    for (const group of new Set(this.known.map((info) => info.group))) {
      const members = await this.foregroundIn(group);
      if (members.some((member) => this.known.some((info) => isSameProcess(info, member)))) groups.push(group);
    }
    return groups;
  }

  /** A start-up file runs without job control, so its `nohup job &` stays in the shell's own group. */
  private async foregroundIn(group: number): Promise<ProcessInfo[]> {
    const members = await membersOf(group);
    return group === this.shell.pid ? members.filter(({ pid }) => !hasNoInput(pid)) : members;
  }

  private async finishIfAllGone(): Promise<void> {
    await this.hungUp;
    if ((await this.survivingGroups()).length === 0) this.stop();
  }

  private stop(): void {
    this.isOver = true;
    this.timers.forEach(clearTimeout);
    this.finish();
  }
}

function isSameProcess(a: ProcessInfo, b: ProcessInfo): boolean {
  return a.pid === b.pid && a.started === b.started;
}

import type { Identity, ProcessInfo } from '../pty/process-table';
import type { TerminalSnapshot } from '../pty/pty';
import { system } from '../pty/shell-process';

/** In an interactive shell, which processes that no earlier snapshot showed may join a run. */
export interface Admission {
  /** The shell is waiting for the run's line, so the foreground job is the run's. */
  foreground: boolean;
  /** That job has no group of its own, as with `$(command)` or fish's `builtin | command`. */
  isInShellGroup?: boolean;
  /** The line may have started other jobs, or left orphans. These are the shell's jobs that it may have started. */
  jobs?: number[];
}

/** Tells the processes of one run from others: earlier jobs, the prompt's helpers, and those of the start-up files. */
export class Members {
  /** As of the last snapshot: the processes on the run's terminal, and on any terminal that one of those opened. */
  all: ProcessInfo[] = [];
  /** Descendants that have left those terminals. They may be the user's browser, so they are never signalled unasked. */
  detached: ProcessInfo[] = [];
  /** The run's group that had the terminal at the last snapshot. */
  foreground: number | undefined;

  /**
   * `earlier` is what was there before the run. A line that was typed ahead has no such snapshot, and then only what is
   * certainly its own is admitted. `tag` is as in `Family`.
   */
  constructor(
    public earlier: ProcessInfo[] | undefined,
    readonly tag?: number,
  ) {}

  /** Every process that counts for ports and watchers. */
  get withDetached(): ProcessInfo[] {
    return [...this.all, ...this.detached];
  }

  /** Where the next snapshot is to look, besides the terminal. */
  get family(): { pids: number[]; tag?: number } {
    return { pids: this.withDetached.map(({ pid }) => pid), tag: this.tag };
  }

  /** The members whose parent is not a member. */
  get roots(): ProcessInfo[] {
    const pids = new Set(this.all.map(({ pid }) => pid));
    return this.all.filter(({ parent }) => !pids.has(parent));
  }

  /** The groups that the shell started, or that have lost their parent. Any other group is its parent's to stop. */
  get jobs(): number[] {
    return [...new Set(this.roots.map(({ group }) => group))];
  }

  /** For a line in an interactive shell. */
  update({ shell, foreground, others, elsewhere }: TerminalSnapshot, admission: Admission): void {
    const wasMember = familyOf(this.all, others, shell);
    const wasEarlier = familyOf(this.earlier ?? [], others, shell);
    const pids = new Set(others.map(({ pid }) => pid));
    const isShellWaiting = admission.foreground && admission.isInShellGroup === true && foreground === shell.group;
    const sharesGroup = isShellWaiting && this.earlier !== undefined;
    const isAdmitted = (info: ProcessInfo): boolean => {
      if (info.group === shell.group) return sharesGroup && info.parent === shell.pid && !wasEarlier.includes(info);
      if (info.group === foreground) return admission.foreground;
      if (!admission.jobs || wasEarlier.includes(info)) return false;
      if (info.parent === shell.pid)
        return (this.earlier ? admission.jobs : admission.jobs.slice(-1)).includes(info.group);
      return this.earlier !== undefined && !pids.has(info.parent);
    };
    this.reachOut(familyOf([...wasMember, ...others.filter(isAdmitted)], others, shell), elsewhere);
    const hasTerminal = this.all.some(({ group }) => group === foreground && (group !== shell.group || sharesGroup));
    this.foreground = hasTerminal ? foreground : undefined;
  }

  /** For a terminal that was opened for the run, where every process that is not an earlier one is the run's. */
  updateWhole({ foreground, others, elsewhere }: TerminalSnapshot): void {
    const earlier = new Set(familyOf(this.earlier ?? [], [...others, ...elsewhere]));
    const isLater = (info: ProcessInfo): boolean => !earlier.has(info);
    this.reachOut(others.filter(isLater), elsewhere.filter(isLater));
    this.foreground = this.all.some(({ group }) => group === foreground) ? foreground : undefined;
  }

  /** For when the run's terminal has closed. */
  async updateWithoutTerminal(): Promise<void> {
    const { all } = await system.source.readFamily(this.family);
    const earlier = new Set(familyOf(this.earlier ?? [], all));
    const later = all.filter((info) => !earlier.has(info));
    this.reachOut([], later);
    this.foreground = undefined;
  }

  /**
   * For a typed run in a session that is ending: lets go of the jobs that the user put in the background, and of
   * leftovers that were made to outlive the terminal, as by `nohup`. They get only the shell's hang-up.
   */
  spareBackground({ shell, others }: TerminalSnapshot): void {
    const { source } = system;
    const usesTerminal = (pid: number): boolean =>
      [...source.openFiles(pid, [0, 1, 2]).values()].some((file) => file.startsWith('/dev/pts/'));
    const spared = this.roots.filter(
      ({ pid, parent, group }) =>
        group !== this.foreground && (parent === shell.pid || source.ignores(pid, 'SIGHUP') || !usesTerminal(pid)),
    );
    const leaving = new Set(familyOf(spared, this.all));
    this.earlier &&= [...this.earlier, ...others.filter((info) => leaving.has(info))];
    this.all = this.all.filter((info) => !leaving.has(info));
  }

  /** Takes the members on the run's own terminal, and finds the others among `elsewhere`. */
  private reachOut(onTerminal: ProcessInfo[], elsewhere: ProcessInfo[]): void {
    const before = new Map(this.withDetached.map((info) => [info.pid, info]));
    const wasMember = new Set(this.all.map(({ pid }) => pid));
    const members = new Map(onTerminal.map((info) => [info.pid, info]));
    const detached = new Map<number, ProcessInfo>();
    const terminals = new Set<number>();
    // Repeats until nothing changes. A member counts double, so that a detached process that becomes one is a change.
    for (let count = -1; count < 2 * members.size + detached.size;) {
      count = 2 * members.size + detached.size;
      for (const info of elsewhere) {
        const { pid, parent, terminal, group } = info;
        const isKnown = before.get(pid)?.started === info.started;
        const hasTerminal = info.foreground > 0;
        // A member whose terminal has closed is still one. A process that detaches itself gets a new group.
        const staysMember = isKnown && wasMember.has(pid) && (hasTerminal || before.get(pid)?.group === group);
        if (staysMember || (hasTerminal && (members.has(parent) || terminals.has(terminal)))) {
          members.set(pid, info);
          detached.delete(pid);
          if (hasTerminal) terminals.add(terminal);
        } else if (isKnown || members.has(parent) || detached.has(parent) || (this.tag && info.tag === this.tag)) {
          detached.set(pid, info);
        }
      }
    }
    [this.all, this.detached] = [[...members.values()], [...detached.values()]];
  }
}

/** Those of `present` that are among `known` or descend from one. With `shell`, also those that share a job with one. */
export function familyOf(
  known: (Identity & { group?: number })[],
  present: ProcessInfo[],
  shell?: ProcessInfo,
): ProcessInfo[] {
  const startedAt = new Map(known.map(({ pid, started }) => [pid, started]));
  // The shell's own group holds the jobs of its start-up files, which are no relations of each other.
  const groups = new Set(shell && known.map(({ group }) => group).filter((group) => group !== shell.group));
  const family = new Set<number>();
  for (let size = -1; size < family.size;) {
    size = family.size;
    for (const { pid, parent, group, started } of present) {
      if (startedAt.get(pid) === started || groups.has(group) || family.has(parent)) family.add(pid);
    }
  }
  return present.filter(({ pid }) => family.has(pid));
}

/** Those of the processes that are still there. Rejects if that cannot be read. */
export async function stillThere(processes: Identity[]): Promise<ProcessInfo[]> {
  const table = await system.source.readFamily({ pids: processes.map(({ pid }) => pid) });
  return processes.flatMap((identity) => (table.has(identity) && table.get(identity.pid)) || []);
}

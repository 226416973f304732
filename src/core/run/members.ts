import type { ProcessInfo } from '../pty/process-table';
import type { TerminalSnapshot } from '../pty/pty';
import { sendSignal } from '../pty/signals';

/** Which processes that no earlier snapshot showed may join a run. */
export interface Admission {
  /** The shell is waiting for the run's line, so the foreground job is the run's. */
  foreground: boolean;
  /** That job has no group of its own, as with `$(command)` or fish's `builtin | command`. */
  isInShellGroup?: boolean;
  /** The line may have started other jobs, or left orphans. These are the shell's jobs that it may have started. */
  jobs?: number[];
}

/** Tells the processes of one run from the others on its terminal: earlier jobs, and the prompt's helpers. */
export class Members {
  /** As of the last snapshot. */
  all: ProcessInfo[] = [];
  /** The run's group that had the terminal at the last snapshot. */
  foreground: number | undefined;

  /**
   * `earlier` is what was on the terminal at the prompt before the run. A line that was typed ahead has no such
   * snapshot, and then only what is certainly its own is admitted.
   */
  constructor(readonly earlier: ProcessInfo[] | undefined) {}

  /** The groups that the shell started, or that have lost their parent. Any other group is its parent's to stop. */
  get jobs(): number[] {
    const pids = new Set(this.all.map(({ pid }) => pid));
    return [...new Set(this.all.filter(({ parent }) => !pids.has(parent)).map(({ group }) => group))];
  }

  /** Whether the job that had the terminal at the last snapshot has exited since. Its children may remain. */
  get hasForegroundExited(): boolean {
    const pids = new Set(this.all.map(({ pid }) => pid));
    const roots = this.all.filter(({ group, parent }) => group === this.foreground && !pids.has(parent));
    return roots.length > 0 && roots.every(({ pid }) => sendSignal({ pid }, 0) === 'gone');
  }

  update({ shell, foreground, others }: TerminalSnapshot, admission: Admission): void {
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
    this.all = familyOf([...wasMember, ...others.filter(isAdmitted)], others, shell);
    const hasTerminal = this.all.some(({ group }) => group === foreground && (group !== shell.group || sharesGroup));
    this.foreground = hasTerminal ? foreground : undefined;
  }
}

/** Those of `present` that are among `known`, share a group with one, or descend from one. */
function familyOf(known: ProcessInfo[], present: ProcessInfo[], shell: ProcessInfo): ProcessInfo[] {
  const startedAt = new Map(known.map(({ pid, started }) => [pid, started]));
  // The shell's own group holds the jobs of its start-up files, which are no relations of each other.
  const groups = new Set(known.map(({ group }) => group).filter((group) => group !== shell.group));
  const family = new Set<number>();
  for (let size = -1; size < family.size;) {
    size = family.size;
    for (const { pid, parent, group, started } of present) {
      if (startedAt.get(pid) === started || groups.has(group) || family.has(parent)) family.add(pid);
    }
  }
  return present.filter(({ pid }) => family.has(pid));
}

import { setTimeout as delay } from 'node:timers/promises';

/** One live process. Zombies are never listed. */
export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** The foreground group of its terminal, or below 1 if it has none. A shell's is read through `ShellProcess.look`, which checks it. */
  foreground: number;
  /** Equal for the processes of one terminal within one table. */
  terminal: number;
  isStopped: boolean;
  /** When it started, in the source's own unit. This tells it from a later process that was given the same pid. */
  started: number;
  /** Forked, and still running its parent's program. False where that cannot be seen. */
  isFork: boolean;
  /** Changes with each `exec`, even of the same program. Empty where that cannot be seen. */
  image: string;
  /** As in `Family`. Only `readFamily` gives it, and only on Linux. */
  tag?: number;
  /** Never empty: without arguments it gives the program's name. */
  readArguments(): string[];
}

/** What tells a process from any other, also from a later one with its pid. */
export type Identity = Pick<ProcessInfo, 'pid' | 'started'>;

export function identitiesOf(processes: ProcessInfo[]): Identity[] {
  return processes.map(({ pid, started }) => ({ pid, started }));
}

/** Where to begin the search for the processes of a terminal or a run. */
export interface Family {
  pids: number[];
  /** A number that the processes have inherited, which finds those that have lost both parent and terminal. */
  tag?: number;
}

/** How a system's processes are read: from /proc on Linux, and with `ps` elsewhere. A failed read rejects. */
export interface ProcessSource {
  /** The `ps` program in use, if there is one. */
  readonly psProgram?: string;
  readAll(): Promise<ProcessTable>;
  /** At least a shell and its children on its terminal, or all of that terminal if its foreground is not among those. */
  readAround(shell: number): Promise<ProcessTable>;
  /** At least the processes of a family, their descendants, and all others on the terminals of those. */
  readFamily(family: Family): Promise<ProcessTable>;
  /** Whether a process ignores a signal. False where that cannot be seen. */
  ignores(pid: number, signal: 'SIGINT' | 'SIGHUP'): boolean;
  /** What each open descriptor of a process refers to, such as `pipe:[81]`. Empty where that cannot be seen. */
  openFiles(pid: number, descriptors?: number[]): Map<number, string>;
  /** Whether a process is blocked on a pipe. False where that cannot be seen. */
  isWaitingOnPipe(pid: number): boolean;
  /** The working directory, where it can be read at next to no cost. */
  peekDirectory(pid: number): string | undefined;
  readDirectory(pid: number): Promise<string | undefined>;
}

/** Processes at one moment, indexed so that hundreds of sessions can share one reading. */
export class ProcessTable {
  private readonly byPid = new Map<number, ProcessInfo>();
  private readonly byParent = new Map<number, ProcessInfo[]>();
  private readonly byGroup = new Map<number, ProcessInfo[]>();

  constructor(readonly all: ProcessInfo[]) {
    for (const info of all) {
      this.byPid.set(info.pid, info);
      addTo(this.byParent, info.parent, info);
      addTo(this.byGroup, info.group, info);
    }
  }

  get(pid: number): ProcessInfo | undefined {
    return this.byPid.get(pid);
  }

  childrenOf(pid: number): ProcessInfo[] {
    return this.byParent.get(pid) ?? [];
  }

  membersOf(group: number): ProcessInfo[] {
    return this.byGroup.get(group) ?? [];
  }

  /** Whether this very process is listed, and not another that has been given its pid. */
  has({ pid, started }: Identity): boolean {
    return this.get(pid)?.started === started;
  }
}

export function addTo<Key, Value>(index: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = index.get(key);
  if (list) list.push(value);
  else index.set(key, [value]);
}

/** A read that was slow because the machine stalled must not hold up the next for as long again. */
const MAX_REST_MS = 200;
/** Reads that keep coming get this share of the time, after a first burst. None waits longer than `maxWaitMs` for that. */
const BUDGET = { share: 0.1, burstMs: 500, maxWaitMs: 25 };

/**
 * Lets all who ask at about the same time share one read. Each gets a read that began after they asked. A rest at least
 * as long as the last read comes before the next, so that reading takes at most half of the time however many ask.
 */
export function shareReads<Result>(read: () => Result | Promise<Result>, minIntervalMs = 0): () => Promise<Result> {
  let next: Promise<Result> | undefined;
  let previous: Promise<unknown> = Promise.resolve();
  let restUntil = 0;
  /** When the reads so far will be within the budget. */
  let paidAt = -Infinity;

  async function readInTurn(after: Promise<unknown>): Promise<Result> {
    await after;
    await delay(Math.max(restUntil - performance.now(), 0));
    next = undefined;
    const start = performance.now();
    try {
      return await read();
    } finally {
      const end = performance.now();
      paidAt = Math.max(paidAt, start - BUDGET.burstMs) + (end - start) / BUDGET.share;
      paidAt = Math.min(paidAt, end + BUDGET.maxWaitMs);
      restUntil = Math.max(end + Math.min(end - start, MAX_REST_MS), paidAt, start + minIntervalMs);
    }
  }

  return () => {
    if (next) return next;
    next = readInTurn(previous);
    previous = next.catch(() => undefined);
    return next;
  };
}

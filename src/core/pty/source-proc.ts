import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { constants } from 'node:os';
import { errnoOf } from '../base/errors';
import { addTo, type Family, type ProcessInfo, type ProcessSource, ProcessTable, shareReads } from './process-table';

/** Fields of /proc/PID/stat, numbered as in proc(5). */
const STAT = { state: 3, ppid: 4, pgrp: 5, session: 6, tpgid: 8, flags: 9, starttime: 22, startstack: 28 };
/** In `flags`: forked, but has not called `exec`. */
const PF_FORKNOEXEC = 0x40;
/** The errors that mean that a process is gone, or is another user's and hidden from us. */
const NOT_THERE = ['ENOENT', 'ESRCH', 'EACCES', 'EPERM'];
/** A pid that is in two listings this close together is taken to be the same process. */
const PID_REUSE_MS = 3000;

/** What a process had when it was first listed. It can leave its terminal or lose its parent, but never join another's. */
interface Origin {
  terminal: number;
  parent: number;
  tag: number | undefined;
}

/** Reads processes on Linux. */
export class ProcSource implements ProcessSource {
  readonly readAll = shareReads(() => new ProcessTable(readEach(listPids())));
  /** By pid. Each process is read once for this, so that a snapshot costs one listing and a read of its own processes. */
  private origins = new Map<number, Origin | undefined>();
  private indexedAt = -Infinity;
  private readonly index = shareReads(() => {
    const known = performance.now() - this.indexedAt < PID_REUSE_MS ? this.origins : undefined;
    this.origins = new Map(listPids().map((pid) => [pid, known?.has(pid) ? known.get(pid) : readOrigin(pid)]));
    this.indexedAt = performance.now();
    // The id of a terminal is the pid of its first process.
    const [relatives, byTag] = [new Map<number, number[]>(), new Map<number | undefined, number[]>()];
    for (const [pid, origin] of this.origins) {
      if (!origin) continue;
      addTo(relatives, origin.terminal, pid);
      addTo(relatives, origin.parent, pid);
      if (origin.tag) addTo(byTag, origin.tag, pid);
    }
    return { relatives, byTag };
  });

  async readFamily(family: Family): Promise<ProcessTable> {
    const pids = await this.pidsOf(family);
    const first = readEach(pids);
    // One that has gone since the listing may have left a child that is not in it.
    const isWhole = first.length === pids.filter((pid) => this.origins.get(pid)).length;
    const processes = isWhole ? first : readEach(await this.pidsOf(family));
    for (const info of processes) info.tag = this.origins.get(info.pid)?.tag;
    return new ProcessTable(processes);
  }

  ignores(pid: number, signal: 'SIGINT' | 'SIGHUP'): boolean {
    // A mask in hexadecimal, in which the bit of signal n is 1 << (n - 1).
    const lastDigit = /^SigIgn:.*(.)$/m.exec(readFile(`/proc/${pid}/status`) ?? '')?.[1] ?? '0';
    return (parseInt(lastDigit, 16) & (1 << (constants.signals[signal] - 1))) !== 0;
  }

  async readAround(shell: number): Promise<ProcessTable> {
    const info = readProcess(shell);
    if (!info) return new ProcessTable([]);
    // Not every kernel is built with this file. Shells fork from their main thread, whose id is the pid.
    const children = readFile(`/proc/${shell}/task/${shell}/children`);
    if (children === undefined) return this.readFamily({ pids: [shell] });
    const family = new ProcessTable([info, ...readEach(children.split(' ').map(Number).filter(Boolean))]);
    return family.membersOf(info.foreground).length > 0 ? family : this.readFamily({ pids: [shell] });
  }

  openFiles(pid: number, descriptors?: number[]): Map<number, string> {
    const all = descriptors ?? unlessGone(() => readdirSync(`/proc/${pid}/fd`).map(Number)) ?? [];
    const files = new Map<number, string>();
    for (const fd of all) {
      const file = unlessGone(() => readlinkSync(`/proc/${pid}/fd/${fd}`));
      if (file) files.set(fd, file);
    }
    return files;
  }

  isWaitingOnPipe(pid: number): boolean {
    // This file names the kernel function that the process sleeps in, such as `pipe_read`.
    return readFile(`/proc/${pid}/wchan`)?.includes('pipe') ?? false;
  }

  peekDirectory(pid: number): string | undefined {
    const path = unlessGone(() => readlinkSync(`/proc/${pid}/cwd`));
    return path?.endsWith(' (deleted)') ? undefined : path;
  }

  async readDirectory(pid: number): Promise<string | undefined> {
    return this.peekDirectory(pid);
  }

  private async pidsOf({ pids, tag }: Family): Promise<number[]> {
    const { relatives, byTag } = await this.index();
    const found = new Set([...pids, ...(byTag.get(tag) ?? [])]);
    // Iterating over a set also visits what is added meanwhile.
    for (const pid of found) for (const relative of relatives.get(pid) ?? []) found.add(relative);
    return [...found];
  }
}

function listPids(): number[] {
  return readdirSync('/proc').map(Number).filter(Boolean);
}

function readEach(pids: number[]): ProcessInfo[] {
  return pids.flatMap((pid) => readProcess(pid) ?? []);
}

function readOrigin(pid: number): Origin | undefined {
  const info = readProcess(pid);
  // A run's tag is its limit on file locks: see launch/command.ts.
  const tag = info && /^Max file locks +(\d+)/m.exec(readFile(`/proc/${pid}/limits`) ?? '')?.[1];
  return info && { terminal: info.terminal, parent: info.parent, tag: tag ? Number(tag) : undefined };
}

function readProcess(pid: number): ProcessInfo | undefined {
  const stat = readFile(`/proc/${pid}/stat`);
  if (!stat) return undefined;
  // The second field is the name in brackets, and may itself hold spaces and brackets.
  const nameEnd = stat.lastIndexOf(')');
  const fields = stat.slice(nameEnd + 2).split(' ');
  const field = (name: keyof typeof STAT): string => fields[STAT[name] - STAT.state];
  if (field('state') === 'Z') return undefined;
  return {
    pid,
    parent: Number(field('ppid')),
    group: Number(field('pgrp')),
    foreground: Number(field('tpgid')),
    terminal: Number(field('session')),
    isStopped: field('state') === 'T',
    started: Number(field('starttime')),
    isFork: (Number(field('flags')) & PF_FORKNOEXEC) !== 0,
    // The kernel puts each new program's stack at a random address.
    image: field('startstack'),
    readArguments() {
      const words = (readFile(`/proc/${pid}/cmdline`) ?? '').split('\0').filter(Boolean);
      return words.length > 0 ? words : [stat.slice(stat.indexOf('(') + 1, nameEnd)];
    },
  };
}

function readFile(path: string): string | undefined {
  return unlessGone(() => readFileSync(path, 'utf8'));
}

/** Any other failure, such as having no free descriptor, says nothing about the process and is thrown. */
function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (NOT_THERE.includes(errnoOf(error) ?? '')) return undefined;
    throw error;
  }
}

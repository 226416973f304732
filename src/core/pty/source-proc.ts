import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { constants } from 'node:os';
import { errnoOf } from '../base/errors';
import { addTo, type ProcessInfo, type ProcessSource, ProcessTable, shareReads } from './process-table';

/** Fields of /proc/PID/stat, numbered as in proc(5). */
const STAT = { state: 3, ppid: 4, pgrp: 5, session: 6, tpgid: 8, flags: 9, starttime: 22, startstack: 28 };
/** In `flags`: forked, but has not called `exec`. */
const PF_FORKNOEXEC = 0x40;
/** The errors that mean that a process is gone, or is another user's and hidden from us. */
const NOT_THERE = ['ENOENT', 'ESRCH', 'EACCES', 'EPERM'];
/** A pid that is in two listings this close together is taken to be the same process. */
const PID_REUSE_MS = 3000;

/** Reads processes on Linux. */
export class ProcSource implements ProcessSource {
  readonly readAll = shareReads(() => new ProcessTable(readEach(readdirSync('/proc'))));
  /** The terminal of each process, by pid. A process can leave a terminal but never join one, so each is read once. */
  private terminals = new Map<string, number | undefined>();
  private indexedAt = -Infinity;
  private readonly indexTerminals = shareReads(() => {
    const known = performance.now() - this.indexedAt < PID_REUSE_MS ? this.terminals : undefined;
    const pids = readdirSync('/proc').filter((name) => Number(name) > 0);
    const terminalOf = (pid: string): number | undefined => known?.get(pid) ?? readProcess(Number(pid))?.terminal;
    this.terminals = new Map(pids.map((pid) => [pid, terminalOf(pid)]));
    this.indexedAt = performance.now();
    const byTerminal = new Map<number | undefined, string[]>();
    for (const [pid, terminal] of this.terminals) addTo(byTerminal, terminal, pid);
    return byTerminal;
  });

  async readTerminal(shell: number): Promise<ProcessTable> {
    const pids = await this.pidsOn(shell);
    const processes = readEach(pids);
    // One that has gone since the listing may have left a child that is not in it.
    return new ProcessTable(processes.length === pids.length ? processes : readEach(await this.pidsOn(shell)));
  }

  ignoresInterrupt(pid: number): boolean {
    // A mask in hexadecimal, in which the bit of signal n is 1 << (n - 1).
    const lastDigit = /^SigIgn:.*(.)$/m.exec(readFile(`/proc/${pid}/status`) ?? '')?.[1] ?? '0';
    return (parseInt(lastDigit, 16) & (1 << (constants.signals.SIGINT - 1))) !== 0;
  }

  async readAround(shell: number): Promise<ProcessTable> {
    const info = readProcess(shell);
    if (!info) return new ProcessTable([]);
    // Not every kernel is built with this file. Shells fork from their main thread, whose id is the pid.
    const children = readFile(`/proc/${shell}/task/${shell}/children`);
    if (children === undefined) return this.readTerminal(shell);
    const family = new ProcessTable([info, ...readEach(children.split(' '))]);
    return family.membersOf(info.foreground).length > 0 ? family : this.readTerminal(shell);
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

  /** The shell is always among them: it may have been indexed just after its fork, while it was still on our terminal. */
  private async pidsOn(shell: number): Promise<string[]> {
    return [...new Set([String(shell), ...((await this.indexTerminals()).get(shell) ?? [])])];
  }
}

/** Reads the processes among `names`, which may hold other things than pids. */
function readEach(names: string[]): ProcessInfo[] {
  return names.flatMap((name) => (Number(name) > 0 && readProcess(Number(name))) || []);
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

import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { errnoOf } from '../base/errors';
import { type ProcessInfo, type ProcessSource, ProcessTable, shareReads } from './process-table';

/** Fields of /proc/PID/stat, numbered as in proc(5). */
const STAT = { state: 3, ppid: 4, pgrp: 5, session: 6, tpgid: 8, flags: 9, starttime: 22, startstack: 28 };
/** In `flags`: forked, but has not called `exec`. */
const PF_FORKNOEXEC = 0x40;
/** The errors that mean that a process is gone, or is another user's and hidden from us. */
const NOT_THERE = ['ENOENT', 'ESRCH', 'EACCES', 'EPERM'];

/** Reads processes on Linux. */
export class ProcSource implements ProcessSource {
  readonly readAll = shareReads(() => new ProcessTable(readEach(readdirSync('/proc'))));

  async readAround(shell: number): Promise<ProcessTable> {
    const info = readProcess(shell);
    if (!info) return new ProcessTable([]);
    // Not every kernel is built with this file. Shells fork from their main thread, whose id is the pid.
    const children = readFile(`/proc/${shell}/task/${shell}/children`);
    if (children === undefined) return this.readAll();
    const family = new ProcessTable([info, ...readEach(children.split(' '))]);
    return family.membersOf(info.foreground).length > 0 ? family : this.readAll();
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

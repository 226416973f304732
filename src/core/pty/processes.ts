import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { basename } from 'node:path';
import type { Job } from './pty';
import { outputOf } from './tools';

export interface ProcessInfo {
  pid: number;
  group: number;
  /** The foreground group of its terminal. Read a shell's through `ShellProcess`. */
  foreground: number;
  /** With the pid, this tells a process from a later one that was given the same number. */
  started: string;
}

const HAS_PROC = process.platform === 'linux';

/** Signals a process, or with `group` all of its group. One that is already gone is no error. */
export function sendSignal(target: { pid: number } | { group: number }, signal: NodeJS.Signals | 0): boolean {
  const id = 'pid' in target ? target.pid : target.group;
  // 0 is our own group, 1 is init, and -1 is every process that we may signal.
  if (!Number.isSafeInteger(id) || id <= 1) return false;
  try {
    return process.kill('pid' in target ? id : -id, signal);
  } catch {
    return false;
  }
}

export async function inspect(pid: number): Promise<ProcessInfo | undefined> {
  return HAS_PROC ? readStat(pid) : (await listWithPs(['-p', String(pid)]))[0];
}

/** node-pty reaps a shell on another thread, so its pid is free for reuse before we hear of the exit. */
export class ShellProcess {
  hasExited = false;

  constructor(
    readonly pid: number,
    private readonly handleForeground: (group: number) => void,
    private readonly atStart = inspect(pid),
  ) {}

  /** Gives nothing once the pid is no longer this shell's. */
  async inspect(): Promise<ProcessInfo | undefined> {
    const { pid } = this;
    const first = await this.atStart;
    const now = this.hasExited ? undefined : await inspect(pid);
    if (this.hasExited || (first && now && first.started !== now.started)) return undefined;
    // With no descriptor to spare nothing can be read, and ending a shell is the way to free some.
    if (!now) return sendSignal({ pid }, 0) ? { pid, group: 0, foreground: pid, started: '' } : undefined;
    // Just after the fork it still has our own terminal, whose foreground must never be signalled.
    const foreground = now.group === pid && now.foreground > 1 ? now.foreground : pid;
    this.handleForeground(foreground);
    return { ...now, foreground };
  }
}

export async function membersOf(group: number): Promise<ProcessInfo[]> {
  if (!sendSignal({ group }, 0)) return [];
  const all = HAS_PROC ? listPids().map(readStat) : await listWithPs(['-A']);
  return all.filter((info): info is ProcessInfo => info?.group === group);
}

/** A shell without job control gives a background command /dev/null to read. Only /proc shows that. */
export function hasNoInput(pid: number): boolean {
  try {
    return readlinkSync(`/proc/${pid}/fd/0`) === '/dev/null';
  } catch {
    return false;
  }
}

/** A job runs when the foreground group is not the shell's. Asking for a process name would miss pipelines. */
export async function jobOf(shell: ShellProcess): Promise<Job | undefined> {
  const group = (await shell.inspect())?.foreground;
  if (!group || group === shell.pid) return undefined;
  // The first program of a pipeline leads the group, and may have finished.
  const words = (await argumentsOf(group)) ?? (await argumentsOf((await membersOf(group))[0]?.pid));
  return words && { group, program: programOf(words), commandLine: words.join(' ') };
}

/** A lone word with spaces is a whole command line, from `ps` or a program that renamed itself, or else a path. */
function programOf([first, ...rest]: string[]): string {
  return basename(rest.length > 0 || existsSync(first) ? first : first.split(' ')[0]);
}

async function argumentsOf(pid: number | undefined): Promise<string[] | undefined> {
  if (!pid) return undefined;
  const text = HAS_PROC ? readProc(pid, 'cmdline') : (await outputOf('ps', ['-o', 'args=', '-p', String(pid)])).trim();
  const words = text.slice(0, 1024).split('\0').filter(Boolean);
  return words.length > 0 ? words : undefined;
}

function listPids(): number[] {
  try {
    return readdirSync('/proc').map(Number).filter(Boolean);
  } catch {
    return [];
  }
}

function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

function readStat(pid: number): ProcessInfo | undefined {
  const stat = readProc(pid, 'stat');
  // The name before the fields may hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!stat || fields[0] === 'Z') return undefined;
  return { pid, group: Number(fields[2]), foreground: Number(fields[5]), started: fields[19] };
}

/** How systems without /proc are read. */
export async function listWithPs(selection: string[]): Promise<ProcessInfo[]> {
  const output = await outputOf('ps', [
    ...['pid=', 'pgid=', 'tpgid=', 'stat=', 'lstart='].flatMap((f) => ['-o', f]),
    ...selection,
  ]);
  return output
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => fields.length > 4 && !fields[3].startsWith('Z'))
    .map(([pid, group, foreground, , ...started]) => ({
      pid: Number(pid),
      group: Number(group),
      foreground: Number(foreground),
      started: started.join(' '),
    }));
}

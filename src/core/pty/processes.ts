import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { Job } from './pty';

export interface ProcessInfo {
  pid: number;
  group: number;
  /** The foreground group of its terminal. Read a shell's through `inspectShell`. */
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

export async function inspectShell(pid: number): Promise<ProcessInfo | undefined> {
  const shell = HAS_PROC ? readStat(pid) : (await listWithPs(['-p', String(pid)]))[0];
  // Just after the fork it still has our own terminal, whose foreground must never be signalled.
  return shell && (shell.group !== pid || shell.foreground <= 1) ? { ...shell, foreground: pid } : shell;
}

export async function membersOf(group: number): Promise<ProcessInfo[]> {
  if (!sendSignal({ group }, 0)) return [];
  const all = HAS_PROC ? readdirSync('/proc').map(Number).filter(Boolean).map(readStat) : await listWithPs(['-A']);
  return all.filter((info): info is ProcessInfo => info?.group === group);
}

/** A job runs when the foreground group is not the shell's. Asking for a process name would miss pipelines. */
export async function jobOf(shellPid: number): Promise<Job | undefined> {
  const group = (await inspectShell(shellPid))?.foreground;
  if (!group || group === shellPid) return undefined;
  // The first program of a pipeline leads the group, and may have finished.
  const words = (await argumentsOf(group)) ?? (await argumentsOf((await membersOf(group))[0]?.pid));
  return words && { group, program: basename(words[0].split(' ')[0]), commandLine: words.join(' ') };
}

async function argumentsOf(pid: number | undefined): Promise<string[] | undefined> {
  if (!pid) return undefined;
  const text = HAS_PROC ? readProc(pid, 'cmdline') : (await runPs(['-o', 'args=', '-p', String(pid)])).trim();
  const words = text.slice(0, 1024).split('\0').filter(Boolean);
  return words.length > 0 ? words : undefined;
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

function runPs(args: string[]): Promise<string> {
  return new Promise((resolve) => execFile('/bin/ps', args, (_, output) => resolve(output)));
}

/** How systems without /proc are read. */
export async function listWithPs(selection: string[]): Promise<ProcessInfo[]> {
  const output = await runPs([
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

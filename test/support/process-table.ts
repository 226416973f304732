import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

export interface ProcessRow {
  pid: number;
  parent: number;
  command: string;
}

/**
 * The live processes that descend from one of `roots` or that have one of `marks` (NAME=value) in their
 * environment. The marks find those that have left their parent: a keeper, a tmux server, a job under nohup.
 */
export function findProcesses(roots: number[], marks: string[]): ProcessRow[] {
  if (process.platform === 'win32') return [];
  const table = listProcesses().filter(({ pid }) => pid > 1 && pid !== process.pid);
  const isMarked = (pid: number) => environmentOf(pid).some((entry) => marks.includes(entry));
  const found = new Set(table.filter(({ pid }) => roots.includes(pid) || isMarked(pid)));
  for (const { pid } of found) for (const row of table) if (row.parent === pid) found.add(row);
  return [...found];
}

/** Signals exactly one process. To `kill`, 0 and negative numbers mean whole groups, and 1 is init. */
export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  if (!Number.isInteger(pid) || pid <= 1) throw new Error(`Refusing to signal pid ${pid}`);
  try {
    process.kill(pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

function listProcesses(): ProcessRow[] {
  return ps('-A', '-o', 'pid=,ppid=,stat=,args=')
    .split('\n')
    .flatMap((line) => {
      const [, pid, parent, state, command] = /^\s*(\d+)\s+(\d+)\s+(\S+)\s+(.*)$/.exec(line) ?? [];
      return pid && !state.startsWith('Z') ? [{ pid: Number(pid), parent: Number(parent), command }] : [];
    });
}

function environmentOf(pid: number): string[] {
  try {
    if (process.platform === 'linux') return readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0');
    return ps('-E', '-o', 'args=', '-p', String(pid)).split(/\s/);
  } catch {
    // It has ended, or it belongs to another user.
    return [];
  }
}

function ps(...args: string[]): string {
  return execFileSync('ps', ['-ww', ...args], { encoding: 'utf8', maxBuffer: 64 * 2 ** 20 });
}

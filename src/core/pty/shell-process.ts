import { describeError, TerminalError } from '../base/errors';
import type { Family, ProcessInfo, ProcessSource, ProcessTable } from './process-table';
import type { TerminalSnapshot } from './pty';
import { sendSignal, type Target } from './signals';
import { ProcSource } from './source-proc';
import { PsSource } from './source-ps';

/** What new shells are read with. Tests change it, to run what macOS runs on Linux. */
export const system: { source: ProcessSource } = {
  source: process.platform === 'linux' ? new ProcSource() : new PsSource(),
};

/** A shell and the processes around it, at one moment. */
export interface Sighting {
  shell: ProcessInfo;
  /** The group in the foreground of the shell's terminal. At a prompt this is the shell's pid. */
  foreground: number;
  table: ProcessTable;
}

export function lookUpFailed(cause: unknown): TerminalError {
  return new TerminalError(
    'NO_SHELL',
    'Could not find out what is running in the session. Close other terminals, or raise the limits on open files and processes, then try again. ({0})',
    describeError(cause),
  );
}

/**
 * The process that a session started. node-pty reaps it on another thread, so its pid is free for reuse before we hear
 * of the exit. Its start time tells it from a successor.
 */
export class ShellProcess {
  hasExited = false;
  readonly source = system.source;
  /** Known from the first process snapshot on. */
  started: number | undefined;

  constructor(
    readonly pid: number,
    private readonly handleSighting?: (sighting: Sighting) => void,
  ) {}

  /** Gives nothing once the shell is gone, and rejects if the processes cannot be read. */
  async look(scope: 'around' | 'all' | Family = 'around'): Promise<Sighting | undefined> {
    if (this.hasExited) return undefined;
    const { pid, source } = this;
    const table = await (scope === 'all'
      ? source.readAll()
      : scope === 'around'
        ? source.readAround(pid)
        : source.readFamily({ ...scope, pids: [pid, ...scope.pids] }));
    if (this.hasExited) return undefined;
    const shell = table.get(pid);
    if (!shell) return requireNotHidden({ pid });
    this.started ??= shell.started;
    if (shell.started !== this.started) return undefined;
    // Just after the fork the shell still has our own terminal, whose foreground must never be signalled.
    const foreground = shell.group === pid && shell.foreground > 1 ? shell.foreground : pid;
    const sighting = { shell, foreground, table };
    this.handleSighting?.(sighting);
    return sighting;
  }

  /** Every process on the shell's terminal, and elsewhere at least their descendants and those of `family`. */
  async snapshot(family: Family = { pids: [] }): Promise<TerminalSnapshot | undefined> {
    const sighting = await this.look(family);
    // Just after the fork the shell is still on our own terminal.
    if (sighting?.shell.group !== this.pid) return undefined;
    const { shell, foreground, table } = sighting;
    const others = table.all.filter((info) => info.terminal === shell.terminal && info !== shell);
    return { shell, foreground, others, elsewhere: table.all.filter((info) => info.terminal !== shell.terminal) };
  }
}

/** A process that is not listed may be another user's, as under `sudo`, on a system that hides those. */
export function requireNotHidden(target: Target): undefined {
  // macOS also forbids signalling a zombie, and hides nothing.
  if (process.platform === 'linux' && sendSignal(target, 0) === 'forbidden') throw new Error('EPERM');
  return undefined;
}

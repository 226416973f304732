import type { Signal } from '../../api';
import type { Size } from '../base/size';
import type { Family, ProcessInfo } from './process-table';

/** All that is needed to start a shell. */
export interface Launch {
  shell: string;
  args: string[];
  /** For cmd.exe, which does not read quotes as other programs do: text that follows the arguments as it is. */
  verbatim?: string;
  directory: string;
  env: Record<string, string>;
  /** Copies of node-pty, best first. They come with each launch because an update deletes the old ones. */
  ptyRoots: string[];
  /** The path of dist/closer.js, which ends the session if the process that holds it goes away. */
  closer: string;
}

export interface Exit {
  exitCode: number;
  signal?: number;
}

/** A command or a pipeline, named after its first program. */
export interface Job {
  /** The id of its process group. */
  group: number;
  program: string;
  commandLine: string;
}

/** What runs on a terminal. With no job and no replacement, the shell is alone. */
export interface Processes {
  /** The job that the shell is waiting for. A nested shell is one. */
  foreground?: Job;
  /** Oldest first. */
  otherJobs: (Job & { state: 'background' | 'suspended' })[];
  /** The other groups on the terminal, whose parent has gone. Some may be missing unless `inspect` was asked for them. */
  orphans?: Job[];
  /** The program that the shell turned into by `exec`, unless that is an interactive shell. */
  replacement?: Job;
  /** The shell has turned into another interactive shell by `exec`. */
  isAnotherShell?: boolean;
  /** The shell's own group has the terminal, so `foreground` is no job of its own. */
  isShellInFront?: boolean;
  /** Changes whenever the shell calls `exec`. Outside Linux, only if its arguments change too. */
  image: string;
  /** The shell's working directory, where that is cheap to read. */
  directory?: string;
}

/** Every process on a terminal, at one moment. */
export interface TerminalSnapshot {
  shell: ProcessInfo;
  /** The group that has the terminal. */
  foreground: number;
  others: ProcessInfo[];
  /** Processes on other terminals or on none. Not all of them need be related to this terminal. */
  elsewhere: ProcessInfo[];
}

export interface PtyListener {
  handleData(data: string): void;
  /** Comes once, after the last data. */
  handleExit(exit: Exit): void;
}

/** A shell on a pseudoterminal. Once it has exited, every method does nothing. */
export interface Pty {
  readonly pid: number;
  /** Present where the pid is not known at once, and resolves when it is. */
  readonly starting?: Promise<void>;
  /** Bytes of input that the terminal has not yet taken. */
  readonly waiting: number;
  write(data: Buffer): void;
  resize(size: Size): void;
  pause(): void;
  resume(): void;
  /** The screen was cleared from our side. */
  clear(): void;
  /** Rejects when it cannot tell, which on Windows is always. Cheap enough to call every second. */
  inspect(findsOrphans?: boolean): Promise<Processes>;
  /** Missing on Windows. Unlike `inspect`, it gives every process. Gives nothing once the shell is gone. */
  listProcesses?(family?: Family): Promise<TerminalSnapshot | undefined>;
  /** The shell's working directory, if it can be found. This may start a program, so call it only on demand. */
  currentDirectory(): Promise<string | undefined>;
  /** Signals the foreground job, or at a prompt the shell. Rejects if it cannot tell which, or is not allowed to. */
  signal(signal: Signal): Promise<void>;
  /** Hangs up, and after the grace kills what is left. A second call can shorten the grace. */
  end(graceMs: number): Promise<void>;
  /** Missing on Windows. Says how to stop the run if this process goes away. `plan` is plain data, for the closer. */
  leavePlan?(plan: object | undefined): void;
}

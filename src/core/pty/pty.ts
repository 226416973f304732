import type { Signal } from '../../api';
import type { Size } from '../base/size';

export interface Launch {
  shell: string;
  args: string[];
  directory: string;
  env: Record<string, string>;
  /** Copies of node-pty, best first. They come with each launch because an update deletes the old ones. */
  ptyRoots: string[];
}

export interface Exit {
  exitCode: number;
  signal?: number;
}

/** What runs in the foreground, when that is not the shell itself. */
export interface Job {
  group: number;
  program: string;
  commandLine: string;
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
  job(): Promise<Job | undefined>;
  signal(signal: Signal): Promise<void>;
  /** Hangs up, and after the grace kills what is left. A second call can shorten the grace. */
  end(graceMs: number): Promise<void>;
}

// The API of Operator Terminal. Copy this file into your extension, then:
//
//   const extension = vscode.extensions.getExtension<OperatorTerminals>('operator-terminal.operator-terminal');
//   const terminals = await extension?.activate();

import type { Event, Uri } from 'vscode';

export interface OperatorTerminals {
  /** Starts a detached session. */
  open(options?: OpenOptions): Promise<SessionInfo>;
  /** Gives the session a tab, or reveals the one it has. */
  show(id: string): Promise<void>;
  list(folder?: Uri): SessionInfo[];
  /** Resolves once the input is queued, not once the program has read it. */
  write(id: string, data: string): Promise<void>;
  resize(id: string, columns: number, rows: number): Promise<void>;
  /** Goes to the terminal's foreground process group, as Ctrl-C does. SIGQUIT arrives as SIGQUIT. */
  signal(id: string, signal: Signal): Promise<void>;
  /** What to write to a blank terminal of the session's size to make it the same as the session's. */
  replay(id: string): Promise<string>;
  /** Ends and unlists a session: one onDidChange, no onDidExit. An unknown id is no error. */
  close(id: string): Promise<void>;

  onDidOutput: Event<{ id: string; data: string }>;
  onDidExit: Event<{ id: string; exitCode: number; signal?: number }>;
  /** The whole list, after an open, exit, close, attach, detach or rename. */
  onDidChange: Event<SessionInfo[]>;
}

export interface OpenOptions {
  /** A workspace folder. By default the one that holds `directory`, else the first. */
  folder?: Uri;
  name?: string;
  columns?: number;
  rows?: number;
  /** Where the shell starts. By default, in `folder`. */
  directory?: Uri;
  /** A command line to run once, when the shell is at its first prompt. */
  command?: string;
  /** Variables to add to the environment, or with `null` to remove from it. */
  env?: Record<string, string | null>;
}

export interface SessionInfo {
  id: string;
  folder: Uri | undefined;
  /** The name that the user or the caller gave, else the shell's. */
  name: string;
  shell: string;
  /** The shell's process. A session that runs a declared command has one only during a run. */
  pid?: number;
  columns: number;
  rows: number;
  live: boolean;
  attached: boolean;
  /** For a shell that a signal killed, 128 plus the signal's number. */
  exitCode?: number;
  /** The shell's current directory where it is known, else where it started. */
  directory: string;
  /** The session is live, and is not known to be idle: with no run, no job of any kind and no unfinished line. */
  busy: boolean;
  /** The command that finished last. For a typed command, `status` needs shell integration. */
  lastCommand?: { line?: string; status?: number; durationMs: number };
  /** The state of the session's run: its declared command, or else its last command line. Unset until there is one. */
  runState?: 'waiting' | 'starting' | 'running' | 'broken' | 'stopping' | 'stopped' | 'failed' | 'finished';
  /** The TCP ports on which the run's processes listen now. */
  ports: number[];
}

export type Signal = 'SIGINT' | 'SIGTERM' | 'SIGKILL' | 'SIGQUIT' | 'SIGHUP' | 'SIGTSTP';

/** The `code` of the `Error` that a method rejects with. */
export type ErrorCode =
  'DISABLED' | 'TOO_MANY_TERMINALS' | 'NO_SHELL' | 'NO_FOLDER' | 'NO_TERMINAL' | 'EXITED' | 'BAD_ARGUMENT';

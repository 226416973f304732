// The API of Operator Terminal. Copy this file into your extension, then:
//
//   const extension = vscode.extensions.getExtension<OperatorTerminals>('operator-terminal.operator-terminal');
//   const terminals = await extension?.activate();

import type { Event, Uri } from 'vscode';

export interface OperatorTerminals {
  /** Starts a detached session. `folder` defaults to the first workspace folder. */
  open(options?: { folder?: Uri; name?: string; columns?: number; rows?: number }): Promise<SessionInfo>;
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

export interface SessionInfo {
  id: string;
  folder: Uri | undefined;
  /** The name that the user or the caller gave, else the shell's. */
  name: string;
  shell: string;
  pid: number;
  columns: number;
  rows: number;
  live: boolean;
  attached: boolean;
  /** For a shell that a signal killed, 128 plus the signal's number. */
  exitCode?: number;
}

export type Signal = 'SIGINT' | 'SIGTERM' | 'SIGKILL' | 'SIGQUIT' | 'SIGHUP' | 'SIGTSTP';

/** The `code` of the `Error` that a method rejects with. */
export type ErrorCode =
  'DISABLED' | 'TOO_MANY_TERMINALS' | 'NO_SHELL' | 'NO_FOLDER' | 'NO_TERMINAL' | 'EXITED' | 'BAD_ARGUMENT';

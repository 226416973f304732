import type { LateChange } from '../launch/after-startup';
import type { Launch } from '../pty/pty';

/** When the sessions that depend on a declared one may start. All the rules that are given must hold. */
export interface ReadyRule {
  /** A number, or `${NAME}` for one of the entry's variables. */
  port?: number | string;
  text?: string;
  command?: string;
}

/** A path alone is a file that must exist. */
export type EnvFile = string | { path: string; required: false };

/** An entry of the `operatorTerminal.sessions` setting as plain data, with its variables resolved and its paths absolute. */
export interface Declaration {
  /** The entry's key within its folder. Renaming the session does not change it. */
  name: string;
  directory: string;
  command?: string;
  /** `null` removes a variable. */
  env?: Record<string, string | null>;
  /** The folder's files, and then the entry's own. */
  envFile?: EnvFile[];
  dependsOn?: string[];
  ready?: ReadyRule;
  stop?: string;
  restartOn?: string[];
  restartOnFailure?: boolean;
  brokenWhen?: string[];
  fixedWhen?: string[];
  /** Differs between two versions of the entry. It is what makes a row say that its declaration has changed. */
  digest?: string;
}

/** The user's shell as the settings have it, without shell integration. */
export interface UserShell {
  launch: Launch;
  lateChanges?: LateChange[];
}

export interface StartOptions {
  /** The entry and the user's shell as they are now. Without these, the command runs as it was last started. */
  entry?: { declaration: Declaration; shell: UserShell };
  /** A command that is running is stopped and run again. Otherwise it is left alone. */
  restarts?: boolean;
  /** A command that has finished and is ready is left alone too. */
  leavesFinished?: boolean;
  /** For Restart All: the command waits until no declared session of the folder is stopping. */
  afterStops?: boolean;
  /** For Start Anyway: the command does not wait for other sessions. */
  skipsWait?: boolean;
  /** Once the new run is ready, whatever is up and depends on it restarts. */
  spreads?: boolean;
  /** The wait between Ctrl-C and SIGTERM. */
  graceMs: number;
}

/** `accepted` means that the command will run once nothing stands in its way, and `running` that it was left alone. */
export type StartOutcome = 'accepted' | 'running' | 'noCommand';

export interface StopOptions {
  graceMs: number;
  /** For Stop All: the stop waits for those of the sessions that depend on this one. */
  inOrder?: boolean;
  /** Instead, takes up the offer in a notice that has this `startedAt`, to kill survivors or to end listeners. */
  kills?: number;
}

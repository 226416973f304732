// What the rest of the product knows of a run. Rows, the status bar, the API and the command line all read this.

import type { ErrorData } from '../base/errors';
import type { Problem } from '../verdict/problem';
import type { RunState } from './state';

/** Why a command that was asked for has not run yet. */
export type Wait =
  /** These sessions are on their way to being ready. */
  | { reason: 'dependencies'; names: string[] }
  /** These sessions will not become ready unless someone mends or starts them. */
  | { reason: 'blocked'; names: string[] }
  /** These sessions have to stop first: an earlier run of the same entry, or for Restart All any other. */
  | { reason: 'stops'; names: string[] }
  /** `until` is in milliseconds since 1970. */
  | { reason: 'retry'; until: number }
  /** The shell is still in its start-up files. */
  | { reason: 'shell' }
  /** Another program has the terminal. */
  | { reason: 'program'; program: string };

/** The first rule of `ready` that does not hold. `status` is that of the last try, unless that ran out of time. */
export type Unready = { rule: 'port'; port: number } | { rule: 'text' } | { rule: 'command'; status?: number };

export interface RunInfo {
  state: RunState;
  /** The TCP ports on which the run's processes listen now. */
  ports: number[];
  /** The local URLs to offer, best first. */
  addresses: string[];
  /** Tells this run from the session's other runs. It is when the run began, in milliseconds since 1970. */
  startedAt?: number;
  /** The exit status, where it is known. */
  status?: number;
  /** Whether the sessions that depend on this one may start. */
  isReady?: boolean;
  unready?: Unready;
  /** It has finished, and `ready` has not held for so long that its dependents count as blocked. */
  isOverdue?: boolean;
  isSuspended?: boolean;
  /** It has outlasted Ctrl-C and SIGTERM, and stays `stopping` until the user kills it. */
  isStuck?: boolean;
  /** The command has ended, and has left processes on the terminal or a listener. */
  hasLeftovers?: boolean;
  /** How the env files stood when the run began, for `hasChangedSince`. Only while it lasts, or once it has failed. */
  envStamps?: Record<string, string>;
  /** The names in an env file's `${NAME}` that were not set. */
  unset?: string[];
  wait?: Wait;
  problem?: Problem;
  /** The run is broken because it has stopped listening on this port. */
  lostPort?: number;
  /** Changes whenever the session call `errors` would give something else. */
  errorsRevision?: number;
  /** `restartOnFailure` has given up, after this many failures in a row. */
  gaveUpAfter?: number;
  /** The file whose change caused this run, relative to the entry's directory. */
  changedFile?: string;
  /** A file that the command itself keeps writing, and whose changes `restartOn` therefore passes over. */
  loopingFile?: string;
  /** Why the command could not be started. */
  error?: ErrorData;
}

/** The declaration that a session carries. */
export interface DeclaredInfo {
  name: string;
  /** As in `Declaration`. */
  digest?: string;
  command?: string;
}

/** The session whose run holds a port. It may be in another window, and then has no `id`. */
export interface PortOwner {
  id?: string;
  name: string;
  folderName: string;
}

/** A process, as a message names it. */
export interface NamedProcess {
  pid?: number;
  program?: string;
}

/** What a user may want to be told about a run. */
export type RunNotice =
  | { kind: 'failed'; status?: number; cause?: string }
  | { kind: 'broken'; problem: Problem }
  | { kind: 'notListening'; port: number }
  | { kind: 'cannotStart'; error: ErrorData }
  /** Something that the user should know, although the run's state does not show it. */
  | { kind: 'warning'; error: ErrorData }
  /** `restartOnFailure` will not try again. */
  | { kind: 'gaveUp'; failures: number; cause?: string }
  | { kind: 'longWait'; wait: Wait }
  /** `ready.port` had a listener before the run began, or the run failed because its port was taken. */
  | { kind: 'portTaken'; port: number; holder: NamedProcess; owner?: PortOwner }
  /** These outlasted Ctrl-C and SIGTERM. To kill them, give `startedAt` to `stop` as `kills`. */
  | { kind: 'survivors'; startedAt: number; survivors: NamedProcess[] }
  /** After Stop. `listeners` are the run's detached processes, which `kills` ends. A container's port has none. */
  | { kind: 'stillListening'; startedAt: number; ports: number[]; listeners: NamedProcess[] };

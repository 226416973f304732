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
  /** Restart All starts nothing until these sessions have stopped. */
  | { reason: 'stops'; names: string[] }
  /** `until` is in milliseconds since 1970. */
  | { reason: 'retry'; until: number }
  /** The shell has not shown its prompt. */
  | { reason: 'shell' }
  /** Another program has the terminal. */
  | { reason: 'program'; program: string }
  /** The user has typed something at the prompt. */
  | { reason: 'typedText' };

export interface RunInfo {
  state: RunState;
  /** The TCP ports on which the run's processes listen now. */
  ports: number[];
  /** The local URLs to offer, best first. */
  addresses: string[];
  /** Tells this run from the session's other runs. It is when the run began, in milliseconds since 1970. */
  startedAt?: number;
  /** The exit status, where the shell reported one. */
  status?: number;
  /** Whether the sessions that depend on this one may start. */
  isReady?: boolean;
  isSuspended?: boolean;
  /** The command has ended, and some of its processes are still on the terminal. */
  hasLeftovers?: boolean;
  /** An `envFile` has changed since the run began. */
  hasStaleEnv?: boolean;
  wait?: Wait;
  problem?: Problem;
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

/** A process, as a message names it. */
export interface NamedProcess {
  pid?: number;
  program?: string;
}

/** What a user may want to be told about a run. */
export type RunNotice =
  | { kind: 'failed'; status?: number; cause?: string }
  | { kind: 'broken'; problem: Problem }
  | { kind: 'cannotStart'; error: ErrorData }
  /** `restartOnFailure` will not try again. */
  | { kind: 'gaveUp'; failures: number; cause?: string }
  | { kind: 'longWait'; wait: Wait }
  /** `ready.port` had a listener before the run began. `session` is the id of the session whose run that is. */
  | { kind: 'portTaken'; port: number; holder: NamedProcess; session?: string }
  /** These outlasted Ctrl-C and SIGTERM. `startedAt` says which run they are of. */
  | { kind: 'survivors'; startedAt: number; survivors: NamedProcess[] };

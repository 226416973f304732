// What a window can ask of a run, and what a session holds until it can be done.

import type { Declaration } from '../project/declaration';

/** The default of `stopGraceSeconds`, for a retry in a session that no window has started or stopped since it opened. */
export const DEFAULT_GRACE_MS = 10_000;

export interface StartOptions {
  /** The session's declaration as it is now. Without one, the session's own, or else its last line, is run. */
  declaration?: Declaration;
  /** A command that is running is stopped and run again. Otherwise it is left alone. */
  restarts?: boolean;
  /** For Restart All: the command waits until no declared session of the folder is stopping. */
  afterStops?: boolean;
  /** For Start Anyway: the command waits neither for its dependencies nor for the shell's first marked prompt. */
  skipsWait?: boolean;
  /** The wait between Ctrl-C and SIGTERM, if something has to be stopped first. */
  graceMs: number;
}

/** `accepted` means that the command will run once nothing stands in its way. */
export type StartOutcome = 'accepted' | 'running' | 'noCommand';

export interface StopOptions {
  graceMs: number;
  /** For Stop All: the stop waits for those of the sessions that depend on this one. */
  inOrder?: boolean;
  /** Sends SIGKILL instead, if the run that is stopping is still the one with this `startedAt`. */
  kills?: number;
}

/** Something that is to be typed at the prompt, once nothing stands in its way. */
export interface Request extends Pick<StartOptions, 'afterStops' | 'skipsWait'> {
  /** `run` runs the line, and `offer` leaves it at the prompt. With no line, the shell only gets its variables. */
  action: 'run' | 'offer';
  line?: string;
  /** Unset for a first command that is not declared, which runs wherever the start-up files have left the shell. */
  directory?: string;
  declaration?: Declaration;
  /** The user asked for this after they last pressed a key, so a half-typed line gives way to it. */
  discardsText: boolean;
  /** For a retry, in milliseconds since 1970. */
  notBefore?: number;
  waitingSince?: number;
  hasToldOfWait?: boolean;
}

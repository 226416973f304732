/** What is wrong with a run that has not ended. */
export interface Problem {
  kind: 'errors' | 'failing' | 'crashed';
  count?: number;
  cause?: string;
}

/** A live process of a run. It may have detached from the terminal. */
export interface RunProcess {
  pid: number;
  parent: number;
  commandLine: string;
  /** Its working directory, where the system shows that at no cost. */
  directory?: string;
}

/** The output that tells of one failure: a watcher's last bad build, or the end of a command that failed. */
export interface FailureReport {
  /** `exited` is a command that ended with a failure. */
  kind: Problem['kind'] | 'exited';
  /** What a process manager put before each of the lines, such as `web:dev:`. Empty if nothing did. */
  label: string;
  /** Plain text, oldest first, without the label. Indentation is kept. */
  lines: string[];
  /** Some lines of the same failure were dropped. */
  isCut: boolean;
  /** The processes that may have printed it, as they were last seen. */
  processes: RunProcess[];
}

import type { RunProcess } from './problem';

/** How many processes that have ended are remembered. */
const MAX_ENDED = 64;
/** The start of a command line says what it is. One that lists files can be very long. */
const MAX_COMMAND_LINE_LENGTH = 2000;

/** The processes of a run, with the latest of those that have ended: one that printed an error is often gone. */
export class SeenProcesses {
  live: RunProcess[] = [];
  /** Oldest first. */
  private ended: { process: RunProcess; at: number }[] = [];

  /** Those that have ended, and then the live ones. */
  get all(): RunProcess[] {
    return [...this.endedSince(-Infinity), ...this.live];
  }

  /** Those that were first missed at or after a time of `performance.now`. */
  endedSince(time: number): RunProcess[] {
    return this.ended.filter(({ at }) => at >= time).map(({ process }) => process);
  }

  note(processes: RunProcess[]): void {
    const before = new Map(this.live.map((process) => [process.pid, process]));
    this.live = processes.map((process) => {
      // A process that is ending no longer shows its directory.
      const directory = process.directory ?? before.get(process.pid)?.directory;
      const commandLine = process.commandLine.slice(0, MAX_COMMAND_LINE_LENGTH);
      before.delete(process.pid);
      return { ...process, commandLine, ...(directory && { directory }) };
    });
    const ended = [...before.values()].map((process) => ({ process, at: performance.now() }));
    this.ended = [...this.ended, ...ended].slice(-MAX_ENDED);
  }
}

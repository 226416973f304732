import type { RunProcess } from '../../../src/core/verdict/problem';
import { Watch, type WatchOptions } from '../../../src/core/verdict/watch';
import type { useClock } from './clock';

const FLOOD = 'the quick brown fox\r\n'.repeat(200);

/** A process is its command line, which may come after its pid and its parent's. */
export function listOf(lines: string[]): RunProcess[] {
  return lines.map((line, index) => {
    const [, pid = 100 + index, parent = 99, commandLine] = /^(?:(\d+) (\d+) )?(.*)/s.exec(line)!;
    return { pid: Number(pid), parent: Number(parent), commandLine };
  });
}

/** The class of watches on a run with given processes, each with a record of the problems that it has reported. */
export function runsOn(clock: ReturnType<typeof useClock>) {
  return class Run {
    readonly watch: Watch;
    readonly changes: string[] = [];
    /** The pids that listen on a port. */
    listening: number[] = [];
    /** The pids that watch no files. */
    workers: number[] = [];

    constructor(
      public processes: string[] | undefined,
      options: Partial<WatchOptions> = {},
    ) {
      const list = async () => this.processes && listOf(this.processes);
      const isListening = async (pid: number) => this.listening.includes(pid);
      const watchesFiles = async ({ pid }: RunProcess) => !this.workers.includes(pid);
      this.watch = new Watch({ processes: list, isListening, watchesFiles, ...options }, () =>
        this.changes.push(this.state),
      );
    }

    get state(): string {
      const { kind, count, cause } = this.watch.verdict.problem ?? {};
      return kind ? `${count ? `${count} ` : ''}${kind}${cause ? `: ${cause}` : ''}` : 'good';
    }

    /** The text of the reports, each line after its label. */
    get reported(): string {
      return this.watch
        .reports()
        .flatMap(({ label, lines }) => lines.map((line) => (label ? `${label}→${line}` : line)))
        .join('\n');
    }

    /** Its processes change, and the run sees that. */
    has(processes: string[]): this {
      this.watch.noteProcesses(listOf((this.processes = processes)));
      return this;
    }

    async prints(output: string, waitMs = 1000): Promise<string> {
      this.watch.write(output);
      await clock.pass(waitMs);
      return this.state;
    }

    floods(): void {
      for (let count = 0; count < 100; count++) this.watch.write(FLOOD);
    }
  };
}

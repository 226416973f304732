import { existsSync } from 'node:fs';
import { type ProcessInfo, type ProcessSource, ProcessTable, shareReads } from './process-table';
import { outputOf } from './tools';

/** Each has its own `-o`, because FreeBSD's `ps` takes all that follows a `=` as the heading. */
const COLUMNS = ['pid', 'ppid', 'pgid', 'tpgid', 'stat', 'lstart', 'args'].flatMap((name) => ['-o', `${name}=`]);
/** In the C locale `lstart` is five words, as in `Mon Jan  5 09:41:00 2026`. */
const ROW = /^ *(\d+) +(\d+) +(\d+) +(-?\d+) +(\S+) +((?:\S+ +){4}\d+) *(.*)$/;

/** Reads processes on macOS, and wherever else there is no /proc. */
export class PsSource implements ProcessSource {
  constructor(readonly psProgram = 'ps') {}

  readonly readAll = shareReads(async () => {
    const table = new ProcessTable(parsePs(await outputOf(this.psProgram, ['-A', '-ww', ...COLUMNS])));
    // Output that cannot be parsed would otherwise say that every process is gone.
    if (!table.get(process.pid)) throw new Error('The output of ps was not understood');
    return table;
  });

  readAround(): Promise<ProcessTable> {
    return this.readAll();
  }

  readFamily(): Promise<ProcessTable> {
    return this.readAll();
  }

  ignores(): boolean {
    return false;
  }

  openFiles(): Map<number, string> {
    return new Map();
  }

  isWaitingOnPipe(): boolean {
    return false;
  }

  peekDirectory(): undefined {
    return undefined;
  }

  async readDirectory(pid: number): Promise<string | undefined> {
    // With `-Fn` each field is a line, and that of a name starts with `n`.
    const fields = await outputOf('lsof', ['-a', '-d', 'cwd', '-p', String(pid), '-Fn']);
    const path = /^n(\/.*)$/m.exec(fields)?.[1];
    // A directory that was deleted, or whose name lsof had to escape, is of no use.
    return path && existsSync(path) ? path : undefined;
  }
}

export function parsePs(output: string): ProcessInfo[] {
  return output.split('\n').flatMap((line) => {
    const [, pid, parent, group, foreground, state, started, commandLine] = ROW.exec(line) ?? [];
    if (!pid || state.startsWith('Z')) return [];
    return {
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      foreground: Number(foreground),
      // A group is in the foreground of one terminal only. The `tty` column would cost macOS a search of /dev.
      terminal: Number(foreground),
      isStopped: state.startsWith('T'),
      started: Date.parse(`${started} UTC`),
      isFork: false,
      image: '',
      // Where it cannot read the arguments, `ps` gives the program's name in brackets.
      readArguments: () =>
        commandLine
          .trim()
          .replace(/^\((.*)\)$/, '$1')
          .split(' '),
    };
  });
}

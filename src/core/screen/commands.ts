import type { IMarker } from '@xterm/headless';
import type { TranscriptCommand } from './history/transcript';
import { unescapeValue } from './directory';

/** A program can print any number of marks on one line, so the bound on history does not bound the commands. */
const MAX_COMMANDS = 4000;
const MAX_TOTAL_LENGTH = 256 * 1024;
const MAX_KEPT_LINE_LENGTH = 1024;

/** The letters of OSC 133 and OSC 633. */
const Letter = {
  PromptStart: 'A',
  PromptEnd: 'B',
  OutputStart: 'C',
  Finished: 'D',
  CommandLine: 'E',
  Continuation: 'F',
} as const;

export type CommandEvent =
  /** Comes at the start of a prompt and again at its end, since not every shell marks both. */
  | { kind: 'prompt' }
  | { kind: 'directory'; path: string }
  /** The shell shows its second prompt, for the rest of a line or of a here-document. */
  | { kind: 'continuation' }
  /** For `parseReport`, unchecked. */
  | { kind: 'report'; fields: string }
  /** `nonce` is what the shell sent with the line, unchecked. */
  | { kind: 'start'; line?: string; nonce?: string }
  /** A longer line for the running command, as when several were pasted at once. An empty one withdraws it. */
  | { kind: 'line'; line?: string; nonce?: string }
  | { kind: 'finish'; line?: string; status?: number };

/** Where a marked row is. Lines are numbered as in a transcript. */
export interface Position {
  state:
    | { kind: 'onRow'; marker: IMarker }
    | { kind: 'archived'; line: number }
    /** `line` is the top of the screen when the row was erased. */
    | { kind: 'erased'; line: number };
}

interface Command {
  details: Omit<TranscriptCommand, 'firstLine' | 'lastLine'>;
  start: Position;
  end?: { position: Position; isMidLine: boolean };
}

/** Follows a shell's commands through its marks, and remembers which lines each one printed. */
export class Commands {
  private readonly kept: Command[] = [];
  private totalLength = 0;
  private directory: string | undefined;
  private prompt: Position | undefined;
  private typed: { line?: string; nonce?: string } = {};
  /** A command on the alternate screen, as inside tmux, has no lines and is not kept. */
  private running: { since: number; command?: Command } | undefined;

  constructor(
    private readonly emit: (event: CommandEvent) => void,
    private readonly oldestLine: () => number,
  ) {}

  get isRunning(): boolean {
    return this.running !== undefined;
  }

  handleDirectory(path: string): void {
    this.directory = path;
    this.emit({ kind: 'directory', path });
  }

  handleReport(fields: string): void {
    this.emit({ kind: 'report', fields });
  }

  handleMark([letter, argument, nonce]: (string | undefined)[], position: Position | undefined, x: number): void {
    if (letter === Letter.CommandLine) {
      this.typed = { line: argument && unescapeValue(argument), nonce };
      if (this.running) this.emit({ kind: 'line', ...this.typed });
    } else if (letter === Letter.OutputStart && !this.running) {
      this.start(position && (this.prompt ?? position));
    } else if (letter === Letter.Finished || letter === Letter.PromptStart) {
      const status = letter === Letter.Finished && argument && /^\d+$/.test(argument) ? Number(argument) : undefined;
      this.finish(status, position && { position, isMidLine: x > 0 });
      this.prompt = letter === Letter.PromptStart ? position : undefined;
    }
    if (letter === Letter.PromptStart || letter === Letter.PromptEnd) this.emit({ kind: 'prompt' });
    if (letter === Letter.Continuation) this.emit({ kind: 'continuation' });
  }

  /** The commands that have a line in the range, oldest first. */
  within(oldestLine: number, newestLine: number, lineOfRow: (row: number) => number): TranscriptCommand[] {
    const lineOf = ({ state }: Position): number =>
      state.kind === 'onRow' ? lineOfRow(state.marker.line) : state.line;
    const commands: TranscriptCommand[] = [];
    let limit = newestLine;
    for (const { details, start, end } of [...this.kept].reverse()) {
      const firstLine = Math.max(lineOf(start), oldestLine);
      const includesEnd = end?.isMidLine && end.position.state.kind !== 'erased';
      const lastLine = Math.min(end ? lineOf(end.position) - (includesEnd ? 0 : 1) : limit, limit);
      if (lastLine < firstLine) continue;
      commands.push({ firstLine, lastLine, ...details });
      // Output that lacks its last line feed shares that line with the next prompt, which gets it.
      limit = firstLine - 1;
    }
    return commands.reverse();
  }

  private start(position: Position | undefined): void {
    const line = this.typed.line?.slice(0, MAX_KEPT_LINE_LENGTH);
    const command = position && {
      start: position,
      details: { line, directory: this.directory, startedAt: Date.now() },
    };
    this.running = { since: performance.now(), command };
    if (command) this.keep(command);
    this.emit({ kind: 'start', ...this.typed });
  }

  private finish(status: number | undefined, end: Command['end']): void {
    const { running, typed } = this;
    this.running = undefined;
    this.typed = {};
    if (!running) return;
    if (running.command) {
      running.command.end = end;
      running.command.details.status = status;
      running.command.details.durationMs = Math.round(performance.now() - running.since);
    }
    this.emit({ kind: 'finish', line: typed.line, status });
  }

  private keep(command: Command): void {
    this.kept.push(command);
    this.totalLength += lengthOf(command);
    while (this.kept.length > MAX_COMMANDS || this.totalLength > MAX_TOTAL_LENGTH || this.hasNoLines(this.kept[0])) {
      this.totalLength -= lengthOf(this.kept.splice(0, 1)[0]);
    }
  }

  private hasNoLines({ end }: Command): boolean {
    const state = end?.position.state;
    return state !== undefined && state.kind !== 'onRow' && state.line < this.oldestLine();
  }
}

function lengthOf({ details }: Command): number {
  return (details.line?.length ?? 0) + (details.directory?.length ?? 0);
}

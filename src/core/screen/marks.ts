import type { IMarker, Terminal } from '@xterm/headless';
import { directoryIn, unescapeValue } from './directory';
import { OSC } from './sequences';

/** Each marked row adds a listener to every scroll. This is a command on each row of the default history. */
const MAX_ROWS = 1000;
/** A shell that redraws its prompt marks the same row again and again. */
const MAX_PER_ROW = 12;
const MAX_TOTAL_LENGTH = 512 * 1024;
const PROPERTIES = /^P;(HasRichCommandDetection|ContinuationPrompt|IsWindows|PromptType)=/;

export interface Mark {
  x: number;
  sequence: string;
}

export type CommandEvent =
  /** Comes at the start of a prompt and again at its end, since not every shell marks both. */
  | { kind: 'prompt' }
  | { kind: 'directory'; path: string }
  /** `nonce` is what the shell sent with the line, unchecked. */
  | { kind: 'start'; line?: string; nonce?: string }
  | { kind: 'finish'; line?: string; status?: number };

interface MarkedRow {
  marker: IMarker;
  marks: Mark[];
  /** The sequence that gave the working directory before this row. */
  directory: string;
  startsPrompt: boolean;
}

/** What shell integration has said: where prompts and commands are, and the working directory. */
export class Marks {
  private rows: MarkedRow[] = [];
  private totalLength = 0;
  private directory = '';
  private readonly properties = new Map<string, string>();
  private commandLine: string | undefined;
  private nonce: string | undefined;
  private isRunning = false;

  constructor(
    private readonly terminal: Terminal,
    private readonly handleCommand: (event: CommandEvent) => void,
  ) {
    for (const command of [7, 9, 133, 633, 1337]) {
      terminal.parser.registerOscHandler(command, (data) => {
        this.handle(command, data, `${OSC}${command};${data}\x07`);
        return true;
      });
    }
  }

  /** The rows on which the last prompt begins and ends, unless a command is running. */
  get prompt(): { first: number; last: number } | undefined {
    const rows = this.isRunning ? [] : this.liveRows();
    const first = rows.filter((row) => row.startsPrompt).at(-1);
    return first && { first: first.marker.line, last: rows[rows.length - 1].marker.line };
  }

  /** The marks from row `start` on, by their distance from it, and what must come before and after them. */
  repaint(start: number): { before: string; byRow: Map<number, Mark[]>; after: string } {
    const rows = this.liveRows().filter((row) => row.marker.line >= start);
    const byRow = new Map<number, Mark[]>();
    for (const { marker, marks } of rows) {
      byRow.set(marker.line - start, [...(byRow.get(marker.line - start) ?? []), ...marks]);
    }
    return {
      before: [...this.properties.values()].join('') + (rows[0]?.directory ?? ''),
      byRow,
      after: this.directory,
    };
  }

  clear(): void {
    while (this.rows.length > 0) this.forgetOldest();
  }

  private handle(command: number, data: string, sequence: string): void {
    const isMark = command === 133 || command === 633;
    const property = isMark ? PROPERTIES.exec(data)?.[1] : command === 9 && data.startsWith('4;') && 'Progress';
    const path = directoryIn(command, data);
    if (property) {
      this.properties.set(property, sequence);
    } else if (path) {
      this.handleCommand({ kind: 'directory', path });
      if (sequence === this.directory) return;
      this.add(sequence);
      this.directory = sequence;
    } else if (isMark && /^[A-I](;|$)/.test(data)) {
      this.add(sequence, data[0] === 'A');
      this.followCommand(data.split(';'));
    }
  }

  private followCommand([letter, argument, nonce]: (string | undefined)[]): void {
    if (letter === 'E') {
      this.commandLine = argument && unescapeValue(argument);
      this.nonce = nonce;
    } else if (letter === 'C' && !this.isRunning) {
      this.isRunning = true;
      this.handleCommand({ kind: 'start', line: this.commandLine, nonce: this.nonce });
    } else if (letter === 'D' || letter === 'A') {
      const status = letter === 'D' && argument && /^\d+$/.test(argument) ? Number(argument) : undefined;
      if (this.isRunning) this.handleCommand({ kind: 'finish', line: this.commandLine, status });
      this.isRunning = false;
      this.commandLine = this.nonce = undefined;
    }
    if (letter === 'A' || letter === 'B') this.handleCommand({ kind: 'prompt' });
  }

  private add(sequence: string, startsPrompt = false): void {
    const buffer = this.terminal.buffer.active;
    if (buffer.type === 'alternate') return;
    let row = this.rows.at(-1);
    if (!row || row.marker.line !== buffer.baseY + buffer.cursorY) {
      const marker = this.terminal.registerMarker(0);
      if (!marker) return;
      row = { marker, marks: [], directory: this.directory, startsPrompt };
      this.rows.push(row);
    }
    row.startsPrompt ||= startsPrompt;
    row.marks.push({ x: buffer.cursorX, sequence });
    this.totalLength += sequence.length;
    // From the middle: the first marks end the command before, and the last ones are current.
    if (row.marks.length > MAX_PER_ROW) this.totalLength -= row.marks.splice(MAX_PER_ROW / 3, 1)[0].sequence.length;
    while (this.rows.length > MAX_ROWS || this.totalLength > MAX_TOTAL_LENGTH) this.forgetOldest();
  }

  private liveRows(): MarkedRow[] {
    return this.rows.filter((row) => !row.marker.isDisposed);
  }

  private forgetOldest(): void {
    const row = this.rows.shift();
    row?.marker.dispose();
    for (const mark of row?.marks ?? []) this.totalLength -= mark.sequence.length;
  }
}

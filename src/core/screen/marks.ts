import type { IMarker, Terminal } from '@xterm/headless';
import type { Commands, Position } from './commands';
import { directoryIn } from './directory';
import { BEL, OSC, RUN_REPORT } from './sequences';

/** Each marked row adds a listener to every scroll, and a program can mark the same few rows in turn for ever. */
const MAX_ROWS = 1000;
/** A shell that redraws its prompt marks the same row again and again. */
const MAX_PER_ROW = 12;
const MAX_TOTAL_LENGTH = 512 * 1024;
/** The OSC numbers that carry marks (FinalTerm's and the editor's), and those that only carry a directory. */
const MARK_COMMANDS = [133, 633];
const DIRECTORY_COMMANDS = [7, 9, 1337];
const PROPERTIES = /^P;(HasRichCommandDetection|ContinuationPrompt|IsWindows|PromptType)=/;

/** A shell-integration sequence, and the column where it arrived. */
export interface Mark {
  x: number;
  sequence: string;
}

interface MarkedRow {
  marker: IMarker;
  position: Position;
  marks: Mark[];
  /** The sequence that gave the working directory before this row. */
  directory: string;
  startsPrompt: boolean;
}

export interface MarksToPaint {
  properties: string;
  /** The working directory before the first mark, and after the last. */
  firstDirectory: string;
  lastDirectory: string;
  /** By distance from the first row painted. */
  byRow: Map<number, Mark[]>;
}

/** The shell marks on the emulator's rows, kept so that a repaint can give a tab its decorations back. */
export class Marks {
  private rows: MarkedRow[] = [];
  private totalLength = 0;
  private directory = '';
  private readonly properties = new Map<string, string>();

  constructor(
    private readonly terminal: Terminal,
    private readonly commands: Commands,
    private readonly lineOfRow: (row: number) => number,
  ) {
    for (const command of [...MARK_COMMANDS, ...DIRECTORY_COMMANDS]) {
      terminal.parser.registerOscHandler(command, (data) => {
        this.handle(command, data, `${OSC}${command};${data}${BEL}`);
        return true;
      });
    }
  }

  /** The rows on which the last prompt begins and ends, unless a command is running. */
  get prompt(): { first: number; last: number } | undefined {
    const rows = this.commands.isRunning ? [] : this.rows;
    const first = rows.filter((row) => row.startsPrompt).at(-1);
    return first && { first: first.marker.line, last: rows[rows.length - 1].marker.line };
  }

  repaint(firstRow: number): MarksToPaint {
    const rows = this.rows.filter((row) => row.marker.line >= firstRow);
    const byRow = new Map<number, Mark[]>();
    for (const { marker, marks } of rows) append(byRow, marker.line - firstRow, marks);
    return {
      properties: [...this.properties.values()].join(''),
      firstDirectory: rows[0]?.directory ?? '',
      lastDirectory: this.directory,
      byRow,
    };
  }

  /** Gives up the marks of the oldest `count` rows, which are about to leave the emulator. */
  takeOldest(count: number): Map<number, Mark[]> {
    const byRow = new Map<number, Mark[]>();
    for (const { marker, position, marks, directory, startsPrompt } of this.rows) {
      if (marker.line >= count) continue;
      // A repaint may begin at any archived line, so each prompt takes its directory along.
      if (startsPrompt && directory) append(byRow, marker.line, [{ x: 0, sequence: directory }]);
      append(byRow, marker.line, marks);
      position.state = { kind: 'archived', line: this.lineOfRow(marker.line) };
      marker.dispose();
    }
    return byRow;
  }

  clear(): void {
    for (const { marker } of this.rows) marker.dispose();
  }

  private handle(command: number, data: string, sequence: string): void {
    const isMark = MARK_COMMANDS.includes(command);
    const isProgress = command === 9 && data.startsWith('4;');
    const property = isMark ? PROPERTIES.exec(data)?.[1] : isProgress && 'Progress';
    const path = directoryIn(command, data);
    if (property) {
      this.properties.set(property, sequence);
    } else if (isMark && data.startsWith(RUN_REPORT)) {
      this.commands.handleReport(data.slice(RUN_REPORT.length));
    } else if (path) {
      this.commands.handleDirectory(path);
      if (sequence !== this.directory) this.add(sequence);
      this.directory = sequence;
    } else if (isMark && /^[A-I](;|$)/.test(data)) {
      const position = this.add(sequence, data[0] === 'A');
      this.commands.handleMark(data.split(';'), position, this.terminal.buffer.active.cursorX);
    }
  }

  private add(sequence: string, startsPrompt = false): Position | undefined {
    const buffer = this.terminal.buffer.active;
    if (buffer.type === 'alternate') return undefined;
    const last = this.rows.at(-1);
    const row = last?.marker.line === buffer.baseY + buffer.cursorY ? last : this.addRow();
    if (!row) return undefined;
    row.startsPrompt ||= startsPrompt;
    row.marks.push({ x: buffer.cursorX, sequence });
    this.totalLength += sequence.length;
    // Drop one from the middle: the first marks end the command before, and the last ones are current.
    if (row.marks.length > MAX_PER_ROW) this.totalLength -= row.marks.splice(MAX_PER_ROW / 3, 1)[0].sequence.length;
    while (this.rows.length > MAX_ROWS || this.totalLength > MAX_TOTAL_LENGTH) this.rows[0].marker.dispose();
    return row.position;
  }

  private addRow(): MarkedRow | undefined {
    const marker = this.terminal.registerMarker(0);
    if (!marker) return undefined;
    const position: Position = { state: { kind: 'onRow', marker } };
    const row: MarkedRow = { marker, position, marks: [], directory: this.directory, startsPrompt: false };
    this.rows.push(row);
    marker.onDispose(() => {
      // A new array, because callers dispose of markers while they walk the old one.
      this.rows = this.rows.filter((other) => other !== row);
      for (const mark of row.marks) this.totalLength -= mark.sequence.length;
      if (position.state.kind !== 'onRow') return;
      position.state = { kind: 'erased', line: this.lineOfRow(this.terminal.buffer.normal.baseY) };
    });
    return row;
  }
}

function append(byRow: Map<number, Mark[]>, row: number, marks: Mark[]): void {
  byRow.set(row, [...(byRow.get(row) ?? []), ...marks]);
}

import { describeError } from '../base/errors';
import type { Size } from '../base/size';
import { Colours } from './colours';
import { History } from '../history/history';
import { search, type SearchResult } from '../history/search';
import type { Transcript } from '../history/transcript';
import { Links } from './links';
import { type CommandEvent, Marks } from './marks';
import { ExtraModes } from './modes';
import type { ScreenOptions } from './options';
import { answerQueries } from './queries';
import { blank, type Repaint, repaint, type ScreenState } from './repaint';
import { Scanner, type Slice } from './scanner';
import { CSI, isNotification } from './sequences';
import { Emulator } from './xterm';

/** Measuring the history walks it, so do that at most once per this much output. */
const MIN_TRIM_INTERVAL = 1024 * 1024;

export interface ScreenListener {
  /** The answers to a program's queries, for its input. */
  handleReply(data: string): void;
  handleTitle(title: string): void;
  handleCommand(event: CommandEvent): void;
  /** Gets the raw payload of an OSC that asks for attention. What it returns is a reply to the program. */
  handleNotification?(command: 9 | 99 | 777, data: string): string | undefined;
  handleError(message: string): void;
}

/** The truth about what a session looks like. A tab is a disposable copy of it. */
export class Screen {
  private readonly state: ScreenState;
  private readonly emulator: Emulator;
  private readonly history: History;
  private readonly scanner: Scanner;
  private replies = '';
  private writtenSinceTrim = 0;
  private hasTab = false;

  constructor(
    size: Size,
    private options: ScreenOptions,
    private readonly listener: ScreenListener,
  ) {
    const links = new Links();
    const emulator = (this.emulator = new Emulator(size, links));
    const { terminal } = emulator;
    const marks = new Marks(terminal, (event) => listener.handleCommand(event));
    this.state = { emulator, links, marks, colours: new Colours(), modes: new ExtraModes(terminal) };
    this.history = new History(emulator);

    const currentOptions = (): ScreenOptions => this.options;
    this.scanner = new Scanner({
      get cols(): number {
        return terminal.cols;
      },
      get rows(): number {
        return terminal.rows;
      },
      get dropsSoftHyphens(): boolean {
        return currentOptions().dropsSoftHyphens;
      },
      widthOf: (codePoint) => emulator.widthOf(codePoint),
    });

    const reply = (data: string): void => void (this.replies += data);
    terminal.onData(reply);
    emulator.onColourRequest((requests) => reply(this.state.colours.handle(requests)));
    answerQueries({ ...this.state, terminal, options: currentOptions }, reply);
    terminal.onTitleChange((title) => listener.handleTitle(title));
    for (const command of [9, 99, 777] as const) {
      terminal.parser.registerOscHandler(command, (data) => {
        if (!isNotification(command, data)) return false;
        reply(listener.handleNotification?.(command, data) ?? '');
        return true;
      });
    }
    terminal.parser.registerEscHandler({ final: 'c' }, () => {
      marks.clear();
      return false;
    });
    this.configure(options);
  }

  /** How many lines a tab holds before the oldest scrolls out. The alternate buffer pushes none out. */
  get capacity(): { lines: number; cells: number } {
    const { rows, cols, buffer } = this.emulator.terminal;
    const lines = this.options.scrollbackLines + rows;
    return { lines: buffer.active.type === 'normal' ? lines : Infinity, cells: lines * cols };
  }

  get size(): Size {
    return { columns: this.emulator.terminal.cols, rows: this.emulator.terminal.rows };
  }

  get reportsFocus(): boolean {
    return this.emulator.terminal.modes.sendFocusMode;
  }

  /** The program wants mouse reports in the old byte encoding. */
  get wantsLegacyMouse(): boolean {
    return this.emulator.mouseEncoding === 'DEFAULT' && this.emulator.terminal.modes.mouseTrackingMode !== 'none';
  }

  /** Parses the first few milliseconds' worth of `data`. The slice says how much that was. */
  write(data: string): Slice {
    const slice = this.scanner.scan(data);
    try {
      this.emulator.parse(slice.forScreen);
    } catch (error) {
      this.listener.handleError(`xterm.js failed on some output: ${describeError(error)}`);
    }
    if (this.replies) this.listener.handleReply(this.replies);
    this.replies = '';

    this.writtenSinceTrim += slice.consumed + slice.cost;
    if (!this.hasTab && this.writtenSinceTrim > Math.max(this.options.scrollbackMaxBytes, MIN_TRIM_INTERVAL)) {
      this.trim();
    }
    return slice;
  }

  resize(size: Size): void {
    this.emulator.terminal.resize(size.columns, size.rows);
  }

  configure(options: ScreenOptions): void {
    this.options = options;
    this.state.colours.theme = options.theme;
    this.emulator.configure(options);
  }

  /**
   * A tab knows only the limit in lines. While there is one, the screen keeps all that the tab does,
   * so that a repaint can stand in for any output.
   */
  setHasTab(hasTab: boolean): void {
    this.hasTab = hasTab;
    this.trim();
  }

  /** All that the screen holds, for a tab in any state that will be sent later slices. */
  repaint(): Repaint {
    const { body, tail } = repaint(this.state, 0);
    // The editor splits a write at each shell mark, and would otherwise draw the frames in between.
    const release = this.emulator.terminal.modes.synchronizedOutputMode ? '' : `${CSI}?2026l`;
    return { body: `${blank(this.emulator)}${CSI}?2026h${this.state.colours.restore()}${body}${release}`, tail };
  }

  /** The bounded history and the screen, for a terminal that will be sent later raw output. */
  replay(): string {
    const { body, tail } = repaint(this.state, this.firstRow());
    return body + tail + this.scanner.pending;
  }

  text(): string {
    return this.history.text(this.firstRow());
  }

  /** The last lines with text on the screen that is showing. */
  lastLines(count: number): string[] {
    const { buffer, rows } = this.emulator.terminal;
    const lines: string[] = [];
    for (let y = 0; y < rows; y++) {
      const row = buffer.active.getLine(buffer.active.baseY + y);
      lines.push((row?.isWrapped ? (lines.pop() ?? '') : '') + (row?.translateToString(true) ?? ''));
    }
    const withText = lines.map((line) => line.trimEnd()).filter(Boolean);
    return withText.slice(Math.max(withText.length - count, 0));
  }

  transcript(fromLine = 0): Promise<Transcript> {
    const text = this.text().split('\n').slice(fromLine).join('\n');
    return Promise.resolve({ firstLine: fromLine, oldestLine: 0, screenLine: 0, text, commands: [] });
  }

  async search(query: string, limit: number): Promise<SearchResult> {
    return search(await this.transcript(), query, limit);
  }

  clear(): void {
    this.history.clear(this.state.marks.prompt);
  }

  dispose(): void {
    this.emulator.terminal.dispose();
  }

  private firstRow(): number {
    return this.history.firstRowWithin(this.options.scrollbackMaxBytes);
  }

  private trim(): void {
    this.writtenSinceTrim = 0;
    this.history.dropRowsBefore(this.firstRow());
  }
}

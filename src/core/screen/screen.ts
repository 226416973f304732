import { describeError } from '../base/errors';
import type { Size } from '../base/size';
import { FastPath } from './history/fast-path';
import { History } from './history/history';
import { Reader } from './history/reader';
import type { Snapshot } from './history/transcript';
import { Colours } from './colours';
import { type CommandEvent, Commands } from './commands';
import { ALTERNATE_BUFFER_MODES, ENTER_ALTERNATE, LEAVE_ALTERNATE, Mode, resetMode, setMode } from './controls';
import { Links } from './links';
import { Marks } from './marks';
import { ExtraModes } from './modes';
import { type ScreenOptions, usesConpty } from './options';
import { answerQueries } from './queries';
import { blank, type Repaint, repaint, type ScreenState } from './repaint';
import { Scanner, type Slice } from './scanner';
import { ESC, isNotification } from './sequences';
import { Emulator } from './xterm';

const ENTERS_ALTERNATE = new RegExp(`${ESC}\\[\\?(\\d*;)*0*(${ALTERNATE_BUFFER_MODES.join('|')})(;\\d*)*h`);

export interface ScreenListener {
  /** The answers to a program's queries, for its input. */
  handleReply(data: string): void;
  handleTitle(title: string): void;
  handleCommand(event: CommandEvent): void;
  /** Gets the raw payload of an OSC that asks for attention. What it returns is a reply to the program. */
  handleNotification(command: 9 | 99 | 777, data: string): string | undefined;
  handleError(message: string): void;
}

/** The truth about what a session looks like. A tab is a disposable copy of it. */
export class Screen {
  /** The last resize did something here that a tab does not do by itself, so a tab needs a repaint. */
  needsRepaintAfterResize = false;
  readonly reader = new Reader(() => this.snapshot());
  private readonly state: ScreenState;
  private readonly emulator: Emulator;
  private readonly history: History;
  private readonly commands: Commands;
  private readonly scanner: Scanner;
  private readonly fastPath: FastPath;
  private replies = '';
  private isAlternateTooTall = false;

  constructor(
    size: Size,
    private options: ScreenOptions,
    private readonly listener: ScreenListener,
  ) {
    const currentOptions = (): ScreenOptions => this.options;
    const links = new Links();
    const emulator = (this.emulator = new Emulator(size, links));
    const { terminal } = emulator;
    this.commands = new Commands(
      (event) => listener.handleCommand(event),
      () => this.history.oldestLine,
    );
    const marks = new Marks(terminal, this.commands, (row) => this.history.lineOfRow(row));
    this.state = { emulator, links, marks, colours: new Colours(), modes: new ExtraModes(terminal) };
    this.history = new History(this.state, currentOptions);
    this.fastPath = new FastPath(emulator, this.history, (output) => this.parse(output));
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
        reply(listener.handleNotification(command, data) ?? '');
        return true;
      });
    }
    this.configure(options);
  }

  /** While this is set, what a program erases stays in the text that `reader` gives, but not in a repaint. */
  get keepsErased(): boolean {
    return this.history.keepsErased;
  }

  set keepsErased(keepsErased: boolean) {
    this.history.keepsErased = keepsErased;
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

  get cursorColumn(): number {
    this.fastPath.flush();
    return this.emulator.buffers.active.x;
  }

  get isAlternate(): boolean {
    return this.emulator.terminal.buffer.active.type === 'alternate';
  }

  get reportsFocus(): boolean {
    return this.emulator.terminal.modes.sendFocusMode;
  }

  get takesBracketedPaste(): boolean {
    return this.emulator.terminal.modes.bracketedPasteMode;
  }

  /** The program wants mouse reports in the old byte encoding. */
  get wantsLegacyMouse(): boolean {
    return this.emulator.mouseEncoding === 'DEFAULT' && this.emulator.terminal.modes.mouseTrackingMode !== 'none';
  }

  /** Takes the first few milliseconds' worth of `data`. The slice says how much that was. */
  write(data: string): Slice {
    const slice = this.scanner.scan(data);
    // Switching buffers has a cost, so a flood is not searched for it.
    if (this.isAlternateTooTall && slice.cost > 0) this.renewAlternateBuffer(slice);
    if (this.history.needsTime) {
      this.fastPath.flush();
      this.history.noteTime();
    }
    this.fastPath.write(slice.forScreen);
    if (this.replies) this.listener.handleReply(this.replies);
    this.replies = '';
    return slice;
  }

  resize(size: Size): void {
    this.fastPath.flush();
    const { normal, active } = this.emulator.buffers;
    this.isAlternateTooTall ||= size.rows < this.size.rows && active === normal;
    this.needsRepaintAfterResize = this.history.resize(size) || usesConpty(this.options);
  }

  configure(options: ScreenOptions): void {
    this.fastPath.flush();
    this.options = options;
    this.state.colours.theme = options.theme;
    this.emulator.configure(options);
  }

  /** A tab's history is bounded in rows, not bytes. While there is a tab, the screen keeps at least what it does. */
  setHasTab(hasTab: boolean): void {
    this.fastPath.flush();
    this.history.setHasTab(hasTab);
  }

  /** The screen and as much history as a tab holds, for a tab in any state that will be sent later slices. */
  repaint(hasHistory = true): Repaint {
    this.fastPath.flush();
    // A repainted tab has no hidden columns, and must agree with the screen afterwards.
    this.emulator.dropHiddenColumns();
    const noHistory = { archived: '', firstRow: this.emulator.buffers.normal.ybase, rows: 0 };
    const { body, tail } = repaint(this.state, hasHistory ? this.history.forTab() : noHistory);
    // The editor splits a write at each shell mark, and would otherwise draw the frames in between.
    const hold = setMode(Mode.SynchronizedOutput);
    const release = this.emulator.terminal.modes.synchronizedOutputMode ? '' : resetMode(Mode.SynchronizedOutput);
    return { body: blank(this.emulator) + hold + this.state.colours.restore() + body + release, tail };
  }

  /** The bounded history and the screen, for a blank terminal that will be sent later raw output. */
  replay(): string {
    this.fastPath.flush();
    const { body, tail } = repaint(this.state, this.history.forReplay());
    return body + tail + this.scanner.pending;
  }

  /** The last lines with text on the screen that is showing. */
  lastLines(count: number): string[] {
    this.fastPath.flush();
    const { active } = this.emulator.buffers;
    const lines = this.history.textOf(active, active.ybase).split('\n');
    const withText = lines.map((line) => line.trimEnd()).filter(Boolean);
    return withText.slice(Math.max(withText.length - count, 0));
  }

  clear(): void {
    this.fastPath.flush();
    this.history.clear();
  }

  dispose(): void {
    this.emulator.terminal.dispose();
  }

  private parse(output: string): void {
    try {
      this.emulator.parse(output);
    } catch (error) {
      this.listener.handleError(`xterm.js failed on some output: ${describeError(error)}`);
    }
  }

  /**
   * xterm.js 6.0 does not shrink an alternate buffer that is not showing, which then scrolls into rows that
   * nobody sees. Leaving the buffer renews it, so the screen and the tab enter and leave it before its next use.
   */
  private renewAlternateBuffer(slice: Slice): void {
    if (!ENTERS_ALTERNATE.test(slice.forScreen)) return;
    this.isAlternateTooTall = false;
    const renewed = `${ENTER_ALTERNATE}${LEAVE_ALTERNATE}$&`;
    slice.forScreen = slice.forScreen.replace(ENTERS_ALTERNATE, renewed);
    slice.forTab = slice.forTab.replace(ENTERS_ALTERNATE, renewed);
  }

  private snapshot(): Snapshot {
    this.fastPath.flush();
    const { archived, recent } = this.history.contents();
    const blocks = [...archived, ...recent];
    const { firstLine, lineEnds } = blocks[blocks.length - 1];
    const lineOfRow = (row: number): number => this.history.lineOfRow(row);
    const commands = this.commands.within(blocks[0].firstLine, firstLine + lineEnds - 1, lineOfRow);
    // A resize can pull any of the emulator's rows back onto the screen.
    return { blocks, screenLine: recent[0].firstLine, commands };
  }
}

// Wraps headless xterm.js, whose public API cannot show most of what a repaint must restore. The private parts
// that we use are declared here and in cells.ts. test/core/screen/xterm.test.ts fails when an upgrade moves them.

import { Unicode11Addon } from '@xterm/addon-unicode11';
import { Terminal } from '@xterm/headless';
import type { Size } from '../base/size';
import type { Extended, Row } from './cells';
import { designateCharset } from './controls';
import type { Link, Links } from './links';
import { type Rgb, type ScreenOptions, usesConpty } from './options';
import { Code } from './sequences';

/** The rows of history that the emulator holds as cells. Older ones are archived. A resize can bring these back. */
export const RECENT_ROWS = 128;

export type Charset = Record<string, string | undefined> | undefined;

export interface RowBuffer {
  x: number;
  y: number;
  /** How many rows of history are above the screen. */
  ybase: number;
  /** The top row of the viewport, which here is always the screen's. */
  ydisp: number;
  scrollTop: number;
  scrollBottom: number;
  tabs: Record<number, boolean | undefined>;
  savedX: number;
  /** Counted from the top of the history, not of the screen. */
  savedY: number;
  savedCurAttrData: { fg: number; bg: number };
  savedCharset: Charset;
  /** A ring of the history's rows and then the screen's. */
  lines: {
    length: number;
    isFull: boolean;
    get(index: number): Row | undefined;
    set(index: number, row: Row | undefined): void;
    push(row: Row): void;
    trimStart(count: number): void;
  };
  getBlankLine(): Row;
  getNullCell(): unknown;
}

export interface Charsets {
  sets: Charset[];
  level: number;
}

/** What newer editors save along with the cursor. */
export interface SavedModes extends Charsets {
  origin: boolean;
  wraparound: boolean;
}

export const ColourAction = { Report: 0, Set: 1, Restore: 2 } as const;

export interface ColourRequest {
  type: (typeof ColourAction)[keyof typeof ColourAction];
  index?: number;
  color?: Rgb;
}

interface CharsetService {
  charset: Charset;
  glevel: number;
  _charsets: Charset[];
  setgCharset(slot: number, charset: Charset): void;
  setgLevel(level: number): void;
}

export interface Attributes {
  fg: number;
  bg: number;
  extended: Extended;
  clone(): Attributes;
}

/** The numbers in a control sequence. */
interface Parameters {
  params: Int32Array;
  clone(): Parameters;
  reset(): void;
  addParam(value: number): void;
  addSubParam(value: number): void;
  addDigit(digit: number): void;
}

interface Core {
  buffers: { normal: RowBuffer; alt: RowBuffer; active: RowBuffer };
  coreService: {
    isCursorHidden: boolean;
    decPrivateModes: { origin: boolean; wraparound: boolean; cursorStyle?: string; cursorBlink?: boolean };
  };
  coreMouseService: { activeEncoding: 'DEFAULT' | 'SGR' | 'SGR_PIXELS' };
  unicodeService: { wcwidth(codePoint: number): number };
  _bufferService: { scroll(eraseAttributes: unknown, isWrapped?: boolean): void };
  _charsetService: CharsetService;
  _oscLinkService: { registerLink(link: Link): number };
  _inputHandler: {
    _parser: { precedingJoinState: number; _params: Parameters; reset(): void };
    _windowTitle: string;
    _iconName: string;
    getAttrData(): Attributes;
    charAttributes(parameters: Parameters): boolean;
    parse(data: string): void;
    saveCursor(): boolean;
    restoreCursor(): boolean;
    onColor(listener: (requests: ColourRequest[]) => void): unknown;
  };
}

/** What the parser remembers of the last character that it printed. */
const JoinState = { Width: 0b110, WidthShift: 1 } as const;

const { Zero, Colon, Semicolon } = Code;

let designators: Map<Charset, string> | undefined;

/** The letter that selects a character set, learnt by trying each on a scratch terminal. */
export function designatorOf(charset: Charset): string {
  if (!charset) return 'B';
  if (!designators) {
    const scratch = new Terminal({ cols: 2, rows: 1 });
    const core = coreOf(scratch);
    designators = new Map();
    for (const letter of '0A4CRQKYEZH=') {
      core._inputHandler.parse(designateCharset(0, letter));
      designators.set(core._charsetService.charset, letter);
    }
    scratch.dispose();
  }
  return designators.get(charset) ?? 'B';
}

function coreOf(terminal: Terminal): Core {
  return (terminal as unknown as { _core: Core })._core;
}

/** Follows SGR sequences with xterm.js's own code, on a copy of a terminal's pen. */
export class StyleReader {
  readonly pen: Attributes;
  private readonly parameters: Parameters;
  private readonly handler: Core['_inputHandler'];

  constructor(handler: Core['_inputHandler']) {
    this.pen = handler.getAttrData().clone();
    this.parameters = handler._parser._params.clone();
    this.handler = Object.assign(Object.create(handler) as Core['_inputHandler'], { _curAttrData: this.pen });
  }

  get firstParameter(): number {
    return this.parameters.params[0];
  }

  /** Reads the parameters of a control sequence from `start` on, and returns the index after them. */
  readParameters(output: string, start: number): number {
    const { parameters } = this;
    parameters.reset();
    parameters.addParam(0);
    for (let index = start; ; index++) {
      const code = output.charCodeAt(index);
      if (code >= Zero && code < Colon) parameters.addDigit(code - Zero);
      else if (code === Semicolon) parameters.addParam(0);
      else if (code === Colon) parameters.addSubParam(-1);
      else return index;
    }
  }

  /** Takes the parameters last read as those of SGR. */
  applyParameters(): void {
    this.handler.charAttributes(this.parameters);
  }
}

/** Headless xterm.js, set up to behave like the editor's, with its hidden state in view. */
export class Emulator {
  readonly terminal: Terminal;
  private readonly core: Core;
  private readonly savedModes = new WeakMap<RowBuffer, SavedModes>();
  private savesModes = false;

  constructor(size: Size, links: Links) {
    this.terminal = new Terminal({
      cols: size.columns,
      rows: size.rows,
      allowProposedApi: true,
      scrollback: RECENT_ROWS,
      // xterm.js's log messages quote the output.
      logLevel: 'off',
      windowOptions: { getWinSizePixels: true, getCellSizePixels: true, getWinSizeChars: true },
    });
    this.terminal.loadAddon(new Unicode11Addon());
    this.core = coreOf(this.terminal);
    // xterm.js's own link table adds a scroll listener per link and frees none that stay on one row.
    this.core._oscLinkService.registerLink = (link): number => links.register(link);
    this.saveModesWithCursor();
    this.guardEraseAbove();
  }

  configure(options: ScreenOptions): void {
    this.savesModes = options.savesModes;
    this.terminal.unicode.activeVersion = options.unicodeVersion;
    this.terminal.options = {
      tabStopWidth: options.tabStopWidth,
      scrollOnEraseInDisplay: options.scrollsOnErase,
      // ConPTY reprints its screen after a resize, over any history that a taller screen had pulled back.
      windowsPty: usesConpty(options) ? { backend: 'conpty' } : {},
      // On Windows no shell redraws its line after a resize, as readline does.
      reflowCursorLine: usesConpty(options),
    };
  }

  /** Parses at once. `Terminal.write` would queue, and the state would lag behind the output. */
  parse(data: string): void {
    try {
      this.core._inputHandler.parse(data);
    } catch (error) {
      this.core._inputHandler._parser.reset();
      throw error;
    }
  }

  get buffers(): Core['buffers'] {
    return this.core.buffers;
  }

  get pen(): Attributes {
    return this.core._inputHandler.getAttrData();
  }

  get cursor(): { hidden: boolean; style?: string; blinks?: boolean } {
    const { isCursorHidden, decPrivateModes } = this.core.coreService;
    return { hidden: isCursorHidden, style: decPrivateModes.cursorStyle, blinks: decPrivateModes.cursorBlink };
  }

  get mouseEncoding(): Core['coreMouseService']['activeEncoding'] {
    return this.core.coreMouseService.activeEncoding;
  }

  get charsets(): Charsets & { current: Charset } {
    const service = this.core._charsetService;
    return { sets: [...service._charsets], level: service.glevel, current: service.charset };
  }

  get titles(): { window: string; icon: string } {
    return { window: this.core._inputHandler._windowTitle, icon: this.core._inputHandler._iconName };
  }

  /** The width of the character that a combining character or a repeat would act on, or 0. */
  get joinableWidth(): number {
    return (this.core._inputHandler._parser.precedingJoinState & JoinState.Width) >> JoinState.WidthShift;
  }

  forkStyle(): StyleReader {
    return new StyleReader(this.core._inputHandler);
  }

  savedModesOf(buffer: RowBuffer): SavedModes {
    const sets = buffer.savedCharset ? [buffer.savedCharset] : [];
    return this.savedModes.get(buffer) ?? { sets, level: 0, origin: false, wraparound: true };
  }

  widthOf(codePoint: number): number {
    return this.core.unicodeService.wcwidth(codePoint);
  }

  hasScrollRegion(buffer: RowBuffer): boolean {
    return buffer.scrollTop > 0 || buffer.scrollBottom < this.terminal.rows - 1;
  }

  hasDefaultTabStops({ tabs }: RowBuffer): boolean {
    const { cols, options } = this.terminal;
    const width = options.tabStopWidth ?? 8;
    for (let x = 0; x < cols; x++) if (Boolean(tabs[x]) !== (x % width === 0)) return false;
    return true;
  }

  /** Calls `listener` just before the screen's top row scrolls into history, while a full ring still has its oldest. */
  onWillScrollIntoHistory(listener: () => void): void {
    const service = this.core._bufferService;
    const scroll = service.scroll.bind(service);
    service.scroll = (eraseAttributes, isWrapped): void => {
      const { normal, active } = this.buffers;
      if (active === normal && normal.scrollTop === 0) listener();
      scroll(eraseAttributes, isWrapped);
    };
  }

  /** Removes the normal buffer's oldest rows. The saved cursor keeps its place on the screen. */
  dropRows(count: number): void {
    if (count === 0) return;
    const buffer = this.buffers.normal;
    // The ring would hold on to the rows until it came round again.
    for (let index = 0; index < count; index++) buffer.lines.set(index, undefined);
    buffer.lines.trimStart(count);
    const fromHistory = Math.min(count, buffer.ybase);
    buffer.ydisp = buffer.ybase -= fromHistory;
    buffer.savedY -= fromHistory;
  }

  /** Leaves only these rows of the normal buffer, at the top of the screen. The cursor is on one of them. */
  keepRows(first: number, last: number): void {
    const buffer = this.buffers.normal;
    buffer.y += buffer.ybase - first;
    buffer.lines.length = last + 1;
    this.dropRows(first);
    while (buffer.lines.length < this.terminal.rows) buffer.lines.push(buffer.getBlankLine());
  }

  /** Resizes without losing a row, where xterm.js would drop those that overflow. `makeRoom` must drop them. */
  resize({ columns, rows }: Size, makeRoom: () => void): void {
    // A wide character can leave the last column of each row empty.
    const rowsPerOldRow = Math.ceil(this.terminal.cols / Math.max(columns - 1, 1));
    this.terminal.options.scrollback = Math.max(this.buffers.normal.lines.length * rowsPerOldRow, RECENT_ROWS);
    this.terminal.resize(columns, rows);
    makeRoom();
    this.terminal.options.scrollback = RECENT_ROWS;
  }

  /** xterm.js 6.0 does not narrow the alternate buffer's rows, and deleting a character pulls their hidden ends in. */
  dropHiddenColumns(): void {
    const { alt } = this.buffers;
    for (let row = 0; row < alt.lines.length; row++) alt.lines.get(row)?.resize(this.terminal.cols, alt.getNullCell());
  }

  onColourRequest(listener: (requests: ColourRequest[]) => void): void {
    this.core._inputHandler.onColor(listener);
  }

  private saveModesWithCursor(): void {
    const handler = this.core._inputHandler;
    const save = handler.saveCursor.bind(handler);
    const restore = handler.restoreCursor.bind(handler);
    handler.saveCursor = (): boolean => {
      const { origin, wraparound } = this.core.coreService.decPrivateModes;
      const { sets, level } = this.charsets;
      if (this.savesModes) this.savedModes.set(this.buffers.active, { sets, level, origin, wraparound });
      return save();
    };
    handler.restoreCursor = (): boolean => {
      if (!this.savesModes) return restore();
      const { sets, level, origin, wraparound } = this.savedModesOf(this.buffers.active);
      Object.assign(this.core.coreService.decPrivateModes, { origin, wraparound });
      restore();
      sets.forEach((charset, slot) => this.core._charsetService.setgCharset(slot, charset));
      this.core._charsetService.setgLevel(level);
      return true;
    };
  }

  /** `CSI 1 J` in the bottom right corner touches the row below the last, and throws if there is none. */
  private guardEraseAbove(): void {
    for (const prefix of [undefined, '?']) {
      this.terminal.parser.registerCsiHandler({ prefix, final: 'J' }, () => {
        const buffer = this.buffers.active;
        if (!buffer.lines.get(this.terminal.rows)) buffer.lines.set(this.terminal.rows, buffer.getBlankLine());
        return false;
      });
    }
  }
}

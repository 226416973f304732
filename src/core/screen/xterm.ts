// The one module that reaches into xterm.js. Its public API cannot show most of what a repaint must
// restore. test/core/screen/xterm.test.ts fails when an upgrade moves any of this.

import { Unicode11Addon } from '@xterm/addon-unicode11';
import { Terminal } from '@xterm/headless';
import type { Size } from '../base/size';
import type { Link, Links } from './links';
import type { Rgb, ScreenOptions } from './options';

// A cell is three 32-bit words: content, foreground and background.
export const CELL_WORDS = 3;
export const Content = { CodePoint: 0x1fffff, Combined: 0x200000, Any: 0x3fffff, WidthShift: 22 } as const;
export const Colour = { Mode: 0x3000000, P16: 0x1000000, P256: 0x2000000, Any: 0x3ffffff } as const;
export const Fg = {
  Inverse: 0x4000000,
  Bold: 0x8000000,
  Underline: 0x10000000,
  Blink: 0x20000000,
  Invisible: 0x40000000,
  Strikethrough: 0x80000000,
} as const;
export const Bg = {
  Italic: 0x4000000,
  Dim: 0x8000000,
  Extended: 0x10000000,
  Protected: 0x20000000,
  Overline: 0x40000000,
} as const;

export interface Extended {
  /** The underline's colour, and its style in bits 26 to 28. */
  _ext: number;
  urlId: number;
}

export interface Line {
  length: number;
  isWrapped: boolean;
  _data: Uint32Array;
  _extendedAttrs: Record<number, Extended | undefined>;
  getString(x: number): string;
  translateToString(trimRight?: boolean, start?: number, end?: number): string;
}

export type Charset = Record<string, string | undefined> | undefined;

export interface Buffer {
  x: number;
  y: number;
  ybase: number;
  ydisp: number;
  scrollTop: number;
  scrollBottom: number;
  tabs: Record<number, boolean | undefined>;
  savedX: number;
  /** Counted from the top of the history, not of the screen. */
  savedY: number;
  savedCurAttrData: { fg: number; bg: number };
  savedCharset: Charset;
  lines: {
    length: number;
    isFull: boolean;
    get(index: number): Line | undefined;
    set(index: number, line: Line | undefined): void;
    push(line: Line): void;
    trimStart(count: number): void;
  };
  getBlankLine(): Line;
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

export interface ColourRequest {
  /** 0 asks, 1 sets, 2 restores. */
  type: 0 | 1 | 2;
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

interface Core {
  buffers: { normal: Buffer; alt: Buffer; active: Buffer };
  coreService: {
    isCursorHidden: boolean;
    decPrivateModes: { origin: boolean; wraparound: boolean; cursorStyle?: string; cursorBlink?: boolean };
  };
  coreMouseService: { activeEncoding: 'DEFAULT' | 'SGR' | 'SGR_PIXELS' };
  unicodeService: { wcwidth(codePoint: number): number };
  _charsetService: CharsetService;
  _oscLinkService: { registerLink(link: Link): number };
  _inputHandler: {
    _parser: { precedingJoinState: number; reset(): void };
    _windowTitle: string;
    _iconName: string;
    getAttrData(): { fg: number; bg: number; extended: Extended };
    parse(data: string): void;
    saveCursor(): boolean;
    restoreCursor(): boolean;
    onColor(listener: (requests: ColourRequest[]) => void): unknown;
  };
}

let designators: Map<Charset, string> | undefined;

/** The letter that selects a character set, learnt by trying each on a scratch terminal. */
export function designatorOf(charset: Charset): string {
  if (!charset) return 'B';
  if (!designators) {
    const scratch = new Terminal({ cols: 2, rows: 1 });
    const core = coreOf(scratch);
    designators = new Map();
    for (const letter of '0A4CRQKYEZH=') {
      core._inputHandler.parse(`\x1b(${letter}`);
      designators.set(core._charsetService.charset, letter);
    }
    scratch.dispose();
  }
  return designators.get(charset) ?? 'B';
}

function coreOf(terminal: Terminal): Core {
  return (terminal as unknown as { _core: Core })._core;
}

export function textOf(line: Line, x: number): string {
  const content = line._data[x * CELL_WORDS];
  return content & Content.Combined ? line.getString(x) : String.fromCodePoint(content & Content.CodePoint);
}

export function cellsOf(line: Line): Uint32Array {
  return line._data;
}

/** A cell's underline and link, if it has either. */
export function extendedOf(line: Line, x: number): Extended | undefined {
  return line._data[x * CELL_WORDS + 2] & Bg.Extended ? line._extendedAttrs[x] : undefined;
}

export function underlineOf(extended: Extended | undefined): number {
  return (extended?._ext ?? 0) & 0x1fffffff;
}

/** Headless xterm.js, set up to behave like the editor's, with its hidden state in view. */
export class Emulator {
  readonly terminal: Terminal;
  private readonly core: Core;
  private readonly savedModes = new WeakMap<Buffer, SavedModes>();
  private savesModes = false;

  constructor(size: Size, links: Links) {
    this.terminal = new Terminal({
      cols: size.columns,
      rows: size.rows,
      allowProposedApi: true,
      // Its messages quote the output.
      logLevel: 'off',
      windowOptions: { getWinSizePixels: true, getCellSizePixels: true, getWinSizeChars: true },
    });
    this.terminal.loadAddon(new Unicode11Addon());
    this.core = coreOf(this.terminal);
    // Its own link table adds a scroll listener per link and frees none that stay on one row.
    this.core._oscLinkService.registerLink = (link): number => links.register(link);
    this.saveModesWithCursor();
    this.guardEraseAbove();
  }

  configure(options: ScreenOptions): void {
    this.savesModes = options.savesModes;
    this.terminal.unicode.activeVersion = options.unicodeVersion;
    this.terminal.options = {
      scrollback: options.scrollbackLines,
      tabStopWidth: options.tabStopWidth,
      scrollOnEraseInDisplay: options.scrollsOnErase,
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

  get pen(): { fg: number; bg: number; extended: Extended } {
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

  /** The width of the character that a combining mark or a repeat would act on, or 0. */
  get joinableWidth(): number {
    return (this.core._inputHandler._parser.precedingJoinState >> 1) & 3;
  }

  savedModesOf(buffer: Buffer): SavedModes {
    const sets = buffer.savedCharset ? [buffer.savedCharset] : [];
    return this.savedModes.get(buffer) ?? { sets, level: 0, origin: false, wraparound: true };
  }

  widthOf(codePoint: number): number {
    return this.core.unicodeService.wcwidth(codePoint);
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

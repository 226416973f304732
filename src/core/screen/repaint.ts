import type { Colours } from './colours';
import { setKeyboardFlags } from './keyboard';
import type { Links } from './links';
import type { Marks } from './marks';
import type { ExtraModes } from './modes';
import { Painter } from './painter';
import { Pen } from './pen';
import { CSI, ESC, NOTHING, OSC, ST } from './sequences';
import {
  type Buffer,
  CELL_WORDS,
  cellsOf,
  type Charsets,
  Content,
  designatorOf,
  type Emulator,
  type Line,
  textOf,
} from './xterm';

export interface ScreenState {
  emulator: Emulator;
  links: Links;
  marks: Marks;
  colours: Colours;
  modes: ExtraModes;
}

/** What turns a blank terminal into a copy of a screen. */
export interface Repaint {
  body: string;
  /** Prints the last character again, so that a mark or a repeat can follow. Nothing may come after it. */
  tail: string;
}

// Unlike 1049, this leaves the saved cursor alone.
const ENTER_ALTERNATE = `${CSI}?1047h`;
const LEAVE_ALTERNATE = `${CSI}?1047l`;
const MOUSE_MODES = { none: 0, x10: 9, vt200: 1000, drag: 1002, any: 1003 };
const MOUSE_ENCODINGS = { DEFAULT: 0, SGR: 1006, SGR_PIXELS: 1016 };
const CURSOR_STYLES: Record<string, number> = { block: 2, underline: 4, bar: 6 };
const SHIFTS = ['\x0f', '\x0e', `${ESC}n`, `${ESC}o`];

/**
 * Makes a terminal as good as new. A full reset would be shorter, but it draws the empty screen at once,
 * and leaves the editor's command marks pointing at other rows.
 */
export function blank(emulator: Emulator): string {
  const resetBuffer = `${CSI}!p${CSI}H${CSI}${emulator.terminal.rows}M${CSI}J${CSI}3J${ESC}7`;
  const modes = `${CSI}?1000l${CSI}?1006l${CSI}20l`;
  const tabs = setTabStops(defaultTabStops(emulator));
  return ENTER_ALTERNATE + resetBuffer + LEAVE_ALTERNATE + resetBuffer + modes + tabs;
}

/** The order matters throughout: most steps move the cursor, and most modes change how cells print. */
export function repaint(state: ScreenState, firstRow: number): Repaint {
  const { emulator, colours, modes } = state;
  const { normal, alt, active } = emulator.buffers;
  const { keyboard } = modes;
  const painter = new Painter(emulator, new Pen(state.links));
  const marks = state.marks.repaint(firstRow);
  painter.write(colours.repaint() + titles(emulator) + marks.before);

  // The alternate buffer keeps its saved cursor and keyboard flags while it is not showing.
  let keyboardFlags = 0;
  if (hasSavedCursor(emulator, alt) || keyboard.hasParkedState) {
    painter.write(setKeyboardFlags(keyboard.parked.normal, 0) + ENTER_ALTERNATE);
    saveCursor(painter, emulator, alt, alt.savedY - alt.ybase);
    painter.write(keyboard.repaint('alternate', keyboard.parked.alternate, 0) + LEAVE_ALTERNATE);
    keyboardFlags = keyboard.parked.normal;
  }

  const savedRow = normal.savedY - normal.ybase;
  const savedIsOnScreen = savedRow >= 0 && savedRow < emulator.terminal.rows;
  if (!savedIsOnScreen && hasSavedCursor(emulator, normal)) saveOffScreen(painter, emulator, normal.savedY - firstRow);
  painter.paintRows(rowsOf(emulator, normal, firstRow), (index) => marks.byRow.get(index));
  if (savedIsOnScreen) saveCursor(painter, emulator, normal, savedRow);
  painter.write(marks.after + layout(emulator, normal));
  painter.write(keyboard.repaint('normal', active === alt ? keyboard.parked.normal : keyboard.flags, keyboardFlags));

  if (active === alt) {
    painter.write(painter.pen.reset() + moveTo(normal.x, normal.y) + ENTER_ALTERNATE);
    painter.paintRows(rowsOf(emulator, alt, alt.ybase), () => undefined);
    painter.write(layout(emulator, alt) + setKeyboardFlags(keyboard.flags, keyboard.parked.alternate));
  }

  placeCursor(painter, emulator);
  const { fg, bg, extended } = emulator.pen;
  painter.write(painter.pen.change(fg, bg, extended) + plainModes(emulator) + modes.repaint() + NOTHING);
  return { body: painter.finish(), tail: reprintLastCharacter(emulator) };
}

function rowsOf(emulator: Emulator, buffer: Buffer, firstRow: number): Line[] {
  const length = buffer.ybase + emulator.terminal.rows - firstRow;
  return Array.from({ length }, (_, index) => buffer.lines.get(firstRow + index) ?? buffer.getBlankLine());
}

function moveTo(x: number, y: number): string {
  return `${CSI}${Math.max(y, 0) + 1};${x + 1}H`;
}

function titles({ titles: { window, icon } }: Emulator): string {
  return (icon && `${OSC}1;${icon}${ST}`) + (window && `${OSC}2;${window}${ST}`);
}

function designate({ sets, level }: Charsets): string {
  const designations = sets.map((charset, slot) => `${ESC}${'()*+'[slot]}${designatorOf(charset)}`);
  return designations.join('') + (level ? SHIFTS[level] : '');
}

function hasSavedCursor(emulator: Emulator, buffer: Buffer): boolean {
  const { sets, level, origin, wraparound } = emulator.savedModesOf(buffer);
  const { fg, bg } = buffer.savedCurAttrData;
  return Boolean(buffer.savedX || buffer.savedY || fg || bg || sets.length || level || origin || !wraparound);
}

function saveCursor(painter: Painter, emulator: Emulator, buffer: Buffer, row: number): void {
  if (!hasSavedCursor(emulator, buffer)) return;
  const saved = emulator.savedModesOf(buffer);
  const { fg, bg } = buffer.savedCurAttrData;
  painter.write((saved.origin ? `${CSI}?6h` : '') + (saved.wraparound ? '' : `${CSI}?7l`) + designate(saved));
  painter.write(`${moveTo(buffer.savedX, row)}${painter.pen.change(fg, bg)}${ESC}7${painter.pen.reset()}`);
  painter.write(`${CSI}?6l${CSI}?7h${designate({ sets: saved.sets.map(() => undefined), level: 0 })}${SHIFTS[0]}`);
}

/** A saved row counts from the top of the history, and erasing the history does not renumber it. */
function saveOffScreen(painter: Painter, emulator: Emulator, row: number): void {
  const scrolls = row >= emulator.terminal.rows;
  if (scrolls) painter.write(`${CSI}H${'\n'.repeat(row)}`);
  saveCursor(painter, emulator, emulator.buffers.normal, row);
  if (scrolls) painter.write(`${CSI}3J`);
}

function columnsWhere({ terminal }: Emulator, isWanted: (x: number) => unknown): number[] {
  return Array.from({ length: terminal.cols }, (_, x) => x).filter(isWanted);
}

function defaultTabStops(emulator: Emulator): number[] {
  return columnsWhere(emulator, (x) => x % (emulator.terminal.options.tabStopWidth ?? 8) === 0);
}

function setTabStops(columns: number[]): string {
  return `${CSI}3g${columns.map((x) => `${CSI}${x + 1}G${ESC}H`).join('')}`;
}

/** Tab stops and the scroll region, of which each buffer has its own. */
function layout(emulator: Emulator, buffer: Buffer): string {
  const { terminal } = emulator;
  const stops = columnsWhere(emulator, (x) => buffer.tabs[x]);
  let output = stops.join() === defaultTabStops(emulator).join() ? '' : setTabStops(stops);
  if (buffer.scrollTop > 0 || buffer.scrollBottom < terminal.rows - 1) {
    output += `${CSI}${buffer.scrollTop + 1};${buffer.scrollBottom + 1}r`;
  }
  return output;
}

function moveToColumn(emulator: Emulator, x: number): string {
  const buffer = emulator.buffers.active;
  return moveTo(x, buffer.y - (emulator.terminal.modes.originMode ? buffer.scrollTop : 0));
}

function placeCursor(painter: Painter, emulator: Emulator): void {
  const { terminal, charsets } = emulator;
  const buffer = emulator.buffers.active;
  const origin = terminal.modes.originMode ? `${CSI}?6h` : '';
  // Restoring the cursor can put a character set in use that is no longer designated.
  const isRestored = charsets.current !== charsets.sets[charsets.level] && charsets.current === buffer.savedCharset;
  painter.write(painter.pen.reset());
  const selectCharsets = designate(charsets) + (isRestored ? `${ESC}8${CSI}m` : '');
  if (buffer.x < terminal.cols) {
    painter.write(origin + selectCharsets + moveToColumn(emulator, buffer.x));
  } else if (charsets.current) {
    passRightEdge(painter, emulator, origin);
    painter.write(designate(charsets));
  } else {
    painter.write(selectCharsets);
    passRightEdge(painter, emulator, origin);
  }
}

/** No sequence puts the cursor past the last column, where it waits to wrap. Only printing does. */
function passRightEdge(painter: Painter, emulator: Emulator, origin: string): void {
  const buffer = emulator.buffers.active;
  const line = buffer.lines.get(buffer.ybase + buffer.y) ?? buffer.getBlankLine();
  const lastColumn = emulator.terminal.cols - 1;
  const toLastColumn = moveToColumn(emulator, lastColumn);
  painter.write(origin + toLastColumn);
  const background = painter.erasedBackgroundOf(line);
  if (painter.reprintEnd(line, (x) => moveToColumn(emulator, x))) {
    // A stray combining mark there pushes it one further.
    if (buffer.x > lastColumn + 1) painter.write(`${NOTHING}\u0301`);
  } else if (background !== undefined) {
    painter.write(`${painter.pen.change(0, background)} ${CSI}1K`);
  } else if (buffer === emulator.buffers.normal) {
    // The cursor keeps its place when the buffers are switched.
    painter.write(`${ENTER_ALTERNATE}${moveTo(lastColumn, buffer.y)} ${LEAVE_ALTERNATE}`);
  }
}

function plainModes(emulator: Emulator): string {
  const { terminal, cursor } = emulator;
  const { modes } = terminal;
  const privateModes = [
    modes.applicationCursorKeysMode && 1,
    modes.reverseWraparoundMode && 45,
    modes.applicationKeypadMode && 66,
    MOUSE_MODES[modes.mouseTrackingMode],
    MOUSE_ENCODINGS[emulator.mouseEncoding],
    modes.sendFocusMode && 1004,
    modes.bracketedPasteMode && 2004,
    modes.synchronizedOutputMode && 2026,
  ];
  return [
    ...privateModes.map((mode) => mode && `${CSI}?${mode}h`),
    !modes.wraparoundMode && `${CSI}?7l`,
    modes.insertMode && `${CSI}4h`,
    terminal.options.convertEol && `${CSI}20h`,
    cursor.hidden && `${CSI}?25l`,
    cursor.style && `${CSI}${CURSOR_STYLES[cursor.style] - (cursor.blinks ? 1 : 0)} q`,
  ]
    .filter(Boolean)
    .join('');
}

function reprintLastCharacter(emulator: Emulator): string {
  const { joinableWidth: width, pen } = emulator;
  const buffer = emulator.buffers.active;
  const line = buffer.lines.get(buffer.ybase + buffer.y);
  const x = buffer.x - width;
  if (!width || !line || x < 0) return '';
  const [content, fg, bg] = cellsOf(line).subarray(x * CELL_WORDS);
  // The last character may not have fitted, and then this cell is an older one.
  if (!(content & Content.Any) || content >> Content.WidthShift !== width) return '';
  if (fg !== pen.fg >>> 0 || bg !== pen.bg >>> 0) return '';
  if (cellsOf(line)[(x - 1) * CELL_WORDS] >> Content.WidthShift === 2) return '';

  const text = textOf(line, x);
  const charset = emulator.charsets.current ?? {};
  const typed = Object.keys(charset).find((key) => charset[key]?.[0] === text[0]) ?? text[0];
  if ((charset[typed] ?? typed)[0] !== text[0]) return '';
  const makeRoom = emulator.terminal.modes.insertMode ? `${CSI}${width}P` : '';
  return moveToColumn(emulator, x) + makeRoom + typed + text.slice(1);
}

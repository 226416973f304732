// Writes the sequences that turn a blank terminal into a copy of a screen. Seeded property tests compare the two, with
// cuts anywhere, resizes and floods. No sequence can rebuild these states, which test/support/left-out.ts detects:
//
// - Half of a wide character, left by shifting or protecting the other half, comes back blank.
// - An underline or link that restoring the cursor hid comes back ended: xterm.js restores its flag without its value.
// - A character set in use after a restore, though no longer designated or saved (1.96), becomes the designated one.
// - A cursor outside the scroll region in origin mode comes back inside it.
// - A pending wrap after a blank last cell, on a partly filled row of the alternate screen, is lost.
// - In a terminal one row high, a wrapped row that is not full comes back unwrapped.
// - Empty cells in an archived line that wraps at another width, or is over 64 rows long, become spaces, or nothing at
//   the end of a row.

import { bgAt, Content, contentAt, erasedRunAt, fgAt, type Row, textAt } from './cells';
import type { Colours } from './colours';
import * as control from './controls';
import { cursorTo, ENTER_ALTERNATE, LEAVE_ALTERNATE, Mode, resetMode, setMode } from './controls';
import { setKeyboardFlags } from './keyboard';
import type { Links } from './links';
import type { Marks } from './marks';
import type { ExtraModes } from './modes';
import { Painter } from './painter';
import { Pen } from './pen';
import { NOTHING } from './sequences';
import { type Charsets, designatorOf, type Emulator, type RowBuffer } from './xterm';

export interface ScreenState {
  emulator: Emulator;
  links: Links;
  marks: Marks;
  colours: Colours;
  modes: ExtraModes;
}

/** The history that a repaint holds. */
export interface PaintedHistory {
  /** The lines older than the emulator's rows, as output that ends at the start of a blank row. */
  archived: string;
  /** The first of the emulator's rows to paint. */
  firstRow: number;
  /** How many rows of history the terminal has afterwards. */
  rows: number;
}

/** What turns a blank terminal into a copy of a screen. */
export interface Repaint {
  body: string;
  /** Prints the last character again, so that a combining character or a repeat can follow. It must come last. */
  tail: string;
}

const MOUSE_MODES = {
  none: 0,
  x10: Mode.MouseX10,
  vt200: Mode.MouseButtons,
  drag: Mode.MouseDrag,
  any: Mode.MouseMotion,
};
const MOUSE_ENCODINGS = { DEFAULT: 0, SGR: Mode.MouseSgr, SGR_PIXELS: Mode.MouseSgrPixels };
/** The blinking form of each is one less. */
const STEADY_CURSOR_SHAPES: Record<string, number> = { block: 2, underline: 4, bar: 6 };
const ANY_COMBINING_CHARACTER = '\u0301';

/**
 * Makes a terminal as good as new. A full reset would be shorter, but it draws the empty screen at once,
 * and leaves the editor's command marks pointing at other rows.
 */
export function blank(emulator: Emulator): string {
  const erase = control.deleteRows(emulator.terminal.rows) + control.ERASE_BELOW + control.ERASE_HISTORY;
  const resetBuffer = control.SOFT_RESET + control.CURSOR_HOME + erase + control.SAVE_CURSOR;
  const modes = resetMode(Mode.MouseButtons) + resetMode(Mode.MouseSgr) + control.NEWLINE_MODE_OFF;
  const tabs = setTabStops(defaultTabStops(emulator));
  return ENTER_ALTERNATE + resetBuffer + LEAVE_ALTERNATE + resetBuffer + modes + tabs;
}

/** The order matters throughout: most steps move the cursor, and most modes change how cells print. */
export function repaint(state: ScreenState, history: PaintedHistory): Repaint {
  const { emulator, colours, modes } = state;
  const { normal, alt, active } = emulator.buffers;
  const { keyboard } = modes;
  const painter = new Painter(emulator, new Pen(state.links));
  const marks = state.marks.repaint(history.firstRow);
  painter.write(colours.repaint() + titles(emulator) + marks.properties + marks.firstDirectory);

  // The alternate buffer keeps its saved cursor and keyboard flags while it is not showing.
  let keyboardFlags = 0;
  if (alt.savedY || hasSavedState(emulator, alt) || keyboard.hasParkedState) {
    painter.write(setKeyboardFlags(keyboard.parked.normal, 0) + ENTER_ALTERNATE);
    saveCursor(painter, emulator, alt, alt.savedY - alt.ybase);
    painter.write(keyboard.repaint('alternate', keyboard.parked.alternate, 0) + LEAVE_ALTERNATE);
    keyboardFlags = keyboard.parked.normal;
  }

  const savedY = normal.savedY - normal.ybase;
  const isSaved = savedY + history.rows > 0 || hasSavedState(emulator, normal);
  const isSavedOnScreen = savedY >= 0 && savedY < emulator.terminal.rows;
  if (isSaved && !isSavedOnScreen) saveOffScreen(painter, emulator, savedY + history.rows);
  // Archived prompts bring directories of their own.
  const above = history.archived && history.archived + marks.firstDirectory;
  painter.paintScreen(rowsOf(emulator, normal, history.firstRow), marks.byRow, above);
  if (isSaved && isSavedOnScreen) saveCursor(painter, emulator, normal, savedY);
  painter.write(marks.lastDirectory + layout(emulator, normal));
  painter.write(keyboard.repaint('normal', active === alt ? keyboard.parked.normal : keyboard.flags, keyboardFlags));

  if (active === alt) {
    painter.write(painter.pen.reset() + cursorTo(normal.x, normal.y) + ENTER_ALTERNATE);
    painter.paintScreen(rowsOf(emulator, alt, alt.ybase));
    painter.write(layout(emulator, alt) + setKeyboardFlags(keyboard.flags, keyboard.parked.alternate));
  }

  placeCursor(painter, emulator);
  const { fg, bg, extended } = emulator.pen;
  painter.write(painter.pen.change(fg, bg, extended) + plainModes(emulator) + modes.repaint() + NOTHING);
  return { body: painter.output, tail: reprintLastCharacter(emulator) };
}

function rowsOf(emulator: Emulator, buffer: RowBuffer, firstRow: number): Row[] {
  const length = buffer.ybase + emulator.terminal.rows - firstRow;
  return Array.from({ length }, (_, index) => buffer.lines.get(firstRow + index) ?? buffer.getBlankLine());
}

function titles({ titles: { window, icon } }: Emulator): string {
  return (icon && control.iconTitle(icon)) + (window && control.windowTitle(window));
}

function designate({ sets, level }: Charsets): string {
  const designations = sets.map((charset, slot) => control.designateCharset(slot, designatorOf(charset)));
  return designations.join('') + (level ? control.LOCKING_SHIFTS[level] : '');
}

/** Whether anything saved with the cursor, other than its row, differs from a new terminal's. */
function hasSavedState(emulator: Emulator, buffer: RowBuffer): boolean {
  const { sets, level, origin, wraparound } = emulator.savedModesOf(buffer);
  const { fg, bg } = buffer.savedCurAttrData;
  return Boolean(buffer.savedX || fg || bg || sets.length || level || origin || !wraparound);
}

function saveCursor(painter: Painter, emulator: Emulator, buffer: RowBuffer, y: number): void {
  const saved = emulator.savedModesOf(buffer);
  const { fg, bg } = buffer.savedCurAttrData;
  const modes = (saved.origin ? setMode(Mode.Origin) : '') + (saved.wraparound ? '' : resetMode(Mode.Autowrap));
  painter.write(modes + designate(saved) + cursorTo(buffer.savedX, y));
  painter.write(painter.pen.change(fg, bg) + control.SAVE_CURSOR + painter.pen.reset());
  const defaultCharsets = designate({ sets: saved.sets.map(() => undefined), level: 0 }) + control.LOCKING_SHIFTS[0];
  painter.write(resetMode(Mode.Origin) + setMode(Mode.Autowrap) + defaultCharsets);
}

/** xterm.js counts a saved `row` from the top of the history, and erasing the history does not renumber it. */
function saveOffScreen(painter: Painter, emulator: Emulator, row: number): void {
  const scrolls = row >= emulator.terminal.rows;
  if (scrolls) painter.write(control.CURSOR_HOME + '\n'.repeat(row));
  saveCursor(painter, emulator, emulator.buffers.normal, row);
  if (scrolls) painter.write(control.ERASE_HISTORY);
}

function columnsWhere({ terminal }: Emulator, isWanted: (x: number) => unknown): number[] {
  return Array.from({ length: terminal.cols }, (_, x) => x).filter(isWanted);
}

function defaultTabStops(emulator: Emulator): number[] {
  return columnsWhere(emulator, (x) => x % (emulator.terminal.options.tabStopWidth ?? 8) === 0);
}

function setTabStops(columns: number[]): string {
  return control.CLEAR_TAB_STOPS + columns.map((x) => control.cursorToColumn(x) + control.SET_TAB_STOP).join('');
}

/** Tab stops and the scroll region, of which each buffer has its own. */
function layout(emulator: Emulator, buffer: RowBuffer): string {
  const tabs = emulator.hasDefaultTabStops(buffer) ? '' : setTabStops(columnsWhere(emulator, (x) => buffer.tabs[x]));
  return tabs + (emulator.hasScrollRegion(buffer) ? control.scrollRegion(buffer.scrollTop, buffer.scrollBottom) : '');
}

/** Moves to a column of the cursor's row, also in origin mode. */
function moveInCursorRow(emulator: Emulator, x: number): string {
  const buffer = emulator.buffers.active;
  return cursorTo(x, buffer.y - (emulator.terminal.modes.originMode ? buffer.scrollTop : 0));
}

function placeCursor(painter: Painter, emulator: Emulator): void {
  const { terminal, charsets } = emulator;
  const buffer = emulator.buffers.active;
  const origin = terminal.modes.originMode ? setMode(Mode.Origin) : '';
  // Restoring the cursor can put a character set in use that is no longer designated.
  const isRestored = charsets.current !== charsets.sets[charsets.level] && charsets.current === buffer.savedCharset;
  painter.write(painter.pen.reset());
  const selectCharsets = designate(charsets) + (isRestored ? control.RESTORE_CURSOR + control.RESET_STYLE : '');
  if (buffer.x < terminal.cols) {
    painter.write(origin + selectCharsets + moveInCursorRow(emulator, buffer.x));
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
  const row = buffer.lines.get(buffer.ybase + buffer.y) ?? buffer.getBlankLine();
  const columns = emulator.terminal.cols;
  painter.write(origin + moveInCursorRow(emulator, columns - 1));
  if (painter.reprintEnd(row, (x) => moveInCursorRow(emulator, x))) {
    // A combining character with nothing to join pushes the cursor one further.
    if (buffer.x > columns) painter.write(NOTHING + ANY_COMBINING_CHARACTER);
  } else if (erasedRunAt(row, 0, columns) === columns) {
    painter.write(`${painter.pen.change(0, bgAt(row, 0))} ${control.ERASE_LEFT}`);
  } else if (buffer === emulator.buffers.normal) {
    // The cursor keeps its place when the buffers are switched, so print in the other one.
    painter.write(`${ENTER_ALTERNATE}${cursorTo(columns - 1, buffer.y)} ${LEAVE_ALTERNATE}`);
  }
}

function plainModes(emulator: Emulator): string {
  const { terminal, cursor } = emulator;
  const { modes } = terminal;
  const privateModes = [
    modes.applicationCursorKeysMode && Mode.ApplicationCursorKeys,
    modes.reverseWraparoundMode && Mode.ReverseWrap,
    modes.applicationKeypadMode && Mode.ApplicationKeypad,
    MOUSE_MODES[modes.mouseTrackingMode],
    MOUSE_ENCODINGS[emulator.mouseEncoding],
    modes.sendFocusMode && Mode.FocusReports,
    modes.bracketedPasteMode && Mode.BracketedPaste,
    modes.synchronizedOutputMode && Mode.SynchronizedOutput,
  ];
  return [
    ...privateModes.map((mode) => mode && setMode(mode)),
    !modes.wraparoundMode && resetMode(Mode.Autowrap),
    modes.insertMode && control.INSERT_MODE_ON,
    terminal.options.convertEol && control.NEWLINE_MODE_ON,
    cursor.hidden && resetMode(Mode.CursorVisible),
    cursor.style && control.cursorShape(STEADY_CURSOR_SHAPES[cursor.style] - (cursor.blinks ? 1 : 0)),
  ]
    .filter(Boolean)
    .join('');
}

function reprintLastCharacter(emulator: Emulator): string {
  const { joinableWidth: width, pen } = emulator;
  const buffer = emulator.buffers.active;
  const row = buffer.lines.get(buffer.ybase + buffer.y);
  const x = buffer.x - width;
  if (!width || !row || x < 0) return '';
  const content = contentAt(row, x);
  // The last character may not have fitted, and then this cell is an older one.
  if (!(content & Content.Any) || content >> Content.WidthShift !== width) return '';
  if (fgAt(row, x) !== pen.fg >>> 0 || bgAt(row, x) !== pen.bg >>> 0) return '';
  if (contentAt(row, x - 1) >> Content.WidthShift === 2) return '';

  const text = textAt(row, x);
  const charset = emulator.charsets.current ?? {};
  const typed = Object.keys(charset).find((key) => charset[key]?.[0] === text[0]) ?? text[0];
  if ((charset[typed] ?? typed)[0] !== text[0]) return '';
  const makeRoom = emulator.terminal.modes.insertMode ? control.deleteCells(width) : '';
  return moveInCursorRow(emulator, x) + makeRoom + typed + text.slice(1);
}

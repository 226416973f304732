// The escape sequences that a repaint is made of, each with its mnemonic. Rows and columns count from 0.

import { CSI, ESC, OSC, ST } from './sequences';

/** DEC private modes. */
export const Mode = {
  ApplicationCursorKeys: 1,
  Origin: 6,
  Autowrap: 7,
  MouseX10: 9,
  CursorBlink: 12,
  CursorVisible: 25,
  ReverseWrap: 45,
  ApplicationKeypad: 66,
  MouseButtons: 1000,
  MouseDrag: 1002,
  MouseMotion: 1003,
  FocusReports: 1004,
  MouseSgr: 1006,
  MouseSgrPixels: 1016,
  /** Unlike mode 1049, it leaves the saved cursor alone. */
  AlternateBuffer: 1047,
  BracketedPaste: 2004,
  SynchronizedOutput: 2026,
  ColourSchemeUpdates: 2031,
  Win32Input: 9001,
} as const;

/** Every mode that switches to the alternate buffer. */
export const ALTERNATE_BUFFER_MODES = [47, 1047, 1049];

/** DECSET */
export const setMode = (mode: number): string => `${CSI}?${mode}h`;
/** DECRST */
export const resetMode = (mode: number): string => `${CSI}?${mode}l`;
export const ENTER_ALTERNATE = setMode(Mode.AlternateBuffer);
export const LEAVE_ALTERNATE = resetMode(Mode.AlternateBuffer);
/** SM with IRM */
export const INSERT_MODE_ON = `${CSI}4h`;
/** SM and RM with LNM, which makes a line feed return the carriage too. */
export const NEWLINE_MODE_ON = `${CSI}20h`;
export const NEWLINE_MODE_OFF = `${CSI}20l`;
/** DECSTR */
export const SOFT_RESET = `${CSI}!p`;

/** CUP */
export const cursorTo = (x: number, y: number): string => `${CSI}${Math.max(y, 0) + 1};${x + 1}H`;
export const CURSOR_HOME = `${CSI}H`;
/** CHA */
export const cursorToColumn = (x: number): string => `${CSI}${x + 1}G`;
/** CUF */
export const cursorForward = (count: number): string => `${CSI}${count}C`;
/** CUU */
export const CURSOR_UP = `${CSI}A`;
/** CUD. Unlike a line feed, it leaves the row's wrap flag alone. */
export const CURSOR_DOWN = `${CSI}B`;
/** DECSC */
export const SAVE_CURSOR = `${ESC}7`;
/** DECRC */
export const RESTORE_CURSOR = `${ESC}8`;
/** DECSCUSR */
export const cursorShape = (shape: number): string => `${CSI}${shape} q`;

/** ECH */
export const eraseCells = (count: number): string => `${CSI}${count}X`;
/** DCH */
export const deleteCells = (count: number): string => `${CSI}${count}P`;
/** DL */
export const deleteRows = (count: number): string => `${CSI}${count}M`;
/** EL 0 */
export const ERASE_RIGHT = `${CSI}K`;
/** EL 1 */
export const ERASE_LEFT = `${CSI}1K`;
/** ED 0 */
export const ERASE_BELOW = `${CSI}J`;
/** ED 3 */
export const ERASE_HISTORY = `${CSI}3J`;

/** DECSTBM */
export const scrollRegion = (top: number, bottom: number): string => `${CSI}${top + 1};${bottom + 1}r`;
/** HTS */
export const SET_TAB_STOP = `${ESC}H`;
/** TBC 3 */
export const CLEAR_TAB_STOPS = `${CSI}3g`;

/** SGR 0 */
export const RESET_STYLE = `${CSI}0m`;
/** DECSCA 1 */
export const PROTECT_CELLS = `${CSI}1"q`;
/** SCS, for the slots G0 to G3. */
export const designateCharset = (slot: number, letter: string): string => `${ESC}${'()*+'[slot]}${letter}`;
/** SI, SO, LS2 and LS3, which put G0 to G3 in use. */
export const LOCKING_SHIFTS = ['\x0f', '\x0e', `${ESC}n`, `${ESC}o`];

/** OSC 1 */
export const iconTitle = (title: string): string => `${OSC}1;${title}${ST}`;
/** OSC 2 */
export const windowTitle = (title: string): string => `${OSC}2;${title}${ST}`;
/** OSC 8. `target` is the parameters and the URI. Without one, it ends the link. */
export const hyperlink = (target = ';'): string => `${OSC}8;${target}${ST}`;

// What a command session itself writes on its screen: a heading for each run, and a line between runs.

import { printable } from '../base/text';
import { escapeValue } from '../screen/directory';
import { BEL, CSI, ESC, OSC } from '../screen/sequences';

/** Undoes the modes that a program may have left on. The cursor is saved first, since leaving the alternate screen restores one. */
const RESET_MODES = Object.values({
  kittyKeyboardOfAlternateScreen: `${CSI}<99u`,
  normalScreen: `${ESC}7${CSI}r${CSI}?1049l`,
  kittyKeyboard: `${CSI}<99u`,
  cursorKeysAndReports: `${CSI}?1;9;1000;1002;1003;1004;1006;1016;2004;2026;2031l`,
  autowrapAndCursor: `${CSI}?7;25h`,
  insertAndKeypad: `${CSI}4l${ESC}>`,
  characterSetAndStyle: `${ESC}(B\x0f${CSI}m`,
}).join('');

/** Erases the row of the cursor. */
export const ERASE_ROW = `\r${CSI}K`;

const mark = (text: string): string => `${OSC}633;${text}${BEL}`;

export function noteLine(text: string): string {
  return `${CSI}2m[${text}]${CSI}m\r\n`;
}

/** The marks are those that a shell would send, so the run is in Show Output's outline and has a decoration in the tab. */
export function headingOf(command: string, directory: string, nonce: string): string {
  const lines = command.split('\n').map(printable).join('\r\n  ');
  const prompt = mark('P;HasRichCommandDetection=True') + mark(`P;Cwd=${escapeValue(directory)}`) + mark('A');
  return `${prompt}${CSI}2m$${CSI}m ${mark('B')}${lines}\r\n${mark(`E;${escapeValue(command)};${nonce}`)}${mark('C')}`;
}

/** Ends a run's output. The cursor is then at the start of a row. */
export function endOfRun(status: number | undefined, isMidRow: boolean): string {
  return `${RESET_MODES}${isMidRow ? '\r\n' : ''}${mark(status === undefined ? 'D' : `D;${status}`)}`;
}

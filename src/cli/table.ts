// How sessions are named and listed.

import { homedir } from 'node:os';
import { sep, win32 } from 'node:path';
import { fileURLToPath } from 'node:url';
import widthOf from 'string-width';
import type { SessionState } from '../core/session/backend';

/** Controls, line separators, and the marks that reorder the text around them. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u200e\u200f\u202a-\u202e\u2066-\u2069]+/gu;
const MAX_LABEL_LENGTH = 80;

/** Text from a program or a user, made safe to print on one line. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, ' ').trim();
}

/** The path of a session's workspace folder. A window with no folder has the home directory. */
export function folderOf({ folder, directory }: SessionState): string {
  if (!folder) return homedir();
  return folder.startsWith('file:') ? fileURLToPath(folder) : directory;
}

/** A session's name, or else what it runs, in brackets. */
export function labelOf({ name, command, shell }: SessionState): string {
  const short = (text: string): string => [...printable(text)].slice(0, MAX_LABEL_LENGTH).join('');
  return short(name ?? '') || `(${short(command || win32.basename(shell))})`;
}

export function tableOf(states: SessionState[], { isNumbered = false } = {}): string {
  const rows = [['FOLDER', 'NAME', 'STATE', 'PORTS'], ...states.map(cellsOf)];
  if (isNumbered) rows.forEach((row, index) => row.unshift(index ? String(index) : ''));
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => widthOf(row[column]))));
  const pad = (cell: string, column: number): string => cell + ' '.repeat(widths[column] - widthOf(cell) + 2);
  return rows.map((row) => `${row.map(pad).join('').trimEnd()}\n`).join('');
}

function cellsOf(state: SessionState): string[] {
  const { exit, run } = state;
  const path = folderOf(state);
  const folder = (path + sep).startsWith(homedir() + sep) ? `~${path.slice(homedir().length)}` : path;
  const condition = exit ? `exited (${exit.exitCode})` : (run?.state ?? '-');
  return [printable(folder), labelOf(state), condition, run?.ports.join(',') || '-'];
}

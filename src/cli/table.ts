// How sessions are named and listed.

import { homedir } from 'node:os';
import { sep, win32 } from 'node:path';
import { fileURLToPath } from 'node:url';
import widthOf from 'string-width';
import { printable, translator } from '../core/base/text';
import { describeState } from '../core/run/words';
import type { SessionState } from '../core/session/backend';

const MAX_LABEL_LENGTH = 80;

export const english = translator();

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

/** The words of the session's row in the editor. */
export function wordsFor({ exit, run, isOfEarlierRelease }: SessionState): string {
  if (exit) return `exited (${exit.exitCode})`;
  return isOfEarlierRelease ? 'earlier version' : run ? describeState(english, run) : '-';
}

export function jsonOf(states: SessionState[]): string {
  const rows = states.map((state) => ({
    folder: folderOf(state),
    // What an unnamed session runs may hold a secret, and a script's output ends up in logs.
    name: state.name ?? labelOf({ ...state, command: undefined }),
    runState: state.run?.state ?? null,
    ports: state.run?.ports ?? [],
  }));
  return `${JSON.stringify(rows, null, 2)}\n`;
}

export function tableOf(states: SessionState[], { isNumbered = false } = {}): string {
  const rows = [['FOLDER', 'NAME', 'STATE', 'PORTS'], ...states.map(cellsOf)];
  if (isNumbered) rows.forEach((row, index) => row.unshift(index ? String(index) : ''));
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => widthOf(row[column]))));
  const pad = (cell: string, column: number): string => cell + ' '.repeat(widths[column] - widthOf(cell) + 2);
  return rows.map((row) => `${row.map(pad).join('').trimEnd()}\n`).join('');
}

function cellsOf(state: SessionState): string[] {
  const path = folderOf(state);
  const folder = (path + sep).startsWith(homedir() + sep) ? `~${path.slice(homedir().length)}` : path;
  return [printable(folder), labelOf(state), wordsFor(state), state.run?.ports.join(',') || '-'];
}

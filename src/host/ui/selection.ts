// What commands need of the Sessions view: which rows are meant, and that its rows stay put.

import type * as vscode from 'vscode';
import { focusedElementOf } from '../editor/focused-row';
import { VIEW_ID } from '../ids';
import type { Target } from '../target';

interface TrackedView {
  tree: Pick<vscode.TreeView<Target>, 'visible' | 'selection'>;
  /** Keeps the rows in their places for a moment, whatever becomes of their sessions. */
  hold(targets: Target[]): void;
  /** Gives a function that moves the focus to the row that is now nearest to these, if these have gone by then. */
  noteNeighbour(targets: Target[]): () => Promise<void>;
}

let view: TrackedView | undefined;

export function trackSelection(tracked: TrackedView): vscode.Disposable {
  view = tracked;
  return { dispose: () => (view = undefined) };
}

/** For a key pressed in the view: the row that has the focus. */
export async function focusedRow(): Promise<Target | undefined> {
  if (!view?.tree.visible) return undefined;
  return ((await focusedElementOf(VIEW_ID)) as Target | null | undefined) ?? undefined;
}

/** For a key pressed in the view: the selection if the focused row is in it, and otherwise that row. */
export async function focusedRows(): Promise<Target[]> {
  const row = await focusedRow();
  const rows = row && view?.tree.selection.includes(row) ? view.tree.selection : row ? [row] : [];
  return rows.map(({ sessionId, stoppedKey, folderKey }) => ({ sessionId, stoppedKey, folderKey, selectedRow: true }));
}

/**
 * For the palette: the session of a row that the user has moved to and not opened. A row that was opened stays
 * selected long after the user has gone on to something else, so it says nothing about what they mean now.
 */
export async function focusedSessionId(): Promise<string | undefined> {
  const row = await focusedRow();
  return row && !view?.tree.selection.includes(row) ? row.sessionId : undefined;
}

/**
 * Runs `remove`, which takes these rows out of the view. After a key, a neighbour gets the focus. After a click, the
 * rows stay for a moment, so that the second click of a double-click does not fall on the next row's button.
 */
export async function holdPlace(rows: Target[], remove: () => Promise<unknown>): Promise<void> {
  const isByKey = rows.some(({ selectedRow }) => selectedRow);
  const focusNeighbour = isByKey ? view?.noteNeighbour(rows) : undefined;
  if (!isByKey) view?.hold(rows);
  await remove();
  await focusNeighbour?.();
}

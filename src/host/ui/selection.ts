// Which row of the Sessions view a command without an argument is meant for.

import type * as vscode from 'vscode';
import { focusedElementOf } from '../editor/focused-row';
import { VIEW_ID } from '../ids';
import type { Target } from '../target';

let view: vscode.TreeView<Target> | undefined;

export function trackSelection(tracked: vscode.TreeView<Target>): vscode.Disposable {
  view = tracked;
  return { dispose: () => (view = undefined) };
}

/** For a key pressed in the view: the row that has the focus. */
export async function focusedRow(): Promise<Target | undefined> {
  if (!view?.visible) return undefined;
  return ((await focusedElementOf(VIEW_ID)) as Target | null | undefined) ?? undefined;
}

/**
 * For the palette: the session of a row that the user has moved to and not opened. A row that was opened stays
 * selected long after the user has gone on to something else, so it says nothing about what they mean now.
 */
export async function focusedSessionId(): Promise<string | undefined> {
  const row = await focusedRow();
  return row && !view?.selection.includes(row) ? row.sessionId : undefined;
}

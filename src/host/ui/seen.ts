import * as vscode from 'vscode';
import { inBackground } from '../log';
import type { Services } from '../services';

/** A result counts as seen once its tab is on show in a window that has the focus. */
export function markVisibleResultsSeen({ sessions, tabs }: Services): vscode.Disposable {
  const markIfVisible = async (): Promise<void> => {
    const id = tabs.activeId;
    if (!id || !sessions.find(id)?.hasUnseenResult || !vscode.window.state.focused) return;
    if ((await tabs.visibleId()) === id) await sessions.markSeen(id);
  };
  const check = (): void => inBackground(markIfVisible());
  return vscode.Disposable.from(
    sessions.onEvent((event) => event.type === 'changed' && event.state.id === tabs.activeId && check()),
    vscode.window.onDidChangeActiveTerminal(check),
    vscode.window.onDidChangeWindowState(check),
  );
}

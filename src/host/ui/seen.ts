import * as vscode from 'vscode';
import { inBackground } from '../log';
import type { Services } from '../services';

/** A result counts as seen if it comes while the user is in its tab, or when they return to that tab or close it. */
export function markVisibleResultsSeen({ sessions, tabs }: Services): vscode.Disposable {
  const markIfVisible = async (): Promise<void> => {
    const id = tabs.activeId;
    if (!id || !sessions.find(id)?.hasUnseenResult || !vscode.window.state.focused) return;
    if ((await tabs.visibleId()) === id) await sessions.markSeen(id);
  };
  const check = (): void => inBackground(markIfVisible());
  return vscode.Disposable.from(
    sessions.onEvent((event) => event.type === 'changed' && event.state.id === tabs.activeId && check()),
    vscode.window.onDidChangeWindowState(check),
    tabs.onDidLeaveRunning(({ id }) => inBackground(sessions.markSeen(id))),
  );
}

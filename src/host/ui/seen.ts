import * as vscode from 'vscode';
import { inBackground } from '../log';
import type { Services } from '../services';

/** No event says that the focus went from an editor back to the active terminal, so its tab is asked this often. */
const ASK_AGAIN_MS = 500;

/** A result counts as seen if it comes while the user is in its tab, or when they return to that tab or close it. */
export function markVisibleResultsSeen({ sessions, tabs }: Services): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  const markIfVisible = async (): Promise<void> => {
    const id = tabs.activeId;
    if (!id || !sessions.find(id)?.hasUnseenResult || !vscode.window.state.focused) return;
    if ((await tabs.visibleId()) === id) return sessions.markSeen(id);
    clearTimeout(timer);
    timer = setTimeout(check, ASK_AGAIN_MS);
  };
  const check = (): void => inBackground(markIfVisible());
  return vscode.Disposable.from(
    sessions.onEvent((event) => event.type === 'changed' && event.state.id === tabs.activeId && check()),
    vscode.window.onDidChangeWindowState(check),
    tabs.onDidLeaveRunning(({ id }) => inBackground(sessions.markSeen(id))),
    { dispose: () => clearTimeout(timer) },
  );
}

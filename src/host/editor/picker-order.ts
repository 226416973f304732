// Once the user types, a quick pick sorts its items by how well their labels match, and drops its separators. The
// switch for that is only proposed API, but 1.96 to 1.139 honour it for every extension. An editor that ignores it
// shows the same items in its own order. test/ui/reading.test.ts notices.

import type * as vscode from 'vscode';

export function keepItemOrder(picker: vscode.QuickPick<vscode.QuickPickItem>): void {
  try {
    Object.assign(picker, { sortByLabel: false });
  } catch {
    // The editor has begun to refuse the proposed API.
  }
}

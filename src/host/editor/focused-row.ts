// The arrow keys move a tree's focus and leave its selection behind, and the API for the focused row is only
// proposed (1.96 to 1.139). But the editor turns one special command argument into that row, for the buttons in a
// view's title. If that stops working, no row is found. test/ui/overview.test.ts notices, by pressing F2.

import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';

/** The element of the row that has, or last had, the keyboard's focus in a tree view. */
export async function focusedElementOf(viewId: string): Promise<unknown> {
  const command = `_${viewId}.focusedRow.${randomUUID()}`;
  const argument = { $treeViewId: viewId, $focusedTreeItem: true };
  let element: unknown;
  const receiver = vscode.commands.registerCommand(command, (received: unknown) => void (element = received));
  try {
    // Only an argument that comes from the workbench is converted, so the workbench has to run the command.
    await vscode.commands.executeCommand('runCommands', { commands: [{ command, args: [argument] }] });
    return element;
  } catch {
    return undefined;
  } finally {
    receiver.dispose();
  }
}

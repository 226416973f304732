// The Sessions view and the status bar, used as a person would use them.

import { execute, until } from './workbench';

export function viewRow(editor, name) {
  return editor.page.locator('.pane:has([aria-label^="Terminal Sessions"])').getByRole('treeitem', { name });
}

export async function clickRowButton(editor, name, button) {
  await viewRow(editor, name).hover();
  await viewRow(editor, name).getByRole('button', { name: button }).click();
}

export async function clickViewButton(editor, name) {
  await editor.page.locator('.pane-header', { hasText: 'Terminal Sessions' }).hover();
  await editor.page.getByRole('button', { name }).click();
}

/** The editor draws only the rows that fit, so the files give up their room. */
export async function openSessionsView(editor) {
  await execute(editor, 'operatorTerminal.sessions.focus');
  await editor.page.getByRole('button', { name: /^Explorer Section/ }).click();
}

/** A tree takes no focus while the editor is loading its rows, and a tab that is still opening takes the focus back. */
export function focusSessionsView(editor) {
  const focus = async () => {
    await editor.inHost((vscode) => vscode.commands.executeCommand('operatorTerminal.sessions.focus'));
    return editor.page.locator('.monaco-list:focus').count();
  };
  return until(focus, 1);
}

export const runsItem = (editor) => editor.page.locator('.statusbar-item[id$=".runs"]');

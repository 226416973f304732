import * as vscode from 'vscode';
import type { EditorArea } from './editor-area';
import type { Tab } from './tab';

/**
 * Whether the user can see a tab, as far as that can be told. No API says whether the panel is open, so a tab in the
 * panel counts only while it has the focus.
 */
export async function isInSight(tab: Tab, editorArea: EditorArea): Promise<boolean> {
  const isInFront = vscode.window.state.focused && (await editorArea.find(tab))?.isActive;
  return isInFront || tab.hasFocus();
}

/** Whether the active terminal's tab is on show. With `mayFocus`, a tab in an open panel is given the focus to tell. */
export async function isActiveTabShown(tab: Tab, editorArea: EditorArea, mayFocus: boolean): Promise<boolean> {
  const editor = await editorArea.find(tab);
  if (editor?.isActive && editor.group.isActive) return true;
  // Unlike the commands that are meant to focus the active terminal, this one does so without opening the panel.
  if (mayFocus) await vscode.commands.executeCommand('workbench.action.terminal.hideFind');
  return tab.hasFocus();
}

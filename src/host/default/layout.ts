// Makes tabs where their sessions' placements say, without opening the panel or covering a file.

import * as vscode from 'vscode';
import type { SessionState } from '../../core/session/backend';
import { builtInTerminals } from '../editor/built-in-terminals';
import { nextEvent } from '../editor/next-event';
import { allFolders } from '../sessions/folders';
import { terminalSetting } from '../sessions/settings';
import type { Tabs } from '../tabs/tabs';

/** The longest wait for the editor to make a tab that it was asked for. */
const OPENING_MS = 5000;
/** The editor has a command to focus each of these columns. */
const COLUMN_NAMES = ['First', 'Second', 'Third', 'Fourth', 'Fifth', 'Sixth', 'Seventh', 'Eighth'];

/** Makes the panel's tabs, in their order and with their splits. Resolves once the editor has them. */
export async function restorePanel(tabs: Tabs, states: SessionState[]): Promise<void> {
  // From here on, a tab that the user asks for takes its place.
  tabs.placements.wantedInFront = frontOf(states) ?? tabs.placements.wantedInFront;
  // With this setting, the editor would ask the user for a folder at each split.
  const canSplit = terminalSetting('splitCwd') !== 'workspaceRoot' || allFolders().length === 1;
  const lastOfGroup = new Map<string | undefined, { id: string; terminal: vscode.Terminal }>();
  // The editor heeds `parentTerminal` only until the parent has opened, so nothing is awaited between tabs.
  const opened = inOrder(states).map(({ id, placement }) => {
    const parent = canSplit && placement?.group ? lastOfGroup.get(placement.group) : undefined;
    const terminal = tabs.add(id, parent ? { parentTerminal: parent.terminal } : vscode.TerminalLocation.Panel);
    tabs.placements.panel.add(id, parent?.id);
    lastOfGroup.set(placement?.group, { id, terminal });
    return nextEvent(vscode.window.onDidOpenTerminal, OPENING_MS, (other) => other === terminal);
  });
  await Promise.all(opened);
}

/**
 * Brings forward the tab that was in front. Showing a tab opens the panel, so this waits for `panelIsOpen`. It gives
 * way to a tab that the user has asked for meanwhile, and to a built-in terminal, which the editor has put in front.
 */
export async function revealFrontOfPanel(
  tabs: Tabs,
  states: SessionState[],
  panelIsOpen: Promise<unknown>,
): Promise<void> {
  const front = frontOf(states);
  if (!front) return;
  await panelIsOpen;
  // Every tab is asked, because the editor may have yet to report which one is active.
  const hasFocus = (await Promise.all(states.map(({ id }) => tabs.hasFocus(id)))).includes(true);
  const isWanted = tabs.placements.wantedInFront === front && tabs.has(front) && builtInTerminals().length === 0;
  tabs.placements.wantedInFront = undefined;
  if (isWanted) await tabs.show(front, { preserveFocus: !hasFocus });
}

/** Makes the editor area's tabs, each at its position. A group's active editor stays so, unless a terminal was. */
export async function restoreEditors(tabs: Tabs, states: SessionState[]): Promise<void> {
  const activeColumn = vscode.window.tabGroups.activeTabGroup.viewColumn;
  const columns = new Set(states.flatMap(({ placement }) => placement?.column ?? []));
  for (const column of [...columns].sort((a, b) => a - b)) {
    const inColumn = states.filter(({ placement }) => placement?.column === column);
    await restoreColumn(tabs, column, inOrder(inColumn));
  }
  if (vscode.window.tabGroups.activeTabGroup.viewColumn !== activeColumn && columns.size > 0) await focus(activeColumn);
}

async function restoreColumn(tabs: Tabs, viewColumn: number, states: SessionState[]): Promise<void> {
  const editors = (): readonly vscode.Tab[] =>
    vscode.window.tabGroups.all.find((group) => group.viewColumn === viewColumn)?.tabs ?? [];
  let front = editors().findIndex((editor) => editor.isActive);
  for (const { id, placement } of states) {
    const position = Math.min(placement?.order ?? Infinity, editors().length);
    const count = editors().length;
    tabs.add(id, { viewColumn, preserveFocus: true });
    const isShown = (): boolean =>
      editors().length > count &&
      editors().some((editor) => editor.isActive && editor.input instanceof vscode.TabInputTerminal);
    const changes = [vscode.window.tabGroups.onDidChangeTabs, vscode.window.tabGroups.onDidChangeTabGroups];
    // The column may not be there, if columns before it have gone. The editor then chooses the place.
    if (!(await Promise.race(changes.map((change) => nextEvent<unknown>(change, OPENING_MS, isShown))))) continue;
    if (!editors()[position].isActive) {
      await runIn(viewColumn, 'moveActiveEditor', { to: 'position', by: 'tab', value: position + 1 });
    }
    if (placement?.isActive || front < 0) front = position;
    else if (position <= front) front++;
  }
  if (editors()[front]?.isActive === false) await runIn(viewColumn, 'workbench.action.openEditorAtIndex', front);
}

/** Runs one of the commands that act on the active editor group. */
async function runIn(viewColumn: number, command: string, argument: unknown): Promise<void> {
  if (viewColumn > COLUMN_NAMES.length) return;
  if (vscode.window.tabGroups.activeTabGroup.viewColumn !== viewColumn) await focus(viewColumn);
  await vscode.commands.executeCommand(command, argument);
}

async function focus(viewColumn: number): Promise<void> {
  const name = COLUMN_NAMES.at(viewColumn - 1);
  if (name) await vscode.commands.executeCommand(`workbench.action.focus${name}EditorGroup`);
}

function frontOf(states: SessionState[]): string | undefined {
  return states.find(({ placement }) => placement?.isActive)?.id;
}

function inOrder(states: SessionState[]): SessionState[] {
  return [...states].sort((a, b) => (a.placement?.order ?? 0) - (b.placement?.order ?? 0));
}

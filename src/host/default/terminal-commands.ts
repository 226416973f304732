// The editor's own terminal commands that cannot do their job through a profile or a Pseudoterminal (1.96 to 1.139):
// - A profile is told neither the directory nor the folder that was asked for, nor whether it is for a split.
// - The editor opens the panel without waiting for a profile's tab, may find it empty, and then asks for a second.
// - Clear never reaches a Pseudoterminal.
// - A profile's tab always splits the active terminal, whichever row of the tab list Split was chosen on.
// Each is taken over only while it would act on a session.

import { dirname, isAbsolute } from 'node:path';
import * as vscode from 'vscode';
import { CommandOverride, type OverrideHandler } from '../editor/command-override';
import { activate } from '../editor/round-trip';
import { showError } from '../errors';
import type { Services } from '../services';
import { askForFolder, chooseFolder, type Folder } from '../sessions/folders';
import { isDirectory } from '../../core/base/paths';
import { setting } from '../sessions/settings';
import { folderStartingAt, startingAt } from './directories';
import { provideSession, replacesDefaultCommands } from './profile';
import { withinLimit } from './refusals';

type Location = vscode.ExtensionTerminalOptions['location'];

export function overrideTerminalCommands(services: Services): vscode.Disposable {
  const override = ([id, handler]: [string, OverrideHandler]): CommandOverride =>
    new CommandOverride(id, (args, original) => handler(args, original).catch(showError));
  const creators = Object.entries(creatorsOf(services)).map(override);
  const clear = override([
    'workbench.action.terminal.clear',
    async (_, original) => (services.tabs.activeId ? services.sessions.clear(services.tabs.activeId) : original()),
  ]);
  const update = (): void => {
    for (const creator of creators) creator.setActive(replacesDefaultCommands());
    clear.setActive(services.tabs.activeId !== undefined && setting('replaceEditorCommands'));
  };
  update();
  return vscode.Disposable.from(
    vscode.workspace.onDidChangeConfiguration(update),
    vscode.window.onDidChangeActiveTerminal(update),
    clear,
    ...creators,
  );
}

/** The commands that make a terminal with the default profile. */
function creatorsOf(services: Services): Record<string, OverrideHandler> {
  const { tabs } = services;
  const newTerminal =
    (findFolder: () => Promise<Folder | undefined>, location?: Location): OverrideHandler =>
    async ([options], original) => {
      // A keybinding or an extension may pass a profile or a place, in the editor's own terms.
      if (['config', 'location', 'cwd'].some((key) => key in Object(options))) return original();
      const folder = await findFolder();
      if (!folder) return undefined;
      return withinLimit(services, folder, async () =>
        tabs.show((await provideSession(services, folder)).id, { location }),
      );
    };
  const startIn = async (folder: Folder | undefined): Promise<void> => {
    if (folder) await withinLimit(services, folder, async () => tabs.show((await tabs.start(folder)).id));
  };

  return {
    'workbench.action.terminal.new': newTerminal(askForFolder),
    'workbench.action.terminal.newInActiveWorkspace': newTerminal(chooseFolder),
    'workbench.action.createTerminalEditor': newTerminal(chooseFolder, { viewColumn: vscode.ViewColumn.Active }),
    'workbench.action.createTerminalEditorSide': newTerminal(chooseFolder, { viewColumn: vscode.ViewColumn.Beside }),
    'workbench.action.terminal.newWithCwd': async ([options], original) => {
      const { cwd } = Object(options) as { cwd?: unknown };
      if (typeof cwd !== 'string' || !cwd) return newTerminal(chooseFolder)([], original);
      if (isAbsolute(cwd) && !cwd.includes('${')) return startIn(await folderStartingAt(cwd));
      const folder = await chooseFolder();
      return startIn(folder && startingAt(folder, cwd));
    },
    // The menu of a row in the tab list passes its terminal, and then the selection. The key passes nothing.
    'workbench.action.terminal.splitActiveTab': async (args, original) => {
      const passed = new Set(args.flat());
      const parents = vscode.window.terminals.filter((terminal) => passed.has(terminal));
      if (parents.length === 0) return original();
      for (const parent of parents) {
        await activate(parent);
        await vscode.commands.executeCommand('workbench.action.terminal.split');
      }
      return undefined;
    },
    // The Explorer passes the item that was clicked, and then the selection.
    openInIntegratedTerminal: async ([clicked, selection], original) => {
      if (!(clicked instanceof vscode.Uri)) return original();
      const selected = Array.isArray(selection) ? selection.filter((item) => item instanceof vscode.Uri) : [];
      const paths = selected.some(({ fsPath }) => fsPath === clicked.fsPath) ? selected : [clicked];
      const directories = new Set(paths.map(({ fsPath }) => (isDirectory(fsPath) ? fsPath : dirname(fsPath))));
      for (const directory of directories) await startIn(await folderStartingAt(directory));
      return undefined;
    },
  };
}

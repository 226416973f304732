import { Mutex } from 'async-mutex';
import * as vscode from 'vscode';
import type { SessionState } from '../../../core/session/backend';
import type { Services } from '../../services';
import { chooseFolder, type Folder, notInWorkspace } from '../../sessions/folders';
import { pickProfile } from '../../sessions/profiles';
import { configuredStart, splitStart } from '../../default/directories';
import { withinLimit } from '../../default/refusals';
import { folderFor, sessionFor, showFor } from './arguments';
import { registerCommands } from './register';

/** The commands that give a session a tab, starting one where need be. */
export function registerOpeningCommands(services: Services): vscode.Disposable {
  const { sessions, tabs } = services;
  /** A second `open` must find the session that the first is still starting. */
  const opening = new Mutex();
  const startIn = async (folder: Folder, argument: unknown, profile?: string): Promise<void> => {
    await withinLimit(services, folder, async () =>
      showFor(tabs, argument, (await tabs.start(folder, { profile })).id),
    );
  };
  const startNew = async (argument?: unknown): Promise<void> => {
    const folder = await folderFor(argument);
    if (folder) await startIn(startOf(folder, argument), argument);
  };

  return registerCommands(tabs, {
    async open(argument) {
      const folder = await folderFor(argument);
      if (!folder) return;
      await withinLimit(services, folder, async () => {
        const state = await opening.runExclusive(
          () => existingIn(services, folder) ?? tabs.start(startOf(folder, argument)),
        );
        await tabs.show(state.id);
      });
    },

    new: startNew,

    async newWithProfile(argument) {
      const profile = typeof argument === 'string' ? argument : await pickProfile();
      const folder = profile === undefined ? undefined : await chooseFolder();
      if (folder) await startIn(startOf(folder, undefined), argument, profile);
    },

    async attach(argument) {
      const state = await sessionFor(services, argument, vscode.l10n.t('Choose a session to attach'), { asks: true });
      if (state) await showFor(tabs, argument, state.id);
    },

    async attachBeside(argument) {
      const title = vscode.l10n.t('Choose a session to attach beside the active terminal');
      const state = await sessionFor(services, argument, title, { asks: true });
      const parent = vscode.window.activeTerminal;
      if (state) await showFor(tabs, argument, state.id, parent && (() => tabs.showBeside(state.id, parent)));
    },

    async split(argument) {
      if (argument === undefined && sessions.list().length === 0) return startNew();
      const parent = await sessionFor(services, argument, vscode.l10n.t('Choose a session to split'));
      if (!parent) return;
      const folder = await splitStart(services, parent);
      if (!folder) throw notInWorkspace(parent.folderName);
      await withinLimit(services, folder, async () => tabs.showBeside((await tabs.start(folder)).id, parent.id));
    },
  });
}

/** The folder's most recently detached shell session, or else the one in its active or newest tab. */
function existingIn({ sessions, tabs }: Services, folder: Folder): SessionState | undefined {
  const withTabs = sessions.liveAt(folder).filter(({ id, isCommand }) => tabs.has(id) && !isCommand);
  return (
    tabs.lastDetachedIn(folder, ({ isCommand }) => !isCommand) ??
    withTabs.find(({ id }) => id === tabs.activeId) ??
    withTabs.at(-1)
  );
}

/** A command that is given a directory starts there, whatever `terminal.integrated.cwd` says. */
function startOf(folder: Folder, argument: unknown): Folder {
  return argument instanceof vscode.Uri ? folder : (configuredStart(folder) ?? folder);
}

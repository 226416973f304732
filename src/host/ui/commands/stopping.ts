// The commands that stop and restart runs.

import * as vscode from 'vscode';
import type { StartOptions } from '../../../core/run/requests';
import type { SessionState } from '../../../core/session/backend';
import { entryOf } from '../../declared/binding';
import { graceMsIn } from '../../declared/starter';
import type { Services } from '../../services';
import { folderOf } from '../../sessions/folders';
import { labelOf } from '../../sessions/labels';
import type { Target } from '../../target';
import { sessionFor } from './arguments';
import { registerCommands } from './register';
import { foldersFor, startAll, startEntry } from './starting';

export function registerStoppingCommands(services: Services): vscode.Disposable {
  const { sessions, starter, tabs } = services;
  const liveSessionsFor = async (argument: unknown, rows: Target[], title: string): Promise<SessionState[]> => {
    if (rows.length > 1)
      return sessions.list().filter(({ id, exit }) => !exit && rows.some((row) => row.sessionId === id));
    const state = await sessionFor(services, argument, title, { liveOnly: true, destroys: true });
    return state ? [state] : [];
  };
  return registerCommands(tabs, {
    async stop(argument, rows) {
      const states = await liveSessionsFor(argument, rows, vscode.l10n.t('Choose a session whose command to stop'));
      await starter.cancel(states.map(({ id }) => id));
      for (const state of states) {
        const wasRunning = await sessions.stop(state.id, { graceMs: graceMsIn(folderOf(state)) });
        if (!wasRunning && states.length === 1) {
          void vscode.window.showInformationMessage(
            vscode.l10n.t('{0} has no running command to stop.', labelOf(state)),
          );
        }
      }
    },

    async restart(argument, rows) {
      const title = vscode.l10n.t('Choose a session whose command to restart');
      for (const state of await liveSessionsFor(argument, rows, title)) await restart(services, state);
    },

    async stopAll(argument) {
      const folders = foldersFor(argument);
      await starter.cancel(folders.map(({ key }) => key));
      for (const folder of folders) await starter.stopAll(folder);
    },

    async restartAll(argument) {
      const folders = foldersFor(argument);
      await starter.cancel(folders.map(({ key }) => key));
      await startAll(services, folders, true);
    },
  });
}

/** Asks for the session's command to run again: its declaration as that is now, or else its last line. */
export async function restart(
  services: Services,
  state: SessionState,
  how: Partial<StartOptions> = { restarts: true },
): Promise<void> {
  const [folder, entry] = [folderOf(state), entryOf(state)];
  if (folder && entry?.command) return void (await startEntry(services, folder, entry, how));
  if (state.declared?.command) {
    const message = vscode.l10n.t(
      'The command of {0} is no longer in operatorTerminal.sessions, so it was not run again. Declare it again, or run it in its tab.',
      labelOf(state),
    );
    return void vscode.window.showInformationMessage(message);
  }
  if ((await services.sessions.start(state.id, { ...how, graceMs: graceMsIn(folder) })) !== 'noCommand') return;
  const message = vscode.l10n.t(
    '{0} has no command to restart. Only a declared command is run again, or one that the shell reported through shell integration.',
    labelOf(state),
  );
  void vscode.window.showInformationMessage(message);
}

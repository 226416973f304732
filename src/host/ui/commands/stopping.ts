// The commands that stop and restart runs.

import * as vscode from 'vscode';
import type { How } from '../../../core/project/starter';
import type { SessionState } from '../../../core/session/backend';
import { entryOf } from '../../declared/binding';
import type { Services } from '../../services';
import { folderOf } from '../../sessions/folders';
import { labelOf } from '../../sessions/labels';
import { stopGraceMs } from '../../sessions/settings';
import type { Target } from '../../target';
import { isOutdated } from '../facts';
import { sessionFor } from './arguments';
import { registerCommands } from './register';
import { foldersFor, startAll, startEntry, startInBatch } from './starting';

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
        const wasRunning = await sessions.stop(state.id, { graceMs: stopGraceMs(folderOf(state)?.uri) });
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

    async restartWithDependents(argument, rows) {
      const title = vscode.l10n.t('Choose a session whose command to restart');
      for (const state of await liveSessionsFor(argument, rows, title))
        await restart(services, state, { restarts: true, spreads: true });
    },

    async startAnyway(argument, rows) {
      for (const state of await liveSessionsFor(argument, rows, vscode.l10n.t('Choose a session to start'))) {
        if (state.run?.state === 'waiting') await restart(services, state, { skipsWait: true });
      }
    },

    async restartChanged(argument) {
      await startInBatch(services, async (batch) => {
        for (const folder of foldersFor(argument)) {
          const entries = sessions
            .liveIn(folder)
            .filter(isOutdated)
            .flatMap((state) => entryOf(state) ?? []);
          await starter.start(batch, folder, entries, { restarts: true });
        }
      });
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
export async function restart(services: Services, state: SessionState, how: How = { restarts: true }): Promise<void> {
  const [folder, entry] = [folderOf(state), entryOf(state)];
  const isEarlier = state.isOfEarlierRelease;
  if (folder && entry?.command && !isEarlier) return void (await startEntry(services, folder, entry, how));
  if (state.isCommand) {
    const message = vscode.l10n.t(
      'The command of {0} is no longer in operatorTerminal.sessions, so it was not run again. Declare it again, or press Up and then Enter in its tab.',
      labelOf(state),
    );
    return void vscode.window.showInformationMessage(message);
  }
  if ((await services.sessions.start(state.id, { ...how, graceMs: stopGraceMs(folder?.uri) })) !== 'noCommand') return;
  const message = vscode.l10n.t(
    '{0} has no command to restart. Only a declared command is run again, or one that the shell reported through shell integration.',
    labelOf(state),
  );
  void vscode.window.showInformationMessage(message);
}

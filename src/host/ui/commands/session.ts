import * as vscode from 'vscode';
import type { Services } from '../../services';
import { labelOf, nameOf } from '../../sessions/labels';
import { allFolders } from '../../sessions/folders';
import { pickSignal } from '../picker';
import { holdPlace } from '../selection';
import { sessionFor, targetOf } from './arguments';
import { confirmEnd, endEach, endIdle } from './ending';
import { registerCommands } from './register';

/** The commands that act on a session which is already there. */
export function registerSessionCommands(services: Services): vscode.Disposable {
  const { sessions, starter, stopped, tabs } = services;
  return registerCommands(tabs, {
    async end(argument, rows) {
      const title = vscode.l10n.t('Choose a session to end');
      const isOneSession = rows.length <= 1 && !targetOf(argument).stoppedKey;
      const chosen = isOneSession ? await sessionFor(services, argument, title, { destroys: true }) : undefined;
      const states = chosen ? [chosen] : sessions.list().filter(({ id }) => rows.some((row) => row.sessionId === id));
      const question =
        states.length === 1
          ? vscode.l10n.t('End the session {0}?', labelOf(states[0]))
          : vscode.l10n.t('End {0} sessions?', states.length);
      if (!(await confirmEnd(sessions, states, question))) return;
      // Delete on a remembered row dismisses it.
      const dismissed = stopped
        .list()
        .filter(({ key, origin }) => origin === 'remembered' && rows.some((row) => row.stoppedKey === key));
      if (states.length + dismissed.length === 0) return;
      await holdPlace(typeof argument === 'string' ? [] : rows, async () => {
        for (const session of dismissed) stopped.dismiss(session);
        await endEach(sessions, states);
      });
    },

    async endAll() {
      await starter.cancel(allFolders().map(({ key }) => key));
      const states = sessions.list();
      if (await confirmEnd(sessions, states, vscode.l10n.t('End all sessions?'))) await endEach(sessions, states);
    },

    async endIdle(argument) {
      // The view's title passes on whichever row has the focus, which says nothing about a folder.
      const { folderKey, sessionId } = targetOf(argument);
      const count = await endIdle(sessions, sessionId ? undefined : folderKey);
      vscode.window.setStatusBarMessage(vscode.l10n.t('Idle sessions ended: {0}', count), 5000);
    },

    async signal(argument) {
      const title = vscode.l10n.t('Choose a session to signal');
      const state = await sessionFor(services, argument, title, { liveOnly: true, destroys: true });
      const signal = state && (await pickSignal(state));
      if (state && signal) await sessions.signal(state.id, signal);
    },

    async rename(argument) {
      const state = await sessionFor(services, argument, vscode.l10n.t('Choose a session to rename'));
      if (!state) return;
      const prompt = vscode.l10n.t('Name the session, or leave this empty to show what is running');
      const name = await vscode.window.showInputBox({ prompt, value: state.name, placeHolder: nameOf(state) });
      if (name !== undefined) await sessions.rename(state.id, name.trim());
    },
  });
}

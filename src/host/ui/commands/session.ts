import * as vscode from 'vscode';
import { commandId } from '../../ids';
import type { Services } from '../../services';
import { labelOf, nameOf } from '../../sessions/labels';
import { pickSignal } from '../picker';
import { sessionFor, targetOf } from './arguments';
import { endAfterAsking, endIdle } from './ending';
import { registerCommands } from './register';
import { restart } from './restart';

/** The commands that act on a session which is already there. */
export function registerSessionCommands(services: Services): vscode.Disposable {
  const { sessions, tabs } = services;
  return registerCommands(tabs, {
    async end(argument) {
      // Delete on a stopped row.
      const { stoppedKey } = targetOf(argument);
      if (stoppedKey) return void (await vscode.commands.executeCommand(commandId('dismiss'), { stoppedKey }));
      const state = await sessionFor(services, argument, vscode.l10n.t('Choose a session to end'), { destroys: true });
      if (state) await endAfterAsking(sessions, [state], vscode.l10n.t('End the session {0}?', labelOf(state)));
    },

    async endAll() {
      await endAfterAsking(sessions, sessions.list(), vscode.l10n.t('End all sessions?'));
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

    async restart(argument) {
      const title = vscode.l10n.t('Choose a session whose command to restart');
      const state = await sessionFor(services, argument, title, { liveOnly: true, destroys: true });
      if (state) await restart(sessions, state);
    },
  });
}

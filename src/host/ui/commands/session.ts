import * as vscode from 'vscode';
import type { SessionState } from '../../../core/session/backend';
import type { Services } from '../../services';
import { asText } from '../../text';
import { nameOf } from '../labels';
import { pickSignal } from '../picker';
import { sessionFor } from './arguments';
import { registerCommands } from './register';

/** The commands that act on a session which is already there. */
export function registerSessionCommands(services: Services): vscode.Disposable {
  const { sessions, tabs } = services;

  const endAfterAsking = async (states: SessionState[], question: string): Promise<void> => {
    const commands = await Promise.all(states.map(({ id }) => sessions.runningCommand(id)));
    const running = commands.filter((command) => command !== undefined).map((command) => asText(command));
    if (running.length > 0) {
      const detail = vscode.l10n.t('Still running: {0}', running.slice(0, 8).join('\n'));
      if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, vscode.l10n.t('End')))) return;
    }
    await Promise.all(states.map(({ id }) => sessions.end(id)));
  };

  return registerCommands(tabs, {
    async end(argument?: unknown): Promise<void> {
      const state = await sessionFor(services, argument, vscode.l10n.t('Choose a session to end'));
      if (state) await endAfterAsking([state], vscode.l10n.t('End the session {0}?', nameOf(state)));
    },

    async endAll(): Promise<void> {
      await endAfterAsking(sessions.list(), vscode.l10n.t('End all sessions?'));
    },

    async signal(argument?: unknown): Promise<void> {
      const state = await sessionFor(services, argument, vscode.l10n.t('Choose a session to signal'), {
        liveOnly: true,
      });
      const signal = state && (await pickSignal(state));
      if (state && signal) await sessions.signal(state.id, signal);
    },

    async rename(argument?: unknown): Promise<void> {
      const state = await sessionFor(services, argument, vscode.l10n.t('Choose a session to rename'));
      if (!state) return;
      const prompt = vscode.l10n.t('Name the session, or leave this empty to show what is running');
      const name = await vscode.window.showInputBox({ prompt, value: state.name, placeHolder: nameOf(state) });
      if (name !== undefined) await sessions.rename(state.id, name.trim());
    },
  });
}

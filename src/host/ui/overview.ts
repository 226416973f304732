import * as vscode from 'vscode';
import type { Services } from '../services';
import { sessionFor } from './commands/arguments';
import { registerCommands } from './commands/register';
import { Notifications } from './notifications';
import { OutputDocuments } from './output';
import { createStatusItem } from './status';
import { SessionsView } from './view';

/** Wires up all that shows sessions without a tab: the view, the status bar, notifications and Show Output. */
export function registerOverview(services: Services): vscode.Disposable {
  const { context, sessions, tabs } = services;
  const documents = new OutputDocuments(sessions);
  return vscode.Disposable.from(
    documents,
    new SessionsView(sessions, tabs),
    createStatusItem(sessions),
    new Notifications(sessions, tabs, context.globalState),
    registerCommands(tabs, {
      async clear(argument?: unknown): Promise<void> {
        const state = await sessionFor(services, argument, vscode.l10n.t('Choose a session to clear'));
        if (!state) return;
        await sessions.clear(state.id);
        documents.refresh(state.id);
      },

      async showOutput(argument?: unknown): Promise<void> {
        const state = await sessionFor(services, argument, vscode.l10n.t('Choose a session whose output to show'));
        if (state) await documents.show(state);
      },
    }),
  );
}

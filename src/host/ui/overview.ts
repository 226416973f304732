import * as vscode from 'vscode';
import type { SessionState } from '../../core/session/backend';
import { externalAddressOf } from '../editor/external-address';
import type { Services } from '../services';
import { sessionFor } from './commands/arguments';
import { registerCommands } from './commands/register';
import { labelOf } from '../sessions/labels';
import { Notifications } from './notifications';
import { OUTPUT_SCHEME, OutputDocuments } from './output/documents';
import { OutputFollower } from './output/follower';
import { FileLinks } from './output/links';
import { CommandOutline } from './output/outline';
import { pickMatch } from './search';
import { markVisibleResultsSeen } from './seen';
import { createStatusItem } from './status';
import { SessionsView } from './view';

/** Wires up all that shows sessions without a tab: the view, the status bar, notifications, Search and Show Output. */
export function registerOverview(services: Services): vscode.Disposable {
  const { sessions, tabs } = services;
  const documents = new OutputDocuments(sessions);
  const outline = new CommandOutline(documents);
  const selector = { scheme: OUTPUT_SCHEME };
  return vscode.Disposable.from(
    new SessionsView(services),
    createStatusItem(sessions),
    new Notifications(services),
    markVisibleResultsSeen(services),
    documents,
    new OutputFollower(sessions, documents),
    vscode.languages.registerDocumentLinkProvider(selector, new FileLinks(documents)),
    vscode.languages.registerDocumentSymbolProvider(selector, outline),
    vscode.languages.registerFoldingRangeProvider(selector, outline),
    vscode.languages.registerInlayHintsProvider(selector, outline),
    registerCommands(tabs, {
      async clear(argument?: unknown): Promise<void> {
        const state = await sessionFor(services, argument, vscode.l10n.t('Choose a session to clear'));
        if (!state) return;
        await sessions.clear(state.id);
        await documents.update(state.id);
      },

      async showOutput(argument?: unknown): Promise<void> {
        const state = await sessionFor(services, argument, vscode.l10n.t('Choose a session whose output to show'));
        if (state) await documents.show(state);
      },

      async search(): Promise<void> {
        const found = await pickMatch(sessions);
        if (found) await documents.show(found.state, found.match);
      },

      async openUrl(argument?: unknown): Promise<void> {
        const title = vscode.l10n.t('Choose a session whose address to open');
        const state = await sessionFor(services, argument, title, { liveOnly: true });
        if (state) await openUrl(state);
      },
    }),
  );
}

async function openUrl(state: SessionState): Promise<void> {
  if (state.url) {
    await vscode.env.openExternal(await externalAddressOf(vscode.Uri.parse(state.url)));
  } else {
    void vscode.window.showInformationMessage(
      vscode.l10n.t('No running command in the session {0} has printed a local address.', labelOf(state)),
    );
  }
}

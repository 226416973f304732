import * as vscode from 'vscode';
import type { Services } from '../../services';
import { sessionFor } from '../commands/arguments';
import { registerCommands } from '../commands/register';
import { pickMatch } from '../search';
import { OUTPUT_SCHEME, OutputDocuments } from './documents';
import { OutputFollower } from './follower';
import { FileLinks } from './links';
import { CommandOutline } from './outline';
import { reopenAfterReload } from './reopening';
import { createOutputStatus } from './status';

/** Wires up Search and Show Output. Clear is here too, because it must also empty a session's open document. */
export function registerReading(services: Services): vscode.Disposable {
  const { context, sessions, tabs } = services;
  const documents = new OutputDocuments(sessions);
  const reopening = reopenAfterReload(context.workspaceState, sessions, documents);
  const follower = new OutputFollower(sessions, documents);
  const outline = new CommandOutline(documents);
  const selector = { scheme: OUTPUT_SCHEME };
  return vscode.Disposable.from(
    documents,
    reopening,
    follower,
    createOutputStatus(sessions, documents, follower),
    vscode.languages.registerDocumentLinkProvider(selector, new FileLinks(sessions, documents)),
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
    }),
  );
}

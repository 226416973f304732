import * as vscode from 'vscode';
import type { SessionState } from '../../core/session/backend';
import { externalAddressOf } from '../editor/external-address';
import type { Services } from '../services';
import { asText } from '../text';
import { addressesToOpen } from './addresses';
import { editDeclaration } from './commands/declaration';
import { sessionFor } from './commands/arguments';
import { registerCommands } from './commands/register';
import { labelOf } from '../sessions/labels';
import { registerErrors } from './errors/register';
import { registerNotifications } from './notifications';
import { registerReading } from './output/register';
import { markVisibleResultsSeen } from './seen';
import { createStatusItems } from './status';
import { SessionsView } from './view';

/** Wires up all that shows sessions without a tab: the view, the status bar, notifications, Search and Show Output. */
export function registerOverview(services: Services): vscode.Disposable {
  const { tabs } = services;
  return vscode.Disposable.from(
    new SessionsView(services),
    createStatusItems(services),
    registerNotifications(services),
    markVisibleResultsSeen(services),
    registerReading(services),
    registerErrors(services),
    registerCommands(tabs, {
      editDeclaration: (argument) => editDeclaration(services, argument),

      async openUrl(argument?: unknown): Promise<void> {
        const title = vscode.l10n.t('Choose a session whose address to open');
        const state = await sessionFor(services, argument, title, { liveOnly: true });
        if (state) await openUrl(state);
      },
    }),
  );
}

async function openUrl(state: SessionState): Promise<void> {
  const addresses = addressesToOpen(state);
  if (addresses.length === 0) {
    const message = vscode.l10n.t(
      'No running command in the session {0} listens on a port, or has printed a local address.',
      labelOf(state),
    );
    return void vscode.window.showInformationMessage(message);
  }
  const items = addresses.map((address) => ({ label: asText(address), address }));
  const placeHolder = vscode.l10n.t('Choose the address to open');
  const chosen = items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { placeHolder });
  if (chosen) await vscode.env.openExternal(await externalAddressOf(vscode.Uri.parse(chosen.address)));
}

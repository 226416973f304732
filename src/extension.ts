import * as vscode from 'vscode';
import type { OperatorTerminals } from './api';
import { createApi } from './host/api';
import { Commands } from './host/commands';
import { SECTION } from './host/ids';
import { keepJournal } from './host/journal';
import { inBackground, log } from './host/log';
import { Notices } from './host/notices';
import { OutputDocuments } from './host/output';
import { registerProfile } from './host/profile';
import { Restorer } from './host/restore';
import { Sessions } from './host/sessions';
import { checkSettings, setting } from './host/settings';
import { createStatusItem } from './host/status';
import { Tabs } from './host/tabs';
import { Traits } from './host/traits';
import { SessionsView } from './host/view';

let shutDown: (() => Promise<void>) | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<OperatorTerminals> {
  const traits = new Traits();
  const sessions = new Sessions(context, traits);
  const tabs = new Tabs(sessions, traits, context.extension.id);
  const documents = new OutputDocuments(sessions);
  const commands = new Commands(sessions, tabs, documents);
  context.subscriptions.push(log, traits, tabs, documents, keepJournal(sessions));

  let registeredCommands: vscode.Disposable | undefined;
  const offerCommands = (): void => {
    if (setting('enabled')) {
      registeredCommands ??= commands.register();
    } else {
      registeredCommands?.dispose();
      registeredCommands = undefined;
    }
  };
  const applySettings = async (): Promise<void> => {
    checkSettings();
    offerCommands();
    await sessions.refresh();
  };
  shutDown = (): Promise<void> => {
    tabs.review();
    return sessions.shutDown();
  };

  // Kept sessions are listed before anything can ask for them.
  await sessions.refresh().catch((error: Error) => log.error(error));
  checkSettings();
  offerCommands();
  const restorer = new Restorer(sessions, tabs);
  context.subscriptions.push(
    restorer,
    registerProfile(sessions, tabs, restorer),
    new SessionsView(sessions, tabs),
    createStatusItem(sessions),
    new Notices(sessions, tabs, context.globalState),
    traits.onDidChange(() => sessions.configureScreens()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => inBackground(applySettings())),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if ([SECTION, 'terminal.integrated'].some((name) => event.affectsConfiguration(name)))
        inBackground(applySettings());
    }),
    { dispose: () => registeredCommands?.dispose() },
  );
  return createApi(sessions, tabs);
}

export function deactivate(): Promise<void> | undefined {
  return shutDown?.();
}

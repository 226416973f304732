import * as vscode from 'vscode';
import type { OperatorTerminals } from './api';
import { createApi } from './host/api';
import { bindNamesakes } from './host/declared/binding';
import { Starter } from './host/declared/starter';
import { Capabilities } from './host/editor/capabilities';
import { SECTION } from './host/ids';
import { inBackground, log } from './host/log';
import type { Services } from './host/services';
import { keepJournal } from './host/sessions/journal';
import { Remembered } from './host/declared/remembered';
import { forgetOnUninstall } from './host/declared/uninstall';
import { Sessions } from './host/sessions/sessions';
import { checkSettings } from './host/sessions/settings';
import { StoppedSessions } from './host/declared/stopped';
import { registerDefaultTerminal } from './host/default/default-terminal';
import { Tabs } from './host/tabs/tabs';
import { registerImportCommands } from './host/ui/commands/importing';
import { registerCommandLine } from './host/ui/commands/command-line';
import { registerOpeningCommands } from './host/ui/commands/opening';
import { registerSessionCommands } from './host/ui/commands/session';
import { registerStoppingCommands } from './host/ui/commands/stopping';
import { RunErrors } from './host/ui/errors/run-errors';
import { registerFolderSessions } from './host/ui/folder-sessions';
import { reportKeeperFaults } from './host/ui/keeper-faults';
import { registerOverview } from './host/ui/overview';
import { registerTasks } from './host/ui/tasks';

let shutDown: (() => Promise<void>) | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<OperatorTerminals> {
  const capabilities = new Capabilities();
  const sessions = new Sessions(context, capabilities);
  const tabs = new Tabs(sessions, capabilities, context);
  const remembered = new Remembered(sessions, context.globalStorageUri);
  const forgetting = forgetOnUninstall(context);
  const stopped = new StoppedSessions(sessions, remembered);
  const starter = new Starter(sessions, stopped, tabs);
  const errors = new RunErrors(sessions);
  const services: Services = { context, capabilities, sessions, stopped, starter, tabs, errors };
  context.subscriptions.push(
    log,
    capabilities,
    tabs,
    stopped,
    errors,
    keepJournal(sessions),
    reportKeeperFaults(sessions),
  );

  const applySettings = async (): Promise<void> => {
    checkSettings();
    await sessions.refresh();
  };
  shutDown = (): Promise<void> => {
    tabs.review();
    remembered.dispose();
    forgetting.dispose();
    return sessions.shutDown();
  };

  // Kept sessions are listed before anything can ask for them.
  await applySettings().catch((error: Error) => log.error(error));
  context.subscriptions.push(
    registerDefaultTerminal(services),
    registerOpeningCommands(services),
    bindNamesakes(sessions),
    registerSessionCommands(services),
    registerStoppingCommands(services),
    registerImportCommands(services),
    registerTasks(services),
    registerCommandLine(services),
    registerOverview(services),
    registerFolderSessions(services, remembered),
    capabilities.onDidChange(() => sessions.configureScreens()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => inBackground(applySettings().then(() => remembered.discover()))),
    vscode.workspace.onDidChangeConfiguration((event) => {
      const isOurs = [SECTION, 'terminal.integrated'].some((name) => event.affectsConfiguration(name));
      if (isOurs) inBackground(applySettings());
    }),
  );
  await remembered.start();
  return createApi(sessions, tabs);
}

export function deactivate(): Promise<void> | undefined {
  return shutDown?.();
}

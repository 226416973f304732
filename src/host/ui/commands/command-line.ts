import { delimiter, dirname, relative } from 'node:path';
import * as vscode from 'vscode';
import { describeError, TerminalError } from '../../../core/base/errors';
import { recordStorage } from '../../../keeper/protocol/editors';
import { SECTION } from '../../ids';
import { log } from '../../log';
import type { Services } from '../../services';
import { setting } from '../../sessions/settings';
import { showError } from '../../errors';
import { asText } from '../../text';
import { type Installation, installLauncher, launcherPath, refreshLauncher } from './launcher';
import { registerCommands } from './register';

/** The keep-alive time that is offered: long enough to reach a session from home that was left at work. */
const ONE_DAY_MINUTES = 24 * 60;

/** Installs the command line when asked, keeps it up to date, and lets it find this editor's keeper. */
export function registerCommandLine({ context, sessions, tabs }: Services): vscode.Disposable {
  const installation: Installation = {
    version: (context.extension.packageJSON as { version: string }).version,
    root: context.extensionPath,
    node: process.execPath,
  };
  if (setting('enabled')) logFailure(() => refreshLauncher(installation));

  let isRecorded = false;
  const recordIfKept = (id: string): void => {
    if (isRecorded || !sessions.isKept(id)) return;
    isRecorded = true;
    logFailure(() => recordStorage(context.globalStorageUri.fsPath));
  };
  for (const { id } of sessions.list()) recordIfKept(id);

  return vscode.Disposable.from(
    sessions.onEvent((event) => event.type === 'changed' && recordIfKept(event.state.id)),
    registerCommands(tabs, {
      installCommandLine: async () => {
        install(installation);
        recordStorage(context.globalStorageUri.fsPath);
        announce().catch(showError);
      },
    }),
  );
}

function logFailure(work: () => void): void {
  try {
    work();
  } catch (error) {
    log.warn(`The files of the command line could not be updated: ${describeError(error)}`);
  }
}

function install(installation: Installation): void {
  try {
    installLauncher(installation);
  } catch (error) {
    if (error instanceof TerminalError) throw error;
    throw new TerminalError(
      'BAD_ARGUMENT',
      'The command line could not be installed as {0}. Make sure that you can write there. ({1})',
      launcherPath(),
      describeError(error),
    );
  }
}

async function announce(): Promise<void> {
  const directory = dirname(launcherPath());
  const isOnPath = process.env.PATH?.split(delimiter).some((entry) => entry && relative(entry, directory) === '');
  const isKeeperOff = setting('keepAliveMinutes') === 0;
  const sentences = [
    vscode.l10n.t('The command line is installed as {0}.', asText(launcherPath(), 500)),
    !isOnPath &&
      vscode.l10n.t("{0} is not on the editor's PATH. Add it to yours, or use the full path.", asText(directory, 500)),
    process.env.FLATPAK_ID && vscode.l10n.t('This editor is a Flatpak, so the command works only inside its sandbox.'),
    isKeeperOff &&
      vscode.l10n.t('It reaches only kept sessions, and none are kept while operatorTerminal.keepAliveMinutes is 0.'),
  ];
  // The editor cuts a notification that has no button down to one line.
  const button = isKeeperOff ? vscode.l10n.t('Keep New Sessions for a Day') : vscode.l10n.t('Close');
  const choice = await vscode.window.showInformationMessage(sentences.filter(Boolean).join(' '), button);
  if (!choice || !isKeeperOff) return;
  // In a remote window the editor writes a machine setting to the remote settings.
  await vscode.workspace
    .getConfiguration(SECTION)
    .update('keepAliveMinutes', ONE_DAY_MINUTES, vscode.ConfigurationTarget.Global);
}

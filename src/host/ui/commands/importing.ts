import * as vscode from 'vscode';
import { commandId } from '../../ids';
import { inBackground } from '../../log';
import type { Services } from '../../services';
import { registerCommands } from './register';

export function registerImportCommands(services: Services): vscode.Disposable {
  return registerCommands(services.tabs, {});
}

/** For a command that needs declared sessions, and finds none. */
export function offerToDeclare(): void {
  const commands = new Map([
    [vscode.l10n.t('Import Project Commands'), commandId('import')],
    [vscode.l10n.t('Save Sessions'), commandId('save')],
  ]);
  const message = vscode.l10n.t(
    "No sessions are declared. Import the project's commands, or save the sessions that are running.",
  );
  const answer = vscode.window.showInformationMessage(message, ...commands.keys());
  inBackground(answer.then((choice) => choice && vscode.commands.executeCommand(commands.get(choice) ?? '')));
}

// Notifications whose buttons do something.

import * as vscode from 'vscode';
import { showError } from './errors';
import { type CommandName, commandId } from './ids';

/** What each button does, by its title. */
export type Buttons = Record<string, () => unknown>;

export function inform(text: string, buttons: Buttons): void {
  act(vscode.window.showInformationMessage(text, ...Object.keys(buttons)), buttons);
}

export function warn(text: string, buttons: Buttons, handleClose?: () => void): void {
  const answer = vscode.window.showWarningMessage(text, ...Object.keys(buttons));
  void answer.then(handleClose, handleClose);
  act(answer, buttons);
}

export function execute(command: CommandName, ...args: unknown[]): Thenable<unknown> {
  return vscode.commands.executeCommand(commandId(command), ...args);
}

export function showButton(sessionId: string): Buttons {
  return { [vscode.l10n.t('Show')]: () => execute('attach', sessionId) };
}

function act(answer: Thenable<string | undefined>, buttons: Buttons): void {
  answer.then((choice) => choice && buttons[choice]()).then(undefined, showError);
}

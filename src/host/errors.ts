import * as vscode from 'vscode';
import { describeError, TerminalError } from '../core/base/errors';
import { asText } from './text';

/** The error in the user's language, with whatever it quotes made harmless. */
export function messageOf(error: unknown): string {
  if (!(error instanceof TerminalError)) return asText(describeError(error), 500);
  return vscode.l10n.t(error.template, ...error.args.map((argument) => asText(argument, 500)));
}

export function showError(error: unknown): undefined {
  void vscode.window.showErrorMessage(messageOf(error));
  return undefined;
}

export function disabled(): TerminalError {
  return new TerminalError('DISABLED', 'Operator Terminal is turned off. Set operatorTerminal.enabled to use it.');
}

export function noSessionNamed(name: string): TerminalError {
  return new TerminalError(
    'NO_TERMINAL',
    'There is no session named "{0}". Declare it in operatorTerminal.sessions.',
    name,
  );
}

export function isAtLimit(error: unknown): boolean {
  return error instanceof TerminalError && error.code === 'TOO_MANY_TERMINALS';
}

import * as vscode from 'vscode';

/** Resolves once the workbench has taken every earlier message, and the events that it sent in reply have arrived. */
export async function roundTrip(): Promise<void> {
  await vscode.commands.executeCommand('noop');
}

/** Shows a terminal, and resolves once the editor's commands would act on it. */
export function activate(terminal: vscode.Terminal): Promise<void> {
  terminal.show();
  return roundTrip();
}

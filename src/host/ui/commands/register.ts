import * as vscode from 'vscode';
import { showError } from '../../errors';
import { type CommandName, commandId, SECTION } from '../../ids';
import { log } from '../../log';
import { setting } from '../../sessions/settings';
import type { Tabs } from '../../tabs/tabs';
import type { Target } from '../../target';
import { focusedRows } from '../selection';
import { argumentOf, selectedTargets, targetOf } from './arguments';

/** `rows` are those of the view that the command is meant for. No command takes text to type, or returns anything. */
type Handler = (argument: unknown, rows: Target[]) => Promise<unknown>;
export type CommandHandlers = Partial<Record<CommandName, Handler>>;

/** Offers the commands while the extension is enabled. A command that fails shows its error. */
export function registerCommands(tabs: Tabs, handlers: CommandHandlers): vscode.Disposable {
  const register = ([name, handler]: [string, Handler]): vscode.Disposable =>
    vscode.commands.registerCommand(commandId(name as CommandName), async (...args) => {
      try {
        tabs.review();
        const rows = targetOf(args[0]).selectedRow ? await focusedRows() : selectedTargets(args);
        await handler(await argumentOf(args), rows);
      } catch (error) {
        log.warn(`The command ${name} failed with ${(error as { code?: string }).code ?? (error as Error).stack}`);
        showError(error);
      }
    });

  let registered: vscode.Disposable | undefined;
  const unregister = (): void => {
    registered?.dispose();
    registered = undefined;
  };
  const followSetting = (): void => {
    if (setting('enabled')) registered ??= vscode.Disposable.from(...Object.entries(handlers).map(register));
    else unregister();
  };
  followSetting();
  return vscode.Disposable.from(
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(SECTION) && followSetting()),
    { dispose: unregister },
  );
}

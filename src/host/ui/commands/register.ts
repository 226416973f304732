import * as vscode from 'vscode';
import { showError } from '../../errors';
import { type CommandName, commandId, SECTION } from '../../ids';
import { log } from '../../log';
import { setting } from '../../sessions/settings';
import type { Tabs } from '../../tabs/tabs';
import { argumentOf } from './arguments';

/** No command takes text to type, and none returns anything. */
export type CommandHandlers = Partial<Record<CommandName, (argument: unknown) => Promise<unknown>>>;

/** Offers the commands while the extension is enabled. A command that fails shows its error. */
export function registerCommands(tabs: Tabs, handlers: CommandHandlers): vscode.Disposable {
  const register = ([name, handler]: [string, (argument: unknown) => Promise<unknown>]): vscode.Disposable =>
    vscode.commands.registerCommand(commandId(name as CommandName), async (...args) => {
      try {
        tabs.review();
        await handler(await argumentOf(args));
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

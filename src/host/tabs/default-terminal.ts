import * as vscode from 'vscode';
import { BuiltInTerminals } from '../editor/built-in-terminals';
import { DivertedTerminals } from '../editor/diverted-terminals';
import { overrideRunCommands } from '../editor/run-commands';
import { overrideTerminalCommands } from '../editor/terminal-commands';
import type { Services } from '../services';
import { OpeningCommands } from '../ui/commands/opening';
import { registerCommands } from '../ui/commands/register';
import { isDefaultProfile, registerProfile } from './profile';
import { restoreTabs } from './restore';

/** Wires up every way in which a tab comes to be: our commands, the editor's, the terminal profile, and a reload. */
export function registerDefaultTerminal(services: Services): vscode.Disposable {
  const { context, tabs } = services;
  const commands = new OpeningCommands(services);
  const builtIns = new BuiltInTerminals(context.workspaceState);
  const diverted = new DivertedTerminals(builtIns, context);
  const restorer = restoreTabs(services, builtIns);
  // The editor makes requests of its own only to the profile that is the default as the window loads.
  const wasDefault = isDefaultProfile();
  const isNeedless = async (): Promise<boolean> => {
    if (!wasDefault) return false;
    return (await Promise.all([diverted.takeRequest(), restorer.isRequestNeedless()])).includes(true);
  };
  return vscode.Disposable.from(
    builtIns,
    registerProfile(services, isNeedless),
    overrideTerminalCommands(services),
    overrideRunCommands(services),
    registerCommands(tabs, {
      open: (argument) => commands.open(argument),
      new: (argument) => commands.new(argument),
      newWithProfile: (argument) => commands.newWithProfile(argument),
      attach: (argument) => commands.attach(argument),
      split: (argument) => commands.split(argument),
    }),
  );
}

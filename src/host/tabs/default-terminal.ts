import * as vscode from 'vscode';
import type { Services } from '../services';
import { OpeningCommands } from '../ui/commands/opening';
import { registerCommands } from '../ui/commands/register';
import { registerProfile } from './profile';
import { Restorer } from './restore';

/** Wires up every way in which a tab comes to be: our commands, the terminal profile, and a reload. */
export function registerDefaultTerminal(services: Services): vscode.Disposable {
  const { sessions, tabs } = services;
  const commands = new OpeningCommands(services);
  const restorer = new Restorer(sessions, tabs);
  return vscode.Disposable.from(
    restorer,
    registerProfile(sessions, tabs, restorer),
    registerCommands(tabs, {
      open: (argument) => commands.open(argument),
      new: (argument) => commands.new(argument),
      attach: (argument) => commands.attach(argument),
      split: (argument) => commands.split(argument),
    }),
  );
}

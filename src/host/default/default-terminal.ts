import * as vscode from 'vscode';
import { BuiltInTerminals } from '../editor/built-in-terminals';
import { DivertedTerminals } from './diverted-terminals';
import { overrideRunCommands } from './run-commands';
import { overrideTerminalCommands } from './terminal-commands';
import type { Services } from '../services';
import { isDefaultProfile, registerProfile } from './profile';
import { restoreTabs } from './restore';

/** Wires up the editor's own ways to a tab: its commands, the terminal profile, and a reload. */
export function registerDefaultTerminal(services: Services): vscode.Disposable {
  const { context } = services;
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
  );
}

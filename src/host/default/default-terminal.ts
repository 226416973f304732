import * as vscode from 'vscode';
import { BuiltInTerminals } from '../editor/built-in-terminals';
import type { Services } from '../services';
import { LostTerminals } from './lost-terminals';
import { isDefaultProfile, registerProfile } from './profile';
import { restoreDefaultProfile } from './profile-setting';
import { restoreTabs } from './restore';
import { overrideRunCommands } from './run-commands';
import { overrideTerminalCommands } from './terminal-commands';

/** Wires up the editor's own ways to a tab: its commands, the terminal profile, and a reload. */
export function registerDefaultTerminal(services: Services): vscode.Disposable {
  const { context } = services;
  const builtIns = new BuiltInTerminals(context.workspaceState);
  // The editor makes requests of its own only to the profile that is the default as the window loads.
  const wasDefault = isDefaultProfile();
  const lost = new LostTerminals(builtIns, context, wasDefault);
  const restorer = restoreTabs(services, builtIns, lost.declined);
  const isNeedless = async (): Promise<boolean> =>
    wasDefault && ((await lost.takeRequest()) || restorer.isRequestNeedless());
  restoreDefaultProfile(context);
  return vscode.Disposable.from(
    builtIns,
    lost,
    registerProfile(services, isNeedless),
    overrideTerminalCommands(services),
    overrideRunCommands(services),
  );
}

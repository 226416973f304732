// The one place that writes the default profile's setting, and only after the user has asked for that.

import * as vscode from 'vscode';
import { messageOf } from '../errors';
import { inBackground } from '../log';
import { PLATFORM_KEY } from '../sessions/settings';

export const PROFILE_SETTING = `terminal.integrated.defaultProfile.${PLATFORM_KEY}`;
/** Holds a `SavedSetting` while the setting is unset, so that a killed extension host cannot lose the value. */
const SAVED_KEY = 'defaultProfileToRestore';

interface SavedSetting {
  target: vscode.ConfigurationTarget;
  value: unknown;
}

export function isSetInWorkspace(): boolean {
  return Boolean(valueAt(vscode.ConfigurationTarget.Workspace));
}

/** Unsets the default profile for as long as `work` takes. Rejects if the settings cannot be written. */
export async function withoutDefaultProfile(
  context: vscode.ExtensionContext,
  work: () => Promise<void>,
): Promise<void> {
  const { Global, Workspace } = vscode.ConfigurationTarget;
  // Any window may restore the user's setting, but only this workspace its own.
  const [target, storage] = isSetInWorkspace() ? [Workspace, context.workspaceState] : [Global, context.globalState];
  const saved: SavedSetting = { target, value: valueAt(target) };
  await storage.update(SAVED_KEY, saved);
  try {
    // With null rather than undefined, the setting keeps its place in the file.
    await vscode.workspace.getConfiguration().update(PROFILE_SETTING, null, target);
    await work();
  } finally {
    await restore(storage, saved);
  }
}

/** Sets the default profile again, if an extension host of this or an earlier release ended while it was unset. */
export function restoreDefaultProfile({ globalState, workspaceState }: vscode.ExtensionContext): void {
  for (const storage of [globalState, workspaceState]) inBackground(restore(storage, storage.get(SAVED_KEY)));
}

async function restore(storage: vscode.Memento, saved: SavedSetting | undefined): Promise<void> {
  if (!saved) return;
  try {
    // The user may have chosen another profile meanwhile.
    if (!valueAt(saved.target))
      await vscode.workspace.getConfiguration().update(PROFILE_SETTING, saved.value, saved.target);
    await storage.update(SAVED_KEY, undefined);
  } catch (error) {
    const message = vscode.l10n.t(
      'Operator Terminal could not be made the default terminal again, so {0} is still unset. {1}',
      PROFILE_SETTING,
      messageOf(error),
    );
    const answer = vscode.window.showErrorMessage(message, vscode.l10n.t('Try Again'));
    inBackground(answer.then((choice) => (choice ? restore(storage, saved) : undefined)));
  }
}

function valueAt(target: vscode.ConfigurationTarget): unknown {
  const { globalValue, workspaceValue } = vscode.workspace.getConfiguration().inspect(PROFILE_SETTING) ?? {};
  return target === vscode.ConfigurationTarget.Workspace ? workspaceValue : globalValue;
}

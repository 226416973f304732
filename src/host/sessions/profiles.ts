import * as vscode from 'vscode';
import { TerminalError } from '../../core/base/errors';
import { type ProfileSettings, resolveProfile, type ShellChoice } from '../../core/launch/profile';
import { asText } from '../text';
import { allFolders, type Folder } from './folders';
import { PLATFORM_KEY, terminalSetting } from './settings';
import { resolveVariables } from './variables';

/** What one of the built-in terminal's profiles starts. */
export function shellOfProfile(name: string, folder: Folder): ShellChoice {
  return resolveProfile(name, profileSettings(folder));
}

/** Asks for one of the profiles that can start on this machine. */
export async function pickProfile(): Promise<string | undefined> {
  const { profiles, settingName } = profileSettings(allFolders()[0]);
  const items = Object.keys(profiles).flatMap((name) => {
    const choice = usableChoice(name);
    return choice ? { name, label: asText(name), description: asText([choice.shell, ...choice.args].join(' ')) } : [];
  });
  if (items.length === 0) {
    throw new TerminalError('NO_SHELL', 'No profile has a shell that can be run. Add one to {0}.', settingName);
  }
  const placeHolder = vscode.l10n.t('Choose the profile for the session');
  return (await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true }))?.name;
}

/** A path may depend on the folder, which has not been chosen yet. */
function usableChoice(name: string): ShellChoice | undefined {
  for (const folder of allFolders()) {
    try {
      return shellOfProfile(name, folder);
    } catch {
      // The editor's default profiles name shells that may not be installed.
    }
  }
  return undefined;
}

function profileSettings(folder: Folder): ProfileSettings {
  return {
    settingName: `terminal.integrated.profiles.${PLATFORM_KEY}`,
    profiles: { ...terminalSetting<object>(`profiles.${PLATFORM_KEY}`) },
    resolveVariables: (text) => resolveVariables(text, folder),
    env: process.env,
  };
}

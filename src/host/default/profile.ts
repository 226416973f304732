import * as vscode from 'vscode';
import type { SessionState } from '../../core/session/backend';
import { showError } from '../errors';
import { PROFILE_ID, PROFILE_TITLE } from '../ids';
import type { Services } from '../services';
import { allFolders, chooseFolder, type Folder } from '../sessions/folders';
import { defaultShell } from '../sessions/launch';
import { PLATFORM_KEY, setting, terminalSetting } from '../sessions/settings';
import { activeSplitStart, configuredStart } from './directories';
import { offerAnotherProfile, withinLimit } from './refusals';

export function isDefaultProfile(): boolean {
  return terminalSetting(`defaultProfile.${PLATFORM_KEY}`) === PROFILE_TITLE;
}

/** Whether the editor's commands that make a terminal with the default profile should be ours. */
export function replacesDefaultCommands(): boolean {
  return isDefaultProfile() && setting('enabled') && setting('replaceEditorCommands');
}

/** The session for a new terminal in a folder. A folder with no tab reuses a detached one that nobody has used. */
export async function provideSession({ sessions, tabs }: Services, folder: Folder): Promise<SessionState> {
  const configured = configuredStart(folder);
  if (configured) return tabs.start(configured);
  // What a shell holds after any input cannot be known: a recalled line, a variable, or another shell altogether.
  const isAsNew = ({ isUntouched, name, shell, directory }: SessionState): boolean =>
    isUntouched === true && !name && directory === folder.directory && shell === defaultShell().shell;
  const hasTab = sessions.liveIn(folder).some(({ id }) => tabs.has(id));
  return (hasTab ? undefined : tabs.lastDetachedIn(folder, isAsNew)) ?? tabs.start(folder);
}

/** `isNeedless` says whether a request is one of the editor's own at start-up, which must get no tab. */
export function registerProfile(services: Services, isNeedless: () => Promise<boolean>): vscode.Disposable {
  return vscode.window.registerTerminalProfileProvider(PROFILE_ID, {
    async provideTerminalProfile() {
      const id = services.tabs.takeSplit() ?? (await answerRequest(services, isNeedless).catch(showError));
      // The editor shows an error unless a provider gives a profile, but it does not show an empty one.
      if (!id) throw new Error('');
      return services.tabs.offer(id);
    },
  });
}

/** Gives the id of the session for the tab that the editor asks for, or nothing to decline. */
async function answerRequest(services: Services, isNeedless: () => Promise<boolean>): Promise<string | undefined> {
  if (await isNeedless()) return undefined;
  if (!setting('enabled')) return void offerAnotherProfile();
  // The editor's Split asks the default profile, and does not say that it is a split. New Terminal does not come this
  // way (see terminal-commands.ts), so a request beside an active terminal is taken to be one.
  const split = isDefaultProfile() ? await activeSplitStart(services) : undefined;
  const folder = split ?? (await chooseFolder());
  if (!folder) return undefined;
  const isAtRoot = allFolders().some(({ key, directory }) => key === folder.key && directory === folder.directory);
  const isPlain = !split || (isAtRoot && services.tabs.activeId === undefined);
  const choose = async (): Promise<string> =>
    (await (isPlain ? provideSession(services, folder) : services.tabs.start(folder))).id;
  // Once room has been made, the editor's request is long over, so the tab is ours to place.
  const parent = replacesDefaultCommands() ? vscode.window.activeTerminal : undefined;
  const retry = async (): Promise<void> =>
    parent ? services.tabs.showBeside(await choose(), parent) : services.tabs.show(await choose());
  return withinLimit(services, folder, choose, retry);
}

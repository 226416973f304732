import * as vscode from 'vscode';
import { isIdle, type SessionState } from '../../core/session/backend';
import { showError } from '../errors';
import { PROFILE_ID, PROFILE_TITLE } from '../ids';
import type { Services } from '../services';
import { allFolders, chooseFolder, type Folder } from '../sessions/folders';
import { PLATFORM_KEY, setting, terminalSetting } from '../sessions/settings';
import { activeSplitStart, configuredStart } from './directories';
import { offerAnotherProfile, withinLimit } from './refusals';

export function isDefaultProfile(): boolean {
  return terminalSetting(`defaultProfile.${PLATFORM_KEY}`) === PROFILE_TITLE;
}

/**
 * The session for a new terminal in a folder. That is a detached one only if the folder has no tab, the session is
 * idle and has no name, and no particular directory is asked for.
 */
export async function provideSession({ sessions, tabs }: Services, folder: Folder): Promise<SessionState> {
  const configured = configuredStart(folder);
  if (configured) return tabs.start(configured);
  const findScratch = (): SessionState | undefined =>
    sessions.liveIn(folder).some(({ id }) => tabs.has(id))
      ? undefined
      : tabs.lastDetachedIn(folder, (state) => isIdle(state) && !state.name);
  // A listed state may be a second old, and a command may have started since.
  const candidate = findScratch();
  if (candidate) await sessions.inspect(candidate.id).catch(() => undefined);
  return findScratch() ?? tabs.start(folder);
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
  // way (see editor/terminal-commands.ts), so a request beside an active terminal is taken to be one.
  const split = isDefaultProfile() ? await activeSplitStart(services) : undefined;
  const folder = split ?? (await chooseFolder());
  if (!folder) return undefined;
  const isAtRoot = allFolders().some(({ key, directory }) => key === folder.key && directory === folder.directory);
  const isPlain = !split || (isAtRoot && services.tabs.activeId === undefined);
  const choose = async (): Promise<string> =>
    (await (isPlain ? provideSession(services, folder) : services.tabs.start(folder))).id;
  return withinLimit(services, folder, choose, async () => services.tabs.show(await choose()));
}

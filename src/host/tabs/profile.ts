import * as vscode from 'vscode';
import { disabled, isAtLimit, messageOf } from '../errors';
import { chooseFolder, type Folder } from '../sessions/folders';
import { type CommandName, commandId, PROFILE_ID } from '../ids';
import type { Restorer } from './restore';
import type { Sessions } from '../sessions/sessions';
import { setting } from '../sessions/settings';
import type { Tabs } from './tabs';

/** The editor shows an error unless a provider gives a profile, but it does not show an empty one. */
function decline(): never {
  throw new Error('');
}

export function registerProfile(sessions: Sessions, tabs: Tabs, restorer: Restorer): vscode.Disposable {
  const provide = async (folder: Folder): Promise<vscode.TerminalProfile> => {
    const hasTab = sessions.liveIn(folder).some(({ id }) => tabs.has(id));
    const state = (hasTab ? undefined : tabs.lastDetachedIn(folder)) ?? (await tabs.start(folder));
    return tabs.offer(state.id);
  };

  return vscode.window.registerTerminalProfileProvider(PROFILE_ID, {
    async provideTerminalProfile() {
      let folder: Folder | undefined;
      try {
        if (!setting('enabled')) throw disabled();
        const expected = tabs.takeSplit() ?? restorer.claimForProfile()?.id;
        if (expected) return tabs.offer(expected);
        if (restorer.takeLateRequest()) decline();
        folder = (await chooseFolder()) ?? decline();
        return await provide(folder);
      } catch (error) {
        const offers = folder && isAtLimit(error) ? ` ${offersFor(folder)}` : '';
        throw Object.assign(new Error(messageOf(error) + offers), { code: (error as { code?: string }).code });
      }
    },
  });
}

/** That message cannot have buttons, but it can have links. */
function offersFor(folder: Folder): string {
  const argument = encodeURIComponent(JSON.stringify([{ folderKey: folder.key }])).replace(
    /[()]/g,
    (bracket) => `%${bracket.charCodeAt(0).toString(16)}`,
  );
  const link = (text: string, command: CommandName): string => `[${text}](command:${commandId(command)}?${argument})`;
  return `${link(vscode.l10n.t('Attach a Session'), 'attach')} · ${link(vscode.l10n.t('End a Session'), 'end')}`;
}

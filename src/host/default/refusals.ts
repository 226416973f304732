// What the user is told, and offered, when a terminal that they asked for cannot start.

import * as vscode from 'vscode';
import { endableIdle } from '../../core/session/backend';
import { execute, warn } from '../buttons';
import { disabled, isAtLimit, messageOf, showError } from '../errors';
import type { CommandName } from '../ids';
import { inBackground } from '../log';
import type { Services } from '../services';
import type { Folder } from '../sessions/folders';
import type { Target } from '../target';

/**
 * Runs `work`, which starts a session in the folder. At the folder's limit it says so, offers ways to make room, and
 * gives nothing. If the user then ends a session, `retry` carries on.
 */
export async function withinLimit<Result>(
  services: Services,
  folder: Folder,
  work: () => Promise<Result>,
  retry: () => Promise<unknown> = work,
): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!isAtLimit(error)) throw error;
    const run = (command: CommandName): Thenable<unknown> =>
      execute(command, { folderKey: folder.key } satisfies Target);
    const makeRoom = async (command: CommandName): Promise<unknown> => {
      const count = (): number => services.sessions.liveIn(folder).length;
      const before = count();
      await run(command);
      // A user who backs out of ending a session has not asked to carry on.
      const hasBackedOut = command === 'end' && count() >= before;
      return hasBackedOut ? undefined : withinLimit(services, folder, retry).catch(showError);
    };
    const idle = endableIdle(services.sessions.liveIn(folder)).length;
    warn(messageOf(error), {
      ...(idle > 0 && { [vscode.l10n.t('End {0} Idle and Continue', idle)]: () => makeRoom('endIdle') }),
      [vscode.l10n.t('Attach a Session')]: () => run('attach'),
      [vscode.l10n.t('End a Session')]: () => makeRoom('end'),
    });
    return undefined;
  }
}

/** With the extension turned off and its profile still the default, New Terminal would never work again. */
export function offerAnotherProfile(): void {
  const answer = vscode.window.showErrorMessage(messageOf(disabled()), vscode.l10n.t('Choose Another Default Profile'));
  const choose = (): unknown => vscode.commands.executeCommand('workbench.action.terminal.selectDefaultShell');
  inBackground(answer.then((choice) => choice && choose()));
}

// Edit Declaration.

import * as vscode from 'vscode';
import { entryOf } from '../../declared/binding';
import { declaredIn } from '../../declared/setting';
import { openEntry } from '../../declared/settings-file';
import type { Services } from '../../services';
import { allFolders, folderWithKey } from '../../sessions/folders';
import { labelOf, MAX_NAME_LENGTH } from '../../sessions/labels';
import { asText } from '../../text';
import { targetOf } from './arguments';
import { offerToDeclare } from './importing';

export async function editDeclaration({ sessions, stopped }: Services, argument: unknown): Promise<void> {
  const { sessionId, stoppedKey } = targetOf(argument);
  if (sessionId !== undefined) {
    const state = sessions.get(sessionId);
    const entry = entryOf(state);
    if (entry) return openEntry(folderWithKey(state.folder), entry.name);
    const message = vscode.l10n.t('{0} has no entry in operatorTerminal.sessions.', labelOf(state));
    return void vscode.window.showInformationMessage(message);
  }
  const row = stopped.list().find(({ key }) => key === stoppedKey);
  if (row?.declaration) return openEntry(folderWithKey(row.folder), row.declaration.name);

  const folders = allFolders();
  const items = folders.flatMap((folder) =>
    declaredIn(folder).map(({ name }) => {
      const description = folders.length > 1 ? asText(folder.name) : undefined;
      return { folder, name, label: asText(name, MAX_NAME_LENGTH), description };
    }),
  );
  if (items.length === 0) return void offerToDeclare();
  const placeHolder = vscode.l10n.t('Choose a session whose declaration to edit');
  const picked = await vscode.window.showQuickPick(items, { placeHolder });
  if (picked) await openEntry(picked.folder, picked.name);
}

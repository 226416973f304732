// Opens a place in a file that some output names.

import * as vscode from 'vscode';
import type { SessionState } from '../../../core/session/backend';
import { isInDoubt } from '../../../core/verdict/file-finder';
import type { FilePlace } from '../../../core/verdict/locate';
import { uriOf } from '../../sessions/folders';
import { asText } from '../../text';

/** An output document's link can run a command, which is how it asks. The command is not in the palette. */
export const OPEN_PLACE_COMMAND = '_operatorTerminal.openPlace';

/** Where to look for the files that a session's output names. */
export function rootOf(state: SessionState): string {
  return uriOf(state)?.fsPath ?? state.directory;
}

export function uriOfPlace(place: FilePlace): vscode.Uri {
  const { files, line, column } = place;
  if (!isInDoubt(place)) return vscode.Uri.file(files[0]).with({ fragment: `L${line},${column ?? 1}` });
  const query = encodeURIComponent(JSON.stringify([place]));
  return vscode.Uri.from({ scheme: 'command', path: OPEN_PLACE_COMMAND, query });
}

/** Asks which file is meant, if that is in doubt. Returns false if the user chose none. */
export async function openPlace(place: FilePlace): Promise<boolean> {
  const { files, line, column = 1 } = place;
  const items = files.map((file) => ({ file, label: asText(`${vscode.workspace.asRelativePath(file)}:${line}`) }));
  const placeHolder = vscode.l10n.t('The output may mean any of these files. Choose one to open');
  const chosen = isInDoubt(place) ? await vscode.window.showQuickPick(items, { placeHolder }) : items[0];
  if (!chosen) return false;
  const selection = new vscode.Range(line - 1, column - 1, line - 1, column - 1);
  await vscode.window.showTextDocument(vscode.Uri.file(chosen.file), { selection });
  return true;
}

import * as vscode from 'vscode';
import { DECLARED_SETTING, SECTION } from '../ids';
import type { Folder } from '../sessions/folders';

export async function openSetting({ uri }: Folder): Promise<void> {
  const key = `${SECTION}.${DECLARED_SETTING}`;
  if (!uri) return vscode.commands.executeCommand('workbench.action.openSettingsJson', { revealSetting: { key } });
  const document = await vscode.workspace.openTextDocument(vscode.Uri.joinPath(uri, '.vscode', 'settings.json'));
  const start = document.positionAt(document.getText().indexOf(`"${key}"`));
  await vscode.window.showTextDocument(document, { preview: false, selection: new vscode.Range(start, start) });
}

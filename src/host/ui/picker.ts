import * as vscode from 'vscode';
import type { Signal } from '../../api';
import type { SessionState } from '../../core/session/backend';
import { factsOf, folderNameOf, iconOf, nameOf } from './labels';
import type { Tabs } from '../tabs/tabs';

/** Asks for one of `states`, grouped by folder. */
export async function pickSession(states: SessionState[], tabs: Tabs, title: string): Promise<string | undefined> {
  const items: (vscode.QuickPickItem & { id?: string })[] = [];
  for (const folder of new Set(states.map((state) => state.folder))) {
    const inFolder = states.filter((state) => state.folder === folder);
    items.push({ label: folderNameOf(inFolder[0]), kind: vscode.QuickPickItemKind.Separator });
    for (const state of inFolder) {
      const description = factsOf(state, tabs.has(state.id)).join(' · ');
      items.push({ id: state.id, label: nameOf(state), description, iconPath: new vscode.ThemeIcon(iconOf(state).id) });
    }
  }
  return (await vscode.window.showQuickPick(items, { placeHolder: title, matchOnDescription: true }))?.id;
}

export async function pickSignal(state: SessionState): Promise<Signal | undefined> {
  const items: { label: Signal; description: string }[] = [
    { label: 'SIGINT', description: vscode.l10n.t('Interrupt, as Ctrl-C does') },
    { label: 'SIGTERM', description: vscode.l10n.t('Ask it to stop') },
    { label: 'SIGKILL', description: vscode.l10n.t('Stop it by force') },
    { label: 'SIGQUIT', description: vscode.l10n.t('Quit, perhaps with a core dump') },
    { label: 'SIGHUP', description: vscode.l10n.t('Hang up') },
    { label: 'SIGTSTP', description: vscode.l10n.t('Suspend, as Ctrl-Z does') },
  ];
  const placeHolder = vscode.l10n.t('Choose a signal for the foreground job of {0}', nameOf(state));
  return (await vscode.window.showQuickPick(items, { placeHolder }))?.label;
}

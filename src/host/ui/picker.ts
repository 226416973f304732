import * as vscode from 'vscode';
import type { Signal } from '../../api';
import type { SessionState } from '../../core/session/backend';
import type { Services } from '../services';
import { factsOf, iconFactsOf, iconOf, SEPARATOR } from './facts';
import { folderNameOf, labelOf } from '../sessions/labels';
import { lastLinesOf } from './last-lines';

interface SessionItem extends vscode.QuickPickItem {
  id?: string;
}

/** Asks for one of `states`, grouped by folder. */
export async function pickSession(
  states: SessionState[],
  services: Services,
  title: string,
): Promise<string | undefined> {
  const groups = [...new Set(states.map((state) => state.folder))].map(async (folder): Promise<SessionItem[]> => {
    const inFolder = states.filter((state) => state.folder === folder);
    const items = await Promise.all(inFolder.map((state) => sessionItem(services, state)));
    return [{ label: folderNameOf(inFolder[0]), kind: vscode.QuickPickItemKind.Separator }, ...items];
  });
  const items = Promise.all(groups).then((all) => all.flat());
  return (await vscode.window.showQuickPick(items, { placeHolder: title, matchOnDescription: true }))?.id;
}

async function sessionItem(services: Services, state: SessionState): Promise<SessionItem> {
  const lines = await lastLinesOf(services.sessions, state.id, 2);
  return {
    id: state.id,
    label: labelOf(state),
    description: [...factsOf(services, state), ...iconFactsOf(services, state)].join(SEPARATOR),
    // At a prompt the very last line is the prompt, which says nothing.
    detail: lines.at(state.isAtPrompt ? 0 : -1)?.trim(),
    iconPath: iconOf(state),
  };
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
  const placeHolder = vscode.l10n.t('Choose a signal for the foreground job of {0}', labelOf(state));
  return (await vscode.window.showQuickPick(items, { placeHolder }))?.label;
}

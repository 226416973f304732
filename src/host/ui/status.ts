import * as vscode from 'vscode';
import { commandId } from '../ids';
import type { Sessions } from '../sessions/sessions';
import { hasFailed } from './facts';
import { labelOf } from '../sessions/labels';

const MAX_TOOLTIP_SESSIONS = 10;

/** Counts, in the status bar, the shells that are running out of sight and the failures that are still unseen. */
export function createStatusItem(sessions: Sessions): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('detached', vscode.StatusBarAlignment.Left);
  item.name = vscode.l10n.t('Detached Terminal Sessions');
  item.command = commandId('attach');

  const update = (): void => {
    const states = sessions.list();
    const detached = states.filter((state) => !state.exit && !state.tab);
    const failed = states.filter(hasFailed);
    const detachedIcon = detached.some((state) => state.hasRung) ? 'bell-dot' : 'terminal';
    const counts = [
      {
        states: detached,
        text: `$(${detachedIcon}) ${vscode.l10n.t('{0} detached', detached.length)}`,
        summary: vscode.l10n.t('Detached terminal sessions: {0}. Choose one to attach.', detached.length),
      },
      {
        states: failed,
        text: `$(error) ${vscode.l10n.t('{0} failed', failed.length)}`,
        summary: vscode.l10n.t('Failed terminal sessions: {0}', failed.length),
      },
    ].filter((count) => count.states.length > 0);
    if (counts.length === 0) return item.hide();

    item.text = counts.map((count) => count.text).join('  ');
    item.tooltip = counts
      .map((count) => [count.summary, ...count.states.slice(0, MAX_TOOLTIP_SESSIONS).map(labelOf)].join('\n'))
      .join('\n\n');
    item.backgroundColor = failed.length > 0 ? new vscode.ThemeColor('statusBarItem.errorBackground') : undefined;
    item.accessibilityInformation = { label: counts.map((count) => count.summary).join(' '), role: 'button' };
    item.show();
  };
  update();
  const listening = sessions.onEvent(({ type }) => (type === 'changed' || type === 'removed') && update());
  return vscode.Disposable.from(item, listening);
}

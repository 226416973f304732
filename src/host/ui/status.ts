import * as vscode from 'vscode';
import { commandId } from '../ids';
import { nameOf } from './labels';
import type { Sessions } from '../sessions/sessions';

/** Counts, in the status bar, the shells that are running out of sight. */
export function createStatusItem(sessions: Sessions): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('detached', vscode.StatusBarAlignment.Left);
  item.name = vscode.l10n.t('Detached Terminal Sessions');
  item.command = commandId('attach');

  const update = (): void => {
    const detached = sessions.list().filter((state) => !state.exit && !state.tab);
    if (detached.length === 0) return item.hide();
    const icon = detached.some((state) => state.hasRung) ? 'bell-dot' : 'terminal';
    const summary = vscode.l10n.t('Detached terminal sessions: {0}. Choose one to attach.', detached.length);
    item.text = `$(${icon}) ${vscode.l10n.t('{0} detached', detached.length)}`;
    item.tooltip = [summary, ...detached.slice(0, 10).map(nameOf)].join('\n');
    item.accessibilityInformation = { label: summary, role: 'button' };
    item.show();
  };
  update();
  const listening = sessions.onEvent(({ type }) => (type === 'changed' || type === 'removed') && update());
  return vscode.Disposable.from(item, listening);
}

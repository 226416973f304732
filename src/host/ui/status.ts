import * as vscode from 'vscode';
import type { SessionState } from '../../core/session/backend';
import { commandId } from '../ids';
import { labelOf } from '../sessions/labels';
import type { Sessions } from '../sessions/sessions';
import { isFailing, SEPARATOR, withRows } from './facts';
import { listAtMost } from './lists';

const MAX_TOOLTIP_SESSIONS = 10;
/** Changes that come within this time, as in Start All, make one update. */
const GATHER_MS = 50;

/** Counts in the status bar what runs and what is failing, and the user's own shells that are out of sight. */
export function createStatusItems(sessions: Sessions): vscode.Disposable {
  const runs = vscode.window.createStatusBarItem('runs', vscode.StatusBarAlignment.Left);
  runs.name = vscode.l10n.t('Running Terminal Sessions');
  const detached = vscode.window.createStatusBarItem('detached', vscode.StatusBarAlignment.Left);
  detached.name = vscode.l10n.t('Detached Terminal Sessions');
  detached.command = commandId('attach');

  let timer: NodeJS.Timeout | undefined;
  const update = (): void => {
    timer = undefined;
    const states = withRows(sessions.list());
    showRuns(runs, states.filter(isService), states.filter(isFailing));
    showDetached(
      detached,
      states.filter(({ exit, tab, declared }) => !exit && !tab && !declared?.command),
    );
  };
  update();
  const listening = sessions.onEvent(({ type }) => {
    if (type === 'changed' || type === 'removed') timer ??= setTimeout(update, GATHER_MS);
  });
  return vscode.Disposable.from(runs, detached, listening, { dispose: () => clearTimeout(timer) });
}

/** A command in a tab does not count unless it is declared or listens, or the count would flicker with each `ls`. */
function isService({ run, declared, tab, exit }: SessionState): boolean {
  const isRunning = !exit && (run?.state === 'running' || run?.state === 'starting') && !run.isSuspended;
  return isRunning && Boolean(declared?.command ?? (!tab || run.ports.length > 0));
}

function showRuns(item: vscode.StatusBarItem, running: SessionState[], failing: SessionState[]): void {
  const counts = [
    { states: running, text: vscode.l10n.t('{0} running', running.length) },
    { states: failing, text: vscode.l10n.t('{0} failing', failing.length) },
  ].filter(({ states }) => states.length > 0);
  if (counts.length === 0) return item.hide();
  const text = counts.map((count) => count.text).join(SEPARATOR);
  item.text = `$(${failing.length > 0 ? 'error' : 'play-circle'}) ${text}`;
  item.tooltip = counts.map((count) => listed(count.text, count.states)).join('\n\n');
  item.backgroundColor = failing.length > 0 ? new vscode.ThemeColor('statusBarItem.errorBackground') : undefined;
  item.accessibilityInformation = { label: vscode.l10n.t('Terminal sessions: {0}', text), role: 'button' };
  // One that has no tab comes first, so that repeated clicks go through them.
  const target = failing.find(({ tab }) => !tab) ?? failing.at(0);
  item.command = { title: text, command: commandId('attach'), arguments: target ? [target.id] : [] };
  item.show();
}

function showDetached(item: vscode.StatusBarItem, states: SessionState[]): void {
  if (states.length === 0) return item.hide();
  const summary = vscode.l10n.t('Detached terminal sessions: {0}. Choose one to attach.', states.length);
  item.text = `$(${states.some(({ hasRung }) => hasRung) ? 'bell-dot' : 'terminal'}) ${vscode.l10n.t('{0} detached', states.length)}`;
  item.tooltip = listed(summary, states);
  item.accessibilityInformation = { label: summary, role: 'button' };
  item.show();
}

function listed(heading: string, states: SessionState[]): string {
  return [heading, ...listAtMost(MAX_TOOLTIP_SESSIONS, states, labelOf)].join('\n');
}

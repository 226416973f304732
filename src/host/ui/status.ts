import * as vscode from 'vscode';
import type { SessionState } from '../../core/session/backend';
import { commandId, SECTION, VIEW_ID } from '../ids';
import { declaredIn } from '../declared/setting';
import type { Services } from '../services';
import { allFolders } from '../sessions/folders';
import { labelOf, MAX_NAME_LENGTH } from '../sessions/labels';
import { setting } from '../sessions/settings';
import { asText } from '../text';
import { isFailing, SEPARATOR, withRows } from './facts';
import { listAtMost } from './lists';

const MAX_TOOLTIP_SESSIONS = 10;
/** Changes that come within this time, as in Start All, make one update. */
const GATHER_MS = 50;
/** At this priority, a passing message in the status bar does not push the item away from under the pointer. */
const BEFORE_MESSAGES = 1;

/** Counts in the status bar what runs, is failing or is stopped, and the user's own shells that are out of sight. */
export function createStatusItems({ sessions }: Services): vscode.Disposable {
  const runs = vscode.window.createStatusBarItem('runs', vscode.StatusBarAlignment.Left, BEFORE_MESSAGES);
  runs.name = vscode.l10n.t('Running Terminal Sessions');
  const detached = vscode.window.createStatusBarItem('detached', vscode.StatusBarAlignment.Left);
  detached.name = vscode.l10n.t('Detached Terminal Sessions');
  detached.command = commandId('attach');

  let timer: NodeJS.Timeout | undefined;
  const update = (): void => {
    timer = undefined;
    const states = withRows(sessions.list());
    showRuns(runs, states.filter(isService), states.filter(isFailing), stoppedNames(states));
    showDetached(
      detached,
      states.filter(({ exit, tab, declared }) => !exit && !tab && !declared?.command),
    );
  };
  update();
  const updateSoon = (): unknown => (timer ??= setTimeout(update, GATHER_MS));
  return vscode.Disposable.from(
    runs,
    detached,
    sessions.onEvent(({ type }) => (type === 'changed' || type === 'removed') && updateSoon()),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(SECTION) && updateSoon()),
    vscode.workspace.onDidChangeWorkspaceFolders(updateSoon),
    { dispose: () => clearTimeout(timer) },
  );
}

/** The declared sessions of each folder in which none of them is running, on its way, or failing. */
function stoppedNames(states: SessionState[]): string[] {
  if (!setting('enabled')) return [];
  const isAtRest = ({ declared, exit, run }: SessionState): boolean =>
    Boolean(exit ?? declared?.command) && [undefined, 'stopped', 'finished'].includes(run?.state);
  return allFolders()
    .filter(({ key }) => states.every((state) => state.folder !== key || !state.declared || isAtRest(state)))
    .flatMap(declaredIn)
    .map(({ name }) => asText(name, MAX_NAME_LENGTH));
}

/** A command in a tab does not count unless it is declared or listens, or the count would flicker with each `ls`. */
function isService({ run, declared, tab, exit }: SessionState): boolean {
  const isRunning = !exit && (run?.state === 'running' || run?.state === 'starting') && !run.isSuspended;
  return isRunning && Boolean(declared?.command ?? (!tab || run.ports.length > 0));
}

function showRuns(
  item: vscode.StatusBarItem,
  running: SessionState[],
  failing: SessionState[],
  stopped: string[],
): void {
  const counts = [
    { names: running.map(labelOf), text: vscode.l10n.t('{0} running', running.length) },
    { names: failing.map(labelOf), text: vscode.l10n.t('{0} failing', failing.length) },
    { names: stopped, text: vscode.l10n.t('{0} stopped', stopped.length) },
  ].filter(({ names }) => names.length > 0);
  if (counts.length === 0) return item.hide();
  const text = counts.map((count) => count.text).join(SEPARATOR);
  item.text = `$(${failing.length > 0 ? 'error' : running.length > 0 ? 'play-circle' : 'circle-slash'}) ${text}`;
  item.tooltip = counts.map((count) => listed(count.text, count.names)).join('\n\n');
  item.backgroundColor = failing.length > 0 ? new vscode.ThemeColor('statusBarItem.errorBackground') : undefined;
  item.accessibilityInformation = { label: vscode.l10n.t('Terminal sessions: {0}', text), role: 'button' };
  if (failing.length > 0) item.command = commandId('goToError');
  else item.command = stopped.length > 0 ? `${VIEW_ID}.focus` : commandId('attach');
  item.show();
}

function showDetached(item: vscode.StatusBarItem, states: SessionState[]): void {
  if (states.length === 0) return item.hide();
  const summary = vscode.l10n.t('Detached terminal sessions: {0}. Choose one to attach.', states.length);
  item.text = `$(${states.some(({ hasRung }) => hasRung) ? 'bell-dot' : 'terminal'}) ${vscode.l10n.t('{0} detached', states.length)}`;
  item.tooltip = listed(summary, states.map(labelOf));
  item.accessibilityInformation = { label: summary, role: 'button' };
  item.show();
}

function listed(heading: string, names: string[]): string {
  return [heading, ...listAtMost(MAX_TOOLTIP_SESSIONS, names, String)].join('\n');
}

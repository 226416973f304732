import * as vscode from 'vscode';
import type { SessionEvent, SessionState } from '../../core/session/backend';
import { commandId } from '../ids';
import { tabLabelOf } from './labels';
import { inBackground } from '../log';
import type { Sessions } from '../sessions/sessions';
import { setting } from '../sessions/settings';
import type { Tabs } from '../tabs/tabs';
import { asText } from '../text';

/** Stored in the editor's global state. */
const HAS_EXPLAINED_DETACH = 'hasExplainedDetach';
/** A build that rings and then fails is one piece of news. */
const SAME_EVENT_MS = 2000;

/** Tells the user about shells that are out of sight. */
export class Notifications implements vscode.Disposable {
  private readonly subscriptions: vscode.Disposable[];
  /** For each session, the notification that the user has not yet dealt with. */
  private readonly showing = new Map<string, { isFailure: boolean; at: number }>();

  constructor(
    private readonly sessions: Sessions,
    private readonly tabs: Tabs,
    private readonly memory: vscode.Memento,
  ) {
    this.subscriptions = [
      sessions.onEvent((event) => this.handleEvent(event)),
      tabs.onDidLeaveRunning((state) => this.explainDetach(state)),
    ];
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private explainDetach({ id }: SessionState): void {
    if (this.memory.get(HAS_EXPLAINED_DETACH)) return;
    inBackground(this.memory.update(HAS_EXPLAINED_DETACH, true));
    const reopen = vscode.l10n.t('Reopen');
    const answer = vscode.window.showInformationMessage(
      vscode.l10n.t(
        'The tab is closed, but its shell is still running. To end a shell, type exit in it or run "Operator Terminal: End Session".',
      ),
      reopen,
      vscode.l10n.t('End Session'),
    );
    const act = (choice: string): unknown =>
      vscode.commands.executeCommand(commandId(choice === reopen ? 'attach' : 'end'), id);
    inBackground(answer.then((choice) => choice && act(choice)));
  }

  private handleEvent(event: SessionEvent): void {
    if (event.type === 'removed') this.showing.delete(event.id);
    if (event.type === 'changed' && event.state.tab) this.showing.delete(event.state.id);
    if (event.type !== 'notice' && event.type !== 'exited') return;
    const state = this.sessions.find(event.id);
    if (!state || state.tab || this.tabs.has(state.id) || !setting('notifyWhenDetached')) return;

    const name = tabLabelOf(state);
    if (event.type === 'exited') {
      const { exitCode } = event.exit;
      if (exitCode)
        this.notify(state, true, vscode.l10n.t('The detached session {0} exited with status {1}.', name, exitCode));
    } else if (event.notice.kind === 'failure') {
      const { command, status } = event.notice;
      const message = command
        ? vscode.l10n.t('"{0}" failed with status {1} in the detached session {2}.', asText(command, 80), status, name)
        : vscode.l10n.t('A command failed with status {0} in the detached session {1}.', status, name);
      this.notify(state, true, message);
    } else if (event.notice.kind === 'bell') {
      this.notify(state, false, vscode.l10n.t('The detached session {0} rang the bell.', name));
    }
  }

  /** One at a time for a session, except that a bell long ignored must not hide a failure. */
  private notify({ id }: SessionState, isFailure: boolean, message: string): void {
    const earlier = this.showing.get(id);
    if (earlier && (earlier.isFailure || !isFailure || Date.now() - earlier.at < SAME_EVENT_MS)) return;
    const current = { isFailure, at: Date.now() };
    this.showing.set(id, current);
    const show = isFailure ? vscode.window.showWarningMessage : vscode.window.showInformationMessage;
    const answer = show(message, vscode.l10n.t('Show')).then((choice) => {
      if (this.showing.get(id) === current) this.showing.delete(id);
      return choice && vscode.commands.executeCommand(commandId('attach'), id);
    });
    inBackground(answer);
  }
}

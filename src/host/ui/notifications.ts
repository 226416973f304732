import * as vscode from 'vscode';
import { COMMAND_LINE_TAB, type Notice, type SessionState } from '../../core/session/backend';
import { commandId } from '../ids';
import { inBackground } from '../log';
import type { Services } from '../services';
import { setting } from '../sessions/settings';
import { asText } from '../text';
import { formatDuration } from './durations';
import { RunNotifications } from './run-notifications';
import { commandInLabelOf, MAX_NAME_LENGTH, qualifiedLabelOf } from '../sessions/labels';

/** Stored in the editor's global state. */
const HAS_EXPLAINED_DETACH = 'hasExplainedDetach';
/** Notices are left to gather for this long, so that a build that rings and then fails is one notification. */
const GATHER_MS = 300;
const MAX_MESSAGE_LENGTH = 300;

type NoticeOf<Kind extends Notice['kind']> = Extract<Notice, { kind: Kind }>;

/** Turns the sessions' notices into notifications, including the notices that waited while no window was open. */
export class Notifications implements vscode.Disposable {
  private readonly subscriptions: vscode.Disposable[];
  private readonly runs: RunNotifications;
  /** By session id, the timer after which its notices are taken. */
  private readonly gathering = new Map<string, NodeJS.Timeout>();

  constructor(private readonly services: Services) {
    this.runs = new RunNotifications(services);
    this.subscriptions = [
      this.runs,
      services.sessions.onEvent((event) => event.type === 'changed' && this.gather(event.state)),
      services.tabs.onDidLeaveRunning((state) => this.explainDetach(state)),
    ];
    for (const state of services.sessions.list()) this.gather(state);
  }

  dispose(): void {
    for (const timer of this.gathering.values()) clearTimeout(timer);
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private explainDetach({ id, isCommand }: SessionState): void {
    const { globalState } = this.services.context;
    if (isCommand || globalState.get(HAS_EXPLAINED_DETACH)) return;
    inBackground(globalState.update(HAS_EXPLAINED_DETACH, true));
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

  private gather({ id, hasNotices }: SessionState): void {
    if (!hasNotices || this.gathering.has(id)) return;
    const take = (): void => {
      this.gathering.delete(id);
      inBackground(this.takeNotices(id));
    };
    this.gathering.set(id, setTimeout(take, GATHER_MS));
  }

  private async takeNotices(id: string): Promise<void> {
    const { sessions, tabs } = this.services;
    const state = sessions.find(id);
    // The notices of a session that another window shows are that window's to take.
    const isElsewhere = state?.tab && !tabs.has(id) && !state.tab.startsWith(COMMAND_LINE_TAB);
    if (!state?.hasNotices || isElsewhere) return;
    const notices = await sessions.takeNotices(id);
    const isWanted = setting('notifyWhenDetached');
    const messages = notices.filter((notice) => notice.kind === 'message');
    if (isWanted || state.tab) for (const message of messages) notify(state, messageText(state, message));
    if ((await this.runs.tell(state, notices)) || !isWanted) return;

    // Of the other notices, only the most important is told.
    const success = notices.filter((notice) => notice.kind === 'result').find(hasRunLong);
    if (success) {
      notify(state, successText(state, success));
    } else if (messages.length === 0 && !state.tab && notices.some((notice) => notice.kind === 'bell')) {
      notify(state, vscode.l10n.t('The detached session {0} rang the bell.', qualifiedLabelOf(state)));
    }
  }
}

function notify({ id }: SessionState, text: string): void {
  const answer = vscode.window.showInformationMessage(text, vscode.l10n.t('Show'));
  inBackground(answer.then((choice) => choice && vscode.commands.executeCommand(commandId('attach'), id)));
}

function hasRunLong({ durationMs }: NoticeOf<'result'>): boolean {
  const seconds = setting('notifyAfterSeconds');
  return seconds > 0 && durationMs >= seconds * 1000;
}

function messageText(state: SessionState, { title, body }: NoticeOf<'message'>): string {
  const parts = [qualifiedLabelOf(state), asText(title ?? '', MAX_NAME_LENGTH), asText(body, MAX_MESSAGE_LENGTH)];
  return parts.filter(Boolean).join(': ');
}

function successText(state: SessionState, { line, durationMs }: NoticeOf<'result'>): string {
  const [name, duration] = [qualifiedLabelOf(state), formatDuration(durationMs)];
  if (!line) return vscode.l10n.t('A command finished after {0} in the detached session {1}.', duration, name);
  if (line === commandInLabelOf(state)) return vscode.l10n.t('"{0}" finished after {1}.', name, duration);
  const command = asText(line, MAX_NAME_LENGTH);
  return vscode.l10n.t('"{0}" finished after {1} in the detached session {2}.', command, duration, name);
}

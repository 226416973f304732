import * as vscode from 'vscode';
import { COMMAND_LINE_TAB, type Notice, type SessionState } from '../../core/session/backend';
import { execute, inform, showButton } from '../buttons';
import { inBackground } from '../log';
import type { Services } from '../services';
import { setting } from '../sessions/settings';
import { asText } from '../text';
import { formatDuration } from './durations';
import { reportUnsetVariables } from './env-files';
import { RunNotifications } from './run-notifications';
import { commandInLabelOf, MAX_NAME_LENGTH, qualifiedLabelOf } from '../sessions/labels';

/** Stored in the editor's global state. */
const HAS_EXPLAINED_DETACH = 'hasExplainedDetach';
/** Notices are left to gather for this long, so that a build that rings and then fails is one notification. */
const GATHER_MS = 300;
const MAX_MESSAGE_LENGTH = 300;

type NoticeOf<Kind extends Notice['kind']> = Extract<Notice, { kind: Kind }>;

/** Turns the sessions' notices into notifications, including the notices that waited while no window was open. */
export function registerNotifications(services: Services): vscode.Disposable {
  const { context, sessions, tabs } = services;
  const runs = new RunNotifications(services);
  /** By session id, the timer after which its notices are taken. */
  const gathering = new Map<string, NodeJS.Timeout>();
  const gather = ({ id, hasNotices }: SessionState): void => {
    if (!hasNotices || gathering.has(id)) return;
    const take = (): void => {
      gathering.delete(id);
      inBackground(takeNotices(services, runs, id));
    };
    gathering.set(id, setTimeout(take, GATHER_MS));
  };
  sessions.list().forEach(gather);
  return vscode.Disposable.from(
    runs,
    reportUnsetVariables(sessions),
    sessions.onEvent((event) => event.type === 'changed' && gather(event.state)),
    tabs.onDidLeaveRunning((state) => explainDetach(context.globalState, state)),
    { dispose: () => gathering.forEach((timer) => clearTimeout(timer)) },
  );
}

function explainDetach(globalState: vscode.Memento, { id, isCommand }: SessionState): void {
  if (isCommand || globalState.get(HAS_EXPLAINED_DETACH)) return;
  inBackground(globalState.update(HAS_EXPLAINED_DETACH, true));
  const text = vscode.l10n.t(
    'The tab is closed, but its shell is still running. To end a shell, type exit in it or run "Operator Terminal: End Session".',
  );
  inform(text, {
    [vscode.l10n.t('Reopen')]: () => execute('attach', id),
    [vscode.l10n.t('End Session')]: () => execute('end', id),
  });
}

async function takeNotices({ sessions, tabs }: Services, runs: RunNotifications, id: string): Promise<void> {
  const state = sessions.find(id);
  // The notices of a session that another window shows are that window's to take.
  const isElsewhere = state?.tab && !tabs.has(id) && !state.tab.startsWith(COMMAND_LINE_TAB);
  if (!state?.hasNotices || isElsewhere) return;
  const notices = await sessions.takeNotices(id);
  const isWanted = setting('notifyWhenDetached');
  const messages = notices.filter((notice) => notice.kind === 'message');
  if (isWanted || state.tab) for (const message of messages) inform(messageText(state, message), showButton(id));
  if ((await runs.tell(state, notices)) || !isWanted) return;

  // Of the other notices, only the most important is told.
  const success = notices.filter((notice) => notice.kind === 'result').find(hasRunLong);
  if (success) {
    inform(successText(state, success), showButton(id));
  } else if (messages.length === 0 && !state.tab && notices.some((notice) => notice.kind === 'bell')) {
    inform(vscode.l10n.t('The detached session {0} rang the bell.', qualifiedLabelOf(state)), showButton(id));
  }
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

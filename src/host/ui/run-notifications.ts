// The notifications about runs: failures, and what needs the user's decision.

import * as vscode from 'vscode';
import { errorFrom } from '../../core/base/errors';
import type { NamedProcess, RunNotice } from '../../core/run/info';
import type { Notice, SessionState } from '../../core/session/backend';
import { openSetting } from '../declared/settings-file';
import { messageOf, showError } from '../errors';
import { commandId, VIEW_ID } from '../ids';
import type { Services } from '../services';
import { folderOf } from '../sessions/folders';
import { distinctLabelOf, MAX_NAME_LENGTH } from '../sessions/labels';
import { setting } from '../sessions/settings';
import { asText } from '../text';
import { restart } from './commands/stopping';
import { listAtMost } from './lists';
import { describeProblem, describeWait, listNames } from './run-words';

/** Failures share a notification until none has come for this long, and for at most the second time. */
const TOGETHER_MS = { quiet: 600, longest: 15_000 };
const MAX_LISTED = 5;

type Buttons = Record<string, () => unknown>;
type NoticeOf<Kind extends Notice['kind']> = Extract<Notice, { kind: Kind }>;

interface Failure {
  state: SessionState;
  text: string;
  buttons: Buttons;
}

export class RunNotifications implements vscode.Disposable {
  private readonly failures = new Map<string, Failure>();
  private timer: NodeJS.Timeout | undefined;
  private firstAt = 0;

  constructor(private readonly services: Services) {}

  /** Tells of those notices that are about a run or a failure. Returns whether any of them was a failure. */
  async tell(state: SessionState, notices: Notice[]): Promise<boolean> {
    for (const notice of notices) this.tellAtOnce(state, notice);
    const find = <Kind extends Notice['kind']>(kind: Kind): NoticeOf<Kind> | undefined =>
      notices.find((notice): notice is NoticeOf<Kind> => notice.kind === kind);
    const show = { [vscode.l10n.t('Show')]: () => showSession(state) };

    const cannotStart = find('cannotStart');
    if (cannotStart) {
      const folder = state.declared && folderOf(state);
      const buttons = folder ? { [vscode.l10n.t('Open Setting')]: () => openSetting(folder), ...show } : show;
      this.gather({ state, text: `${this.labelOf(state)}: ${messageOf(errorFrom(cannotStart.error))}`, buttons });
      return true;
    }
    const result = notices.find(
      (notice): notice is NoticeOf<'result'> => notice.kind === 'result' && Boolean(notice.status),
    );
    const failure = find('exit') ?? find('gaveUp') ?? find('failed') ?? find('broken') ?? result;
    const text = failure && failureText(state, this.labelOf(state), failure);
    if (!text) return false;
    if (setting('notifyWhenDetached') && !(state.tab && (await this.services.tabs.isInSight(state.id)))) {
      const canRestart = !state.exit && state.restartLine && (!state.declared?.command || notices.some(isRunFailure));
      const buttons = canRestart ? { ...show, [vscode.l10n.t('Restart')]: () => this.restartIfSame(state) } : show;
      this.gather({ state, text, buttons });
    }
    return true;
  }

  dispose(): void {
    clearTimeout(this.timer);
  }

  /** This reads every session, so it is left until there is something to tell. */
  private labelOf(state: SessionState): string {
    return distinctLabelOf(state, this.services.sessions.list());
  }

  private tellAtOnce(state: SessionState, notice: Notice): void {
    const { sessions } = this.services;
    const show = { [vscode.l10n.t('Show')]: () => showSession(state) };
    if (notice.kind === 'survivors' && state.run?.state === 'stopping') {
      const kill = (): unknown => sessions.stop(state.id, { graceMs: 0, kills: notice.startedAt });
      if (notice.survivors.length === 0) {
        const end = (): unknown => vscode.commands.executeCommand(commandId('end'), state.id);
        warn(vscode.l10n.t('{0} has not stopped, and its processes cannot be seen.', this.labelOf(state)), {
          [vscode.l10n.t('End Session')]: end,
          ...show,
        });
        return;
      }
      const names = listNames(notice.survivors.map(describeProcess), MAX_LISTED);
      warn(vscode.l10n.t('{0} has not stopped. Still running: {1}.', this.labelOf(state), names), {
        [vscode.l10n.t('Kill')]: kill,
        ...show,
      });
    } else if (notice.kind === 'longWait' && state.run?.state === 'waiting') {
      const text = vscode.l10n.t(
        '{0} has not started after a minute: {1}.',
        this.labelOf(state),
        describeWait(notice.wait, Date.now()),
      );
      // Nothing is ever typed into another program, or over the user's text.
      const canSkip = notice.wait.reason !== 'program' && notice.wait.reason !== 'typedText';
      const startAnyway = (): unknown =>
        sessions.find(state.id)?.run?.state === 'waiting' && restart(this.services, state, { skipsWait: true });
      warn(text, canSkip ? { [vscode.l10n.t('Start Anyway')]: startAnyway, ...show } : show);
    } else if (notice.kind === 'portTaken') {
      const session = notice.session === undefined ? undefined : sessions.find(notice.session);
      const holder = session
        ? vscode.l10n.t('the session {0}', this.labelOf(session))
        : asText(describeProcess(notice.holder));
      warn(
        vscode.l10n.t(
          'Port {0} is already taken by {1}, so {2} cannot become ready. Stop that, or change the port.',
          notice.port,
          holder,
          this.labelOf(state),
        ),
        show,
      );
    }
  }

  /** The notification may have waited for hours, and the user may have run other lines since. */
  private async restartIfSame({ id, restartLine }: SessionState): Promise<void> {
    const state = this.services.sessions.find(id);
    if (state && !state.exit && (state.declared?.command ?? state.restartLine === restartLine))
      await restart(this.services, state);
    else if (state) await showSession(state);
  }

  private gather(failure: Failure): void {
    if (this.failures.size === 0) this.firstAt = Date.now();
    this.failures.set(failure.state.id, failure);
    clearTimeout(this.timer);
    const flushOrWait = (): void => {
      const awaitsMore = this.services.starter.isStarting && Date.now() - this.firstAt < TOGETHER_MS.longest;
      if (awaitsMore) this.timer = setTimeout(flushOrWait, TOGETHER_MS.quiet);
      else this.flush();
    };
    this.timer = setTimeout(flushOrWait, Math.min(TOGETHER_MS.quiet, this.firstAt + TOGETHER_MS.longest - Date.now()));
  }

  private flush(): void {
    const failures = [...this.failures.values()].filter(({ state }) => this.services.sessions.find(state.id));
    this.failures.clear();
    if (failures.length === 1) warn(failures[0].text, failures[0].buttons);
    if (failures.length <= 1) return;
    const texts = listAtMost(MAX_LISTED, failures, ({ text }) => asText(text, 160));
    const restartEach = async (): Promise<void> => {
      for (const { buttons } of failures) await buttons[vscode.l10n.t('Restart')]?.();
    };
    warn(vscode.l10n.t('{0} sessions are failing. {1}', failures.length, texts.join(' — ')), {
      [vscode.l10n.t('Show')]: () => vscode.commands.executeCommand(`${VIEW_ID}.focus`),
      ...(failures.some(({ buttons }) => vscode.l10n.t('Restart') in buttons) && {
        [vscode.l10n.t('Restart')]: restartEach,
      }),
    });
  }
}

function isRunFailure({ kind }: Notice): boolean {
  return kind === 'failed' || kind === 'gaveUp' || kind === 'broken';
}

function failureText(
  state: SessionState,
  label: string,
  notice: NoticeOf<'exit' | 'result'> | RunNotice,
): string | undefined {
  const withCause = (cause: string | undefined, what: string): string =>
    cause ? `${label}: ${asText(cause)} (${what})` : `${label}: ${what}`;
  switch (notice.kind) {
    case 'exit':
      return vscode.l10n.t('The detached session {0} exited with status {1}.', label, notice.exitCode);
    case 'gaveUp':
      return withCause(notice.cause, vscode.l10n.t('gave up after {0} failures in a row', notice.failures));
    case 'failed':
      return withCause(notice.cause, vscode.l10n.t('failed with status {0}', notice.status ?? '?'));
    case 'broken':
      // A notice may have waited for a window, and the run recovered meanwhile.
      return state.run?.state === 'broken'
        ? withCause(notice.problem.cause, describeProblem(notice.problem))
        : undefined;
    case 'result':
      return withCause(
        asText(notice.line ?? '', MAX_NAME_LENGTH),
        vscode.l10n.t('failed with status {0}', notice.status ?? '?'),
      );
    default:
      return undefined;
  }
}

function describeProcess({ pid, program }: NamedProcess): string {
  return pid === undefined
    ? vscode.l10n.t('a process that cannot be seen')
    : vscode.l10n.t('{0} (process {1})', program ?? '?', pid);
}

function showSession({ id }: SessionState): Thenable<unknown> {
  return vscode.commands.executeCommand(commandId('attach'), id);
}

function warn(text: string, buttons: Buttons): void {
  vscode.window
    .showWarningMessage(text, ...Object.keys(buttons))
    .then((choice) => choice && buttons[choice]())
    .then(undefined, showError);
}

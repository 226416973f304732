// The notifications about runs: failures, and what needs the user's decision.

import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { errorFrom } from '../../core/base/errors';
import type { NamedProcess, RunNotice } from '../../core/run/info';
import { describeProblem, describeWait } from '../../core/run/words';
import type { Notice, SessionState } from '../../core/session/backend';
import { type Buttons, execute, showButton, warn } from '../buttons';
import { openEntry } from '../declared/settings-file';
import { messageOf } from '../errors';
import { VIEW_ID } from '../ids';
import type { Services } from '../services';
import { folderOf, folderWithKey } from '../sessions/folders';
import { distinctLabelOf } from '../sessions/labels';
import { setting } from '../sessions/settings';
import { asText } from '../text';
import { exampleEnvFile } from './env-files';
import { restart } from './commands/stopping';
import { listAtMost } from './lists';
import { listNames, translate } from './run-words';

/** Failures share a notification. It is shown once none has come for `quiet`, and at most `longest` after the first. */
const TOGETHER_MS = { quiet: 600, longest: 15_000 };
const MAX_LISTED = 5;
/** While a session's last notification is still open, the user is not told for this long that it has broken again. */
const AGAIN_MS = 60_000;
/** A run that fails this soon after the user was told that its port is taken has most likely failed of that. */
const PORT_TAKEN_MS = 60_000;

type NoticeOf<Kind extends Notice['kind']> = Extract<Notice, { kind: Kind }>;

interface Failure {
  state: SessionState;
  text: string;
  buttons: Buttons;
  /** A watcher's failure, which may come with each save. */
  mayRecur?: boolean;
}

export class RunNotifications implements vscode.Disposable {
  private readonly failures = new Map<string, Failure>();
  private timer: NodeJS.Timeout | undefined;
  private firstAt = 0;
  /** By session id, when its failure was told in a notification that the user has neither answered nor closed. */
  private readonly open = new Map<string, { at: number }>();
  /** By session id, when the user was told that its port is taken. The failure that follows is not told as well. */
  private readonly portTakenAt = new Map<string, number>();

  constructor(private readonly services: Services) {}

  /** Tells of those notices that are about a run or a failure. Returns whether any of them was a failure. */
  async tell(state: SessionState, notices: Notice[]): Promise<boolean> {
    for (const notice of notices) this.tellAtOnce(state, notice);
    const find = <Kind extends Notice['kind']>(kind: Kind): NoticeOf<Kind> | undefined =>
      notices.find((notice): notice is NoticeOf<Kind> => notice.kind === kind);
    const show = showButton(state.id);

    const cannotStart = find('cannotStart');
    if (cannotStart) {
      const copy = exampleEnvFile(state);
      const offers = copy && {
        [vscode.l10n.t('Copy {0}', copy.name)]: () => copy.copy().then(() => this.startFailed(state)),
      };
      const buttons = state.declared && folderOf(state) ? { ...offers, ...openSettingButton(state), ...show } : show;
      this.gather({ state, text: `${this.labelOf(state)}: ${messageOf(errorFrom(cannotStart.error))}`, buttons });
      return true;
    }
    const failure = find('exit') ?? find('gaveUp') ?? find('failed') ?? find('broken') ?? find('notListening');
    const text = failure && failureText(state, this.labelOf(state), failure);
    // Someone who has typed `exit` since has seen the failure.
    if (!text || state.wasLeft) return false;
    const isOfPort = performance.now() - (this.portTakenAt.get(state.id) ?? -Infinity) < PORT_TAKEN_MS;
    this.portTakenAt.delete(state.id);
    // A watcher that reports errors has not failed of its port. One whose program has crashed may have.
    if (isOfPort && (failure.kind === 'failed' || state.run?.problem?.kind === 'crashed')) return true;
    if (setting('notifyWhenDetached') && !(state.tab && (await this.services.tabs.isInSight(state.id)))) {
      const canRestart = !state.exit && state.restartLine && (!state.declared?.command || notices.some(isRunFailure));
      const hasPlace = (await this.services.errors.latestOf(state.id)).errors.length > 0;
      const buttons = {
        ...(hasPlace && { [vscode.l10n.t('Go to Error')]: () => execute('goToError', state.id) }),
        ...show,
        ...(canRestart && { [vscode.l10n.t('Restart')]: () => this.restartIfSame(state) }),
      };
      const mayRecur = failure.kind === 'broken' || failure.kind === 'notListening' || Boolean(state.run?.changedFile);
      this.gather({ state, text, buttons, mayRecur });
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
    const show = showButton(state.id);
    const kill = (kills: number) => (): unknown => sessions.stop(state.id, { graceMs: 0, kills });
    if (notice.kind === 'survivors' && state.run?.state === 'stopping') {
      const [label, names] = [this.labelOf(state), listNames(notice.survivors.map(describeProcess), MAX_LISTED)];
      if (names) {
        const text = vscode.l10n.t('{0} has not stopped. Still running: {1}.', label, names);
        warn(text, { [vscode.l10n.t('Kill')]: kill(notice.startedAt), ...show });
      } else {
        const text = vscode.l10n.t('{0} has not stopped, and its processes cannot be seen.', label);
        warn(text, { [vscode.l10n.t('End Session')]: () => execute('end', state.id), ...show });
      }
    } else if (notice.kind === 'stillListening') {
      const [label, names] = [this.labelOf(state), listNames(notice.listeners.map(describeProcess), MAX_LISTED)];
      const ports = notice.ports.map((port) => `:${port}`).join(' ');
      if (names) {
        warn(
          vscode.l10n.t('{0} has stopped, but it started {1}, which is still listening on {2}.', label, names, ports),
          { [vscode.l10n.t('End It')]: kill(notice.startedAt) },
        );
      } else {
        const text = vscode.l10n.t(
          'What {0} started is still listening on {1}. Give its entry a "stop" command, and Stop will run that.',
          label,
          ports,
        );
        warn(text, openSettingButton(state));
      }
    } else if (notice.kind === 'warning') {
      warn(`${this.labelOf(state)}: ${messageOf(errorFrom(notice.error))}`, show);
    } else if (notice.kind === 'longWait' && state.run?.state === 'waiting') {
      const text = vscode.l10n.t(
        '{0} has not started after a minute: {1}.',
        this.labelOf(state),
        describeWait(translate, notice.wait, Date.now()),
      );
      const canSkip = notice.wait.reason !== 'shell';
      const startAnyway = (): unknown => sessions.find(state.id) && execute('startAnyway', state.id);
      warn(text, canSkip ? { [vscode.l10n.t('Start Anyway')]: startAnyway, ...show } : show);
    } else if (notice.kind === 'portTaken') {
      // The holder of a port may be found just after the failure, which is then still waiting to be told.
      if (!this.failures.delete(state.id)) this.portTakenAt.set(state.id, performance.now());
      const { owner } = notice;
      const ownerName =
        owner && `${owner.name}${owner.folderName === state.folderName && owner.id ? '' : ` (${owner.folderName})`}`;
      const holder = ownerName
        ? vscode.l10n.t('the session {0}', asText(ownerName))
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

  /** Starts the folder's sessions that could not start for the same cause as this one. */
  private async startFailed({ folder, run }: SessionState): Promise<void> {
    const isAlike = (other: SessionState): boolean =>
      other.folder === folder && isDeepStrictEqual(other.run?.error, run?.error);
    for (const other of this.services.sessions.list().filter(isAlike)) await restart(this.services, other, {});
  }

  /** The notification may have waited for hours, and the user may have run other lines since. */
  private async restartIfSame({ id, restartLine }: SessionState): Promise<void> {
    const state = this.services.sessions.find(id);
    if (state && !state.exit && (state.declared?.command ?? state.restartLine === restartLine))
      await restart(this.services, state);
    else if (state) await execute('attach', id);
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
    const all = [...this.failures.values()].filter(({ state }) => this.services.sessions.find(state.id));
    this.failures.clear();
    const repeats = all.filter(({ state, mayRecur }) => mayRecur && this.open.has(state.id));
    this.tellOfFailures(all.filter((failure) => !repeats.includes(failure)));
    for (const failure of repeats) {
      const { state } = failure;
      if (performance.now() - (this.open.get(state.id)?.at ?? 0) < AGAIN_MS) continue;
      // An extension cannot close a notification, but the editor replaces one that has the same text and buttons.
      this.warnOf([failure], vscode.l10n.t('{0} is failing again.', this.labelOf(state)), {
        [vscode.l10n.t('Go to Error')]: () => execute('goToError', state.id),
        ...showButton(state.id),
      });
    }
  }

  private warnOf(failures: Failure[], text: string, buttons: Buttons): void {
    const told = { at: performance.now() };
    for (const { state } of failures) this.open.set(state.id, told);
    warn(text, buttons, () => this.open.forEach((each, id) => each === told && this.open.delete(id)));
  }

  private tellOfFailures(failures: Failure[]): void {
    // A folder's env file is missing for all of its entries at once, and one button mends that.
    const hasOneCause = failures.every(
      ({ state }) => state.run?.error && isDeepStrictEqual(state.run.error, failures[0].state.run?.error),
    );
    if (failures.length === 0) return;
    if (failures.length === 1 || hasOneCause) return this.warnOf(failures, failures[0].text, failures[0].buttons);
    const texts = listAtMost(MAX_LISTED, failures, ({ text }) => asText(text, 160));
    const restartEach = async (): Promise<void> => {
      for (const { buttons } of failures) await buttons[vscode.l10n.t('Restart')]?.();
    };
    const goToError = failures.map(({ buttons }) => buttons[vscode.l10n.t('Go to Error')]).find(Boolean);
    this.warnOf(failures, vscode.l10n.t('{0} sessions are failing. {1}', failures.length, texts.join(' — ')), {
      ...(goToError && { [vscode.l10n.t('Go to Error')]: goToError }),
      [vscode.l10n.t('Show')]: () => vscode.commands.executeCommand(`${VIEW_ID}.focus`),
      ...(failures.some(({ buttons }) => vscode.l10n.t('Restart') in buttons) && {
        [vscode.l10n.t('Restart')]: restartEach,
      }),
    });
  }
}

function openSettingButton({ folder, declared }: SessionState): Buttons {
  return { [vscode.l10n.t('Open Setting')]: () => openEntry(folderWithKey(folder), declared?.name ?? '') };
}

function isRunFailure({ kind }: Notice): boolean {
  return kind === 'failed' || kind === 'gaveUp' || kind === 'broken' || kind === 'notListening';
}

function failureText(state: SessionState, label: string, notice: NoticeOf<'exit'> | RunNotice): string | undefined {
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
        ? withCause(notice.problem.cause, describeProblem(translate, notice.problem))
        : undefined;
    case 'notListening':
      return state.run?.lostPort
        ? withCause(undefined, vscode.l10n.t('not listening on :{0}', notice.port))
        : undefined;
    default:
      return undefined;
  }
}

function describeProcess({ pid, program }: NamedProcess): string {
  return pid === undefined
    ? vscode.l10n.t('a process that cannot be seen')
    : vscode.l10n.t('{0} (process {1})', program ?? '?', pid);
}

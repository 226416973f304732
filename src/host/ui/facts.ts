// What a session is doing, as the words and the icon that follow its label.

import { basename } from 'node:path';
import * as vscode from 'vscode';
import { hasChangedSince } from '../../core/project/env-file';
import type { RunInfo } from '../../core/run/info';
import { isActive, isUp } from '../../core/run/state';
import { COMMAND_LINE_TAB, type SessionState } from '../../core/session/backend';
import { driftOf, entryOf } from '../declared/binding';
import type { Services } from '../services';
import { commandInLabelOf, MAX_NAME_LENGTH, unseenResultOf } from '../sessions/labels';
import type { Sessions } from '../sessions/sessions';
import { setting } from '../sessions/settings';
import { asText } from '../text';
import { formatDuration } from './durations';
import { describeRun } from './run-words';

export const SEPARATOR = ' · ';

/**
 * The run that a row shows. A declared command's state always shows. How any other line ended shows only until the
 * user has seen it, or every mistyped command would leave a red row.
 */
export function shownRunOf(state: SessionState): RunInfo | undefined {
  const { run, declared, exit } = state;
  const hasEnded = run?.state === 'stopped' || run?.state === 'failed' || run?.state === 'finished';
  return exit || (hasEnded && !declared?.command && !unseenResultOf(state)) ? undefined : run;
}

/** Whether the session is red and counted. */
export function isFailing(state: SessionState): boolean {
  if (state.exit)
    return (
      state.exit.exitCode !== 0 &&
      (state.hasUnseenResult || (state.run?.state === 'failed' && Boolean(state.declared?.command)))
    );
  const shown = shownRunOf(state)?.state;
  return shown === 'broken' || shown === 'failed';
}

/** Whether a run is up or has failed, with a declaration or an env file that has changed since it began. */
export function isOutdated(state: SessionState): boolean {
  const isWanted = isUp(state.run?.state) || state.run?.state === 'failed';
  return isWanted && (driftOf(state) === 'changed' || hasChangedSince(state.run?.envStamps));
}

/** The sessions that have a row. One that is over has none if it has nothing to tell, or its entry has a newer one. */
export function withRows(states: SessionState[]): SessionState[] {
  const keyOf = ({ folder, declared }: SessionState): string | undefined => declared && `${folder} ${declared.name}`;
  const isOver = ({ exit, isCommand, run }: SessionState): unknown => exit ?? (isCommand && !isActive(run?.state));
  const newest = new Map(states.map((state) => [keyOf(state), state]));
  for (const state of states) if (!isOver(state)) newest.set(keyOf(state), state);
  return states.filter(
    (state) =>
      !isOver(state) ||
      (state.exit?.exitCode !== 0 && !state.wasLeft && (!state.declared || newest.get(keyOf(state)) === state)),
  );
}

/** Whether the keeper is on and yet will not keep this session, which started before that or while it was down. */
export function isLeftInMemory(sessions: Sessions, state: SessionState): boolean {
  return !state.exit && setting('keepAliveMinutes') > 0 && !sessions.isKept(state.id);
}

/** The state first, because a side bar cuts off the end. A command that is in the label is not repeated. */
export function factsOf({ sessions, tabs }: Services, state: SessionState, now = Date.now()): string[] {
  if (state.exit) return [vscode.l10n.t('exited ({0})', state.exit.exitCode)];
  const run = shownRunOf(state);
  const inLabel = commandInLabelOf(state);
  const isDeclaredCommand = Boolean(state.declared?.command);
  const result = isDeclaredCommand || isUp(run?.state) ? undefined : unseenResultOf(state);
  const drift = driftOf(state);
  const facts = [
    state.isCommand && !isActive(run?.state) && entryOf(state)?.problem && vscode.l10n.t('cannot start'),
    ...(run && !(run.isSuspended && state.jobs.length > 0) ? describeRun(run, now) : []),
    state.isOfEarlierRelease && vscode.l10n.t('earlier version'),
    run?.loopingFile && vscode.l10n.t('writes {0}, which no longer restarts it', asText(run.loopingFile)),
    run?.changedFile && !run.loopingFile && vscode.l10n.t('{0} changed', asText(basename(run.changedFile))),
    result && formatDuration(result.durationMs),
    ...state.jobs.map(({ state: kind, command }) => {
      const word = kind === 'suspended' ? vscode.l10n.t('suspended') : vscode.l10n.t('in the background');
      return command === inLabel ? word : `${word}: ${asText(command, MAX_NAME_LENGTH)}`;
    }),
    drift === 'changed' && vscode.l10n.t('declaration changed'),
    drift === 'gone' && vscode.l10n.t('no longer declared'),
    hasChangedSince(state.run?.envStamps) && vscode.l10n.t('env file changed'),
    isLeftInMemory(sessions, state) && vscode.l10n.t('not kept'),
    !run && state.command !== inLabel && asText(state.command ?? '', MAX_NAME_LENGTH),
    state.tab &&
      !tabs.has(state.id) &&
      (state.tab.startsWith(COMMAND_LINE_TAB)
        ? vscode.l10n.t('attached from the command line')
        : vscode.l10n.t('attached in another window')),
    (state.program ?? (state.isCommand && state.command)) &&
      state.title !== state.command &&
      asText(state.title ?? '', MAX_NAME_LENGTH),
  ];
  return facts.filter((fact): fact is string => Boolean(fact));
}

/** In words, what a row leaves to its icon. */
export function iconFactsOf({ tabs }: Services, state: SessionState): string[] {
  const facts = [
    !state.exit && !state.tab && vscode.l10n.t('detached'),
    !state.exit && state.tab && tabs.has(state.id) && vscode.l10n.t('attached'),
    state.hasRung && vscode.l10n.t('rang the bell'),
    hasNews(state) && vscode.l10n.t('new output'),
  ];
  return facts.filter((fact): fact is string => Boolean(fact));
}

/** Each state has its own shape. The icon that the user chose shows while all is well. */
export function iconOf(state: SessionState): vscode.ThemeIcon {
  if (isFailing(state) || state.exit?.exitCode) return themeIcon('error', 'list.errorForeground');
  if (state.exit) return themeIcon('pass');
  const run = shownRunOf(state);
  if (run?.state === 'waiting') {
    const isHeldUp = run.wait?.reason === 'blocked' || run.wait?.reason === 'retry';
    return isHeldUp ? themeIcon('warning', 'list.warningForeground') : themeIcon('watch');
  }
  if (run?.state === 'stopping' || (run?.state === 'starting' && !run.isSuspended)) return themeIcon('loading~spin');
  if (state.hasRung) return themeIcon('bell-dot', 'list.warningForeground');
  if (state.isAtPrompt && state.jobs.some((job) => job.state === 'suspended')) {
    return themeIcon('debug-pause', 'list.warningForeground');
  }
  if (run?.state === 'finished') return themeIcon('pass', 'testing.iconPassed');
  if (state.isCommand && !isUp(run?.state)) return STOPPED_ICON;
  const color = state.color ?? (hasNews(state) ? 'list.highlightForeground' : undefined);
  if (state.icon) return themeIcon(state.icon, color);
  if (state.status === 'busy' || isUp(run?.state)) return themeIcon('play-circle', color);
  return themeIcon(state.tab ? 'terminal' : 'debug-disconnect', color);
}

export function themeIcon(id: string, color?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(id, color ? new vscode.ThemeColor(color) : undefined);
}

export const STOPPED_ICON = themeIcon('circle-slash', 'disabledForeground');

/** A service prints all the time, so its output is no news. */
function hasNews({ hasNewOutput, declared, run }: SessionState): boolean {
  return hasNewOutput && !declared?.command && !isUp(run?.state);
}

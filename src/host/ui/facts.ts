// What a session is doing, as the words and the icon that follow its label.

import * as vscode from 'vscode';
import { isBusy, type SessionState } from '../../core/session/backend';
import type { Services } from '../services';
import type { Sessions } from '../sessions/sessions';
import { setting } from '../sessions/settings';
import { asText } from '../text';
import { formatDuration, formatTimeRunning } from './durations';
import { commandInLabelOf, MAX_NAME_LENGTH, unseenResultOf } from '../sessions/labels';

export const SEPARATOR = ' · ';

interface Result {
  status?: number;
  durationMs: number;
  wasInterrupted?: boolean;
}

/** Whether a command or the shell failed, and the user has not yet seen it. */
export function hasFailed(state: SessionState): boolean {
  if (state.exit) return state.hasUnseenResult && state.exit.exitCode !== 0;
  return Boolean(unseenResultOf(state)?.status);
}

/** Whether the keeper is on and yet will not keep this session, which started before that or while it was down. */
export function isLeftInMemory(sessions: Sessions, state: SessionState): boolean {
  return !state.exit && setting('keepAliveMinutes') > 0 && !sessions.isKept(state.id);
}

/** Such as `failed (2) · 12 s`. */
export function describeResult({ status, durationMs, wasInterrupted }: Result): string {
  const outcome = status ? vscode.l10n.t('failed ({0})', status) : vscode.l10n.t('finished');
  return [wasInterrupted ? vscode.l10n.t('interrupted') : outcome, formatDuration(durationMs)].join(SEPARATOR);
}

/** The most useful first, because a side bar cuts off the end. A command that is in the label is not repeated. */
export function factsOf({ sessions, tabs }: Services, state: SessionState, now = Date.now()): string[] {
  if (state.exit) return [vscode.l10n.t('exited ({0})', state.exit.exitCode)];
  const inLabel = commandInLabelOf(state);
  const unlessInLabel = (line = ''): string => (line === inLabel ? '' : asText(line, MAX_NAME_LENGTH));
  // Starting a job in the background is a result too. The job itself says more.
  const result = state.jobs.length === 0 || hasFailed(state) ? unseenResultOf(state) : undefined;
  const isRunning = state.command !== undefined || state.commandStartedAt !== undefined;
  const port = portOf(state);
  const facts = [
    isLeftInMemory(sessions, state) && vscode.l10n.t('not kept'),
    port && `:${port}`,
    isRunning && formatTimeRunning(now - (state.commandStartedAt ?? now)),
    unlessInLabel(state.command),
    result && `${unlessInLabel(result.line)} ${describeResult(result)}`.trim(),
    ...state.jobs.map((job) => [jobStateOf(job), unlessInLabel(job.command)].filter(Boolean).join(': ')),
    state.tab && !tabs.has(state.id) && vscode.l10n.t('attached in another window'),
    state.program && state.title !== state.command && asText(state.title ?? '', MAX_NAME_LENGTH),
  ];
  return facts.filter((fact): fact is string => Boolean(fact));
}

/** In words, what a row leaves to its icon. */
export function iconFactsOf({ tabs }: Services, state: SessionState): string[] {
  const facts = [
    !state.exit && !state.tab && vscode.l10n.t('detached'),
    !state.exit && state.tab && tabs.has(state.id) && vscode.l10n.t('attached'),
    state.hasRung && vscode.l10n.t('rang the bell'),
    state.hasNewOutput && vscode.l10n.t('new output'),
  ];
  return facts.filter((fact): fact is string => Boolean(fact));
}

/** News takes the place of the icon that the user chose, until it has been seen. Each state has its own shape. */
export function iconOf(state: SessionState): vscode.ThemeIcon {
  if (hasFailed(state) || state.exit?.exitCode) return themeIcon('error', 'list.errorForeground');
  if (state.exit) return themeIcon('pass');
  if (state.hasRung) return themeIcon('bell-dot', 'list.warningForeground');
  if (state.isAtPrompt && state.jobs.some((job) => job.state === 'suspended')) {
    return themeIcon('debug-pause', 'list.warningForeground');
  }
  if (unseenResultOf(state) && !isBusy(state)) return themeIcon('pass', 'testing.iconPassed');
  const color = state.color ?? (state.hasNewOutput ? 'list.highlightForeground' : undefined);
  if (state.icon) return themeIcon(state.icon, color);
  if (state.status === 'busy') return themeIcon('play-circle', color);
  return themeIcon(state.tab ? 'terminal' : 'debug-disconnect', color);
}

export function themeIcon(id: string, color?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(id, color ? new vscode.ThemeColor(color) : undefined);
}

function jobStateOf(job: SessionState['jobs'][number]): string {
  return job.state === 'suspended' ? vscode.l10n.t('suspended') : vscode.l10n.t('in the background');
}

function portOf({ url }: SessionState): string | undefined {
  if (!url) return undefined;
  const { scheme, authority } = vscode.Uri.parse(url);
  return /:(\d+)$/.exec(authority)?.[1] ?? (scheme === 'https' ? '443' : '80');
}

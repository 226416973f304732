// Lengths of time, in as few characters as a row can spare.

import * as vscode from 'vscode';

const SECOND_MS = 1000;
const MINUTE_MS = 60 * SECOND_MS;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;
/** Redrawing a row closes its hover and can lose a click on its buttons, so the clock does not move every second. */
const FIRST_MINUTE_STEP_MS = 5 * SECOND_MS;

export function formatDuration(ms: number): string {
  const count = (unit: number, largerUnit = Infinity): number => Math.floor((ms % largerUnit) / unit);
  if (ms >= DAY_MS) return vscode.l10n.t('{0} d {1} h', count(DAY_MS), count(HOUR_MS, DAY_MS));
  if (ms >= HOUR_MS) return vscode.l10n.t('{0} h {1} min', count(HOUR_MS), count(MINUTE_MS, HOUR_MS));
  if (ms >= MINUTE_MS) return vscode.l10n.t('{0} min', count(MINUTE_MS));
  return vscode.l10n.t('{0} s', ms >= SECOND_MS ? count(SECOND_MS) : '<1');
}

export function formatTimeRunning(elapsedMs: number): string {
  if (elapsedMs < FIRST_MINUTE_STEP_MS) return vscode.l10n.t('running');
  return formatDuration(elapsedMs - (elapsedMs % stepAt(elapsedMs)));
}

/** How long it is until `formatTimeRunning` gives something else. */
export function untilNextStep(elapsedMs: number): number {
  const step = stepAt(elapsedMs);
  return step - (Math.max(elapsedMs, 0) % step);
}

function stepAt(elapsedMs: number): number {
  if (elapsedMs >= DAY_MS) return HOUR_MS;
  return elapsedMs >= MINUTE_MS ? MINUTE_MS : FIRST_MINUTE_STEP_MS;
}

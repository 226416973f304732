// The notification about sessions that ended without their user ending them.

import * as vscode from 'vscode';
import { SECTION } from '../ids';
import type { Services } from '../services';
import type { EndReason } from '../declared/records';
import type { EndedSession } from '../declared/remembered';
import { setting } from '../sessions/settings';
import type { StoppedSession } from '../declared/stopped';
import { startEach } from './commands/starting';

/** What the offer sets `keepAliveMinutes` to: ample for a reload, an update or lunch. */
const OFFERED_MINUTES = 60;

export async function tellOfEnded(services: Services, ended: EndedSession[]): Promise<void> {
  const stillStopped = (): StoppedSession[] =>
    services.stopped.list().filter(({ rememberedId }) => ended.some(({ id }) => id === rememberedId));
  const stopped = stillStopped();
  const reasons = ended.filter(({ id }) => stopped.some((s) => s.rememberedId === id)).map(({ reason }) => reason);
  if (reasons.length === 0 || !setting('enabled')) return;

  const message = [...new Set(reasons)]
    .map((reason) => describe(reason, reasons.filter((other) => other === reason).length))
    .join(' ');
  const startAgain = vscode.l10n.t('Start Again');
  const keepAlive = vscode.l10n.t('Keep Alive Next Time');
  const offers = reasons.includes('window') && setting('keepAliveMinutes') === 0 ? [keepAlive] : [];
  let choice = await vscode.window.showInformationMessage(message, startAgain, ...offers);
  if (choice === keepAlive) {
    const settings = vscode.workspace.getConfiguration(SECTION);
    await settings.update('keepAliveMinutes', OFFERED_MINUTES, vscode.ConfigurationTarget.Global);
    const done = vscode.l10n.t(
      'New sessions now outlive their window for {0} minutes. The setting is operatorTerminal.keepAliveMinutes.',
      OFFERED_MINUTES,
    );
    choice = await vscode.window.showInformationMessage(done, startAgain);
  }
  if (choice !== startAgain) return;

  const wanted = stillStopped();
  const runByThemselves = wanted.filter(({ declaration }) => declaration?.command);
  await startEach(services, runByThemselves);
  // The others wait for the user, perhaps with a line at the prompt, so they get a tab.
  const waiting = wanted.filter((session) => !runByThemselves.includes(session));
  for (const { id } of await startEach(services, waiting)) await services.tabs.show(id);
}

function describe(reason: EndReason, count: number): string {
  const sessions = count === 1 ? vscode.l10n.t('1 terminal session') : vscode.l10n.t('{0} terminal sessions', count);
  switch (reason) {
    case 'window':
      return vscode.l10n.t('{0} ended when the window was closed or reloaded.', sessions);
    case 'reboot':
      return vscode.l10n.t('{0} ended with a reboot.', sessions);
    case 'keepAlive':
      return vscode.l10n.t('{0} ended when the keep-alive time (operatorTerminal.keepAliveMinutes) ran out.', sessions);
    case 'keeper':
      return vscode.l10n.t('{0} ended when the keeper process stopped.', sessions);
  }
}

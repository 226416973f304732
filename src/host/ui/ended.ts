// The notification about sessions that ended without their user ending them.

import * as vscode from 'vscode';
import { SECTION } from '../ids';
import type { Services } from '../services';
import type { EndReason } from '../declared/records';
import type { EndedSession } from '../declared/remembered';
import { setting } from '../sessions/settings';
import type { StoppedSession } from '../declared/stopped';
import { type DeclaredSession, withDependencies } from '../../core/project/entries';
import { declaredIn } from '../declared/setting';
import { allFolders } from '../sessions/folders';
import type { AutoStart } from './auto-start';
import { startEach } from './commands/starting';

/** What the offer sets `keepAliveMinutes` to: ample for a reload, an update or lunch. */
const OFFERED_MINUTES = 60;

export async function tellOfEnded(services: Services, autoStart: AutoStart, ended: EndedSession[]): Promise<void> {
  const stillStopped = (): StoppedSession[] =>
    services.stopped.list().filter(({ rememberedId }) => ended.some(({ id }) => id === rememberedId));
  if (stillStopped().length === 0 || !setting('enabled')) return;

  const reasons = ended.map(({ reason }) => reason);
  const message = [
    ...[...new Set(reasons)].map((reason) => describe(reason, reasons.filter((other) => other === reason).length)),
    vscode.l10n.t('Idle shells with no name are not counted.'),
  ].join(' ');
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
  const refused = allFolders().flatMap((folder) => {
    const names = autoStart.refusedIn(folder, ended);
    if (names.size === 0) return [];
    // Starting a session starts what it depends on too.
    const needsRefused = (session: DeclaredSession): boolean =>
      withDependencies([session], declaredIn(folder)).some(({ name }) => names.has(name));
    return wanted.filter(
      (session) => session.folder === folder.key && session.declaration && needsRefused(session.declaration),
    );
  });
  const agreed = wanted.filter((session) => !refused.includes(session));
  await startEach(
    services,
    agreed.filter(({ declaration }) => declaration?.command),
  );

  // The others wait for the user, perhaps with a line at the prompt, so they get a tab.
  const waiting = [
    ...(await startEach(services, refused, { typesOnly: true })),
    ...(await startEach(
      services,
      agreed.filter(({ declaration }) => !declaration?.command),
    )),
  ];
  for (const { id } of waiting) await services.tabs.show(id);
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

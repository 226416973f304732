// The notification about sessions that ended without their user ending them.

import * as vscode from 'vscode';
import { showError } from '../errors';
import { SECTION } from '../ids';
import type { Services } from '../services';
import type { EndReason } from '../declared/records';
import type { EndedSession } from '../declared/remembered';
import { setting } from '../sessions/settings';
import type { StoppedSession } from '../declared/stopped';
import { withDependencies } from '../../core/project/entries';
import { declaredIn } from '../declared/setting';
import { folderWithKey } from '../sessions/folders';
import type { AutoStart } from './auto-start';
import { startEach } from './commands/starting';
import { listNames } from './run-words';

/** What the offer sets `keepAliveMinutes` to: ample for a reload, an update or lunch. */
const OFFERED_MINUTES = 60;
const MAX_NAMES = 12;

/** Offers to start again what was running or waiting. It says nothing if there is no such session. */
export async function tellOfEnded(services: Services, autoStart: AutoStart, ended: EndedSession[]): Promise<void> {
  const findWanted = (): StoppedSession[] =>
    services.stopped
      .list()
      .filter((session) => ended.some(({ id }) => id === session.rememberedId) && wasRunning(session));
  const isAgreed = (session: StoppedSession): boolean => {
    const refused = autoStart.refusedIn(folderWithKey(session.folder), ended);
    return !session.declaration || !namesFor(session).some((name) => refused.has(name));
  };
  const named = findWanted();
  if (named.length === 0 || !setting('enabled')) return;

  const reasons = named.flatMap(({ rememberedId }) => ended.find(({ id }) => id === rememberedId)?.reason ?? []);
  const starts = vscode.l10n.t('Start Again starts: {0}.', listNames([...new Set(named.flatMap(namesFor))], MAX_NAMES));
  const message = [
    ...[...new Set(reasons)].map((reason) => describe(reason, reasons.filter((other) => other === reason).length)),
    starts,
  ].join(' ');
  const startAgain = vscode.l10n.t('Start Again');
  const keepAlive = vscode.l10n.t('Keep Alive Next Time');
  const offers = reasons.includes('window') && setting('keepAliveMinutes') === 0 ? [keepAlive] : [];
  let choice = await vscode.window.showInformationMessage(message, startAgain, ...offers);
  if (choice === keepAlive)
    choice = await vscode.window.showInformationMessage(`${await keepAliveFromNowOn()} ${starts}`.trim(), startAgain);
  if (choice !== startAgain) return;

  const wanted = findWanted();
  const refused = wanted.filter((session) => !isAgreed(session)).flatMap(({ name }) => name ?? []);
  if (refused.length > 0) {
    const text = vscode.l10n.t(
      'Not started, because you have not agreed to what they would run: {0}. Start them from their rows.',
      listNames(refused, MAX_NAMES),
    );
    void vscode.window.showInformationMessage(text);
  }
  // A shell waits for the user, with its line at the prompt, so it gets a tab.
  for (const { id, isCommand } of await startEach(services, wanted.filter(isAgreed)))
    if (!isCommand) await services.tabs.show(id);
}

function wasRunning({ declaration, wasUp, command }: StoppedSession): boolean {
  return declaration?.command ? wasUp === true && !declaration.manual : command !== undefined;
}

/** What starting a session starts: itself, and what it depends on. */
function namesFor({ declaration, folder, name, command = '' }: StoppedSession): string[] {
  if (!declaration) return [name ?? command];
  return withDependencies([declaration], declaredIn(folderWithKey(folder))).map((entry) => entry.name);
}

/** Resolves with a sentence that says so, or with none if the setting could not be written. */
async function keepAliveFromNowOn(): Promise<string> {
  try {
    await vscode.workspace
      .getConfiguration(SECTION)
      .update('keepAliveMinutes', OFFERED_MINUTES, vscode.ConfigurationTarget.Global);
  } catch (error) {
    return showError(error) ?? '';
  }
  return vscode.l10n.t(
    'New sessions now outlive their window for {0} minutes. The setting is operatorTerminal.keepAliveMinutes.',
    OFFERED_MINUTES,
  );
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

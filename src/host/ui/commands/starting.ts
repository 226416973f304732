// The commands for declared and remembered sessions.

import * as vscode from 'vscode';
import { TerminalError } from '../../../core/base/errors';
import type { SessionState } from '../../../core/session/backend';
import { isAtLimit, messageOf } from '../../errors';
import { commandId } from '../../ids';
import { inBackground } from '../../log';
import type { Services } from '../../services';
import { declaredIn, problemsIn } from '../../declared/setting';
import { allFolders, type Folder, folderAt, folderWithKey } from '../../sessions/folders';
import { setting } from '../../sessions/settings';
import type { StoppedSession } from '../../declared/stopped';
import { asText } from '../../text';
import { folderFor, showFor, targetOf } from './arguments';
import { offerToDeclare } from './importing';
import { registerCommands } from './register';

export function registerStartingCommands(services: Services): vscode.Disposable {
  const { stopped, tabs } = services;
  return registerCommands(tabs, {
    async start(argument) {
      const found = typeof argument === 'string' ? await named(services, argument) : await chosen(services, argument);
      const [state] = !found ? [] : 'id' in found ? [found] : await startEach(services, [found]);
      if (state) await showFor(tabs, argument, state.id);
    },

    async startAll(argument) {
      const folders = argument instanceof vscode.Uri ? [folderWithKey(folderAt(argument).key)] : allFolders();
      const problems = folders.flatMap(problemsIn);
      // A missing directory is told of below, when its session fails to start.
      problems.filter(({ code }) => code !== 'NO_FOLDER').forEach(tellOfProblem);
      if (problems.length === 0 && folders.flatMap(declaredIn).length === 0) return offerToDeclare();
      const declared = folders.flatMap((folder) => stopped.listIn(folder)).filter(({ declaration }) => declaration);
      return startEach(services, declared);
    },

    async dismiss(argument) {
      const remembered = stopped.list().filter(({ origin }) => origin === 'remembered');
      const session = await pickStopped(remembered, argument, vscode.l10n.t('Choose a stopped session to dismiss'));
      if (session) stopped.dismiss(session);
    },
  });
}

/** Starts them detached and in order. One that cannot start is told of, and does not stop the others. */
export async function startEach({ stopped }: Services, wanted: StoppedSession[]): Promise<SessionState[]> {
  const started: SessionState[] = [];
  const overLimit = new Map<string, string[]>();
  for (const session of wanted) {
    try {
      started.push(await stopped.start(session, folderWithKey(session.folder)));
    } catch (error) {
      if (!isAtLimit(error)) tellOfProblem(error);
      else overLimit.set(session.folder, [...(overLimit.get(session.folder) ?? []), labelOf(session)]);
    }
  }
  for (const [key, labels] of overLimit) tellOfLimit(folderWithKey(key), labels);
  return started;
}

/** The editor shows equal messages as one, so a problem that is met again while its message is up is not doubled. */
export function tellOfProblem(problem: unknown): void {
  void vscode.window.showWarningMessage(messageOf(problem));
}

function tellOfLimit(folder: Folder, labels: string[]): void {
  const message = vscode.l10n.t(
    'Not started, because {0} has reached its limit of {1} live sessions: {2}. End one, or raise operatorTerminal.maxTerminalsPerWorkspace.',
    asText(folder.name),
    setting('maxTerminalsPerWorkspace', folder.uri),
    labels.join(', '),
  );
  const answer = vscode.window.showWarningMessage(message, vscode.l10n.t('End a Session'));
  const end = (): unknown => vscode.commands.executeCommand(commandId('end'), { folderKey: folder.key });
  inBackground(answer.then((choice) => choice && end()));
}

function labelOf({ name, command, directory }: StoppedSession): string {
  return asText(name ?? command ?? directory, 80);
}

/** The live or stopped session of that name. If several folders have one, the folder is chosen as for `new`. */
async function named(services: Services, name: string): Promise<SessionState | StoppedSession | undefined> {
  const live = services.sessions.list().filter((state) => !state.exit);
  const matches = [...live, ...services.stopped.list()].filter((session) => session.name === name);
  const folders = new Set(matches.map(({ folder }) => folder));
  const key = folders.size > 1 ? (await folderFor(undefined))?.key : matches[0]?.folder;
  if (folders.size > 1 && key === undefined) return undefined;
  const match = matches.find(({ folder }) => folder === key);
  if (match) return match;
  throw new TerminalError(
    'NO_TERMINAL',
    'There is no session named "{0}". Declare it in operatorTerminal.sessions.',
    name,
  );
}

async function chosen({ stopped }: Services, argument: unknown): Promise<StoppedSession | undefined> {
  if (allFolders().flatMap(declaredIn).length === 0 && stopped.list().length === 0) return void offerToDeclare();
  return pickStopped(stopped.list(), argument, vscode.l10n.t('Choose a session to start'));
}

async function pickStopped(
  candidates: StoppedSession[],
  argument: unknown,
  placeHolder: string,
): Promise<StoppedSession | undefined> {
  const { stoppedKey } = targetOf(argument);
  if (stoppedKey !== undefined) return candidates.find(({ key }) => key === stoppedKey);
  if (candidates.length === 0)
    return void vscode.window.showInformationMessage(vscode.l10n.t('No session is stopped.'));
  const items = candidates.map((session) => ({
    session,
    label: labelOf(session),
    description: asText((session.name && session.command) ?? ''),
    detail: asText(session.directory),
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true }))?.session;
}

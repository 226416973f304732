// The commands that give declared and remembered sessions a process.

import * as vscode from 'vscode';
import { TerminalError } from '../../../core/base/errors';
import type { How } from '../../../core/project/starter';
import type { SessionState } from '../../../core/session/backend';
import { execute, warn } from '../../buttons';
import { entryOf } from '../../declared/binding';
import type { DeclaredSession } from '../../../core/project/entries';
import { declaredIn, problemsIn } from '../../declared/setting';
import type { Batch } from '../../declared/starter';
import type { StoppedSession } from '../../declared/stopped';
import { isAtLimit, messageOf, noSessionNamed } from '../../errors';
import type { Services } from '../../services';
import { allFolders, type Folder, folderAt, folderWithKey } from '../../sessions/folders';
import { setting } from '../../sessions/settings';
import type { Target } from '../../target';
import { asText } from '../../text';
import { listNames } from '../run-words';
import { holdPlace } from '../selection';
import { tellOfProblems } from '../setting-problems';
import { folderFor, showFor, targetOf } from './arguments';
import { offerToDeclare } from './importing';
import { registerCommands } from './register';

const MAX_LISTED = 12;

/** What Start acts on: a session with a shell, or one without. */
type Startable = SessionState | StoppedSession;

export function registerStartingCommands(services: Services): vscode.Disposable {
  const { stopped, tabs } = services;
  return registerCommands(tabs, {
    async start(argument, rows) {
      const found = typeof argument === 'string' ? await named(services, argument) : await chosen(services, argument);
      if (found && rows.length > 1) return startRows(services, rows);
      const state = found && (await startOne(services, found));
      if (state) await showFor(tabs, argument, state.id, () => tabs.show(state.id, { isPreview: true }));
    },

    startAll: (argument) => startAll(services, foldersFor(argument)),

    async dismiss(argument) {
      const remembered = stopped.list().filter(({ origin }) => origin === 'remembered');
      const { stoppedKey } = targetOf(argument);
      const title = vscode.l10n.t('Choose a stopped session to dismiss');
      const session = stoppedKey ? remembered.find(({ key }) => key === stoppedKey) : await pick(remembered, title);
      if (session) await holdPlace([targetOf(argument)], async () => stopped.dismiss(session));
    },
  });
}

/** The folder of a `Uri`, or else all of them. */
export function foldersFor(argument: unknown): Folder[] {
  return argument instanceof vscode.Uri ? [folderWithKey(folderAt(argument).key)] : allFolders();
}

/** Runs every declared command that is not running or `manual`. With `restarts`, all are stopped first. */
export async function startAll(services: Services, folders: Folder[], restarts = false): Promise<void> {
  const { starter } = services;
  if (folders.every((folder) => problemsIn(folder).length + declaredIn(folder).length === 0)) return offerToDeclare();
  await startInBatch(services, async (batch) => {
    for (const folder of folders) {
      // A missing directory is told of when its session fails to start.
      const problems = problemsIn(folder).filter(({ code }) => code !== 'NO_FOLDER');
      batch.failed.push(...problems.map((error) => ({ folder, label: '', error })));
      await starter.startAll(batch, folder, restarts);
    }
  });
}

/** Starts or restarts one entry, and what it depends on. */
export async function startEntry(
  services: Services,
  folder: Folder,
  entry: DeclaredSession,
  how?: How,
): Promise<SessionState | undefined> {
  const { started } = await startInBatch(services, (batch) => services.starter.start(batch, folder, [entry], how));
  return [...started].find(([{ name }]) => name === entry.name)?.[1];
}

/**
 * Starts them detached. Only a declared command runs by itself, and any other is left at the prompt. One that cannot
 * start is told of, and does not stop the others.
 */
export async function startEach(services: Services, wanted: Startable[]): Promise<SessionState[]> {
  const { starter } = services;
  const entries = new Map(wanted.map((session) => [session, 'id' in session ? entryOf(session) : session.declaration]));
  const { started } = await startInBatch(services, async (batch) => {
    for (const folder of allFolders()) {
      const inFolder = wanted.filter((session) => session.folder === folder.key);
      await starter.start(
        batch,
        folder,
        inFolder.flatMap((session) => entries.get(session) ?? []),
      );
      for (const session of inFolder) {
        if (!('id' in session) && !session.declaration) await starter.offer(batch, folder, session);
      }
    }
  });
  return wanted.flatMap((session) => {
    const key = entries.get(session) ?? ('id' in session ? undefined : session);
    return (key && started.get(key)) ?? [];
  });
}

/** Starts a selection of the view, and opens no tab. */
async function startRows(services: Services, rows: Target[]): Promise<void> {
  const { sessions, stopped } = services;
  const keys = new Set(rows.map(({ sessionId, stoppedKey }) => sessionId ?? stoppedKey));
  await startEach(services, [
    ...sessions.list().filter(({ id }) => keys.has(id)),
    ...stopped.list().filter(({ key }) => keys.has(key)),
  ]);
}

async function startOne(services: Services, found: Startable): Promise<SessionState | undefined> {
  if (!('id' in found)) return (await startEach(services, [found])).at(0);
  const entry = entryOf(found);
  return entry ? startEntry(services, folderWithKey(found.folder), entry) : found;
}

export async function startInBatch({ starter }: Services, work: (batch: Batch) => Promise<void>): Promise<Batch> {
  const batch = await starter.inBatch(work);
  for (const key of new Set(batch.failed.map(({ folder }) => folder.key))) {
    const failed = batch.failed.filter(({ folder }) => folder.key === key);
    const { folder } = failed[0];
    const overLimit = failed.filter(({ error }) => isAtLimit(error)).map(({ label }) => label);
    const errors = failed.map(({ error }) => error).filter((error) => !isAtLimit(error));
    tellOfProblems(folder, errors.filter(isAboutSetting));
    // The editor shows equal messages as one.
    for (const error of errors) if (!isAboutSetting(error)) void vscode.window.showWarningMessage(messageOf(error));
    if (overLimit.length > 0) tellOfLimit(folder, overLimit);
  }
  return batch;
}

function isAboutSetting(error: unknown): error is TerminalError {
  return (
    error instanceof TerminalError &&
    (error.code === 'BAD_ARGUMENT' || error.template.includes('operatorTerminal.sessions'))
  );
}

function tellOfLimit(folder: Folder, labels: string[]): void {
  const message = vscode.l10n.t(
    'Not started, because {0} has reached its limit of {1} live sessions: {2}. End one, or raise operatorTerminal.maxTerminalsPerWorkspace.',
    asText(folder.name),
    setting('maxTerminalsPerWorkspace', folder.uri),
    listNames(labels, MAX_LISTED),
  );
  warn(message, { [vscode.l10n.t('End a Session')]: () => execute('end', { folderKey: folder.key }) });
}

/** The live or stopped session of that name. If several folders have one, the folder is chosen as for `new`. */
async function named(services: Services, name: string): Promise<Startable | undefined> {
  const live = services.sessions.list().filter((state) => !state.exit);
  const stopped = services.stopped.list();
  const matches = [
    ...live.filter(({ declared }) => declared?.name === name),
    ...[...stopped, ...live].filter((session) => session.name === name),
  ];
  const folders = new Set(matches.map(({ folder }) => folder));
  const key = folders.size > 1 ? (await folderFor(undefined))?.key : matches[0]?.folder;
  if (folders.size > 1 && key === undefined) return undefined;
  const match = matches.find(({ folder }) => folder === key);
  if (match) return match;
  throw noSessionNamed(name);
}

async function chosen({ sessions, stopped }: Services, argument: unknown): Promise<Startable | undefined> {
  const { sessionId, stoppedKey, selectedRow } = targetOf(argument);
  if (stoppedKey !== undefined) return stopped.list().find(({ key }) => key === stoppedKey);
  const state = sessionId === undefined ? undefined : sessions.find(sessionId);
  // Enter on any row but a stopped one does what it does in every list.
  if (selectedRow && !(state && entryOf(state) && state.run?.state === 'stopped')) {
    return void (await vscode.commands.executeCommand('list.select'));
  }
  if (state) return state;
  if (allFolders().flatMap(declaredIn).length === 0 && stopped.list().length === 0) return void offerToDeclare();
  const isDown = ({ exit, declared, run }: SessionState): boolean =>
    !exit && declared?.command !== undefined && ['stopped', 'failed', 'finished', undefined].includes(run?.state);
  return pick([...sessions.list().filter(isDown), ...stopped.list()], vscode.l10n.t('Choose a session to start'));
}

async function pick<Session extends Startable>(
  candidates: Session[],
  placeHolder: string,
): Promise<Session | undefined> {
  if (candidates.length === 0)
    return void vscode.window.showInformationMessage(vscode.l10n.t('No session is stopped.'));
  const items = candidates.map((session) => {
    const { name, command, directory } = 'id' in session ? (entryOf(session) ?? session) : session;
    return {
      session,
      label: asText(name ?? command ?? directory, 80),
      description: asText((name && command) ?? ''),
      detail: asText(directory),
    };
  });
  return (await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true }))?.session;
}

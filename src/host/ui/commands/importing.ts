// The commands that write the setting: Import, from the project's own files, and Save, from the live sessions.

import * as vscode from 'vscode';
import { TerminalError } from '../../../core/base/errors';
import { declarationOf, type Entry } from '../../../core/project/entries';
import { ENV_FILES, wouldUseEnvFile } from '../../declared/import/dotenv';
import { type Offer, Offers } from '../../declared/import/offers';
import { findProjectCommands } from '../../declared/import/project';
import type { ProjectCommand } from '../../declared/import/source';
import { type SavedSession, sessionsToSave } from '../../declared/saving';
import { declaredIn } from '../../declared/setting';
import { addEntries, openSetting, openWithExample, writtenEntries } from '../../declared/settings-file';
import { ENV_FILE_KEY } from '../../declared/settings-text';
import { messageOf } from '../../errors';
import { type CommandName, commandId } from '../../ids';
import { inBackground } from '../../log';
import type { Services } from '../../services';
import { type Folder, folderWithKey } from '../../sessions/folders';
import { resolveVariables } from '../../sessions/variables';
import { asText, fromLabel } from '../../text';
import { summaryOf, tellOfProblems } from '../setting-problems';
import { folderFor } from './arguments';
import { registerCommands } from './register';

/** A command, or `setting` for opening the setting. */
type NextStep = Extract<CommandName, 'import' | 'save' | 'startAll'> | 'setting';

/** The item for the folder's env file has no command. */
type Item = vscode.QuickPickItem & { command?: ProjectCommand };

export function registerImportCommands(services: Services): vscode.Disposable {
  const inFolder = (act: (services: Services, folder: Folder) => Promise<void>) => async (argument: unknown) => {
    const key = (await folderFor(argument))?.key;
    if (key === undefined) return;
    const folder = folderWithKey(key);
    await act(services, folder).catch((error: unknown) => {
      if (!(error instanceof TerminalError)) throw error;
      tellOfProblems(folder, [error]);
    });
  };
  return registerCommands(services.tabs, { import: inFolder(importCommands), save: inFolder(saveSessions) });
}

/** For a command that needs declared sessions, and finds none. */
export function offerToDeclare(): void {
  const message = vscode.l10n.t(
    "No sessions are declared. Import the project's commands, or save the sessions that are running.",
  );
  tell(message, ['import', 'save']);
}

async function importCommands({ sessions }: Services, folder: Folder): Promise<void> {
  if (!folder.uri) {
    const message = vscode.l10n.t(
      'No folder is open, so there is no project to import from. Open one, or add an entry such as {0} to operatorTerminal.sessions in your user settings.',
      '{ "name": "notes", "directory": "~/notes" }',
    );
    return tell(message, ['setting'], folder);
  }
  const { found, problems, envFile } = await findProjectCommands(folder);
  const readOffers = async (): Promise<Offers> =>
    new Offers(folder.directory, found, await writtenEntries(folder), (text) => resolveVariables(text, folder));
  const offered = (await readOffers()).list();
  warn(problems);
  if (offered.length === 0) {
    await openWithExample(folder);
    const message =
      found.length > 0
        ? vscode.l10n.t("All of the project's commands are declared already.")
        : vscode.l10n.t(
            'No scripts, Procfile, Compose file, Makefile or tasks were found. Write the entries in the setting.',
          );
    return tell(message, sessions.liveIn(folder).some(({ declared }) => !declared) ? ['save'] : ['setting'], folder);
  }

  const picked = await vscode.window.showQuickPick(itemsOf(offered, envFile === 'possible'), {
    title: vscode.l10n.t('Import Project Commands'),
    placeHolder: vscode.l10n.t('Choose the commands to declare as sessions. Nothing is run.'),
    canPickMany: true,
    matchOnDescription: true,
    ignoreFocusOut: true,
  });
  if (!picked?.length) return;
  const chosen = offered.map(({ command }) => command).filter((one) => picked.some(({ command }) => command === one));
  const addsEnvFile = picked.some(({ command }) => !command);
  // The file may have changed while the list was open.
  const { entries, needed, losses } = (await readOffers()).take(chosen, addsEnvFile || envFile === 'read');
  if (entries.length === 0 && !addsEnvFile) return;
  const isSaved = await addEntries(folder, entries, addsEnvFile ? ENV_FILES : undefined);
  const manual = entries.filter((entry) => entry.manual).map(({ name }) => name);
  const lacksOrder = manual.length > 0 && entries.length > 1 && !entries.some(({ dependsOn }) => dependsOn);
  const sentences = [
    entries.length > 0 && describeAdded(entries, isSaved),
    needed.length > 0 && vscode.l10n.t('Added because the others need them: {0}.', listOf(needed)),
    manual.length > 0 &&
      vscode.l10n.t(
        'Marked "manual", so that Start All leaves them out unless another entry depends on them: {0}.',
        listOf(manual),
      ),
    lacksOrder && vscode.l10n.t('To start one after another, such as a server after its migration, add "dependsOn".'),
    addsEnvFile && vscode.l10n.t('Every entry reads .env, and then .env.local if there is one.'),
  ];
  tell(sentences.filter(Boolean).join(' '), isSaved ? ['startAll'] : ['setting'], folder);
  warn(losses);
}

/** The likely commands, ticked, then the folder's env file if an entry would use it, and then the other commands. */
function itemsOf(offered: Offer[], mayAddEnvFile: boolean): Item[] {
  const users = mayAddEnvFile ? offered.filter(({ command }) => wouldUseEnvFile(command)) : [];
  const envFile = {
    label: '.env',
    description: ENV_FILE_KEY,
    detail: vscode.l10n.t('Every entry reads .env, and then .env.local if there is one.'),
    picked: users.some(({ isLikely }) => isLikely),
  };
  const section = (label: string, items: Item[]): Item[] =>
    items.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...items] : [];
  return [
    ...section(vscode.l10n.t('likely'), offered.filter(({ isLikely }) => isLikely).map(itemOf)),
    ...section(vscode.l10n.t('variables'), users.length > 0 ? [envFile] : []),
    ...section(vscode.l10n.t('other'), offered.filter(({ isLikely }) => !isLikely).map(itemOf)),
  ];
}

function itemOf({ command, name, isLikely }: Offer): Item {
  const { entry, file, tool, body, needs } = command;
  const facts = [
    file,
    entry.command && entry.manual && 'manual',
    needs?.length && `dependsOn: ${needs.map((needed) => needed.entry.name).join(', ')}`,
    tool !== 'compose' && tool !== 'list' && body !== entry.command && body?.replaceAll('\n', '; '),
  ];
  return {
    command,
    label: asText(name, 80),
    description: asText(entry.command ?? '', 500),
    detail: asText(facts.filter(Boolean).join(' · '), 500),
    picked: isLikely,
  };
}

/** Says what was left out. A notification has room for only a few of the reasons, so a button shows them all. */
function warn(problems: TerminalError[]): void {
  if (problems.length === 0) return;
  const buttons = problems.length > 1 ? [vscode.l10n.t('Show All')] : [];
  const showAll = async (): Promise<unknown> => {
    const content = problems.map((problem) => `${fromLabel(messageOf(problem))}\n`).join('');
    return vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content }));
  };
  inBackground(vscode.window.showWarningMessage(summaryOf(problems), ...buttons).then((choice) => choice && showAll()));
}

async function saveSessions({ sessions }: Services, folder: Folder): Promise<void> {
  const written = await writtenEntries(folder);
  const { saved, declaredAlready } = sessionsToSave(sessions.liveIn(folder), written, folder.directory);
  const known = declaredAlready.length > 0 && vscode.l10n.t('Declared already: {0}.', listOf(declaredAlready));
  if (saved.length === 0) {
    await openWithExample(folder);
    const message = known || vscode.l10n.t('No session is running, so there is nothing to save.');
    return tell(message, folder.uri ? ['import'] : ['setting'], folder);
  }

  const entries = saved.map(({ entry }) => entry);
  const isSaved = await addEntries(folder, entries);
  // Each session now counts as its entry, so Start All does not start a second.
  for (const { state, entry } of saved) {
    if (entry.name === state.declared?.name || !sessions.find(state.id)) continue;
    await sessions.rename(state.id, entry.name);
    const declared = declaredIn(folder).find(({ name }) => name === entry.name);
    if (declared) await sessions.declare(state.id, declarationOf(declared));
  }
  const lacking = (reason: SavedSession['lacks']): string =>
    listOf(saved.filter(({ lacks }) => lacks === reason).map(({ entry }) => entry.name));
  const sentences = [
    describeAdded(entries, isSaved),
    lacking('idle') && vscode.l10n.t('Without a command, because none was running: {0}.', lacking('idle')),
    lacking('line') &&
      vscode.l10n.t(
        'Without its command, which began with a space or was not reported by the shell: {0}.',
        lacking('line'),
      ),
    ...saved
      .filter(({ variables }) => variables.length > 0)
      .map(({ entry, variables }) =>
        vscode.l10n.t(
          '{0} now lacks these variables, which its command line set: {1}. Give them in "env" or an env file.',
          asText(entry.name),
          listOf(variables),
        ),
      ),
    known,
    vscode.l10n.t('Environment variables are left out.'),
  ];
  tell(sentences.filter(Boolean).join(' '), ['setting'], folder);
}

function describeAdded(entries: Entry[], isSaved: boolean): string {
  const names = listOf(entries.map(({ name }) => name));
  return isSaved
    ? vscode.l10n.t('Added to operatorTerminal.sessions: {0}.', names)
    : vscode.l10n.t('The settings file has unsaved changes. Save it to use what was added: {0}.', names);
}

function listOf(names: string[]): string {
  return asText(names.join(', '), 180);
}

/** Shows a message with a button for each next step. The editor cuts a message with no button down to one line. */
function tell(message: string, steps: NextStep[], folder?: Folder): void {
  const titles: Record<NextStep, string> = {
    import: vscode.l10n.t('Import Project Commands'),
    save: vscode.l10n.t('Save Sessions'),
    startAll: vscode.l10n.t('Start All'),
    setting: vscode.l10n.t('Open Setting'),
  };
  const take = async (step: NextStep): Promise<unknown> =>
    step === 'setting' ? folder && openSetting(folder) : vscode.commands.executeCommand(commandId(step), folder?.uri);
  const answer = vscode.window.showInformationMessage(message, ...steps.map((step) => ({ title: titles[step], step })));
  inBackground(answer.then((choice) => choice && take(choice.step)));
}

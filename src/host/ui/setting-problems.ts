import * as vscode from 'vscode';
import type { TerminalError } from '../../core/base/errors';
import { warn } from '../buttons';
import { openSetting } from '../declared/settings-file';
import { messageOf } from '../errors';
import { allFolders, type Folder } from '../sessions/folders';
import { asText } from '../text';

/** The editor cuts a notification off at 1,000 characters. */
const MAX_CHARACTERS = 800;
/** The same mistake in many entries must leave room for other mistakes. */
const MAX_OF_A_KIND = 3;

/**
 * Shows one message for all the problems of a folder's declared sessions, with a button that opens the setting. The
 * editor shows equal messages as one, so problems that are met again while their message is up are not doubled.
 */
export function tellOfProblems(folder: Folder, problems: TerminalError[]): void {
  if (problems.length === 0) return;
  const place = allFolders().length > 1 ? ` ${vscode.l10n.t('Folder: {0}', asText(folder.name))}` : '';
  warn(summaryOf(problems) + place, { [vscode.l10n.t('Open Setting')]: () => openSetting(folder) });
}

/** As many of the problems as fit in a notification, and how many more there are. */
export function summaryOf(problems: TerminalError[]): string {
  const distinct = new Map(problems.map((problem) => [messageOf(problem), `${problem.template} ${problem.args[0]}`]));
  const shown: string[] = [];
  for (const [message, kind] of distinct) {
    const fits = shown.length === 0 || shown.join(' ').length + message.length < MAX_CHARACTERS;
    if (fits && shown.filter((other) => distinct.get(other) === kind).length < MAX_OF_A_KIND) shown.push(message);
  }
  const hidden = distinct.size - shown.length;
  return [...shown, ...(hidden > 0 ? [vscode.l10n.t('Problems not shown here: {0}.', hidden)] : [])].join(' ');
}

// Turns a command's argument into the folder or the session that the user meant.

import { statSync } from 'node:fs';
import * as vscode from 'vscode';
import type { SessionState } from '../../../core/session/backend';
import { commandId } from '../../ids';
import { inBackground } from '../../log';
import type { Services } from '../../services';
import { allFolders, askForFolder, chooseFolder, type Folder, folderAt } from '../../sessions/folders';
import { pickSession } from '../picker';

/** What a menu or a link passes: a row of the view, or a folder's sessions to choose from. */
export interface Target {
  sessionId?: string;
  folderKey?: string;
}

/**
 * A row's menu passes the row and then the selection. If the click crossed a refresh, the row is missing. The user
 * is then asked, because the active tab or editor is not what they meant.
 */
const LOST_ROW: Target = {};

export function argumentOf(args: unknown[]): unknown {
  return args.length > 1 ? (args[0] ?? LOST_ROW) : args[0];
}

export async function folderFor(argument: unknown): Promise<Folder | undefined> {
  if (argument instanceof vscode.Uri) {
    const folder = folderAt(argument);
    const isFile = statSync(argument.fsPath, { throwIfNoEntry: false })?.isFile();
    return isFile && folder.uri ? folderAt(folder.uri) : folder;
  }
  if (argument === LOST_ROW) return askForFolder();
  const key = (argument as Target | undefined)?.folderKey;
  return allFolders().find((folder) => folder.key === key) ?? chooseFolder();
}

export async function sessionFor(
  { sessions, tabs }: Services,
  argument: unknown,
  title: string,
  options: { asks?: boolean; liveOnly?: boolean } = {},
): Promise<SessionState | undefined> {
  const { sessionId, folderKey }: Target = typeof argument === 'string' ? { sessionId: argument } : (argument ?? {});
  const asks = options.asks || folderKey !== undefined || argument === LOST_ROW;
  const id = sessionId ?? (asks ? undefined : tabs.activeId);
  if (id !== undefined) return sessions.get(id);

  const states = sessions
    .list()
    .filter((state) =>
      folderKey === undefined ? !(options.liveOnly && state.exit) : state.folder === folderKey && !state.exit,
    );
  if (states.length === 0) {
    const open = vscode.l10n.t('Open Operator Terminal');
    const answer = vscode.window.showInformationMessage(vscode.l10n.t('There are no sessions.'), open);
    inBackground(answer.then((choice) => choice && vscode.commands.executeCommand(commandId('open'))));
    return undefined;
  }
  const picked = await pickSession(states, tabs, title);
  return picked === undefined ? undefined : sessions.get(picked);
}

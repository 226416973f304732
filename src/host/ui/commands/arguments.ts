// Turns a command's argument into the folder or the session that the user meant.

import { statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { SessionState } from '../../../core/session/backend';
import { execute, inform } from '../../buttons';
import { moveFocusFromView } from '../../editor/view-focus';
import type { Services } from '../../services';
import { allFolders, askForFolder, chooseFolder, type Folder, folderAt } from '../../sessions/folders';
import type { Tabs } from '../../tabs/tabs';
import type { Target } from '../../target';
import { pickSession } from '../picker';
import { focusedRow, focusedSessionId } from '../selection';

/**
 * A row's menu passes the row and then the selection. If the click crossed a refresh, the row is missing. The user
 * is then asked, because the active tab or editor is not what they meant.
 */
const LOST_ROW: Target = {};

export async function argumentOf(args: unknown[]): Promise<unknown> {
  if (targetOf(args[0]).selectedRow) return { ...targetOf(await focusedRow()), selectedRow: true };
  return args.length > 1 ? (args[0] ?? LOST_ROW) : args[0];
}

/** The rows that a menu of the view is meant for: the selection if the clicked row is in it, and otherwise that row. */
export function selectedTargets([clicked, selection]: unknown[]): Target[] {
  if (clicked === undefined || clicked === null) return [];
  const row = targetOf(clicked);
  const selected = Array.isArray(selection) ? selection.filter(Boolean).map(targetOf) : [];
  return selected.some((other) => isDeepStrictEqual(other, row)) ? selected : [row];
}

/**
 * Shows the session, by `show` if that is given. After a button of the view, it takes more than one try to get the
 * focus into the tab.
 */
export function showFor(tabs: Tabs, argument: unknown, id: string, show?: () => Promise<void>): Promise<void> {
  const { sessionId, stoppedKey, folderKey, isPreview } = typeof argument === 'object' ? targetOf(argument) : LOST_ROW;
  const shown = show?.() ?? tabs.show(id, { isPreview });
  if (argument !== LOST_ROW && (sessionId ?? stoppedKey ?? folderKey) === undefined) return shown;
  return moveFocusFromView(shown, {
    hasFocus: async () => (await tabs.visibleId()) === id,
    focusAgain: () => tabs.reveal(id),
  });
}

export function targetOf(argument: unknown): Target {
  if (typeof argument === 'string') return { sessionId: argument };
  const { sessionId, stoppedKey, folderKey, selectedRow, isPreview } = (argument ?? {}) as Target;
  return { sessionId, stoppedKey, folderKey, selectedRow, isPreview };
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

interface SessionChoice {
  /** Without an id the user is always asked. */
  asks?: boolean;
  liveOnly?: boolean;
  /** The command stops someone's work, so it must not fall on a session that is out of sight. */
  destroys?: boolean;
}

export async function sessionFor(
  services: Services,
  argument: unknown,
  title: string,
  options: SessionChoice = {},
): Promise<SessionState | undefined> {
  const { sessions, tabs } = services;
  const { sessionId, folderKey, selectedRow } = targetOf(argument);
  if (selectedRow && !sessionId) return undefined;
  const asks = options.asks || folderKey !== undefined || argument === LOST_ROW;
  const id = sessionId ?? (asks ? undefined : options.destroys ? await sessionInSight(tabs) : tabs.activeId);
  if (id !== undefined) return sessions.get(id);

  const states = sessions
    .list()
    .filter((state) =>
      folderKey === undefined ? !(options.liveOnly && state.exit) : state.folder === folderKey && !state.exit,
    );
  if (states.length === 0) {
    inform(vscode.l10n.t('There are no sessions.'), {
      [vscode.l10n.t('Open Operator Terminal')]: () => execute('open'),
    });
    return undefined;
  }
  const picked = await pickSession(states, services, title);
  return picked === undefined ? undefined : sessions.get(picked);
}

/** The session of the focused row or of the tab on show. If those differ, nothing says which one the user means. */
async function sessionInSight(tabs: Tabs): Promise<string | undefined> {
  const row = await focusedSessionId();
  const tab = await tabs.visibleId({ mayFocus: true });
  return row && tab && row !== tab ? undefined : (row ?? tab);
}

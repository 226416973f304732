// How a session is put into words. All that comes from a program or a user goes through `asText` here.

import { win32 } from 'node:path';
import * as vscode from 'vscode';
import type { SessionState } from '../../core/session/backend';
import { allFolders, folderOf } from '../sessions/folders';
import { asText } from '../text';

const MAX_NAME_LENGTH = 80;

export function shellNameOf(state: SessionState): string {
  return win32.basename(state.shell).replace(/\.exe$/i, '');
}

export function nameOf(state: SessionState): string {
  const candidates = [state.name, state.title, state.program, shellNameOf(state)];
  return candidates.map((name) => asText(name ?? '', MAX_NAME_LENGTH)).find(Boolean) ?? '';
}

/** What the view, the picker, questions and notifications call a session. */
export function labelOf(state: SessionState): string {
  return asText(state.name ?? '', MAX_NAME_LENGTH) || asText(state.command ?? '', MAX_NAME_LENGTH) || nameOf(state);
}

export function folderNameOf(state: SessionState): string {
  const folder = folderOf(state);
  if (folder || !state.folder) return asText(folder?.name ?? state.folderName, MAX_NAME_LENGTH);
  return vscode.l10n.t('{0} (removed from workspace)', asText(state.folderName, MAX_NAME_LENGTH));
}

/** A name that the user gave is shown exactly, as the editor's own Rename does. */
export function tabLabelOf(state: SessionState): string {
  const showsFolder = !state.name && (allFolders().length > 1 || !folderOf(state));
  return showsFolder ? `${nameOf(state)} · ${folderNameOf(state)}` : nameOf(state);
}

export function statusOf(state: SessionState, hasTabHere: boolean): string {
  if (state.exit) return vscode.l10n.t('exited ({0})', state.exit.exitCode);
  if (!state.tab) return vscode.l10n.t('detached');
  return hasTabHere ? vscode.l10n.t('attached') : vscode.l10n.t('attached in another window');
}

/** The state first: it is short, and a narrow view cuts off the end. */
export function factsOf(state: SessionState, hasTabHere: boolean): string[] {
  const facts = [
    statusOf(state, hasTabHere),
    state.hasRung && vscode.l10n.t('rang the bell'),
    state.hasNewOutput && vscode.l10n.t('new output'),
    asText(state.command ?? ''),
  ];
  return facts.filter((fact): fact is string => Boolean(fact));
}

export function iconOf(state: SessionState): { id: string; colour?: string } {
  if (state.exit) return state.exit.exitCode ? { id: 'error', colour: 'list.errorForeground' } : { id: 'pass' };
  if (state.tab) return { id: 'terminal' };
  if (state.hasRung) return { id: 'bell-dot', colour: 'list.warningForeground' };
  return state.hasNewOutput ? { id: 'circle-filled', colour: 'list.highlightForeground' } : { id: 'debug-disconnect' };
}

// Which session belongs to which entry of the setting.

import * as vscode from 'vscode';
import { isUp } from '../../core/run/state';
import type { SessionState } from '../../core/session/backend';
import { inBackground } from '../log';
import { folderOf } from '../sessions/folders';
import type { Sessions } from '../sessions/sessions';
import { declarationOf, type DeclaredSession } from '../../core/project/entries';
import { affectsEntries, declaredIn } from './setting';

/** The session's entry as it is now, or nothing if it has none or that has gone. */
export function entryOf(state: SessionState): DeclaredSession | undefined {
  const folder = state.declared && folderOf(state);
  return folder && declaredIn(folder).find(({ name }) => name === state.declared?.name);
}

/** How a live session's declaration differs from the setting. */
export function driftOf(state: SessionState): 'changed' | 'gone' | undefined {
  if (!state.declared || state.exit || state.isOfEarlierRelease || !folderOf(state)) return undefined;
  const entry = entryOf(state);
  if (!entry) return 'gone';
  return entry.command && declarationOf(entry).digest !== state.declared.digest ? 'changed' : undefined;
}

/**
 * Ties a shell session that has an entry's name to that entry, unless another has it. If the entry has a command, the
 * session must be running just that, and counts as the entry only until that run ends.
 */
export function bindNamesakes(sessions: Sessions): vscode.Disposable {
  const binding = new Set<string>();
  const bind = (state: SessionState): void => {
    const isFree = !state.declared && !state.exit && !state.isOfEarlierRelease && !binding.has(state.id);
    const folder = state.name && isFree && folderOf(state);
    const entry = folder && declaredIn(folder).find(({ name }) => name === state.name);
    if (!folder || !entry || (entry.command && !(isUp(state.run?.state) && state.restartLine === entry.command)))
      return;
    const isTaken = ({ id, name, declared }: SessionState): boolean =>
      (binding.has(id) ? name : declared?.name) === entry.name;
    if (sessions.liveIn(folder).some(isTaken)) return;
    binding.add(state.id);
    inBackground(sessions.declare(state.id, declarationOf(entry)).finally(() => binding.delete(state.id)));
  };
  const bindAll = (): void => sessions.list().forEach(bind);
  bindAll();
  return vscode.Disposable.from(
    sessions.onEvent((event) => event.type === 'changed' && bind(event.state)),
    vscode.workspace.onDidChangeConfiguration((event) => affectsEntries(event) && bindAll()),
  );
}

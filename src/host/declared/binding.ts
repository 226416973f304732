// Which session belongs to which entry of the setting.

import { createHash } from 'node:crypto';
import * as vscode from 'vscode';
import type { Declaration } from '../../core/project/declaration';
import type { SessionState } from '../../core/session/backend';
import { DECLARED_SETTING, SECTION } from '../ids';
import { inBackground } from '../log';
import { folderOf } from '../sessions/folders';
import type { Sessions } from '../sessions/sessions';
import type { DeclaredSession } from '../../core/project/entries';
import { declaredIn } from './setting';

const declarations = new WeakMap<DeclaredSession, Declaration>();

/** What a backend is given of an entry. Its icon, colour and `autoStart` are no part of how it runs. */
export function declarationOf(entry: DeclaredSession): Declaration {
  let declaration = declarations.get(entry);
  if (!declaration) {
    const { icon, color, autoStart, problem, ...rest } = entry;
    declaration = { ...rest, digest: createHash('sha256').update(JSON.stringify(rest)).digest('hex') };
    declarations.set(entry, declaration);
  }
  return declaration;
}

/** The session's entry as it is now, or nothing if it has none or that has gone. */
export function entryOf(state: SessionState): DeclaredSession | undefined {
  const folder = state.declared && folderOf(state);
  return folder && declaredIn(folder).find(({ name }) => name === state.declared?.name);
}

/** How a live session's declaration differs from the setting. */
export function driftOf(state: SessionState): 'changed' | 'gone' | undefined {
  if (!state.declared || state.exit || !folderOf(state)) return undefined;
  const entry = entryOf(state);
  if (!entry) return 'gone';
  return entry.command && declarationOf(entry).digest !== state.declared.digest ? 'changed' : undefined;
}

/**
 * Ties a session that has an entry's name to that entry, unless another has it. That is how a saved session becomes a
 * declared one, and so does one that a keeper of an earlier release holds.
 */
export function bindNamesakes(sessions: Sessions): vscode.Disposable {
  const binding = new Set<string>();
  const bind = (state: SessionState): void => {
    const folder = state.name && !state.declared && !state.exit && !binding.has(state.id) && folderOf(state);
    const entry = folder && declaredIn(folder).find(({ name }) => name === state.name);
    if (!folder || !entry) return;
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
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration(`${SECTION}.${DECLARED_SETTING}`) && bindAll(),
    ),
  );
}

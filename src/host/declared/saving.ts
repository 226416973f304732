// Turns live sessions into entries of the setting. This needs no editor.

import { basename } from 'node:path';
import type { SessionState } from '../../core/session/backend';
import { claimName, type Entry, namesIn, portableDirectory } from '../../core/project/entries';
import { withoutSecrets } from './assignments';
import { recipeOf } from './recipe';

export interface SavedSession {
  state: SessionState;
  entry: Entry;
  /** Why the entry has no command: none was running, or its line may not be written down. */
  lacks?: 'idle' | 'line';
  /** The variables whose values were in the command line, and are not in the entry's command. */
  variables: string[];
}

/** An entry for each session that `written` does not declare yet, and the names of those that it does. */
export function sessionsToSave(
  states: SessionState[],
  written: unknown[],
  root: string,
): { saved: SavedSession[]; declaredAlready: string[] } {
  const taken = namesIn(written);
  const nameOf = (state: SessionState): string => recipeOf(state).name?.trim() ?? '';
  const declared = states.filter((state) => nameOf(state) && taken.has(nameOf(state)));
  const others = states.filter((state) => !declared.includes(state));
  // The named ones go first, so that a name that is made up cannot take theirs.
  const saved = [...others.filter(nameOf), ...others.filter((state) => !nameOf(state))].map((state): SavedSession => {
    const { lastCommand } = state;
    const hasFailed = !state.command && Boolean(lastCommand?.status) && !lastCommand?.wasInterrupted;
    const { directory, command: line = '', icon, color } = recipeOf(state, hasFailed);
    const { command, variables } = withoutSecrets(line, state.shell);
    const program = state.program?.match(/^[^=]+$/)?.[0] ?? command?.match(/^[\w-]+(?=\s|$)/)?.[0];
    const madeUp = (directory !== root && basename(directory)) || program || basename(state.shell);
    const name = claimName(nameOf(state) || madeUp, taken);
    const entry = { name, directory: portableDirectory(directory, root), command, icon, color };
    return { state, entry, variables, lacks: command ? undefined : state.command || hasFailed ? 'line' : 'idle' };
  });
  return { saved, declaredAlready: declared.map((state) => state.name ?? nameOf(state)) };
}

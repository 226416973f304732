import * as v from 'valibot';
import type { SessionState } from '../../core/session/backend';
import { isTypable } from '../../core/session/spec';

export const recipeSchema = v.object({
  name: v.optional(v.string()),
  directory: v.string(),
  command: v.optional(v.pipe(v.string(), v.check(isTypable))),
  icon: v.optional(v.string()),
  color: v.optional(v.string()),
});

/** All that may be written down about a session, in order to start it again: no output, and no environment. */
export type Recipe = v.InferOutput<typeof recipeSchema>;

export function recipeOf(state: SessionState): Recipe {
  const { name, icon, color, restartLine = '', restartDirectory, currentDirectory } = state;
  const hasLeftJob = state.jobs.length > 0 && (/&\s*$/.test(restartLine) || state.lastCommand?.wasInterrupted);
  // A leading space is how people keep a line with a secret in it out of their shell's history.
  const command = (state.command || hasLeftJob) && /^\S/.test(restartLine) ? restartLine : undefined;
  // A line such as `cd web && npm start` works only from where it was typed.
  return { name, directory: (command && restartDirectory) || currentDirectory, command, icon, color };
}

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

/** Its command is the one that is running or waits at the prompt, or with `keepsEnded` also one that has ended. */
export function recipeOf(state: SessionState, keepsEnded = false): Recipe {
  const { icon, color, restartLine = '', restartDirectory, currentDirectory, declared } = state;
  // A declared session comes back as its declaration, whatever it has been renamed to.
  const name = declared?.name ?? state.name;
  const hasLeftJob = state.jobs.length > 0 && (/&\s*$/.test(restartLine) || state.lastCommand?.wasInterrupted);
  // A leading space is how people keep a line with a secret in it out of their shell's history.
  if ((state.command || hasLeftJob || keepsEnded) && /^\S/.test(restartLine)) {
    // A line such as `cd web && npm start` works only from where it was typed.
    return { name, directory: restartDirectory || currentDirectory, command: restartLine, icon, color };
  }
  // A declared command is in the setting. Here it would pass for one that the user had let run.
  const command = declared?.command === undefined ? state.offeredLine : undefined;
  return { name, directory: currentDirectory, command, icon, color };
}

import * as v from 'valibot';
import type { SessionState } from '../../core/session/backend';
import { isActive } from '../../core/run/state';
import { isTypable } from '../../core/shell/spec';

export const recipeSchema = v.object({
  name: v.optional(v.string()),
  directory: v.string(),
  command: v.optional(v.pipe(v.string(), v.check(isTypable))),
  icon: v.optional(v.string()),
  color: v.optional(v.string()),
  /** Its run was under way or waiting. Releases before 0.4.0 said so only by giving the entry's `command`. */
  wasUp: v.optional(v.boolean()),
});

/** All that may be written down about a session, in order to start it again: no output, and no environment. */
export type Recipe = v.InferOutput<typeof recipeSchema>;

/** Its command is the one that is running or waits at the prompt, or with `keepsEnded` also one that has ended. */
export function recipeOf(state: SessionState, keepsEnded = false): Recipe {
  const { icon, color, restartLine = '', restartDirectory, currentDirectory, declared } = state;
  // A declared session comes back as its declaration, whatever it has been renamed to.
  const name = declared?.name ?? state.name;
  if (declared?.command) {
    const wasUp = isActive(state.run?.state) && state.run?.state !== 'stopping';
    const command = wasUp ? declared.command.replaceAll('\r', '') : undefined;
    return { name, directory: currentDirectory, command, icon, color, wasUp };
  }
  // Every run is still active for a moment after the prompt is back, but only one that has left a job is busy then.
  const hasLeftJob = isActive(state.run?.state) && state.isAtPrompt && state.status === 'busy';
  // A job with no time of its start is the prompt's own, such as fzf, or of a line whose mark has yet to be read.
  const isRunning = Boolean(state.command) && state.commandStartedAt !== undefined;
  // A leading space is how people keep a line with a secret in it out of their shell's history.
  if ((isRunning || hasLeftJob || keepsEnded) && /^\S/.test(restartLine)) {
    // A line such as `cd web && npm start` works only from where it was typed.
    return { name, directory: restartDirectory || currentDirectory, command: restartLine, icon, color };
  }
  return { name, directory: currentDirectory, command: state.offeredLine, icon, color };
}

import { errnoOf } from '../base/errors';

export type Target = { pid: number } | { group: number };

/** Signals a process, or every process of a group. Signal 0 sends nothing, and only asks whether it could. */
export function sendSignal(target: Target, signal: NodeJS.Signals | 0): 'sent' | 'gone' | 'forbidden' {
  const id = 'pid' in target ? target.pid : target.group;
  // To `kill`, 0 is our own group, 1 is init, and -1 is every process that we may signal.
  if (!Number.isSafeInteger(id) || id <= 1) return 'gone';
  try {
    process.kill('pid' in target ? id : -id, signal);
    return 'sent';
  } catch (error) {
    return errnoOf(error) === 'EPERM' ? 'forbidden' : 'gone';
  }
}

// What End Session does to a run before it hangs up on the shell.

import { setTimeout as delay } from 'node:timers/promises';
import type { Tracker } from '../shell/tracker';
import type { ShellSession } from '../shell/typist';

/** The parts of End's grace after which the run gets SIGTERM, and the shell its hang-up. */
const SHARES = { terminate: 2 / 3, hangUp: 5 / 6 };
const POLL_MS = 20;

/** Resolves when the run is gone, or when it is time to hang up. */
export async function stopBeforeHangUp(session: ShellSession, tracker: Tracker, graceMs: number): Promise<void> {
  const hangUpAt = performance.now() + graceMs * SHARES.hangUp;
  await tracker.observe();
  if (isLeftToShell(session, tracker) || !tracker.stop(graceMs * SHARES.terminate)) return;
  tracker.isStopHeld = false;
  while (tracker.isAnyLeft && session.hasShell && performance.now() < hangUpAt) await delay(POLL_MS);
}

/** Whether the run is one that the user typed, and that should get only the shell's hang-up. */
function isLeftToShell({ monitor, screen }: ShellSession, { run, machine }: Tracker): boolean {
  if (run?.declaration) return false;
  // A job that the user put in the background is the shell's to hang up, so that `nohup` and `disown` hold.
  const jobs = monitor.activity.processes?.otherJobs.filter(({ state }) => state === 'background') ?? [];
  if (jobs.some(({ group }) => run?.members.jobs.includes(group)) || machine.lineEnd === 'success') return true;
  // tmux and its like would pass Ctrl-C on to a program that is meant to outlive this terminal.
  return screen.isAlternate;
}

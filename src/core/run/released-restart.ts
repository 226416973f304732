// The `restart` call of keeper revision 2, which windows of release 0.2.0 make. They have no Stop and show no state.

import { setTimeout as delay } from 'node:timers/promises';
import { errorFrom } from '../base/errors';
import type { Runner } from './runner';

export type RestartOutcome = 'restarted' | 'didNotStop' | 'noCommand';

/** How long the run gets to stop before that window offers to kill it. */
const STOP_MS = 5000;
const POLL_MS = 20;

/** Unlike today's Restart, it sends no SIGTERM after a grace, and leaves no restart pending. */
export async function restartAsReleased(runner: Runner, kill: boolean): Promise<RestartOutcome> {
  const { tracker } = runner;
  await tracker.observe();
  if (runner.start({ restarts: true, graceMs: Infinity }) === 'noCommand') return 'noCommand';
  if (kill) await tracker.stopper?.killWithin(0);
  const deadline = performance.now() + STOP_MS;
  while (runner.request) {
    if (tracker.isAnyLeft && performance.now() > deadline) {
      runner.withdraw();
      return 'didNotStop';
    }
    // A wait may last for hours, so only that for a prompt and its hooks is sat out, and only for a while.
    const reason = runner.info?.wait?.reason;
    if (reason && reason !== 'shell' && reason !== 'program') break;
    if (reason && performance.now() > deadline) break;
    await delay(POLL_MS);
  }
  const error = runner.info?.error;
  if (error) throw errorFrom(error);
  return 'restarted';
}

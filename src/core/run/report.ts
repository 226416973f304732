// Turns what is known of a session's run into what the rest of the product is told.

import type { ErrorData } from '../base/errors';
import type { Screen } from '../screen/screen';
import { causeOf } from '../verdict/cause';
import type { RunInfo, Wait } from './info';
import { isUnderWay, stateOf } from './state';
import type { Tracker } from '../shell/tracker';

/** The cause of a failure is looked for in this many of the screen's last lines. */
const CAUSE_LINES = 60;

/** `wait` is what a command that was asked for waits for, and `error` is why the last one could not be started. */
export function infoOf(tracker: Tracker, wait: Wait | undefined, error: ErrorData | undefined): RunInfo | undefined {
  const { machine, run, status, isSuspended } = tracker;
  const state = stateOf(machine);
  if (!state) return undefined;
  if (state === 'waiting') return { state, ports: [], addresses: [], wait };
  if (!run) return { state, ports: [], addresses: [], error };
  const isLive = isUnderWay(machine);
  return {
    state,
    ports: run.ports,
    addresses: isLive ? run.addresses : [],
    startedAt: run.startedAt,
    status: isLive ? undefined : status,
    isReady: state === 'finished' ? !run.isStarting : state === 'running' && run.hasBeenReady,
    isSuspended,
    hasLeftovers: !isLive && run.members.all.length > 0,
    hasStaleEnv: isLive && run.hasStaleEnv,
    problem: state === 'broken' ? run.problem : undefined,
  };
}

/** Why `commandLine` has just failed, if its output says so. */
export function causeOnScreen(screen: Screen, commandLine: string): string | undefined {
  const lines = screen.lastLines(CAUSE_LINES);
  // The cause comes after the echo of the command line. A shell's own complaint may end with that line too.
  const isEcho = (line: string): boolean => line.endsWith(commandLine) && !line.endsWith(`: ${commandLine}`);
  return causeOf(lines.slice(lines.map(isEcho).lastIndexOf(true) + 1));
}

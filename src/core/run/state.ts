// The state of a session's run, as a machine with no timers and no I/O. docs/architecture.md draws it.

export type RunState = 'waiting' | 'starting' | 'running' | 'broken' | 'stopping' | 'stopped' | 'failed' | 'finished';

/**
 * How the shell's wait for the command ended. Processes of the run may still be there. `unknown` is a command whose
 * status nobody reports, such as one in the background.
 */
export type LineEnd = 'success' | 'failure' | 'interrupt' | 'suspend' | 'unknown';

export interface Machine {
  readonly phase: 'none' | 'live' | 'stopping' | 'stopped' | 'failed' | 'finished';
  /** A start has been asked for, and its command has not begun yet. */
  readonly isWanted: boolean;
  /** Unset while the shell is waiting for the command. */
  readonly lineEnd?: LineEnd;
  readonly isStarting?: boolean;
  readonly isBroken?: boolean;
}

export type RunEvent =
  /** Start, Restart or a retry asks for the command to run. */
  | { type: 'want' }
  /** What was wanted is no longer, although the user did not stop it. */
  | { type: 'withdraw' }
  /** The user stops the command before it has run. */
  | { type: 'cancel' }
  /** The command cannot be started. */
  | { type: 'refuse' }
  | { type: 'begin' }
  /** Something of the run is still there, and is being asked to stop. */
  | { type: 'stop' }
  | { type: 'lineEnd'; how: LineEnd }
  /** Processes have outlasted the user's Ctrl-C, and nobody is stopping them. */
  | { type: 'outlast' }
  /** `fg` has made the shell wait for the command again. */
  | { type: 'resume' }
  | { type: 'output'; isStarting: boolean; isBroken: boolean }
  /** A process snapshot. Only this ends a run, so a prompt alone never does. */
  | { type: 'snapshot'; hasProcesses: boolean };

export const NO_RUN: Machine = { phase: 'none', isWanted: false };

/** The phase of a live run whose line has ended, while processes of it remain and once they are gone. */
const AFTER_LINE: Record<LineEnd, { remain: Machine['phase']; gone: Machine['phase'] }> = {
  success: { remain: 'live', gone: 'finished' },
  // A crash is told at once, even if it left a helper behind.
  failure: { remain: 'failed', gone: 'failed' },
  interrupt: { remain: 'stopping', gone: 'stopped' },
  suspend: { remain: 'live', gone: 'stopped' },
  unknown: { remain: 'live', gone: 'stopped' },
};

export function next(machine: Machine, event: RunEvent): Machine {
  const { phase, lineEnd } = machine;
  switch (event.type) {
    case 'want':
    case 'withdraw':
      return { ...machine, isWanted: event.type === 'want' };
    case 'cancel':
      if (!machine.isWanted) return machine;
      return isUnderWay(machine) ? { ...machine, isWanted: false } : { phase: 'stopped', isWanted: false };
    case 'refuse':
      return { phase: 'failed', isWanted: false };
    case 'begin':
      return { phase: 'live', isWanted: false };
    case 'stop':
      // Of a run that had ended, only leftovers are being stopped, and no prompt is to be waited for.
      return { ...machine, phase: 'stopping', lineEnd: isUnderWay(machine) ? lineEnd : 'interrupt' };
    case 'lineEnd':
      return isUnderWay(machine) ? { ...machine, lineEnd: event.how } : machine;
    case 'outlast':
      return phase === 'stopping' && lineEnd ? { ...machine, phase: 'live', lineEnd: 'unknown' } : machine;
    case 'resume':
      return isUnderWay(machine) ? { ...machine, lineEnd: undefined } : machine;
    case 'output':
      return { ...machine, isStarting: event.isStarting, isBroken: event.isBroken };
    case 'snapshot':
      if (!lineEnd || !isUnderWay(machine)) return machine;
      if (phase === 'stopping') return event.hasProcesses ? machine : { ...machine, phase: 'stopped' };
      return { ...machine, phase: AFTER_LINE[lineEnd][event.hasProcesses ? 'remain' : 'gone'] };
  }
}

export function isUnderWay({ phase }: Machine): boolean {
  return phase === 'live' || phase === 'stopping';
}

/** Nothing for a session in which no command has run or is about to. */
export function stateOf({ phase, isWanted, isBroken, isStarting }: Machine): RunState | undefined {
  if (phase === 'live') return isBroken ? 'broken' : isStarting ? 'starting' : 'running';
  if (phase === 'stopping') return phase;
  if (isWanted) return 'waiting';
  return phase === 'none' ? undefined : phase;
}

/** Whether the command runs, and has not been asked to stop. */
export function isUp(state: RunState | undefined): boolean {
  return state === 'starting' || state === 'running' || state === 'broken';
}

/** Whether the command runs or is on its way up or down, so that Stop has something to do. */
export function isActive(state: RunState | undefined): boolean {
  return isUp(state) || state === 'waiting' || state === 'stopping';
}

/** The status 0 of such a line says only that its last command was started. */
export function endsInBackground(line: string): boolean {
  return /(?<![&\\])&\s*$/.test(line);
}

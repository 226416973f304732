import { setTimeout as delay } from 'node:timers/promises';
import { TerminalError } from '../../core/base/errors';
import type { StartOptions, StartOutcome } from '../../core/run/requests';
import { CTRL_C } from '../../core/screen/sequences';
import type { SessionCalls, SessionState } from '../../core/session/backend';
import type { Methods, SessionCallName } from '../protocol/calls';
import type * as wire from '../protocol/wire';

/** How long a start waits for a command that has had its Ctrl-C, before the keeper's own restart presses another. */
const STOP_MS = 10_000;
const POLL_MS = 100;

export interface RunlessKeeper extends Pick<SessionCalls, 'write' | 'restart' | 'inspect'> {
  stateOf(id: string): SessionState | undefined;
  publish(state: wire.State): void;
}

/**
 * Stands in for runs with a keeper before revision 3 (releases 0.1.0 and 0.2.0). Such a keeper knows only the shell's
 * last line, so Stop is one Ctrl-C, and Restart is refused unless that line is the one to run.
 */
export class KeeperWithoutRuns {
  private readonly declared = new Map<string, wire.State['declared']>();
  /** For each session, when Stop last pressed Ctrl-C and the `startedAt` of the run that got it. */
  private readonly stops = new Map<string, { at: number; startedAt?: number }>();

  /** What answers each call that such a keeper lacks. */
  readonly standIns: Partial<Methods<SessionCallName>> = {
    declare: async (id, declaration) => this.declare(id, declaration),
    start: (id, options) => this.start(id, options),
    stop: (id) => this.stop(id),
  };

  constructor(private readonly keeper: RunlessKeeper) {}

  declare(id: string, { name, digest, command }: wire.Declaration): void {
    this.declared.set(id, { name, digest, command });
    const state = this.keeper.stateOf(id);
    if (state) this.keeper.publish(this.withRun(state));
  }

  forget(id: string): void {
    this.declared.delete(id);
    this.stops.delete(id);
  }

  withRun(state: wire.State): wire.State {
    const declared = this.declared.get(state.id);
    return { ...state, declared, run: isOtherWork(state, declared?.command) ? undefined : runOf(state) };
  }

  private async stop(id: string): Promise<boolean> {
    const { run } = this.withRun(await this.keeper.inspect(id));
    if (run?.state !== 'running') return false;
    this.stops.set(id, { at: performance.now(), startedAt: run.startedAt });
    await this.keeper.write(id, CTRL_C);
    return true;
  }

  /** A second Ctrl-C makes some programs give up their clean-up, so one that is stopping gets time to end. */
  private async stateOnceStopped(id: string): Promise<wire.State> {
    for (;;) {
      const state = this.withRun(await this.keeper.inspect(id));
      const stop = this.stops.get(id);
      const isStopping = stop && state.run?.state === 'running' && state.run.startedAt === stop.startedAt;
      if (!isStopping || performance.now() - stop.at > STOP_MS) return state;
      await delay(POLL_MS);
    }
  }

  private async start(id: string, { declaration, restarts }: StartOptions): Promise<StartOutcome> {
    const state = await this.stateOnceStopped(id);
    if (state.run?.state === 'running' && !restarts) return 'running';
    const hasChanged = declaration?.command && declaration.digest !== state.declared?.digest;
    if (hasChanged || isOtherWork(state, declaration?.command)) throw cannotRestart();
    const outcome = await this.keeper.restart(id, false);
    if (outcome === 'didNotStop') throw cannotRestart();
    return outcome === 'restarted' ? 'accepted' : outcome;
  }
}

function isOtherWork({ restartLine, command }: wire.State, declaredCommand: string | undefined): boolean {
  return declaredCommand !== undefined && (restartLine ?? command ?? declaredCommand) !== declaredCommand;
}

function runOf({ command, commandStartedAt, lastCommand, url }: wire.State): wire.Run | undefined {
  if (command) return { state: 'running', ports: [], addresses: url ? [url] : [], startedAt: commandStartedAt };
  if (!lastCommand) return undefined;
  const { status, wasInterrupted } = lastCommand;
  return { state: wasInterrupted ? 'stopped' : status ? 'failed' : 'finished', ports: [], addresses: [], status };
}

function cannotRestart(): TerminalError {
  return new TerminalError(
    'BAD_ARGUMENT',
    'This session is kept by an older version of Operator Terminal, which could not run its command again. End the session, then start it again.',
  );
}

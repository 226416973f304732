// `up` and `restart`.

import { describeError, errorFrom } from '../core/base/errors';
import type { DeclaredSession } from '../core/project/entries';
import { isProjectUp, type Started, startEntries, startProject, stopEntries } from '../core/project/starter';
import { isActive } from '../core/run/state';
import { describeUnready } from '../core/run/words';
import { isBusy, type SessionState } from '../core/session/backend';
import { chooseByName, Folder } from './folder';
import { KeptProject, NoCommand } from './project';
import { attachCommand, warn } from './report';
import { english, wordsFor } from './table';
import { type Deadline, waitFor } from './waiting';

/** A worker gives no sign of being ready. If nothing depends on it, it counts as up once it has run for this long. */
const WORKER_MS = 3000;
/** Every start waits a moment for the shell. That is worth saying only once it has taken this long. */
const SLOW_SHELL_MS = 5000;

type Outcome = 'ready' | 'failed' | 'pending';

/** Resolves with the exit status. */
export async function up(names: string[], deadline: Deadline, { restarts = false } = {}): Promise<number> {
  const folder = Folder.find();
  for (const problem of folder.problems) warn(problem.message);
  const wanted = names.length > 0 ? chooseByName(folder.declared, names) : undefined;
  const project = new KeptProject(folder, () => deadline.reason !== undefined);
  const { sessions, failed } = await project.inTurn(() => start(project, wanted, restarts));

  const outcomes = new Outcomes(folder.declared);
  const ids = new Map([...sessions].map(([name, { id }]) => [name, id]));
  const isSettled = (state: SessionState): boolean => outcomes.of(state) !== 'pending';
  const isDone = await waitFor(project, ids, deadline, isSettled, (state) => outcomes.describe(state));
  // A run can be ready a moment before its port is known to be its own, and a script may ask `list` for that next.
  if (isDone) await Promise.allSettled([...ids.values()].map((id) => project.refresh(id)));

  const faults = failed
    .filter(({ name, error }) => !(error instanceof NoCommand) || wanted?.some((entry) => entry.name === name))
    .map(({ name, error }) => {
      const wasTold = folder.problems.some((problem) => problem === error);
      return `${name} was not started.${wasTold ? '' : ` ${describeError(error)}`}`;
    });
  for (const [name, id] of ids) {
    const state = project.find(id);
    if (state?.run?.unset)
      warn(`The env files of ${name} use variables that are not set: ${state.run.unset.join(', ')}.`);
    if (!state) faults.push(`${name} was ended, or its keeper has stopped.`);
    else if (outcomes.of(state) !== 'ready') faults.push(describeFault(name, state));
    else if (state.isOfEarlierRelease) warn(`${name} belongs to an earlier version, and was left as it is.`);
    else if (state.run && !state.run.isReady)
      warn(`${name} is running. It has no "ready" rule, so that is all that is known.`);
  }
  for (const fault of faults) warn(fault);
  const cutShort = deadline.reason;
  const active = project.live().flatMap(({ declared, run }) => (declared && isActive(run?.state) ? declared.name : []));
  if (cutShort || (faults.length > 0 && active.length > 0)) {
    const left =
      active.length > 0
        ? `Still running or waiting: ${active.join(', ')}. To stop: operator-terminal down`
        : 'Nothing is running.';
    warn(cutShort ? `${cutShort.text}. ${left}` : left);
  }
  return cutShort?.status ?? (faults.length > 0 || (!wanted && folder.hasLeftOut) ? 1 : 0);
}

async function start(
  project: KeptProject,
  wanted: DeclaredSession[] | undefined,
  restarts: boolean,
): Promise<Started<SessionState>> {
  const inMemory = await project.inMemory();
  if (inMemory.length > 0) {
    throw new Error(
      `An editor window runs this project in its own memory (${inMemory.join(', ')}), so nothing was started. Use that window, or stop the sessions there first.`,
    );
  }
  if (!restarts) await endStopped(project);
  const all = project.folder.declared;
  if (!wanted) return startProject(project, all, restarts);
  if (!restarts) return startEntries(project, all, wanted, { leavesFinished: isProjectUp(project.live()) });
  // An entry that cannot be started again must not be stopped.
  const startable = wanted.filter(({ problem }) => !problem);
  await stopEntries(project, all, startable);
  return startEntries(project, all, wanted, { restarts, afterStops: wanted.length > 1 });
}

/** A window's sessions would not stay until `down`. So if all its commands have stopped, new sessions replace them. */
async function endStopped(project: KeptProject): Promise<void> {
  const commands = project.live().filter(({ isCommand }) => isCommand);
  if (commands.some(isBusy)) return;
  for (const state of commands) if (!state.staysUntilDown) await project.end(state);
}

class Outcomes {
  private readonly mayBeWorkers: Set<string>;
  /** When each session was first seen running. */
  private readonly runningSince = new Map<string, number>();
  /** When each session was first seen waiting for its shell. */
  private readonly launchingSince = new Map<string, number>();

  constructor(all: DeclaredSession[]) {
    const needed = new Set(all.flatMap(({ dependsOn = [] }) => dependsOn));
    this.mayBeWorkers = new Set(
      all.filter(({ name, ready, stop }) => !ready && !stop && !needed.has(name)).map(({ name }) => name),
    );
  }

  of({ id, run, declared, isOfEarlierRelease }: SessionState): Outcome {
    if (!run || !declared?.command || isOfEarlierRelease || run.isReady) return 'ready';
    if (run.state !== 'running') this.runningSince.delete(id);
    if (run.isSuspended || run.isStuck || run.isOverdue || run.wait?.reason === 'blocked') return 'failed';
    if (run.state === 'failed' || run.state === 'broken' || run.state === 'stopped') return 'failed';
    if (run.state !== 'running' || run.unready || !this.mayBeWorkers.has(declared.name)) return 'pending';
    const since =
      this.runningSince.get(id) ?? performance.now() - Math.max(Date.now() - (run.startedAt ?? Infinity), 0);
    this.runningSince.set(id, since);
    return performance.now() - since >= WORKER_MS ? 'ready' : 'pending';
  }

  describe(state: SessionState): string {
    const { id, run } = state;
    if (!run) return 'open';
    if (run.state === 'waiting' && run.wait?.reason === 'shell') {
      const since = this.launchingSince.get(id) ?? performance.now();
      this.launchingSince.set(id, since);
      if (performance.now() - since < SLOW_SHELL_MS) return 'starting';
    } else this.launchingSince.delete(id);
    const ports = run.ports.length > 0 ? ` on ${run.ports.map((port) => `:${port}`).join(' ')}` : '';
    return `${wordsFor(state)}${ports}${run.isReady && run.state === 'running' ? ', ready' : ''}`;
  }
}

function describeFault(name: string, state: SessionState): string {
  const { run } = state;
  if (run?.error) return `${name}: ${wordsFor(state)}. ${errorFrom(run.error).message}`;
  const isWaiting = run?.state === 'waiting' && run.wait?.reason !== 'retry' && run.wait?.reason !== 'shell';
  if (!run || isWaiting) return `${name}: ${wordsFor(state)}.`;
  const why =
    run.state === 'running' && !run.unready
      ? 'Not ready: it has opened no port. Give it a "ready" rule.'
      : describeUnready(english, run);
  return [`${name}: ${wordsFor(state)}.`, why, `To see its output: ${attachCommand(state.name ?? name)}`]
    .filter(Boolean)
    .join(' ');
}

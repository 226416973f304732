import type { Wait } from '../run/info';
import { neededByStopping, type Standing, type Standings, waitFor } from './order';
import type { Runner } from '../run/runner';
import { stateOf } from '../run/state';

/** The time between reviews while a command waits. No event says that a retry is due or a silent shell is ready. */
const REVIEW_MS = 100;

/** What the supervisor needs of a session. */
export interface Supervised {
  readonly spec: { folder: string };
  readonly runner: Runner;
  readonly isLive: boolean;
}

/** Lets the waiting commands and stops of a registry's sessions go ahead, each when its turn has come. */
export class Supervisor {
  private immediate: NodeJS.Immediate | undefined;
  private timer: NodeJS.Timeout | undefined;

  /** `sessions` gives those that are being ended too, since their processes may still hold a port. */
  constructor(private readonly sessions: () => Supervised[]) {}

  /** Call this whenever a session has changed. */
  reviewSoon(): void {
    this.immediate ??= setImmediate(() => this.review());
  }

  private review(): void {
    this.immediate = undefined;
    clearTimeout(this.timer);
    const all = this.sessions();
    const pending = all.filter(({ runner, isLive }) => isLive && (runner.request ?? runner.tracker.isStopHeld));
    for (const folder of new Set(pending.map(({ spec }) => spec.folder))) {
      reviewFolder(all.filter(({ spec }) => spec.folder === folder));
    }
    if (pending.length > 0) this.timer = setTimeout(() => this.reviewSoon(), REVIEW_MS).unref();
  }
}

function reviewFolder(sessions: Supervised[]): void {
  const live = sessions.filter(({ isLive }) => isLive).map(({ runner }) => runner);
  const standings = standingsOf(live);
  const needed = neededByStopping(standings);
  const stopping = [...standings].filter(([, { isStopping }]) => isStopping).map(([name]) => name);
  const ending = sessions.filter(({ isLive, runner }) => !isLive && runner.tracker.isAnyLeft);
  const endingNames = ending.map(({ runner }) => runner.declaration?.name);

  for (const runner of live) {
    const { request, tracker, declaration } = runner;
    if (!declaration || !needed.has(declaration.name)) tracker.isStopHeld = false;
    const holdOf = (): Wait | undefined => {
      if (request?.action !== 'run' || !request.declaration) return undefined;
      const { name, dependsOn = [] } = request.declaration;
      if (endingNames.includes(name)) return { reason: 'stops', names: [name] };
      if (request.afterStops && stopping.length > 0) return { reason: 'stops', names: stopping };
      request.afterStops = false;
      return waitFor(dependsOn, standings);
    };
    runner.proceed(holdOf());
  }
}

function standingsOf(runners: Runner[]): Standings {
  const standings = new Map<string, Standing>();
  for (const { declaration, info, tracker } of runners) {
    if (!declaration) continue;
    const state = stateOf(tracker.machine);
    standings.set(declaration.name, {
      dependsOn: declaration.dependsOn ?? [],
      state,
      // A session without a command has nothing to become ready.
      isReady: !declaration.command || (info?.isReady === true && info.state === state),
      isStopping: tracker.stopper?.isStuck === false,
      awaitsPort: state === 'finished' && declaration.ready?.port !== undefined,
    });
  }
  return standings;
}

import type { Plan } from '../run/closing';
import type { RunInfo, Wait } from '../run/info';
import { isUp } from '../run/state';
import type { Declaration } from './declaration';
import { type Standing, type Standings, waitFor, withAllNeeded } from './order';

/** What a project needs of each of its sessions. */
export interface Member {
  readonly declaration: Declaration | undefined;
  readonly info: RunInfo | undefined;
  /** False once the session is being ended. Its processes may still hold a port then. */
  readonly isLive: boolean;
  readonly isAnyLeft: boolean;
  /** It is stopping, and will get further without the user. */
  readonly isStopping: boolean;
  /** All that its run depends on, however indirectly, as of the run's start. */
  readonly needs: string[];
  /** Only a command session has this. It stops after what depends on it, and runs again as it was last started. */
  restartInOrder?(): void;
}

export interface Turn {
  declaration: Declaration;
  afterStops?: boolean;
  /** Is told what the start waits for, as long as it does. */
  handleWait(wait: Wait): void;
}

/** The sessions of one folder in one backend. It says when each one's turn has come to start or to stop. */
export class Project {
  readonly members = new Set<Member>();
  private readonly starts = new Map<Turn, { member: Member; resolve(): void }>();
  private readonly stops = new Set<{ name: string; resolve(): void }>();
  private immediate: NodeJS.Immediate | undefined;

  constructor(readonly folder: string) {}

  /** Whether any entry's command is up. */
  get isUp(): boolean {
    return [...this.members].some(
      ({ declaration, info, isLive }) => isLive && declaration?.command && isUp(info?.state),
    );
  }

  /** Resolves once the entry's dependencies are ready and its last run has gone, or when `signal` calls that off. */
  turnToStart(member: Member, turn: Turn, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const finish = (): void => {
        this.starts.delete(turn);
        signal.removeEventListener('abort', finish);
        resolve();
      };
      signal.addEventListener('abort', finish);
      this.starts.set(turn, { member, resolve: finish });
      this.reviewSoon();
    });
  }

  /** Resolves once nothing that depends on the entry is still stopping. */
  turnToStop(name: string): Promise<void> {
    this.reviewSoon();
    return new Promise((resolve) => this.stops.add({ name, resolve }));
  }

  /** An entry's place in the order of stopping, with all that it depends on, however indirectly. */
  orderOf({ name, dependsOn = [] }: Declaration): Plan['order'] {
    const needs = dependsOn.length > 0 ? [...withAllNeeded(dependsOn, this.standings())] : [];
    return { folder: this.folder, name, needs };
  }

  /** The sessions that are up and depend on the entry, however indirectly. */
  upAndDependingOn(name: string): Member[] {
    const standings = this.standings();
    return [...this.members].filter(
      ({ declaration, info, isLive }) =>
        isLive && isUp(info?.state) && withAllNeeded(declaration?.dependsOn ?? [], standings).has(name),
    );
  }

  /** Call this whenever a member has changed. */
  reviewSoon(): void {
    this.immediate ??= setImmediate(() => {
      this.immediate = undefined;
      if (this.starts.size + this.stops.size > 0) this.review();
    });
  }

  private review(): void {
    const standings = this.standings();
    const stoppingMembers = [...this.members].filter(({ isStopping }) => isStopping);
    const needed = new Set(stoppingMembers.flatMap(({ needs }) => needs));
    for (const stop of this.stops) if (!needed.has(stop.name) && this.stops.delete(stop)) stop.resolve();

    const stopping = stoppingMembers.flatMap(({ declaration }) => declaration?.name ?? []);
    const withProcesses = [...this.members].filter(({ isAnyLeft }) => isAnyLeft);
    for (const [turn, { member, resolve }] of this.starts) {
      const { name, dependsOn = [] } = turn.declaration;
      const hasTwin = withProcesses.some(
        (other) => other !== member && other.declaration?.command && other.declaration.name === name,
      );
      turn.afterStops &&= stopping.length > 0;
      const names = hasTwin ? [name] : turn.afterStops ? stopping : undefined;
      const wait: Wait | undefined = names ? { reason: 'stops', names } : waitFor(dependsOn, standings);
      if (wait) turn.handleWait(wait);
      else resolve();
    }
  }

  private standings(): Standings {
    const standings = new Map<string, Standing>();
    for (const { declaration, info, isLive } of this.members) {
      if (!declaration || !isLive) continue;
      standings.set(declaration.name, {
        dependsOn: declaration.dependsOn ?? [],
        state: info?.state,
        // A session without a command has nothing to become ready.
        isReady: !declaration.command || info?.isReady === true,
        mayBecomeReady: info?.state === 'finished' && !info.isOverdue,
      });
    }
    return standings;
  }
}

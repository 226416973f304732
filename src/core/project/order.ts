// The order in which the declared sessions of one folder start and stop. These are pure functions.

import type { Wait } from '../run/info';
import type { RunState } from '../run/state';

/** What the order needs to know of a declared session. */
export interface Standing {
  dependsOn: string[];
  /** Unset for a session whose command has never run, or that has none. */
  state?: RunState;
  isReady: boolean;
  /** It has finished, and its `ready` may yet come to hold. */
  mayBecomeReady?: boolean;
}

/** By the name of the declaration. */
export type Standings = ReadonlyMap<string, Standing>;

/** What keeps a session that depends on `names` from starting, if anything does. */
export function waitFor(names: string[], all: Standings): Wait | undefined {
  const [coming, blocked] = [new Set<string>(), new Set<string>()];
  const seen = new Set<string>();
  const visit = (name: string, isDirect: boolean): void => {
    if (seen.has(`${isDirect} ${name}`)) return;
    seen.add(`${isDirect} ${name}`);
    const standing = all.get(name);
    if (standing?.isReady) {
      // A finished migration is of no use while its database is down.
      if (standing.state === 'finished') for (const other of standing.dependsOn) visit(other, isDirect);
    } else if (!standing || !isOnItsWay(standing)) {
      blocked.add(name);
    } else {
      if (isDirect) coming.add(name);
      if (standing.state === 'waiting') for (const other of standing.dependsOn) visit(other, false);
    }
  };
  for (const name of names) visit(name, true);
  if (blocked.size > 0) return { reason: 'blocked', names: [...blocked] };
  return coming.size > 0 ? { reason: 'dependencies', names: [...coming] } : undefined;
}

/** `names`, and all that they depend on, however indirectly. */
export function withAllNeeded(names: string[], all: Standings): Set<string> {
  const needed = new Set(names);
  // Iterating over a set also visits what is added meanwhile.
  for (const name of needed) for (const other of all.get(name)?.dependsOn ?? []) needed.add(other);
  return needed;
}

function isOnItsWay({ state, mayBecomeReady = false }: Standing): boolean {
  return state === 'waiting' || state === 'starting' || state === 'running' || state === 'stopping' || mayBecomeReady;
}

// Which entries a Start or a Stop of several is meant for, and in which order. A window and the command line both use this.

import { setImmediate as nextTurn } from 'node:timers/promises';
import { TerminalError } from '../base/errors';
import type { DeclaredInfo, RunInfo } from '../run/info';
import { isUp } from '../run/state';
import type { Declaration, StartOptions } from './declaration';
import { declarationOf, type DeclaredSession, withDependencies } from './entries';

/** What the starter needs to know of a live session. */
export interface LiveSession {
  id: string;
  name?: string;
  declared?: DeclaredInfo;
  run?: RunInfo;
  isCommand?: boolean;
  /** A keeper of an earlier release has it. It counts as running, and cannot be started or stopped. */
  isOfEarlierRelease?: boolean;
}

/** One folder's sessions, as a window or the command line reaches them. */
export interface ProjectPort<Session extends LiveSession> {
  live(): Session[];
  /** Gives the entry a session, or returns the one that it has. A new command session starts by itself, with `how`. */
  open(entry: DeclaredSession, declaration: Declaration, how: How): Promise<Session>;
  start(session: Session, entry: DeclaredSession, declaration: Declaration, how: How): Promise<unknown>;
  /** With `inOrder`. */
  stop(session: Session): Promise<unknown>;
  /** Whether the user has called off the rest, or this one session. */
  isCancelled?(session?: Session): boolean;
}

export type How = Omit<StartOptions, 'entry' | 'graceMs'>;

export interface Started<Session> {
  /** By the entry's name. */
  sessions: Map<string, Session>;
  failed: { name: string; error: unknown }[];
}

/** The live session that stands for an entry. A typed command does only while it runs. */
export function sessionOf<Session extends LiveSession>(entry: Declaration, live: Session[]): Session | undefined {
  const own = live.filter(
    ({ declared }) => declared?.name === entry.name && Boolean(declared.command) === Boolean(entry.command),
  );
  // Releases before 0.3.0 knew a declared session only by its name.
  const isNamesake = ({ name, declared, isOfEarlierRelease }: Session): boolean =>
    !declared && name === entry.name && (!entry.command || isOfEarlierRelease === true);
  return own.find(({ run }) => isUp(run?.state)) ?? own.at(-1) ?? live.find(isNamesake);
}

/** Starts every entry that is not `manual`. While the project is up, a step that has finished is not run again. */
export async function startProject<Session extends LiveSession>(
  port: ProjectPort<Session>,
  all: DeclaredSession[],
  restarts = false,
): Promise<Started<Session>> {
  const wanted = all.filter(({ manual }) => !manual);
  if (!restarts) return startEntries(port, all, wanted, { leavesFinished: isProjectUp(port.live()) });
  const needed = withDependencies(wanted, all);
  await stopEntries(port, all, needed);
  return startEntries(port, all, needed, { restarts, afterStops: true });
}

/** Whether any entry's command is up, or on its way there. */
export function isProjectUp(live: LiveSession[]): boolean {
  return live.some(
    ({ declared, run }) =>
      declared?.command && (isUp(run?.state) || (run?.state === 'waiting' && run.wait?.reason !== 'blocked')),
  );
}

/** Starts `wanted` as they are declared now, and whatever they depend on. It resolves once all have been asked. */
export async function startEntries<Session extends LiveSession>(
  port: ProjectPort<Session>,
  all: DeclaredSession[],
  wanted: DeclaredSession[],
  how: How = {},
): Promise<Started<Session>> {
  const started: Started<Session> = { sessions: new Map(), failed: [] };
  const wantedNames = new Set(wanted.map(({ name }) => name));
  let atLimit: unknown;
  for (const entry of withDependencies(
    wanted.filter(({ problem }) => !problem),
    all,
  )) {
    const isWanted = wantedNames.has(entry.name);
    // Start Anyway must not run a failed migration again.
    if (!isWanted && how.skipsWait) continue;
    if (port.isCancelled?.()) break;
    try {
      const isNew = !sessionOf(entry, port.live());
      if (atLimit && isNew) throw atLimit;
      const own = isWanted ? how : { leavesFinished: true };
      started.sessions.set(entry.name, await startOne(port, entry, all, own));
    } catch (error) {
      if (error instanceof TerminalError && error.code === 'TOO_MANY_TERMINALS') atLimit = error;
      started.failed.push({ name: entry.name, error });
    }
    await nextTurn();
  }
  for (const { name, problem } of wanted) if (problem) started.failed.push({ name, error: problem });
  return started;
}

/** Stops the entries' commands, each after those that depend on it. Without `wanted`, also those no longer declared. */
export async function stopEntries<Session extends LiveSession>(
  port: ProjectPort<Session>,
  all: DeclaredSession[],
  wanted?: DeclaredSession[],
): Promise<Session[]> {
  const order = new Map(withDependencies(all, all).map(({ name }, index) => [name, index]));
  const rankOf = ({ declared }: Session): number => order.get(declared?.name ?? '') ?? order.size;
  const names = wanted && new Set(wanted.map(({ name }) => name));
  const sessions = port
    .live()
    .filter(
      ({ declared, isOfEarlierRelease }) =>
        declared?.command && !isOfEarlierRelease && (names?.has(declared.name) ?? true),
    )
    .sort((a, b) => rankOf(b) - rankOf(a));
  for (const session of sessions) {
    // A session that has ended meanwhile needs no stopping.
    await port.stop(session).catch((error) => port.live().some(({ id }) => id === session.id) && Promise.reject(error));
    await nextTurn();
  }
  return sessions;
}

async function startOne<Session extends LiveSession>(
  port: ProjectPort<Session>,
  entry: DeclaredSession,
  all: DeclaredSession[],
  how: How,
): Promise<Session> {
  const live = port.live();
  const session = sessionOf(entry, live);
  // A plain shell has nothing to become ready, and an earlier release's session counts as running.
  const isSettled = (name: string): boolean =>
    all.some((other) => other.name === name && (!other.command || sessionOf(other, live)?.isOfEarlierRelease));
  const dependsOn = entry.dependsOn?.filter((name) => !isSettled(name));
  const declaration = { ...declarationOf(entry), dependsOn };
  if (!session) return port.open(entry, declaration, how);
  if (!entry.command || session.isOfEarlierRelease || port.isCancelled?.(session)) return session;
  if (session.isCommand) return port.start(session, entry, declaration, how).then(() => session);
  // The command was typed into a shell and then saved. Its next run gets a command session, which waits for this one.
  if (!how.restarts && isUp(session.run?.state)) return session;
  await port.stop(session);
  const own = live.find(({ isCommand, declared }) => isCommand && declared?.name === entry.name);
  return own ? port.start(own, entry, declaration, how).then(() => own) : port.open(entry, declaration, how);
}

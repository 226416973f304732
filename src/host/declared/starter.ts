import { setTimeout as delay } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import type { Size } from '../../core/base/size';
import type { Declaration } from '../../core/project/declaration';
import type { StartOptions } from '../../core/run/requests';
import { isIdle, isSameSession, type SessionState } from '../../core/session/backend';
import { type Folder, isDirectory } from '../sessions/folders';
import type { OpenOptions } from '../sessions/opener';
import type { Sessions } from '../sessions/sessions';
import { setting } from '../sessions/settings';
import { declarationOf } from './binding';
import { type DeclaredSession, missingDirectory, withDependencies } from '../../core/project/entries';
import { declaredIn } from './setting';
import type { StoppedSession, StoppedSessions } from './stopped';

/** The keys that a keeper of an earlier release would ignore. */
const SUPERVISED_KEYS = ['dependsOn', 'ready', 'restartOnFailure', 'envFile', 'brokenWhen', 'fixedWhen'] as const;

/** The pause after each session of a batch, in which its shell reads its start-up files. */
const REST_MS = 25;

/** What a window knows of tabs, which the sessions that it starts need. */
export interface TabFacts {
  likelySize(): Partial<Size>;
  has(id: string): boolean;
  show(id: string): Promise<void>;
}

/** One click's worth of starting. Stop All and End All cancel what it has not yet done. */
export interface Batch {
  /** The session of each entry or remembered session that has one by now. */
  started: Map<DeclaredSession | StoppedSession, SessionState>;
  failed: { folder: Folder; label: string; error: unknown }[];
  /** Folder keys, and the ids of single sessions. */
  cancelled: Set<string>;
}

export function graceMsIn(folder: Folder | undefined): number {
  return setting('stopGraceSeconds', folder?.uri) * 1000;
}

/** Gives declared and remembered sessions a shell, and asks for their commands. The backend's supervisor does the rest. */
export class Starter {
  private readonly batches = new Set<Batch>();
  private readonly stepping = new Mutex();

  constructor(
    private readonly sessions: Sessions,
    private readonly stopped: StoppedSessions,
    private readonly tabs: TabFacts,
  ) {}

  get isStarting(): boolean {
    return this.batches.size > 0;
  }

  async inBatch(work: (batch: Batch) => Promise<void>): Promise<Batch> {
    const batch: Batch = { started: new Map(), failed: [], cancelled: new Set() };
    this.batches.add(batch);
    await work(batch).finally(() => this.batches.delete(batch));
    return batch;
  }

  /** Resolves once nothing more will start for these folder keys or session ids. */
  async cancel(keys: string[]): Promise<void> {
    for (const { cancelled } of this.batches) for (const key of keys) cancelled.add(key);
    await this.stepping.runExclusive(() => undefined);
  }

  /** Starts `wanted`, as they are declared now, and whatever they depend on that is not up. */
  async start(batch: Batch, folder: Folder, wanted: DeclaredSession[], how: Partial<StartOptions> = {}): Promise<void> {
    const all = declaredIn(folder);
    const wantedNames = new Set(wanted.map(({ name }) => name));
    for (const entry of withDependencies(
      wanted.filter(({ problem }) => !problem),
      all,
    )) {
      const isWanted = wantedNames.has(entry.name);
      // Start Anyway must not run a failed migration again.
      if (!isWanted && how.skipsWait) continue;
      const moved = isWanted && how.restarts ? await this.vacateMemory(batch, folder, entry) : undefined;
      await this.step(batch, folder, entry, async () => {
        const live = this.liveOf(folder, entry);
        if (!live) return this.open(folder, entry, moved);
        const isUp = live.run?.isReady === true || live.run?.state === 'waiting';
        if (!entry.command || batch.cancelled.has(live.id) || (!isWanted && isUp)) return live;
        const declaration = this.within(folder, entry, this.sessions.isKept(live.id));
        await this.sessions.start(live.id, { ...(isWanted && how), declaration, graceMs: graceMsIn(folder) });
        return live;
      });
    }
    for (const { name, problem } of wanted) if (problem) batch.failed.push({ folder, label: name, error: problem });
  }

  /** Opens a shell with the session's command left at the prompt. No variable of a declaration is given to it. */
  offer(batch: Batch, folder: Folder, session: StoppedSession): Promise<void> {
    return this.step(batch, folder, session, async () => {
      const { name, icon, color, directory, command: line, declaration: entry } = session;
      if (entry && !isDirectory(directory)) throw missingDirectory(entry);
      const command = line ? { line, submit: false } : undefined;
      const declaration = entry && {
        ...declarationOf(entry),
        env: undefined,
        envFile: undefined,
        restartOnFailure: false,
      };
      const options = { name, icon, color, command, declaration, adopt: true, size: this.tabs.likelySize() };
      const state = await this.sessions.open({ ...folder, directory }, options);
      this.stopped.dismiss(session);
      return state;
    });
  }

  /** Stops the folder's declared commands, each after those that depend on it. Resolves once all have been asked. */
  async stopAll(folder: Folder): Promise<void> {
    const all = declaredIn(folder);
    const order = new Map(withDependencies(all, all).map(({ name }, index) => [name, index]));
    const rankOf = ({ declared }: SessionState): number => order.get(declared?.name ?? '') ?? order.size;
    const states = this.sessions.liveIn(folder).filter(({ declared }) => declared?.command);
    for (const { id } of states.sort((a, b) => rankOf(b) - rankOf(a))) {
      // A session that has ended meanwhile needs no stopping.
      await this.sessions.stop(id, { graceMs: graceMsIn(folder), inOrder: true }).catch((error) => {
        const state = this.sessions.find(id);
        if (state && !state.exit) throw error;
      });
      await delay(0);
    }
  }

  private async step(
    batch: Batch,
    folder: Folder,
    session: DeclaredSession | StoppedSession,
    work: () => Promise<SessionState>,
  ): Promise<void> {
    if (batch.cancelled.has(folder.key)) return;
    await this.stepping.runExclusive(async () => {
      try {
        if (!batch.cancelled.has(folder.key)) batch.started.set(session, await work());
      } catch (error) {
        batch.failed.push({ folder, label: session.name ?? session.command ?? session.directory, error });
      }
    });
    // Starting a shell takes milliseconds, so hundreds in a row would hold up every other extension.
    await delay(REST_MS);
  }

  private liveOf(folder: Folder, declaration: Declaration): SessionState | undefined {
    return this.sessions.liveIn(folder).find((state) => isSameSession(state, { declaration }));
  }

  /** A supervisor sees only its own backend, so a dependency in the other one is not waited for. */
  private within(folder: Folder, entry: DeclaredSession, isKept: boolean): Declaration {
    const elsewhere = this.dependenciesOf(folder, entry).filter(({ id }) => this.sessions.isKept(id) !== isKept);
    const dependsOn = entry.dependsOn?.filter((name) => !elsewhere.some(({ declared }) => declared?.name === name));
    return { ...declarationOf(entry), dependsOn };
  }

  private dependenciesOf(folder: Folder, { dependsOn }: DeclaredSession): SessionState[] {
    return dependsOn
      ? this.sessions.liveIn(folder).filter(({ declared }) => declared && dependsOn.includes(declared.name))
      : [];
  }

  private async open(folder: Folder, entry: DeclaredSession, moved?: { hadTab: boolean }): Promise<SessionState> {
    const { name, icon, color, env } = entry;
    const past = this.stopped.pastOf(folder, name);
    // A declared command runs where it is declared to. Without one, the session carries on where it was.
    const recipe = !entry.command && past && isDirectory(past.recipe.directory) ? past.recipe : entry;
    // A dependency may yet make the directory, so until then the shell waits in the folder.
    const isToBeMade = entry.command && entry.dependsOn?.length && !isDirectory(entry.directory);
    const directory = isToBeMade ? folder.directory : recipe.directory;
    if (!isDirectory(directory)) throw missingDirectory(entry);

    const followsMemory = !moved && this.dependenciesOf(folder, entry).some(({ id }) => !this.sessions.isKept(id));
    const needsSupervisor = declaredIn(folder).some((other) => SUPERVISED_KEYS.some((key) => other[key]));
    const keeps = followsMemory ? 'never' : needsSupervisor ? 'supervised' : 'always';
    const isKept = keeps !== 'never' && (await this.sessions.canKeep(keeps));
    const options: OpenOptions = {
      name,
      icon,
      color,
      env,
      adopt: true,
      size: this.tabs.likelySize(),
      keeps: isKept ? keeps : 'never',
      command: recipe.command ? { line: recipe.command, submit: entry.command !== undefined } : undefined,
      declaration: this.within(folder, entry, isKept),
    };
    const state = await this.sessions.open({ ...folder, directory }, options);
    this.stopped.dismiss({ rememberedId: past?.id });
    if (moved?.hadTab) await this.tabs.show(state.id);
    return state;
  }

  /**
   * A shell cannot move between processes. So to restart a session in the keeper that is not kept, its run is stopped
   * and its shell ended, unless that would lose other work. Gives nothing if the session stays.
   */
  private async vacateMemory(
    batch: Batch,
    folder: Folder,
    entry: DeclaredSession,
  ): Promise<{ hadTab: boolean } | undefined> {
    const { sessions } = this;
    const live = this.liveOf(folder, entry);
    if (!live || !entry.command || sessions.isKept(live.id) || !(await sessions.canKeep('supervised')))
      return undefined;
    const { id } = live;
    const isCancelled = (): boolean => batch.cancelled.has(folder.key) || batch.cancelled.has(id);
    if (isCancelled()) return undefined;
    await sessions.stop(id, { graceMs: graceMsIn(folder), inOrder: true });
    await sessions.until(id, (state) => state.run?.state !== 'stopping');
    const state = await sessions.inspect(id).catch(() => undefined);
    if (!state) batch.cancelled.add(folder.key);
    if (!state || isCancelled() || !isIdle(state) || state.hasTypedText) return undefined;
    const hadTab = this.tabs.has(id);
    await sessions.end(id);
    return { hadTab };
  }
}

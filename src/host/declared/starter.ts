import { Mutex } from 'async-mutex';
import { isDirectory } from '../../core/base/paths';
import type { Size } from '../../core/base/size';
import type { Declaration } from '../../core/project/declaration';
import { type DeclaredSession, missingDirectory } from '../../core/project/entries';
import {
  type How,
  type ProjectPort,
  type Started,
  startEntries,
  startProject,
  stopEntries,
} from '../../core/project/starter';
import { isActive } from '../../core/run/state';
import type { Backend, SessionState } from '../../core/session/backend';
import type { Folder } from '../sessions/folders';
import type { Sessions } from '../sessions/sessions';
import { stopGraceMs } from '../sessions/settings';
import { declaredIn } from './setting';
import type { StoppedSession, StoppedSessions } from './stopped';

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

/** Where a folder's command sessions live. */
interface Home {
  /** Nothing if no session is anywhere yet, and the opener may choose. */
  backend?: Backend;
  staysUntilDown?: boolean;
  /** The entries whose sessions had a tab before they moved. */
  withTabs: string[];
}

/** Starts and stops entries for a window: core/project/starter.ts says which and in what order, and this says where. */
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
  async start(batch: Batch, folder: Folder, wanted: DeclaredSession[], how: How = {}): Promise<void> {
    if (wanted.length === 0) return;
    const home = await this.settle(batch, folder, how.restarts && !how.spreads ? wanted : []);
    const port = this.portTo(batch, folder, home);
    this.note(batch, folder, wanted, await startEntries(port, declaredIn(folder), wanted, how));
  }

  /** Start All, or with `restarts` Restart All. */
  async startAll(batch: Batch, folder: Folder, restarts: boolean): Promise<void> {
    const all = declaredIn(folder);
    const home = await this.settle(batch, folder, restarts ? all.filter(({ manual }) => !manual) : []);
    this.note(batch, folder, all, await startProject(this.portTo(batch, folder, home), all, restarts));
  }

  /** Stops the folder's declared commands, each after those that depend on it. Resolves once all have been asked. */
  async stopAll(folder: Folder): Promise<void> {
    await stopEntries(this.portTo(undefined, folder, { withTabs: [] }), declaredIn(folder));
  }

  /** Opens a shell for a remembered session, with its command left at the prompt. */
  async offer(batch: Batch, folder: Folder, session: StoppedSession): Promise<void> {
    const { name, icon, color, directory, command: line } = session;
    const options = { name, icon, color, adopt: true, size: this.tabs.likelySize() };
    try {
      await this.stepping.runExclusive(async () => {
        if (batch.cancelled.has(folder.key)) return;
        const command = line ? { line, submit: false } : undefined;
        batch.started.set(session, await this.sessions.open({ ...folder, directory }, { ...options, command }));
        this.stopped.dismiss(session);
      });
    } catch (error) {
      batch.failed.push({ folder, label: name ?? line ?? directory, error });
    }
  }

  private note(
    batch: Batch,
    folder: Folder,
    entries: DeclaredSession[],
    { sessions, failed }: Started<SessionState>,
  ): void {
    for (const entry of entries) {
      const state = sessions.get(entry.name);
      if (state) batch.started.set(entry, state);
    }
    batch.failed.push(...failed.map(({ name, error }) => ({ folder, label: name, error })));
  }

  private portTo(batch: Batch | undefined, folder: Folder, home: Home): ProjectPort<SessionState> {
    const { sessions, stepping } = this;
    const graceMs = stopGraceMs(folder.uri);
    const isCancelled = (state?: SessionState): boolean =>
      [folder.key, state?.id].some((key) => key !== undefined && batch?.cancelled.has(key));
    return {
      live: () => sessions.liveIn(folder),
      isCancelled,
      open: (entry, declaration, how) => stepping.runExclusive(() => this.open(folder, home, entry, declaration, how)),
      start: (state, _, declaration, how) =>
        stepping.runExclusive(async () => {
          const entry = { declaration, shell: await sessions.shellFor(folder, declaration) };
          if (!isCancelled(state)) await sessions.start(state.id, { ...how, entry, graceMs });
        }),
      stop: ({ id }) => sessions.stop(id, { graceMs, inOrder: true }),
    };
  }

  private async open(
    folder: Folder,
    home: Home,
    entry: DeclaredSession,
    declaration: Declaration,
    how: How,
  ): Promise<SessionState> {
    const { name, icon, color, env, envFile } = entry;
    const past = this.stopped.pastOf(folder, name);
    const common = { name, icon, color, declaration, adopt: true, size: this.tabs.likelySize() };
    let state: SessionState;
    if (entry.command) {
      const { backend, staysUntilDown } = home;
      state = await this.sessions.open(folder, { ...common, how, backend, staysUntilDown });
      home.backend ??= this.sessions.backendOf(state.id);
    } else {
      // Without a command, the session carries on where it was.
      const { directory, command: line } = past && isDirectory(past.recipe.directory) ? past.recipe : entry;
      if (!isDirectory(directory)) throw missingDirectory(entry);
      const command = line ? { line, submit: false } : undefined;
      state = await this.sessions.open({ ...folder, directory, variables: { env, envFile } }, { ...common, command });
    }
    this.stopped.dismiss({ rememberedId: past?.id });
    if (home.withTabs.includes(name)) await this.tabs.show(state.id);
    return state;
  }

  /**
   * A folder's command sessions live in one backend, so that each can wait for any other. A session cannot move between
   * processes. So once all have stopped, or are about to as `restarting`, those in the wrong backend are ended.
   */
  private async settle(batch: Batch, folder: Folder, restarting: DeclaredSession[]): Promise<Home> {
    const { sessions } = this;
    const own = sessions
      .liveIn(folder)
      .filter(({ declared, isOfEarlierRelease }) => declared?.command && !isOfEarlierRelease);
    const stays = (state: SessionState): boolean =>
      state.status === 'busy' && !restarting.some(({ name }) => name === state.declared?.name);
    const anchor = own.find(stays) ?? own.find(({ staysUntilDown }) => staysUntilDown || sessions.isKeeperUnreachable);
    if (own.length === 0) return { withTabs: [] };
    const backend = anchor ? sessions.backendOf(anchor.id) : await sessions.backendForNew();
    const strays = own.filter((state) => state.isCommand && sessions.backendOf(state.id) !== backend && !stays(state));

    const graceMs = stopGraceMs(folder.uri);
    await Promise.all(
      strays.map(({ id, run }) => isActive(run?.state) && sessions.stop(id, { graceMs, inOrder: true })),
    );
    await Promise.all(strays.map(({ id }) => sessions.until(id, ({ run }) => run?.state !== 'stopping')));
    const withTabs = strays.flatMap(({ id, declared }) => (declared && this.tabs.has(id) ? declared.name : []));
    if (!batch.cancelled.has(folder.key)) await Promise.all(strays.map(({ id }) => sessions.end(id)));
    const isEmpty = own.every((state) => strays.includes(state));
    return { backend: isEmpty ? undefined : backend, staysUntilDown: anchor?.staysUntilDown, withTabs };
  }
}

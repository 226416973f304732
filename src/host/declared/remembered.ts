import { uptime } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { SessionEvent, SessionState } from '../../core/session/backend';
import { SECTION } from '../ids';
import { inBackground, log } from '../log';
import { allFolders } from '../sessions/folders';
import { identify, isStillRunning, type HostProcess } from '../../core/pty/identity';
import { type Recipe, recipeOf } from './recipe';
import { DAY_MS, type EndReason, isExpired, RECORD_VERSION, Records, type SessionRecord, whyEnded } from './records';
import type { Sessions } from '../sessions/sessions';
import { setting } from '../sessions/settings';

/** A command is written down once it has run for this long, so that a stream of short ones writes nothing. */
const LASTING_MS = 1000;

/** A session that ended without its user ending it. */
export interface EndedSession {
  id: string;
  folder: string;
  recipe: Recipe;
  reason: EndReason;
  startedAt: number;
}

/**
 * Writes down each session that is worth starting again, as it changes, and finds those that have since ended. A
 * record is removed when the user ends its session, the shell exits, or the session becomes an idle, unnamed shell.
 * Other records expire.
 */
export class Remembered implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly discovered = new vscode.EventEmitter<EndedSession[]>();
  readonly onDidChange = this.changed.event;
  /** Fires once for each session, in the window that first finds it gone. */
  readonly onDidDiscover = this.discovered.event;
  private readonly records: Records;
  /** What this window last wrote for each live session. `null` is one that the user is ending. */
  private readonly written = new Map<string, Recipe | null>();
  private readonly ended = new Map<string, EndedSession>();
  /** For each session whose command is too young to be written down, the timer that looks at it again. */
  private readonly postponed = new Map<string, NodeJS.Timeout>();
  private subscriptions: vscode.Disposable[] = [];
  private watcher: vscode.Disposable | undefined;
  private hostProcess: HostProcess = { pid: process.pid };

  constructor(
    private readonly sessions: Sessions,
    storage: vscode.Uri,
  ) {
    this.records = new Records(join(storage.fsPath, 'remembered'), log);
  }

  /** Call this once the keeper has been joined, or its sessions would be taken for ended. */
  async start(): Promise<void> {
    this.hostProcess = await identify(process.pid);
    const affects = (event: vscode.ConfigurationChangeEvent): boolean =>
      ['rememberSessions', 'keepAliveMinutes'].some((name) => event.affectsConfiguration(`${SECTION}.${name}`));
    // Rewriting the records of live sessions keeps them from expiring.
    const daily = setInterval(() => {
      this.writeAll();
      inBackground(this.records.prune());
    }, DAY_MS);
    this.subscriptions = [
      { dispose: () => clearInterval(daily) },
      this.sessions.onEvent((event) => this.handleEvent(event)),
      this.sessions.onWillEnd((id) => {
        this.forget(id);
        this.written.set(id, null);
      }),
      vscode.workspace.onDidChangeConfiguration((event) => affects(event) && this.applySettings()),
    ];
    this.applySettings();
    await this.discover();
    inBackground(this.records.prune());
  }

  /** Oldest first, as they were listed while they ran. */
  list(): EndedSession[] {
    return [...this.ended.values()]
      .filter(({ id }) => !this.sessions.find(id))
      .sort((a, b) => a.startedAt - b.startedAt);
  }

  forget(id: string): void {
    this.written.delete(id);
    this.records.remove(id);
    if (this.ended.delete(id)) this.changed.fire();
  }

  /** Reads the records of this window's folders. Call it again once the keeper has heard of a new folder. */
  discover(): Promise<void> {
    return this.load(this.records.ids(), !this.sessions.isKeeperUnreachable);
  }

  /** Writes every record a last time as the window closes. The sessions that then end with it keep their records. */
  dispose(): void {
    vscode.Disposable.from(...this.subscriptions.splice(0)).dispose();
    this.watcher?.dispose();
    this.postponed.forEach((timer) => clearTimeout(timer));
    this.hostProcess = { ...this.hostProcess, hasClosed: true };
    this.writeAll();
  }

  private applySettings(): void {
    if (setting('rememberSessions')) {
      // Another window may write a kept session's record before the keeper has told this window of that session.
      // So a record that has just changed is no sign that a kept session has ended.
      this.watcher ??= this.records.watch((id) => inBackground(this.load([id], false)));
      this.writeAll();
      return;
    }
    this.watcher?.dispose();
    this.watcher = undefined;
    this.records.erase();
    this.written.clear();
    this.ended.clear();
    this.changed.fire();
  }

  private writeAll(): void {
    // What this window knows of a keeper that it cannot reach may be out of date.
    const isCurrent = ({ id }: SessionState): boolean =>
      !(this.sessions.isKeeperUnreachable && this.sessions.isKept(id));
    for (const state of this.sessions.list().filter(isCurrent)) this.save(state, true);
  }

  private handleEvent(event: SessionEvent): void {
    if (event.type === 'changed') this.save(event.state, false);
    if (event.type !== 'removed') return;
    // Ending a session deletes its record first, so a record that remains means that the keeper ended the session.
    const wasWritten = this.written.get(event.id);
    this.written.delete(event.id);
    if (wasWritten) inBackground(this.load([event.id], true, 'keeper'));
  }

  private save(state: SessionState, isForced: boolean): void {
    const { id, folder, startedAt } = state;
    const before = this.written.get(id);
    // The record that an earlier release wrote of its own session says more than this window knows.
    if (before === null || state.isOfEarlierRelease || !setting('rememberSessions')) return;
    const recipe = recipeOf(state);
    if (state.exit || !(recipe.name || recipe.command || state.status === 'busy')) {
      if (before || isForced) this.forget(id);
      return;
    }
    const untilLasting = state.isCommand ? 0 : (state.commandStartedAt ?? 0) + LASTING_MS - Date.now();
    const isFirstOfNamed = !before && (recipe.name ?? state.offeredLine) !== undefined;
    if (untilLasting > 0 && !isForced && !isFirstOfNamed) return this.postpone(id, untilLasting);
    if (!isForced && isDeepStrictEqual(recipe, before)) return;
    this.written.set(id, recipe);
    const holder = this.sessions.isKept(id)
      ? { keepAliveMs: setting('keepAliveMinutes') * 60_000 }
      : { owner: this.hostProcess };
    this.records.write(id, { version: RECORD_VERSION, folder, recipe, ...holder, startedAt, savedAt: Date.now() });
    for (const old of this.list()) if (old.folder === folder && isSameWork(old.recipe, recipe)) this.forget(old.id);
  }

  private postpone(id: string, delayMs: number): void {
    if (this.postponed.has(id)) return;
    const lookAgain = (): void => {
      this.postponed.delete(id);
      const state = this.sessions.find(id);
      if (state) this.save(state, false);
    };
    this.postponed.set(id, setTimeout(lookAgain, Math.min(delayMs, LASTING_MS)));
  }

  /** `knowsKeeper` says that a kept session that this window does not have is not in the keeper either. */
  private async load(ids: string[], knowsKeeper: boolean, knownReason?: EndReason): Promise<void> {
    const folders = allFolders().map(({ key }) => key);
    const readOurs = (id: string): SessionRecord | undefined => {
      const record = this.records.read(id);
      return record && folders.includes(record.folder) && !isExpired(record.savedAt, Date.now()) ? record : undefined;
    };
    const others = ids
      .filter((id) => !this.sessions.find(id))
      .map((id) => ({ id, record: readOurs(id) }))
      .filter(({ id, record }) => record ?? this.ended.has(id));
    const areGone = await Promise.all(others.map(({ record }) => isGone(record, knowsKeeper)));
    const found: EndedSession[] = [];
    for (const [index, { id }] of others.entries()) {
      // Another window may have reported this session during the wait above. Reading the record again, and marking it
      // in the same turn, keeps two windows from both reporting it.
      const record = readOurs(id);
      if (!record || !(record.endedBy ?? areGone[index])) {
        this.ended.delete(id);
        continue;
      }
      const reason = record.endedBy ?? knownReason ?? whyEnded(record, Date.now(), uptime() * 1000);
      const session = { id, folder: record.folder, recipe: record.recipe, reason, startedAt: record.startedAt ?? 0 };
      this.ended.set(id, session);
      if (record.endedBy) continue;
      this.records.write(id, { ...record, endedBy: reason });
      found.push(session);
    }
    if (others.length > 0) this.changed.fire();
    if (found.length > 0) this.discovered.fire(found);
  }
}

/** Whether a session that this window does not have is in no other either. */
async function isGone(record: SessionRecord | undefined, knowsKeeper: boolean): Promise<boolean> {
  return record?.owner ? !(await isStillRunning(record.owner)) : record !== undefined && knowsKeeper;
}

/** A live session makes the row of an ended one needless if it has the same name, or runs the same line there. */
function isSameWork(ended: Recipe, live: Recipe): boolean {
  if (ended.name) return ended.name === live.name;
  return live.command !== undefined && ended.command === live.command && ended.directory === live.directory;
}

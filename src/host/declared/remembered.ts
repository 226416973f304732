import { uptime } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { SessionEvent, SessionState } from '../../core/session/backend';
import { SECTION } from '../ids';
import { inBackground, log } from '../log';
import { allFolders } from '../sessions/folders';
import { identify, isStillRunning, type Owner } from './host-process';
import { type Recipe, recipeOf } from './recipe';
import { type EndReason, RECORD_VERSION, Records, type SessionRecord, whyEnded } from './records';
import type { Sessions } from '../sessions/sessions';
import { setting } from '../sessions/settings';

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
  private subscriptions: vscode.Disposable[] = [];
  private watcher: vscode.Disposable | undefined;
  private owner: Owner = { pid: process.pid };

  constructor(
    private readonly sessions: Sessions,
    storage: vscode.Uri,
  ) {
    this.records = new Records(join(storage.fsPath, 'remembered'), log);
  }

  /** Call this once the keeper has been joined, or its sessions would be taken for ended. */
  async start(): Promise<void> {
    this.owner = await identify(process.pid);
    const affects = (event: vscode.ConfigurationChangeEvent): boolean =>
      ['rememberSessions', 'keepAliveMinutes'].some((name) => event.affectsConfiguration(`${SECTION}.${name}`));
    this.subscriptions = [
      this.sessions.onEvent((event) => this.handleEvent(event)),
      this.sessions.onWillEnd((id) => {
        this.forget(id);
        this.written.set(id, null);
      }),
      vscode.workspace.onDidChangeConfiguration((event) => affects(event) && this.applySettings()),
    ];
    this.applySettings();
    await this.discover();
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

  /** The window is closing. The records say when, and from here on they stay as they are. */
  dispose(): void {
    vscode.Disposable.from(...this.subscriptions.splice(0)).dispose();
    this.watcher?.dispose();
    this.owner = { ...this.owner, hasClosed: true };
    this.writeAll();
  }

  private applySettings(): void {
    if (setting('rememberSessions')) {
      // Another window's new session in the keeper may be written down before the keeper has told this window of it.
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
    // The window in which the user ends a session removes its record first. So if that is still there, nobody did.
    const wasWritten = this.written.get(event.id);
    this.written.delete(event.id);
    if (wasWritten) inBackground(this.load([event.id], true, 'keeper'));
  }

  private save(state: SessionState, isForced: boolean): void {
    const { id, folder, startedAt } = state;
    const before = this.written.get(id);
    if (before === null || !setting('rememberSessions')) return;
    if (state.exit || !(state.name || state.status === 'busy')) {
      if (before || isForced) this.forget(id);
      return;
    }
    const recipe = recipeOf(state);
    if (!isForced && isDeepStrictEqual(recipe, before)) return;
    this.written.set(id, recipe);
    const holder = this.sessions.isKept(id)
      ? { keepAliveMs: setting('keepAliveMinutes') * 60_000 }
      : { owner: this.owner };
    this.records.write(id, { version: RECORD_VERSION, folder, recipe, ...holder, startedAt, savedAt: Date.now() });
    for (const old of this.list()) if (old.folder === folder && isSameWork(old.recipe, recipe)) this.forget(old.id);
  }

  private async load(ids: string[], knowsKeeper: boolean, knownReason?: EndReason): Promise<void> {
    const folders = allFolders().map(({ key }) => key);
    const others = ids.filter((id) => !this.sessions.find(id));
    const areGone = await Promise.all(others.map((id) => isGone(this.records.read(id), knowsKeeper)));
    const found: EndedSession[] = [];
    for (const [index, id] of others.entries()) {
      // Read again, with no wait before the write, so that only one window tells of it.
      const record = this.records.read(id);
      if (!record || !folders.includes(record.folder) || !(record.endedBy ?? areGone[index])) {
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

import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { SessionState } from '../../core/session/backend';
import { commandId, HAS_OUTDATED_CONTEXT, SECTION, VIEW_ID } from '../ids';
import { inBackground } from '../log';
import type { Services } from '../services';
import { allFolders } from '../sessions/folders';
import { declaredIn } from '../declared/setting';
import type { StoppedSession } from '../declared/stopped';
import type { Target } from '../target';
import { untilNextStep } from './durations';
import { isFailing, isOutdated, withRows } from './facts';
import { folderItem, goneItem, lacksDirectory, sessionHover, sessionItem, stoppedItem } from './rows';
import { trackSelection } from './selection';

/** The editor puts off a refresh until 200 ms have passed without another, so more frequent ones never show. */
const REFRESH_INTERVAL_MS = 250;
/**
 * Redrawing a row closes its hover, and the editor reuses a hover until the row is redrawn. So a hovered row's clock
 * stands still for this long, and then the row is redrawn, which gives the next hover fresh lines.
 */
const HOVER_MS = 8000;
/** Longer than the slowest double-click. */
const HOLD_MS = 1500;
const SECOND_MS = 1000;
/** No event says that a missing directory has been made, or an env file changed. The view looks this often. */
const DISK_CHECK_MS = 3000;

/** The editor knows a row by this object, and passes it to the row's buttons and menu. */
interface Row extends Target {
  /** Stays the same while a declared session starts, ends and is renamed, so that the selection does too. */
  id: string;
  parent?: Row;
  /** While this is set, the row keeps its place although its session has gone. */
  hold?: NodeJS.Timeout;
  item?: vscode.TreeItem;
  children: Row[];
  click?: vscode.Disposable & { command: string };
  hover?: { openedAt: number; timer: NodeJS.Timeout };
}

/**
 * The Sessions view: folders, and under each its sessions. While a row is refreshed the editor forgets the rows
 * under it, and their buttons lose their target. So only the rows that changed are refreshed.
 */
export class SessionsView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<Row[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view: vscode.TreeView<Row>;
  private readonly subscriptions: vscode.Disposable[];
  private folders: Row[] = [];
  /** Set for `REFRESH_INTERVAL_MS` after each refresh. */
  private throttle: { timer: NodeJS.Timeout; isRefreshWaiting: boolean } | undefined;
  /** The next refresh that no event asks for: of a time running, or of what is on disk. Set only while the view shows. */
  private clock: NodeJS.Timeout | undefined;
  private hasOutdated = false;

  constructor(private readonly services: Services) {
    this.view = vscode.window.createTreeView(VIEW_ID, { treeDataProvider: this, canSelectMany: true });
    const refresh = (): void => this.refresh();
    this.subscriptions = [
      this.view,
      trackSelection({
        tree: this.view,
        hold: (targets) => this.hold(targets),
        noteNeighbour: (targets) => this.noteNeighbour(targets),
      }),
      this.view.onDidChangeVisibility(refresh),
      services.sessions.onEvent(({ type }) => (type === 'changed' || type === 'removed') && refresh()),
      services.stopped.onDidChange(refresh),
      services.errors.onDidChange(refresh),
      vscode.workspace.onDidChangeWorkspaceFolders(refresh),
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(SECTION) && refresh()),
      this.changed,
    ];
    refresh();
  }

  getChildren(parent?: Row): Row[] {
    return parent?.children ?? this.folders;
  }

  getParent(row: Row): Row | undefined {
    return row.parent;
  }

  getTreeItem(row: Row): vscode.TreeItem {
    return row.item ?? {};
  }

  async resolveTreeItem(item: vscode.TreeItem, row: Row): Promise<vscode.TreeItem> {
    const state = row.sessionId && this.services.sessions.find(row.sessionId);
    if (!state) return item;
    clearTimeout(row.hover?.timer);
    row.hover = { openedAt: Date.now(), timer: setTimeout(() => this.expireHover(row), HOVER_MS) };
    return { ...item, tooltip: await sessionHover(this.services, state) };
  }

  dispose(): void {
    clearTimeout(this.throttle?.timer);
    clearTimeout(this.clock);
    vscode.Disposable.from(...this.subscriptions).dispose();
    this.leafRows().forEach(disposeRow);
  }

  private rowsOf(targets: Target[]): Row[] {
    const keys = new Set(targets.map((target) => target.sessionId ?? target.stoppedKey));
    return this.leafRows().filter((row) => keys.has(row.sessionId ?? row.stoppedKey ?? ''));
  }

  private hold(targets: Target[]): void {
    for (const row of this.rowsOf(targets)) {
      clearTimeout(row.hold);
      row.hold = setTimeout(() => {
        row.hold = undefined;
        this.refresh();
      }, HOLD_MS);
    }
  }

  private noteNeighbour(targets: Target[]): () => Promise<void> {
    const [all, leaving] = [this.leafRows(), this.rowsOf(targets)];
    const index = all.indexOf(leaving[0]);
    const candidates = [...all.slice(index), ...all.slice(0, index).reverse()];
    return async () => {
      clearTimeout(this.throttle?.timer);
      this.throttle = undefined;
      this.refresh();
      const remaining = new Set(this.leafRows());
      const row = candidates.find((candidate) => remaining.has(candidate));
      if (row && index >= 0) await this.view.reveal(row, { focus: true, select: false });
    };
  }

  private expireHover(row: Row): void {
    row.hover = undefined;
    // Without its tooltip, the new item differs from this one.
    row.item = { ...row.item, tooltip: '' };
    this.refresh();
  }

  private refresh(): void {
    if (this.throttle) {
      this.throttle.isRefreshWaiting = true;
      return;
    }
    const timer = setTimeout(() => {
      const isRefreshWaiting = this.throttle?.isRefreshWaiting;
      this.throttle = undefined;
      if (isRefreshWaiting) this.refresh();
    }, REFRESH_INTERVAL_MS);
    this.throttle = { timer, isRefreshWaiting: false };

    const states = withRows(this.services.sessions.list());
    const now = Date.now();
    const before = this.folders;
    const stopped = this.services.stopped.list();
    const changed = this.updateRows(states, stopped, now);
    // For a hidden view the editor would queue every changed row, without bound.
    if (!sameRows(before, this.folders) || (changed.length > 0 && !this.view.visible)) this.changed.fire(undefined);
    else if (changed.length > 0) this.changed.fire(changed);
    this.updateBadge(states);
    this.updateTitleButtons(states);
    this.setClock(states, stopped, now);
  }

  /** Returns the rows that changed. */
  private updateRows(states: SessionState[], stopped: StoppedSession[], now: number): Row[] {
    const changed: Row[] = [];
    const update = (row: Row, content: vscode.TreeItem, children: Row[] = []): Row => {
      const item = { ...content, id: row.id };
      if (!isDeepStrictEqual(row.item, item) || !sameRows(row.children, children)) changed.push(row);
      for (const child of children) child.parent = row;
      return Object.assign(row, { item, children });
    };
    const before = this.leafRows();
    const byId = new Map(before.map((row) => [row.id, row]));
    const leafRow = ([id, session]: [string, SessionState | StoppedSession]): Row => {
      const row = byId.get(id) ?? { id, children: [] };
      if (!('id' in session)) {
        if (row.hold) return update(row, goneItem(row.item));
        return update(Object.assign(row, { sessionId: undefined, stoppedKey: session.key }), stoppedItem(session));
      }
      Object.assign(row, { sessionId: session.id, stoppedKey: undefined });
      const command = { command: (row.click ??= registerClick(row)).command, title: vscode.l10n.t('Attach a Session') };
      return update(row, { ...sessionItem(this.services, session, row.hover?.openedAt ?? now), command });
    };

    // The editor shows the welcome text only when there are no rows at all.
    const isEmpty = states.length + stopped.length === 0 && !before.some((row) => row.hold);
    const inWorkspace = isEmpty ? [] : allFolders().map((folder) => folder.key);
    this.folders = [...new Set([...inWorkspace, ...states.map((state) => state.folder)])].map((folderKey) => {
      const row = this.folders.find((folder) => folder.folderKey === folderKey) ?? {
        id: `folder ${folderKey}`,
        folderKey,
        children: [],
      };
      const inFolder = states.filter((state) => state.folder === folderKey);
      const children = arrange(folderKey, inFolder, stopped).map(leafRow);
      for (const [index, child] of row.children.entries()) {
        if (child.hold && !children.includes(child)) children.splice(index, 0, update(child, goneItem(child.item)));
      }
      return update(row, folderItem(folderKey, inFolder), children);
    });
    const after = new Set(this.leafRows());
    before.filter((row) => !after.has(row)).forEach(disposeRow);
    return changed;
  }

  private updateBadge(states: SessionState[]): void {
    const value = states.filter(isFailing).length;
    if (value === (this.view.badge?.value ?? 0)) return;
    // The editor keeps showing a badge that is set to `undefined`, and hides one of 0.
    this.view.badge = { value, tooltip: value > 0 ? vscode.l10n.t('Failed terminal sessions: {0}', value) : '' };
  }

  private updateTitleButtons(states: SessionState[]): void {
    if (this.hasOutdated === states.some(isOutdated)) return;
    this.hasOutdated = !this.hasOutdated;
    inBackground(vscode.commands.executeCommand('setContext', HAS_OUTDATED_CONTEXT, this.hasOutdated));
  }

  private setClock(states: SessionState[], stopped: StoppedSession[], now: number): void {
    clearTimeout(this.clock);
    const waits = states.flatMap(({ run }) => {
      if (run?.wait?.reason === 'retry') return SECOND_MS;
      return run?.state === 'running' && run.startedAt ? untilNextStep(now - run.startedAt) : [];
    });
    const hasEnvFiles = states.some(({ run }) => run?.envStamps);
    if (this.view.visible && (hasEnvFiles || stopped.some(lacksDirectory))) waits.push(DISK_CHECK_MS);
    if (this.view.visible && waits.length > 0) this.clock = setTimeout(() => this.refresh(), Math.min(...waits));
  }

  private leafRows(): Row[] {
    return this.folders.flatMap((folder) => folder.children);
  }
}

/** A folder's rows by their ids: one for each entry of the setting, in its order, then the others, oldest first. */
function arrange(
  folderKey: string,
  states: SessionState[],
  allStopped: StoppedSession[],
): [string, SessionState | StoppedSession][] {
  const stopped = allStopped.filter((session) => session.folder === folderKey);
  const folder = allFolders().find(({ key }) => key === folderKey);
  const names = new Set(folder ? declaredIn(folder).map(({ name }) => name) : []);
  const declared = new Map<string | undefined, SessionState | StoppedSession>();
  for (const session of stopped) if (session.declaration) declared.set(session.name, session);
  for (const state of states) {
    // A session that has an entry's name is about to be tied to it.
    const name = state.declared?.name ?? (state.exit || declared.has(state.name) ? undefined : state.name);
    if (name !== undefined && names.has(name)) declared.set(name, state);
  }
  const placed = new Set(declared.values());
  const others = [...states, ...stopped.filter(({ declaration }) => !declaration)].filter(
    (session) => !placed.has(session),
  );
  return [
    ...[...names].flatMap((name): ReturnType<typeof arrange> => {
      const session = declared.get(name);
      return session ? [[`declared ${folderKey} ${name}`, session]] : [];
    }),
    ...others.map((session): [string, typeof session] => ['id' in session ? session.id : session.key, session]),
  ];
}

/** Each row has a command of its own, because a command with arguments is invalid while its row is refreshed. */
function registerClick(row: Row): NonNullable<Row['click']> {
  const command = `_${commandId('attach')}.${randomUUID()}`;
  const attach = (): unknown =>
    row.sessionId &&
    vscode.commands.executeCommand(commandId('attach'), { sessionId: row.sessionId, isPreview: true } satisfies Target);
  return Object.assign(vscode.commands.registerCommand(command, attach), { command });
}

function disposeRow(row: Row): void {
  row.click?.dispose();
  clearTimeout(row.hover?.timer);
  clearTimeout(row.hold);
}

function sameRows(a: Row[], b: Row[]): boolean {
  return a.length === b.length && a.every((row, index) => row === b[index]);
}

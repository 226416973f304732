import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { SessionState } from '../../core/session/backend';
import { commandId, SECTION, VIEW_ID } from '../ids';
import type { Services } from '../services';
import { allFolders } from '../sessions/folders';
import type { StoppedSession } from '../declared/stopped';
import type { Target } from '../target';
import { untilNextStep } from './durations';
import { hasFailed } from './facts';
import { folderItem, sessionHover, sessionItem, stoppedItem } from './rows';
import { trackSelection } from './selection';

/** The editor puts off a refresh until 200 ms have passed without another, so more frequent ones never show. */
const REFRESH_INTERVAL_MS = 250;
/**
 * Redrawing a row closes its hover, and the editor reuses a hover until the row is redrawn. So a hovered row's clock
 * stands still for this long, and then the row is redrawn, which gives the next hover fresh lines.
 */
const HOVER_MS = 8000;

/** The editor knows a row by this object, and passes it to the row's buttons and menu. */
interface Row extends Target {
  item?: vscode.TreeItem;
  children: Row[];
  clickCommand?: vscode.Disposable;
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
  /** Moves the times running on. It is set only while the view shows one. */
  private clock: NodeJS.Timeout | undefined;

  constructor(private readonly services: Services) {
    this.view = vscode.window.createTreeView(VIEW_ID, { treeDataProvider: this });
    const refresh = (): void => this.refresh();
    this.subscriptions = [
      this.view,
      trackSelection(this.view),
      this.view.onDidChangeVisibility(refresh),
      services.sessions.onEvent(({ type }) => (type === 'changed' || type === 'removed') && refresh()),
      services.stopped.onDidChange(refresh),
      vscode.workspace.onDidChangeWorkspaceFolders(refresh),
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(SECTION) && refresh()),
      this.changed,
    ];
    refresh();
  }

  getChildren(parent?: Row): Row[] {
    return parent?.children ?? this.folders;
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

    // A shell that exited with 0 has nothing to tell. Search and the picker still have it.
    const states = this.services.sessions.list().filter((state) => state.exit?.exitCode !== 0);
    const now = Date.now();
    const before = this.folders;
    const changed = this.updateRows(states, this.services.stopped.list(), now);
    // For a hidden view the editor would queue every changed row, without bound.
    if (!sameRows(before, this.folders) || (changed.length > 0 && !this.view.visible)) this.changed.fire(undefined);
    else if (changed.length > 0) this.changed.fire(changed);
    this.updateBadge(states);
    this.setClock(states, now);
  }

  /** Returns the rows that changed. */
  private updateRows(states: SessionState[], stopped: StoppedSession[], now: number): Row[] {
    const changed: Row[] = [];
    const update = (row: Row, item: vscode.TreeItem, children: Row[] = []): Row => {
      if (!isDeepStrictEqual(row.item, item) || !sameRows(row.children, children)) changed.push(row);
      return Object.assign(row, { item, children });
    };
    const before = this.leafRows();
    const byTarget = new Map(before.map((row) => [row.sessionId ?? row.stoppedKey, row]));
    const sessionRow = (state: SessionState): Row => {
      const row = byTarget.get(state.id) ?? newSessionRow(state.id);
      const command = { command: clickCommandId(state.id), title: vscode.l10n.t('Attach a Session') };
      return update(row, { ...sessionItem(this.services, state, row.hover?.openedAt ?? now), command });
    };
    const stoppedRow = (session: StoppedSession): Row =>
      update(byTarget.get(session.key) ?? { stoppedKey: session.key, children: [] }, stoppedItem(session));

    // The editor shows the welcome text only when there are no rows at all.
    const inWorkspace = states.length + stopped.length === 0 ? [] : allFolders().map((folder) => folder.key);
    this.folders = [...new Set([...inWorkspace, ...states.map((state) => state.folder)])].map((folderKey) => {
      const row = this.folders.find((folder) => folder.folderKey === folderKey) ?? { folderKey, children: [] };
      const inFolder = states.filter((state) => state.folder === folderKey);
      const stoppedInFolder = stopped.filter((session) => session.folder === folderKey);
      const children = [...inFolder.map(sessionRow), ...stoppedInFolder.map(stoppedRow)];
      return update(row, folderItem(folderKey, inFolder), children);
    });
    const after = new Set(this.leafRows());
    before.filter((row) => !after.has(row)).forEach(disposeRow);
    return changed;
  }

  private updateBadge(states: SessionState[]): void {
    const value = states.filter(hasFailed).length;
    if (value === (this.view.badge?.value ?? 0)) return;
    // The editor keeps showing a badge that is set to `undefined`, and hides one of 0.
    this.view.badge = { value, tooltip: value > 0 ? vscode.l10n.t('Failed terminal sessions: {0}', value) : '' };
  }

  private setClock(states: SessionState[], now: number): void {
    clearTimeout(this.clock);
    const waits = states.flatMap(({ commandStartedAt }) =>
      commandStartedAt ? untilNextStep(now - commandStartedAt) : [],
    );
    if (this.view.visible && waits.length > 0) this.clock = setTimeout(() => this.refresh(), Math.min(...waits));
  }

  private leafRows(): Row[] {
    return this.folders.flatMap((folder) => folder.children);
  }
}

/** Each row has a command of its own, because a command with arguments is invalid while its row is refreshed. */
function clickCommandId(sessionId: string): string {
  return `_${commandId('attach')}.${sessionId}`;
}

function newSessionRow(sessionId: string): Row {
  const attach = (): unknown => vscode.commands.executeCommand(commandId('attach'), { sessionId } satisfies Target);
  return { sessionId, children: [], clickCommand: vscode.commands.registerCommand(clickCommandId(sessionId), attach) };
}

function disposeRow(row: Row): void {
  row.clickCommand?.dispose();
  clearTimeout(row.hover?.timer);
}

function sameRows(a: Row[], b: Row[]): boolean {
  return a.length === b.length && a.every((row, index) => row === b[index]);
}

import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { SessionState } from '../../core/session/backend';
import type { Target } from './commands/arguments';
import { allFolders } from '../sessions/folders';
import { commandId, SECTION, VIEW_ID } from '../ids';
import { folderItem, sessionItem } from './rows';
import { trackSelection } from './selection';
import type { Sessions } from '../sessions/sessions';
import type { Tabs } from '../tabs/tabs';

/** The editor puts off a refresh until 200 ms have passed without another, so more frequent ones never show. */
const REFRESH_INTERVAL_MS = 250;

interface Row extends Target {
  item?: vscode.TreeItem;
  children: Row[];
  click?: vscode.Disposable;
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
  private resting: NodeJS.Timeout | undefined;
  private isOutdated = false;

  constructor(
    private readonly sessions: Sessions,
    private readonly tabs: Tabs,
  ) {
    this.view = vscode.window.createTreeView(VIEW_ID, { treeDataProvider: this });
    const refresh = (): void => this.refresh();
    this.subscriptions = [
      this.view,
      trackSelection(this.view),
      sessions.onEvent(({ type }) => (type === 'changed' || type === 'removed') && refresh()),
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

  dispose(): void {
    clearTimeout(this.resting);
    vscode.Disposable.from(...this.subscriptions).dispose();
    for (const row of this.sessionRows()) row.click?.dispose();
  }

  private refresh(): void {
    this.isOutdated = this.resting !== undefined;
    if (this.isOutdated) return;
    this.resting = setTimeout(() => {
      this.resting = undefined;
      if (this.isOutdated) this.refresh();
    }, REFRESH_INTERVAL_MS);

    const before = this.folders;
    const changed = this.updateRows();
    // For a hidden view the editor would queue every changed row, without bound.
    if (!this.view.visible || !sameRows(before, this.folders)) this.changed.fire(undefined);
    else if (changed.length > 0) this.changed.fire(changed);
  }

  /** Returns the rows that changed. A row stays the same object, which is how the editor knows it. */
  private updateRows(): Row[] {
    const changed: Row[] = [];
    const update = (row: Row, item: vscode.TreeItem, children: Row[] = []): Row => {
      if (!isDeepStrictEqual(row.item, item) || !sameRows(row.children, children)) changed.push(row);
      return Object.assign(row, { item, children });
    };
    const unseen = new Map(this.sessionRows().map((row) => [row.sessionId, row]));
    const sessionRow = (state: SessionState): Row => {
      const row = unseen.get(state.id) ?? newSessionRow(state.id);
      unseen.delete(state.id);
      return update(row, sessionItem(state, this.tabs.has(state.id), clickCommand(state.id)));
    };

    const states = this.sessions.list();
    // No rows at all is what makes the editor show the welcome text.
    const inWorkspace = states.length === 0 ? [] : allFolders().map((folder) => folder.key);
    this.folders = [...new Set([...inWorkspace, ...states.map((state) => state.folder)])].map((folderKey) => {
      const row = this.folders.find((folder) => folder.folderKey === folderKey) ?? { folderKey, children: [] };
      const inFolder = states.filter((state) => state.folder === folderKey);
      return update(row, folderItem(folderKey, inFolder), inFolder.map(sessionRow));
    });
    for (const row of unseen.values()) row.click?.dispose();
    return changed;
  }

  private sessionRows(): Row[] {
    return this.folders.flatMap((folder) => folder.children);
  }
}

/** Each row has a command of its own: one with arguments is invalid while its row is refreshed. */
function clickCommand(sessionId: string): string {
  return `_${commandId('attach')}.${sessionId}`;
}

function newSessionRow(sessionId: string): Row {
  const attach = (): unknown => vscode.commands.executeCommand(commandId('attach'), sessionId);
  return { sessionId, children: [], click: vscode.commands.registerCommand(clickCommand(sessionId), attach) };
}

function sameRows(a: Row[], b: Row[]): boolean {
  return a.length === b.length && a.every((row, index) => row === b[index]);
}

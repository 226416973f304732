import * as vscode from 'vscode';
import type { SessionState } from '../core/home';
import type { Target } from './commands';
import { allFolders } from './folders';
import { commandId, VIEW_ID } from './ids';
import { factsOf, folderNameOf, iconOf, nameOf } from './labels';
import type { Sessions } from './sessions';
import { setting } from './settings';
import type { Tabs } from './tabs';
import { asText } from './text';

/** The Sessions view: folders, and under each its sessions. */
export class SessionsView implements vscode.TreeDataProvider<Target>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly sessions: Sessions,
    private readonly tabs: Tabs,
  ) {
    const refresh = (): void => this.changed.fire();
    this.subscriptions = [
      vscode.window.createTreeView(VIEW_ID, { treeDataProvider: this }),
      sessions.onEvent(({ type }) => (type === 'changed' || type === 'removed') && refresh()),
      vscode.workspace.onDidChangeWorkspaceFolders(refresh),
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('operatorTerminal') && refresh()),
      this.changed,
    ];
  }

  getChildren(parent?: Target): Target[] {
    const states = this.sessions.list();
    if (parent) {
      return states.filter((state) => state.folder === parent.folderKey).map((state) => ({ sessionId: state.id }));
    }
    // No rows at all is what makes the editor show the welcome text.
    if (states.length === 0) return [];
    const keys = new Set([...allFolders().map((folder) => folder.key), ...states.map((state) => state.folder)]);
    return [...keys].map((folderKey) => ({ folderKey }));
  }

  getTreeItem({ sessionId, folderKey = '' }: Target): vscode.TreeItem {
    if (!sessionId) return this.folderItem(folderKey);
    const state = this.sessions.find(sessionId);
    return state ? this.sessionItem(state) : new vscode.TreeItem('');
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private folderItem(key: string): vscode.TreeItem {
    const states = this.sessions.list().filter((state) => state.folder === key);
    const folder = allFolders().find((candidate) => candidate.key === key);
    const label = folder || !states[0] ? asText(folder?.name ?? '') : folderNameOf(states[0]);
    const live = states.filter((state) => !state.exit).length;
    const limit = setting('maxTerminalsPerWorkspace', folder?.uri);
    const summary = vscode.l10n.t('{0}: {1} of {2} live sessions', label, live, limit);
    return {
      id: `folder ${key}`,
      label,
      description: `${live}/${limit}`,
      tooltip: summary,
      accessibilityInformation: { label: summary },
      iconPath: new vscode.ThemeIcon('root-folder'),
      collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
      contextValue: folder ? 'folder' : 'removedFolder',
    };
  }

  private sessionItem(state: SessionState): vscode.TreeItem {
    const label = nameOf(state);
    const facts = factsOf(state, this.tabs.has(state.id));
    const { id, colour } = iconOf(state);
    return {
      id: state.id,
      label,
      description: facts.join(' · '),
      tooltip: [label, ...facts, vscode.l10n.t('{0}, process {1}', asText(state.shell), state.pid)].join('\n'),
      accessibilityInformation: { label: [label, ...facts].join(', ') },
      iconPath: new vscode.ThemeIcon(id, colour ? new vscode.ThemeColor(colour) : undefined),
      contextValue: state.exit ? 'session.exited' : 'session.live',
      command: { command: commandId('attach'), title: vscode.l10n.t('Attach a Session'), arguments: [state.id] },
    };
  }
}

import * as vscode from 'vscode';
import type { SessionEvent, Placement, SessionState } from '../../core/session/backend';
import type { Size } from '../../core/base/size';
import type { Folder } from '../sessions/folders';
import { PROFILE_ID, PROFILE_TITLE, TAB_ACTIVE_CONTEXT } from '../ids';
import { inBackground } from '../log';
import type { Sessions } from '../sessions/sessions';
import { Tab } from './tab';
import type { Capabilities } from '../editor/capabilities';

type Location = vscode.ExtensionTerminalOptions['location'];

/** This window's tabs: at most one for each session. */
export class Tabs implements vscode.Disposable {
  private readonly userClosed = new vscode.EventEmitter<SessionState>();
  /** A tab was closed and its shell runs on. */
  readonly onDidLeaveRunning = this.userClosed.event;
  private readonly bySession = new Map<string, Tab>();
  private readonly subscriptions: vscode.Disposable[];
  /** The editor does not always reveal a tab that it asked a profile for. */
  private readonly toReveal = new WeakSet<Tab>();
  /** A new shell starts at this size, so that its first prompt need not be drawn twice. */
  private lastSize: Size | undefined;
  private splitting: string | undefined;

  constructor(
    private readonly sessions: Sessions,
    private readonly capabilities: Capabilities,
    private readonly context: vscode.ExtensionContext,
  ) {
    this.subscriptions = [
      this.userClosed,
      sessions.onEvent((event) => this.handleEvent(event)),
      capabilities.onDidOutdate(() => this.all().some((tab) => tab.resurvey())),
      vscode.window.onDidOpenTerminal((terminal) => this.handleOpen(terminal)),
      vscode.window.onDidCloseTerminal((terminal) => this.handleClose(terminal)),
      vscode.window.onDidChangeActiveTerminal(() => this.handleActiveChange()),
      vscode.window.tabGroups.onDidChangeTabs(() => this.review()),
      vscode.window.onDidChangeWindowState(() => this.review()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.review()),
    ];
  }

  /** The session in the active terminal. */
  get activeId(): string | undefined {
    return this.all().find((tab) => tab.terminal && tab.terminal === vscode.window.activeTerminal)?.sessionId;
  }

  /** The session in the active terminal, if that is known to be on show and not behind a closed panel. */
  async visibleId(): Promise<string | undefined> {
    const editor = vscode.window.tabGroups.activeTabGroup.activeTab;
    const tab = this.bySession.get(this.activeId ?? '');
    return editor?.input instanceof vscode.TabInputTerminal && tab?.name.mayShow(editor.label)
      ? tab.sessionId
      : undefined;
  }

  has(id: string): boolean {
    return this.bySession.get(id)?.isClosing === false;
  }

  /** The folder's most recently detached live session. */
  lastDetachedIn(folder: Folder): SessionState | undefined {
    const detached = this.sessions.liveAt(folder).filter((state) => !state.tab && !this.has(state.id));
    return detached.sort((a, b) => a.detachedAt - b.detachedAt).at(-1);
  }

  start(folder: Folder): Promise<SessionState> {
    return this.sessions.open(folder, { size: this.lastSize });
  }

  /** Reveals the session's tab, making one at `location` if it has none. */
  async show(id: string, options: { location?: Location; preserveFocus?: boolean } = {}): Promise<void> {
    let tab = this.bySession.get(id);
    if (!tab || !reveal(tab, options.preserveFocus)) {
      tab = this.create(id);
      tab.terminal = vscode.window.createTerminal({ ...this.optionsOf(tab), location: options.location });
      reveal(tab, options.preserveFocus);
    }
    await tab.ready;
  }

  /**
   * A `parentTerminal` location is ignored once the parent has opened. So this has the editor split with
   * our profile, and the profile takes the session from `takeSplit`.
   */
  async showBeside(id: string, parentId: string): Promise<void> {
    await this.show(parentId);
    this.splitting = id;
    try {
      const config = { extensionIdentifier: this.context.extension.id, id: PROFILE_ID, title: PROFILE_TITLE };
      await vscode.commands.executeCommand('workbench.action.terminal.split', { config });
    } finally {
      this.splitting = undefined;
      await this.show(id);
    }
  }

  takeSplit(): string | undefined {
    const id = this.splitting;
    this.splitting = undefined;
    return id;
  }

  /** A tab for the editor to make, on behalf of the profile. */
  offer(id: string): vscode.TerminalProfile {
    const tab = this.create(id);
    this.toReveal.add(tab);
    return new vscode.TerminalProfile(this.optionsOf(tab));
  }

  noticeRenames(): void {
    for (const tab of this.all()) tab.name.noticeRename();
  }

  /** Picks up what the editor changes without an event: a tab's name, and where it is. */
  review(): void {
    for (const tab of this.all()) tab.relabel();
    this.recordPlacements();
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private all(): Tab[] {
    return [...this.bySession.values()];
  }

  private create(id: string): Tab {
    this.bySession.get(id)?.dismiss();
    const tab = new Tab(id, this.sessions, this.capabilities, {
      handleSize: (size) => (this.lastSize = size),
      handleOrphaned: () => this.forget(tab),
    });
    this.bySession.set(id, tab);
    return tab;
  }

  /** The nonce is read from 1.104 on. */
  private optionsOf(tab: Tab): vscode.ExtensionTerminalOptions & { shellIntegrationNonce: string } {
    const shellIntegrationNonce = this.sessions.get(tab.sessionId).nonce;
    return { name: tab.name.label, pty: tab, iconPath: new vscode.ThemeIcon('terminal'), shellIntegrationNonce };
  }

  private forget(tab: Tab): boolean {
    return this.bySession.get(tab.sessionId) === tab && this.bySession.delete(tab.sessionId);
  }

  private handleEvent(event: SessionEvent): void {
    const tab = this.bySession.get(event.type === 'changed' ? event.state.id : event.id);
    tab?.handleEvent(event);
    if (tab && event.type === 'removed') this.forget(tab);
    if (tab && event.type === 'changed') this.recordPlacements();
  }

  private handleOpen(terminal: vscode.Terminal): void {
    const tab = tabIn(terminal);
    if (!tab) return;
    tab.terminal = terminal;
    if (this.toReveal.has(tab)) terminal.show();
    this.handleActiveChange();
  }

  private handleClose(terminal: vscode.Terminal): void {
    const tab = tabIn(terminal);
    tab?.close();
    if (!tab || !this.forget(tab)) return;
    const state = this.sessions.find(tab.sessionId);
    // A tab that closes with its window is wanted back.
    if (!state || terminal.exitStatus?.reason === vscode.TerminalExitReason.Shutdown) return;
    if (this.sessions.isKept(state.id)) inBackground(this.sessions.place(state.id, null));
    if (!state.exit) this.userClosed.fire(state);
  }

  private handleActiveChange(): void {
    inBackground(vscode.commands.executeCommand('setContext', TAB_ACTIVE_CONTEXT, this.activeId !== undefined));
    this.review();
  }

  /** The API does not say where a terminal is, so editor tabs are matched to ours by their labels. */
  private recordPlacements(): void {
    const kept = this.all().filter((tab) => this.sessions.isKept(tab.sessionId));
    if (kept.length === 0) return;
    const inEditors = vscode.window.tabGroups.all
      .flatMap((group) => group.tabs)
      .filter((editor) => editor.input instanceof vscode.TabInputTerminal);
    // Among tabs with one label, those known to be editors keep their claim, and then the active one.
    const claim = (tab: Tab): number =>
      2 * Number(this.sessions.get(tab.sessionId).placement?.column !== undefined) +
      Number(tab.sessionId === this.activeId);
    for (const tab of kept.sort((a, b) => claim(b) - claim(a))) {
      const { id, placement: before } = this.sessions.get(tab.sessionId);
      const matches = inEditors.filter((editor) => tab.name.mayShow(editor.label));
      const editor = matches.find((match) => match.group.viewColumn === before?.column) ?? matches.at(0);
      if (editor) inEditors.splice(inEditors.indexOf(editor), 1);
      const placement: Placement = { column: editor?.group.viewColumn, label: tab.name.label };
      if (tab.isAttached && (placement.column !== before?.column || placement.label !== before?.label)) {
        inBackground(this.sessions.place(id, placement));
      }
    }
  }
}

/** Fails for a tab on its way out, which the editor reports only some messages later. */
function reveal(tab: Tab, preserveFocus: boolean | undefined): boolean {
  if (tab.isClosing) return false;
  try {
    tab.terminal?.show(preserveFocus);
    return true;
  } catch {
    return false;
  }
}

function tabIn(terminal: vscode.Terminal): Tab | undefined {
  const { pty } = terminal.creationOptions as Partial<vscode.ExtensionTerminalOptions>;
  return pty instanceof Tab ? pty : undefined;
}

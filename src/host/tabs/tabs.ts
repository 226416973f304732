import * as vscode from 'vscode';
import type { Size } from '../../core/base/size';
import type { SessionEvent, SessionState } from '../../core/session/backend';
import type { Capabilities } from '../editor/capabilities';
import { keepingSplitParent } from '../editor/split-race';
import { PROFILE_ID, PROFILE_TITLE, TAB_ACTIVE_CONTEXT } from '../ids';
import { inBackground } from '../log';
import type { Folder } from '../sessions/folders';
import type { OpenOptions, Sessions } from '../sessions/sessions';
import { Placements } from './placements';
import { Tab } from './tab';

type Location = vscode.ExtensionTerminalOptions['location'];

interface TabOptions extends vscode.ExtensionTerminalOptions {
  /** Read from 1.104 on. */
  shellIntegrationNonce: string;
  /**
   * The Python extensions type an activation line into every new terminal that lacks this. The editor, from 1.96 to
   * 1.139, ignores it for a Pseudoterminal.
   */
  hideFromUser: true;
}

/** A tab that the editor asked the profile for. The profile is not told whether the editor will make it a split. */
interface Offer {
  /** The session that was active, and the number of cells that it then had. */
  parent?: { id: string; cells: number };
  time: number;
}

/** A new tab is a split if, this soon, it has no more than this share of the cells that the active tab had. */
const SPLIT = { withinMs: 2000, share: 0.8 };

/** This window's tabs: at most one for each session. */
export class Tabs implements vscode.Disposable {
  private readonly leftRunning = new vscode.EventEmitter<SessionState>();
  /** The user closed a tab, and its shell runs on. */
  readonly onDidLeaveRunning = this.leftRunning.event;
  private readonly laidOut = new vscode.EventEmitter<string>();
  /** The tab of this session has been given its size on screen. */
  readonly onDidLayOut = this.laidOut.event;
  readonly placements: Placements;
  private readonly bySession = new Map<string, Tab>();
  /** Tabs that are still open, but only to say why they no longer show their session. */
  private readonly orphans = new Map<string, Tab>();
  private readonly offers = new WeakMap<Tab, Offer>();
  private readonly subscriptions: vscode.Disposable[];
  /** The session that `showBeside` is having the editor ask the profile for. */
  private splitting: string | undefined;

  constructor(
    private readonly sessions: Sessions,
    private readonly capabilities: Capabilities,
    private readonly context: vscode.ExtensionContext,
  ) {
    this.placements = new Placements(sessions);
    this.subscriptions = [
      this.leftRunning,
      this.laidOut,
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

  /**
   * The session in the active terminal, if that is known to be on show and not behind a closed panel. No API says
   * whether the panel is open, but only a tab on show can have the focus. With `mayFocus`, the tab is offered it first.
   */
  async visibleId({ mayFocus = false } = {}): Promise<string | undefined> {
    const tab = this.bySession.get(this.activeId ?? '');
    if (!tab) return undefined;
    const editor = vscode.window.tabGroups.activeTabGroup.activeTab;
    if (editor?.input instanceof vscode.TabInputTerminal && tab.name.mayShow(editor.label)) return tab.sessionId;
    // Unlike the commands that are meant to focus the active terminal, this one does so without opening the panel.
    if (mayFocus) await vscode.commands.executeCommand('workbench.action.terminal.hideFind');
    return (await tab.hasFocus()) ? tab.sessionId : undefined;
  }

  /** Whether the session's tab is known to be visible now. Asking does not move the focus. */
  async isInSight(id: string): Promise<boolean> {
    return (await this.visibleId()) === id;
  }

  async hasFocus(id: string): Promise<boolean> {
    return (await this.bySession.get(id)?.hasFocus()) ?? false;
  }

  has(id: string): boolean {
    return this.bySession.get(id)?.isClosing === false;
  }

  /** The most recently detached of the folder's live sessions that `matches`. */
  lastDetachedIn(folder: Folder, matches: (state: SessionState) => boolean = () => true): SessionState | undefined {
    const detached = this.sessions.liveAt(folder).filter((state) => !state.tab && !this.has(state.id));
    return detached
      .filter(matches)
      .sort((a, b) => a.detachedAt - b.detachedAt)
      .at(-1);
  }

  /** The size that a new tab would probably have. */
  likelySize(): Partial<Size> {
    return this.context.workspaceState.get<Size>('tabSize') ?? {};
  }

  /** Starts a session at the size that its tab is likely to have. */
  start(folder: Folder, options: OpenOptions = {}): Promise<SessionState> {
    return this.sessions.open(folder, { size: this.likelySize(), ...options });
  }

  /** Reveals the session's tab, making one at `location` if it has none. Resolves once the session is showing. */
  async show(id: string, options: { location?: Location; preserveFocus?: boolean } = {}): Promise<void> {
    this.placements.wantedInFront = undefined;
    if (!this.reveal(id, options.preserveFocus)) this.add(id, options.location).show(options.preserveFocus);
    await this.whenShowing(id);
  }

  /** Reveals the session's tab. Returns false if it has none, or one on its way out. */
  reveal(id: string, preserveFocus?: boolean): boolean {
    if (!this.has(id)) return false;
    try {
      this.bySession.get(id)?.terminal?.show(preserveFocus);
      return true;
    } catch {
      // It has been disposed of, which the editor reports only some messages later.
      return false;
    }
  }

  /** Makes a tab for the session, and neither reveals it nor opens the panel. */
  add(id: string, location: Location): vscode.Terminal {
    const tab = this.create(id);
    tab.terminal = vscode.window.createTerminal({ ...this.optionsOf(tab), location });
    return tab.terminal;
  }

  async whenShowing(id: string): Promise<void> {
    await this.bySession.get(id)?.ready;
  }

  /**
   * Shows a session split from another's tab. The editor ignores a `parentTerminal` location once the parent has
   * opened, so this has the editor split with our profile, and the profile takes the session from `takeSplit`.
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

  /** Describes a tab for the editor to make, on behalf of the profile. */
  offer(id: string): vscode.TerminalProfile {
    this.placements.wantedInFront = undefined;
    const active = this.sessions.find(this.activeId ?? '');
    const tab = this.create(id);
    this.offers.set(tab, { parent: active && { id: active.id, cells: cellsOf(active) }, time: performance.now() });
    return new vscode.TerminalProfile(keepingSplitParent(this.optionsOf(tab)));
  }

  noticeRenames(): void {
    for (const tab of this.all()) tab.name.noticeRename();
  }

  /** Picks up what the editor changes without an event: a tab's name, its size, and where it is. */
  review(): void {
    for (const tab of this.all()) tab.review();
    this.placements.record(this.all());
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
      handleSize: (size) => this.handleSize(tab, size),
      handleOrphaned: () => this.forget(tab) && this.orphans.set(id, tab),
    });
    this.bySession.set(id, tab);
    return tab;
  }

  private optionsOf(tab: Tab): TabOptions {
    const { nonce, icon, color } = this.sessions.get(tab.sessionId);
    return {
      name: tab.name.atCreation,
      pty: tab,
      iconPath: new vscode.ThemeIcon(icon ?? 'terminal'),
      color: color ? new vscode.ThemeColor(color) : undefined,
      shellIntegrationNonce: nonce,
      hideFromUser: true,
    };
  }

  /** Returns whether the tab was still its session's. */
  private forget(tab: Tab): boolean {
    return this.bySession.get(tab.sessionId) === tab && this.bySession.delete(tab.sessionId);
  }

  private handleEvent(event: SessionEvent): void {
    const tab = this.bySession.get(event.type === 'changed' ? event.state.id : event.id);
    tab?.handleEvent(event);
    if (tab && event.type === 'removed') this.forget(tab);
    if (tab && event.type === 'changed') this.placements.record(this.all());
  }

  private handleSize(tab: Tab, size: Size): void {
    inBackground(this.context.workspaceState.update('tabSize', size));
    const { parent, time = 0 } = this.offers.get(tab) ?? {};
    if (parent && performance.now() - time < SPLIT.withinMs && cellsOf(size) <= SPLIT.share * parent.cells) {
      this.placements.panel.add(tab.sessionId, parent.id);
    }
    // A split that is revealed beside this tab may get no size from the editor.
    this.review();
    this.laidOut.fire(tab.sessionId);
  }

  private handleOpen(terminal: vscode.Terminal): void {
    const tab = tabIn(terminal);
    if (!tab) return;
    tab.terminal = terminal;
    // The editor does not always reveal a tab that it asked the profile for.
    if (this.offers.has(tab)) terminal.show();
    // Not before now: the panel closes with its last tab.
    this.orphans.get(tab.sessionId)?.dismiss();
    this.review();
  }

  private handleClose(terminal: vscode.Terminal): void {
    // A tab that closes with its window keeps its placement, to come back there.
    const isWindowClosing = terminal.exitStatus?.reason === vscode.TerminalExitReason.Shutdown;
    if (isWindowClosing) this.placements.stop();
    const tab = tabIn(terminal);
    if (!tab) return;
    tab.close();
    if (this.orphans.get(tab.sessionId) === tab) this.orphans.delete(tab.sessionId);
    const state = this.sessions.find(tab.sessionId);
    if (!this.forget(tab) || !state || isWindowClosing) return;
    if (this.sessions.isKept(state.id)) inBackground(this.sessions.place(state.id, null));
    this.placements.record(this.all());
    if (!state.exit) this.leftRunning.fire(state);
  }

  private handleActiveChange(): void {
    const id = this.activeId;
    inBackground(vscode.commands.executeCommand('setContext', TAB_ACTIVE_CONTEXT, id !== undefined));
    if (vscode.window.activeTerminal) this.placements.noteActive(id);
    if (id && this.sessions.find(id)?.hasUnseenResult) inBackground(this.sessions.markSeen(id));
    this.review();
  }
}

function cellsOf({ columns, rows }: Size): number {
  return columns * rows;
}

function tabIn(terminal: vscode.Terminal): Tab | undefined {
  const { pty } = terminal.creationOptions as Partial<vscode.ExtensionTerminalOptions>;
  return pty instanceof Tab ? pty : undefined;
}

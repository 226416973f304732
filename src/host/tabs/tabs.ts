import * as vscode from 'vscode';
import type { Size } from '../../core/base/size';
import type { SessionEvent, SessionState } from '../../core/session/backend';
import type { Capabilities } from '../editor/capabilities';
import { activate } from '../editor/round-trip';
import { keepingSplitParent } from '../editor/split-race';
import { PROFILE_ID, PROFILE_TITLE, TAB_ACTIVE_CONTEXT } from '../ids';
import { inBackground } from '../log';
import type { Folder } from '../sessions/folders';
import type { OpenOptions, Sessions } from '../sessions/sessions';
import { EditorArea } from './editor-area';
import { Placements } from './placements';
import { Previews } from './previews';
import { isActiveTabShown, isInSight } from './sight';
import { SplitGuess } from './split-guess';
import { StartingSize } from './starting-size';
import { Tab } from './tab';
import { tabIn, TabIndex } from './tab-index';
import { isCommandLineToken } from './tab-machine';

/** Until any tab has been laid out: about that of the panel on a laptop, with the side bar open. */
const TYPICAL_SIZE = { columns: 120 };

/** The editor's Rename raises no event, so the tabs' names are compared this often. That takes no message to the editor. */
const RENAME_CHECK_MS = 250;

export interface ShowOptions {
  /** Where to make the tab, if the session has none. */
  location?: vscode.ExtensionTerminalOptions['location'];
  preserveFocus?: boolean;
  /** A tab that is made for this replaces the last such tab, unless the user has typed in that. */
  isPreview?: boolean;
}

/** Opens and closes this window's tabs, and passes the editor's and the sessions' events on to them. */
export class Tabs implements vscode.Disposable {
  private readonly leftRunning = new vscode.EventEmitter<SessionState>();
  /** The user closed a tab, and its shell runs on. */
  readonly onDidLeaveRunning = this.leftRunning.event;
  private readonly laidOut = new vscode.EventEmitter<string>();
  /** The tab of this session has been given its size on screen. */
  readonly onDidLayOut = this.laidOut.event;
  readonly placements: Placements;
  private readonly index = new TabIndex();
  private readonly editorArea = new EditorArea(this.index);
  private readonly previews = new Previews<Tab>((tab) => this.closeSilently(tab));
  private readonly startingSize: StartingSize;
  /** The tabs that the editor asked the profile for. */
  private readonly offers = new WeakMap<Tab, SplitGuess>();
  private readonly subscriptions: vscode.Disposable[];
  /** The session that `showBeside` is having the editor ask the profile for. */
  private splitting: string | undefined;
  /** Set while there are tabs. */
  private renameCheck: NodeJS.Timeout | undefined;

  constructor(
    private readonly sessions: Sessions,
    private readonly capabilities: Capabilities,
    private readonly context: vscode.ExtensionContext,
  ) {
    this.placements = new Placements(sessions, this.index, this.editorArea);
    this.startingSize = new StartingSize([context.workspaceState, context.globalState]);
    this.subscriptions = [
      this.leftRunning,
      this.laidOut,
      sessions.onEvent((event) => this.handleEvent(event)),
      capabilities.onDidOutdate(() => this.index.all().some((tab) => tab.resurvey())),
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
    return this.index.active?.sessionId;
  }

  /** The size of the last tab that was not a split, also from before a reload. Nothing if there has never been one. */
  get lastSize(): Size | undefined {
    return this.startingSize.value;
  }

  /** The size for a session that starts without a tab. */
  likelySize(): Partial<Size> {
    return this.lastSize ?? TYPICAL_SIZE;
  }

  has(id: string): boolean {
    return this.index.get(id)?.isClosing === false;
  }

  /** The session in the active terminal, if that is known to be on show. `mayFocus` allows moving the focus to tell. */
  async visibleId({ mayFocus = false } = {}): Promise<string | undefined> {
    const tab = this.index.active;
    return tab && (await isActiveTabShown(tab, this.editorArea, mayFocus)) ? tab.sessionId : undefined;
  }

  /** Whether the session's tab is known to be visible now. Asking does not move the focus. */
  async isInSight(id: string): Promise<boolean> {
    const tab = this.index.get(id);
    return tab !== undefined && isInSight(tab, this.editorArea);
  }

  async hasFocus(id: string): Promise<boolean> {
    return (await this.index.get(id)?.hasFocus()) ?? false;
  }

  /** The most recently detached of the folder's live sessions that `matches`. */
  lastDetachedIn(folder: Folder, matches: (state: SessionState) => boolean = () => true): SessionState | undefined {
    const detached = this.sessions.liveAt(folder).filter((state) => !state.tab && !this.has(state.id));
    return detached
      .filter(matches)
      .sort((a, b) => a.detachedAt - b.detachedAt)
      .at(-1);
  }

  /** Starts a session that is about to get a tab. At that tab's size, its first prompt need not be drawn twice. */
  start(folder: Folder, options: OpenOptions = {}): Promise<SessionState> {
    return this.sessions.open(folder, { size: this.lastSize, ...options });
  }

  /** Reveals the session's tab, making one if it has none. Resolves once the session is showing. */
  async show(id: string, { location, preserveFocus, isPreview }: ShowOptions = {}): Promise<void> {
    this.placements.wantedInFront = undefined;
    const isNew = !this.reveal(id, preserveFocus);
    if (isNew) this.add(id, location).show(preserveFocus);
    const tab = this.index.get(id);
    if (tab && isPreview) this.previews.handleClick(tab, isNew);
    else if (tab) this.previews.keep(tab);
    await tab?.ready;
  }

  /** Reveals the session's tab. Returns false if it has none, or one on its way out. */
  reveal(id: string, preserveFocus?: boolean): boolean {
    if (!this.has(id)) return false;
    try {
      this.index.get(id)?.terminal?.show(preserveFocus);
      return true;
    } catch {
      // The terminal has been disposed of, which the editor reports only some messages later.
      return false;
    }
  }

  /** Makes a tab for the session, and neither reveals it nor opens the panel. */
  add(id: string, location: ShowOptions['location']): vscode.Terminal {
    const tab = this.create(id);
    const terminal = vscode.window.createTerminal({ ...tab.terminalOptions(), location });
    tab.adopt(terminal);
    return terminal;
  }

  async whenShowing(id: string): Promise<void> {
    await this.index.get(id)?.ready;
  }

  /**
   * Shows a session as a split of another session's tab, or of any terminal. The editor ignores a `parentTerminal`
   * location once the parent has opened, so this has the editor split with our profile, which calls `takeSplit`.
   */
  async showBeside(id: string, parent: string | vscode.Terminal): Promise<void> {
    const parentId = typeof parent === 'string' ? parent : tabIn(parent)?.sessionId;
    // The parent may have been ended to make room for this session.
    const isParentGone = typeof parent === 'string' ? !this.sessions.find(parent) : parent.exitStatus !== undefined;
    if (isParentGone || parentId === id) return this.show(id);
    if (typeof parent === 'string') await this.show(parent);
    else await activate(parent);
    this.splitting = id;
    try {
      const config = { extensionIdentifier: this.context.extension.id, id: PROFILE_ID, title: PROFILE_TITLE };
      await vscode.commands.executeCommand('workbench.action.terminal.split', { config });
    } finally {
      this.splitting = undefined;
      await this.show(id);
    }
  }

  /** The session that `showBeside` wants in the tab that the profile is being asked for. */
  takeSplit(): string | undefined {
    const id = this.splitting;
    this.splitting = undefined;
    return id;
  }

  /** Describes a tab for the editor to make, on behalf of the profile. */
  offer(id: string): vscode.TerminalProfile {
    this.placements.wantedInFront = undefined;
    const active = this.index.active;
    // A preview that the user splits is one that they are working with.
    if (active) this.previews.keep(active);
    const tab = this.create(id);
    this.offers.set(tab, new SplitGuess(active && this.sessions.find(active.sessionId)));
    // The terminal is listed as soon as the profile has answered, which is before other extensions hear of it.
    setImmediate(() => vscode.window.terminals.forEach((terminal) => tabIn(terminal) === tab && tab.adopt(terminal)));
    return new vscode.TerminalProfile(keepingSplitParent(tab.terminalOptions()));
  }

  noticeRenames(): void {
    for (const tab of this.index.all()) tab.name.noticeRename();
  }

  /** Picks up what the editor changes without an event: a tab's name, its size, and where it is. */
  review(): void {
    for (const tab of this.index.all()) tab.review();
    this.placements.record();
  }

  dispose(): void {
    clearTimeout(this.renameCheck);
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private create(id: string): Tab {
    const tab: Tab = new Tab(id, this.sessions, this.capabilities, {
      handleSize: (size) => this.handleSize(tab, size),
      handleTyping: () => this.previews.keep(tab),
      handleOrphaned: () => this.index.makeOrphan(tab),
      handleReclaimed: () => this.index.add(tab),
    });
    this.index.add(tab);
    return tab;
  }

  /** Closes a tab without `onDidLeaveRunning`, which is for tabs that the user closes. */
  private closeSilently(tab: Tab): void {
    if (this.index.remove(tab)) this.placements.forget(tab.sessionId);
    tab.dismiss();
  }

  private handleEvent(event: SessionEvent): void {
    const id = event.type === 'changed' ? event.state.id : event.id;
    const tab = this.index.get(id);
    (tab ?? this.index.orphanOf(id))?.handleEvent(event);
    if (tab && event.type === 'removed') this.index.remove(tab);
    if (tab && event.type === 'changed') this.placements.record();
  }

  private handleSize(tab: Tab, size: Size): void {
    const { panel } = this.placements;
    const parent = this.offers.get(tab)?.parentAt(size);
    // The parent of a split may have reported its half size already, so the size that it had before is put back.
    if (parent && !panel.isSplit(parent.id)) this.startingSize.note(parent);
    if (parent) panel.add(tab.sessionId, parent.id);
    else if (!panel.isSplit(tab.sessionId)) this.startingSize.note(size);
    // A split that is revealed beside this tab may get no size from the editor.
    this.review();
    this.laidOut.fire(tab.sessionId);
  }

  private handleOpen(terminal: vscode.Terminal): void {
    const tab = tabIn(terminal);
    if (!tab) return;
    tab.adopt(terminal);
    tab.hasOpened = true;
    this.watchRenames();
    // The editor does not always reveal a tab that it asked the profile for.
    if (this.offers.has(tab)) terminal.show();
    // The tabs that this one replaces stay until now, because the panel closes with its last tab.
    this.index.orphanOf(tab.sessionId)?.dismiss();
    this.previews.closeReplaced();
    this.review();
  }

  private watchRenames(): void {
    clearTimeout(this.renameCheck);
    this.noticeRenames();
    if (vscode.window.terminals.some(tabIn)) this.renameCheck = setTimeout(() => this.watchRenames(), RENAME_CHECK_MS);
  }

  private handleClose(terminal: vscode.Terminal): void {
    // A tab that closes with its window keeps its placement, to come back there.
    const isWindowClosing = terminal.exitStatus?.reason === vscode.TerminalExitReason.Shutdown;
    if (isWindowClosing) this.placements.stop();
    const tab = tabIn(terminal);
    if (!tab) return;
    tab.dispose();
    this.previews.keep(tab);
    const [wasOrphan, wasCurrent] = [this.index.removeOrphan(tab), this.index.remove(tab)];
    const state = this.sessions.find(tab.sessionId);
    if (!state || isWindowClosing) return;
    // Another window records its own placement for a session that it takes. The command-line client records none.
    const isInNoWindow = !this.has(state.id) && (!state.tab || isCommandLineToken(state.tab));
    if (wasCurrent || (wasOrphan && isInNoWindow)) this.placements.forget(state.id);
    if (wasCurrent && !state.exit) this.leftRunning.fire(state);
  }

  private handleActiveChange(): void {
    const id = this.activeId;
    inBackground(vscode.commands.executeCommand('setContext', TAB_ACTIVE_CONTEXT, id !== undefined));
    if (vscode.window.activeTerminal) this.placements.noteActive(id);
    if (id && this.sessions.find(id)?.hasUnseenResult) inBackground(this.sessions.markSeen(id));
    this.review();
  }
}

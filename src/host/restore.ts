import * as vscode from 'vscode';
import type { SessionState } from '../core/home';
import { PROFILE_TITLE } from './ids';
import { inBackground } from './log';
import type { Sessions } from './sessions';
import { PLATFORM_KEY, terminalSetting } from './settings';
import type { Tabs } from './tabs';

/** The window before this one may take a moment to let go of its tabs. */
const HANDOVER_MS = 10_000;
/** A tab that its user closes is detached first, and gives up its place a moment later. */
const CLOSING_MS = 300;
/** An editor that starts with its panel open asks the default profile for a tab about this soon. */
const PROFILE_WAIT_MS = 1500;

/** Brings back the tabs that kept sessions had when their window went away. */
export class Restorer implements vscode.Disposable {
  private readonly listening: vscode.Disposable;
  private readonly timers: NodeJS.Timeout[] = [];
  private readonly restored = new Set<string>();
  private awaitsProfile = terminalSetting(`defaultProfile.${PLATFORM_KEY}`) === PROFILE_TITLE;

  constructor(
    private readonly sessions: Sessions,
    private readonly tabs: Tabs,
  ) {
    this.listening = sessions.onEvent((event) => event.type === 'changed' && this.handleChange(event.state));
    this.timers.push(
      setTimeout(() => this.listening.dispose(), HANDOVER_MS),
      setTimeout(() => this.stopAwaitingProfile(), PROFILE_WAIT_MS),
    );
    this.restore();
  }

  /** The session that the editor's request at start-up should get, instead of one more. */
  claimForProfile(): SessionState | undefined {
    if (!this.awaitsProfile) return undefined;
    const state = this.wanted().find(({ placement }) => placement?.column === undefined);
    if (state) this.claim(state);
    // After the editor has made that tab, so that they come back in order.
    this.timers.push(setTimeout(() => this.stopAwaitingProfile(), 0));
    return state;
  }

  dispose(): void {
    this.listening.dispose();
    this.timers.forEach(clearTimeout);
  }

  private handleChange({ id, placement, tab }: SessionState): void {
    if (this.tabs.has(id)) this.restored.add(id);
    else if (placement && !tab) this.timers.push(setTimeout(() => this.restore(), CLOSING_MS));
  }

  private wanted(): SessionState[] {
    const isWanted = ({ id, placement, tab, exit }: SessionState): boolean =>
      placement !== undefined && !tab && exit?.exitCode !== 0 && !this.tabs.has(id) && !this.restored.has(id);
    return this.sessions.list().filter(isWanted);
  }

  private stopAwaitingProfile(): void {
    this.awaitsProfile = false;
    this.restore();
  }

  private restore(): void {
    for (const state of this.wanted()) {
      const viewColumn = state.placement?.column;
      if (viewColumn === undefined && this.awaitsProfile) continue;
      this.claim(state);
      const location = viewColumn === undefined ? vscode.TerminalLocation.Panel : { viewColumn, preserveFocus: true };
      inBackground(this.tabs.show(state.id, { location, preserveFocus: true }));
    }
  }

  /** When only the extension host restarts, its old tabs stay on screen, dead. */
  private claim({ id, placement }: SessionState): void {
    this.restored.add(id);
    inBackground(closeDeadTab(placement?.label));
  }
}

const closing = new WeakSet<vscode.Terminal>();

async function closeDeadTab(label: string | undefined): Promise<void> {
  for (const terminal of vscode.window.terminals) {
    // A Pseudoterminal has no process, and one of this extension host's would have its `pty`.
    if (terminal.name !== label || 'pty' in terminal.creationOptions) continue;
    if ((await terminal.processId) !== -1 || closing.has(terminal)) continue;
    closing.add(terminal);
    return terminal.dispose();
  }
}

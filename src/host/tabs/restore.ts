import * as vscode from 'vscode';
import type { SessionState } from '../../core/session/backend';
import { PROFILE_TITLE } from '../ids';
import { inBackground } from '../log';
import type { Sessions } from '../sessions/sessions';
import { PLATFORM_KEY, terminalSetting } from '../sessions/settings';
import type { Tabs } from './tabs';

/** The window before this one may take a moment to let go of its tabs. */
const HANDOVER_MS = 10_000;
/** A tab that its user closes is detached first, and gives up its place a moment later. */
const CLOSING_MS = 300;
/** An editor that starts with its panel open asks the default profile for a tab this soon after finding its shells. */
const PROFILE_WAIT_MS = 1500;
/** The editor itself waits no longer for that. */
const FINDING_SHELLS_MS = 20_000;

/** Brings back the tabs that kept sessions had when their window went away. */
export class Restorer implements vscode.Disposable {
  private readonly listening: vscode.Disposable;
  private readonly timers: NodeJS.Timeout[] = [];
  private readonly restored = new Set<string>();
  private readonly findingShells: vscode.Disposable;
  /** The editor may yet make its own request at start-up. */
  private expectsRequest = terminalSetting(`defaultProfile.${PLATFORM_KEY}`) === PROFILE_TITLE;
  /** The panel's tabs are held back, so that the first can be the answer. */
  private awaitsProfile = this.expectsRequest;

  constructor(
    private readonly sessions: Sessions,
    private readonly tabs: Tabs,
  ) {
    this.listening = sessions.onEvent((event) => event.type === 'changed' && this.handleChange(event.state));
    this.timers.push(setTimeout(() => this.listening.dispose(), HANDOVER_MS));
    const stopAwaitingIn = (ms: number): unknown => this.timers.push(setTimeout(() => this.stopAwaitingProfile(), ms));
    // `env.shell` is empty until the editor has found its shells, which its request waits for too.
    stopAwaitingIn(vscode.env.shell ? PROFILE_WAIT_MS : FINDING_SHELLS_MS);
    this.findingShells = vscode.env.onDidChangeShell(() => stopAwaitingIn(PROFILE_WAIT_MS));
    void this.restore();
  }

  /** The session that the editor's request at start-up should get, instead of one more. */
  claimForProfile(): SessionState | undefined {
    if (!this.awaitsProfile) return undefined;
    this.expectsRequest = false;
    const state = this.wanted().find(({ placement }) => placement?.column === undefined);
    if (state) this.claim(state);
    // After the editor has made that tab, so that they come back in order.
    this.timers.push(setTimeout(() => this.stopAwaitingProfile(), 0));
    return state;
  }

  /** Whether this is the editor's request at start-up after all, which the tabs now coming back make needless. */
  takeLateRequest(): boolean {
    const isLate = this.expectsRequest;
    this.expectsRequest = false;
    return isLate;
  }

  dispose(): void {
    this.findingShells.dispose();
    this.listening.dispose();
    this.timers.forEach(clearTimeout);
  }

  private handleChange({ id, placement, tab }: SessionState): void {
    if (this.tabs.has(id)) this.restored.add(id);
    else if (placement && !tab) this.timers.push(setTimeout(() => void this.restore(), CLOSING_MS));
  }

  private wanted(): SessionState[] {
    const isWanted = ({ id, placement, tab, exit }: SessionState): boolean =>
      placement !== undefined && !tab && exit?.exitCode !== 0 && !this.tabs.has(id) && !this.restored.has(id);
    return this.sessions.list().filter(isWanted);
  }

  private stopAwaitingProfile(): void {
    if (!this.awaitsProfile) return;
    this.awaitsProfile = false;
    this.findingShells.dispose();
    // The editor does not ask once it has a tab, and a request already on its way arrives before that tab has painted.
    void this.restore().then(() => (this.expectsRequest = false));
  }

  /** Resolves once the tabs are showing. */
  private async restore(): Promise<void> {
    const shown: Promise<void>[] = [];
    for (const state of this.wanted()) {
      const viewColumn = state.placement?.column;
      if (viewColumn === undefined && this.awaitsProfile) continue;
      this.claim(state);
      const location = viewColumn === undefined ? vscode.TerminalLocation.Panel : { viewColumn, preserveFocus: true };
      shown.push(this.tabs.show(state.id, { location, preserveFocus: true }));
    }
    shown.forEach(inBackground);
    await Promise.allSettled(shown);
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

import * as vscode from 'vscode';
import { Tab } from './tab';

/** Finds this window's tabs. A session has at most one. */
export class TabIndex {
  private readonly bySession = new Map<string, Tab>();
  /** Tabs that are still open, but only to say why they no longer show their session. */
  private readonly orphans = new Map<string, Tab>();

  /** The tab that is the editor's active terminal. */
  get active(): Tab | undefined {
    return this.all().find((tab) => tab.terminal && tab.terminal === vscode.window.activeTerminal);
  }

  /** Oldest first, without orphans. */
  all(): Tab[] {
    return [...this.bySession.values()];
  }

  get(id: string): Tab | undefined {
    return this.bySession.get(id);
  }

  orphanOf(id: string): Tab | undefined {
    return this.orphans.get(id);
  }

  /** Makes `tab` its session's, and closes the one that was. */
  add(tab: Tab): void {
    this.get(tab.sessionId)?.dismiss();
    this.removeOrphan(tab);
    this.bySession.set(tab.sessionId, tab);
  }

  /** Returns whether the tab was still its session's. */
  remove(tab: Tab): boolean {
    return this.get(tab.sessionId) === tab && this.bySession.delete(tab.sessionId);
  }

  makeOrphan(tab: Tab): void {
    if (this.remove(tab)) this.orphans.set(tab.sessionId, tab);
  }

  /** Returns whether the tab was an orphan. */
  removeOrphan(tab: Tab): boolean {
    return this.orphanOf(tab.sessionId) === tab && this.orphans.delete(tab.sessionId);
  }
}

/** Nothing for a built-in terminal, or one of another extension. */
export function tabIn(terminal: vscode.Terminal): Tab | undefined {
  const { pty } = terminal.creationOptions as Partial<vscode.ExtensionTerminalOptions>;
  return pty instanceof Tab ? pty : undefined;
}

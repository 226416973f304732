import * as vscode from 'vscode';
import type { Placement } from '../../core/session/backend';
import { inBackground } from '../log';
import type { Sessions } from '../sessions/sessions';
import { PanelLayout } from './panel-layout';
import type { Tab } from './tab';

const FIELDS = ['column', 'label', 'order', 'group', 'isActive'] as const;

/** Tells the keeper where each kept session's tab is, so that the next window can put it back there. */
export class Placements {
  readonly panel = new PanelLayout();
  /** The sessions whose tabs have been active, the latest last. `undefined` stands for a terminal that is not ours. */
  private recentlyActive: (string | undefined)[] = [];
  private pauses = 0;
  /** The session whose tab is to come to the front of the panel, once the panel is open. */
  wantedInFront: string | undefined;

  constructor(private readonly sessions: Sessions) {}

  /** The session whose tab is in front in the panel, unless another terminal is. */
  private get frontOfPanel(): string | undefined {
    return this.wantedInFront ?? this.recentlyActive.filter((id) => id === undefined || this.panel.has(id)).at(-1);
  }

  noteActive(id: string | undefined): void {
    const others = this.recentlyActive.filter((other) => other !== id && (!other || this.sessions.find(other)));
    this.recentlyActive = [...others, id];
  }

  /** Records nothing from now on. A window that closes takes its tabs away one by one. */
  stop(): void {
    this.pauses++;
  }

  /** Records nothing while tabs are on their way to their places. */
  async whilePaused(work: () => Promise<void>): Promise<void> {
    this.pauses++;
    await work().finally(() => this.pauses--);
  }

  /** `tabs` are all of this window's, oldest first. */
  record(tabs: Tab[]): void {
    // A tab that is closing may be the first sign that the window is.
    if (this.pauses > 0 || tabs.some((tab) => tab.isClosing)) return;
    const kept = tabs.filter((tab) => this.sessions.isKept(tab.sessionId));
    const editors = this.editorsOf(kept);
    const inPanel = kept.filter((tab) => !editors.has(tab)).map((tab) => tab.sessionId);
    this.panel.keepOnly((id) => inPanel.includes(id));
    for (const id of inPanel) if (!this.panel.has(id)) this.panel.add(id);

    for (const tab of kept.filter(({ isAttached }) => isAttached)) {
      const { id, placement: before } = this.sessions.get(tab.sessionId);
      const placement = this.placementOf(tab, editors.get(tab));
      const hasMoved = FIELDS.some((field) => placement[field] !== before?.[field]);
      if (hasMoved) inBackground(this.sessions.place(id, placement));
    }
  }

  private placementOf({ sessionId, name: { label } }: Tab, editor: vscode.Tab | undefined): Placement {
    if (!editor) return { label, isActive: sessionId === this.frontOfPanel, ...this.panel.positionOf(sessionId) };
    const { group, isActive } = editor;
    return { label, isActive, column: group.viewColumn, order: group.tabs.indexOf(editor) };
  }

  /** The API does not say where a terminal is, so the editor area's terminals are matched to tabs by their labels. */
  private editorsOf(tabs: Tab[]): Map<Tab, vscode.Tab> {
    const editors = new Map<Tab, vscode.Tab>();
    if (tabs.length === 0) return editors;
    const unmatched = vscode.window.tabGroups.all
      .flatMap((group) => group.tabs)
      .filter((editor) => editor.input instanceof vscode.TabInputTerminal);
    const before = (tab: Tab): Placement | undefined => this.sessions.get(tab.sessionId).placement;
    // Among tabs with one label, those that were in the editor area choose first, and then the active one.
    const wereEditors = tabs
      .filter((tab) => before(tab)?.column !== undefined)
      .sort((a, b) => (before(a)?.order ?? 0) - (before(b)?.order ?? 0));
    const active = tabs.filter((tab) => tab.sessionId === this.recentlyActive.at(-1));
    for (const tab of new Set([...wereEditors, ...active, ...tabs])) {
      const matches = unmatched.filter((editor) => tab.name.mayShow(editor.label));
      const editor = matches.find((match) => match.group.viewColumn === before(tab)?.column) ?? matches.at(0);
      if (!editor) continue;
      unmatched.splice(unmatched.indexOf(editor), 1);
      editors.set(tab, editor);
    }
    return editors;
  }
}

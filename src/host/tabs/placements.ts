import * as vscode from 'vscode';
import type { Placement } from '../../core/session/backend';
import { inBackground } from '../log';
import type { Sessions } from '../sessions/sessions';
import type { EditorArea } from './editor-area';
import { PanelLayout } from './panel-layout';
import type { Tab } from './tab';
import type { TabIndex } from './tab-index';

const FIELDS = ['column', 'label', 'order', 'group', 'isActive'] as const;

/** Tells the keeper where each kept session's tab is, so that the next window can put it back there. */
export class Placements {
  readonly panel = new PanelLayout();
  /** The sessions whose tabs have been active, the latest last. `undefined` stands for a terminal that is not ours. */
  private recentlyActive: (string | undefined)[] = [];
  private pauses = 0;
  /** The session whose tab is to come to the front of the panel, once the panel is open. */
  wantedInFront: string | undefined;

  constructor(
    private readonly sessions: Sessions,
    private readonly index: TabIndex,
    private readonly editorArea: EditorArea,
  ) {}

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

  /** The session's tab has been closed, and must not come back with the next window. */
  forget(id: string): void {
    if (this.sessions.isKept(id)) inBackground(this.sessions.place(id, null));
    this.record();
  }

  record(): void {
    const tabs = this.index.all();
    // A tab that is closing may be the first sign that the window is.
    if (this.pauses > 0 || tabs.some((tab) => tab.isClosing)) return;
    const kept = tabs.filter((tab) => this.sessions.isKept(tab.sessionId));
    if (kept.length > 0 && !this.editorArea.isIdentified) {
      return inBackground(this.editorArea.identify().then(() => this.record()));
    }
    const inPanel = tabs.filter((tab) => !this.editorArea.editorOf(tab)).map((tab) => tab.sessionId);
    this.panel.keepOnly((id) => inPanel.includes(id));
    for (const id of inPanel) if (!this.panel.has(id)) this.panel.add(id);

    for (const tab of kept.filter(({ isAttached }) => isAttached)) {
      const { id, placement: before } = this.sessions.get(tab.sessionId);
      const placement = this.placementOf(tab, this.editorArea.editorOf(tab));
      const hasMoved = FIELDS.some((field) => placement[field] !== before?.[field]);
      if (hasMoved) inBackground(this.sessions.place(id, placement));
    }
  }

  private placementOf({ sessionId, name: { label } }: Tab, editor: vscode.Tab | undefined): Placement {
    if (!editor) return { label, isActive: sessionId === this.frontOfPanel, ...this.panel.positionOf(sessionId) };
    const { group, isActive } = editor;
    return { label, isActive, column: group.viewColumn, order: group.tabs.indexOf(editor) };
  }
}

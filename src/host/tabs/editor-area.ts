// The API lists the editor area's terminals by their labels alone (1.96 to 1.139), and many terminals are called
// "bash". So when a terminal appears there, each tab with that label adds an invisible mark of its own to its label
// for a moment. A terminal that shows no mark is not one of ours.

import * as vscode from 'vscode';
import { roundTrip } from '../editor/round-trip';
import type { TabIndex } from './tab-index';
import type { Tab } from './tab';

/** Tells which of this window's tabs are in the editor area, and where. */
export class EditorArea {
  /** `undefined` for a terminal that is not ours. The API makes new objects whenever the editor groups change. */
  private readonly tabs = new WeakMap<vscode.Tab, Tab | undefined>();
  private identifying: Promise<void> | undefined;

  constructor(private readonly index: TabIndex) {}

  /** Whether `editorOf` can be believed now. */
  get isIdentified(): boolean {
    return this.unidentified().length === 0;
  }

  /** The tab's entry in the editor area, as of the last `identify`. */
  editorOf(tab: Tab): vscode.Tab | undefined {
    return terminalEditors().find((editor) => this.tabs.get(editor) === tab);
  }

  async find(tab: Tab): Promise<vscode.Tab | undefined> {
    await this.identify();
    return this.editorOf(tab);
  }

  async identify(): Promise<void> {
    while (!this.isIdentified) await (this.identifying ??= this.mark().finally(() => (this.identifying = undefined)));
  }

  private unidentified(): vscode.Tab[] {
    return terminalEditors().filter((editor) => !this.tabs.has(editor) && this.candidatesFor(editor).length > 0);
  }

  private candidatesFor(editor: vscode.Tab): Tab[] {
    return this.index.all().filter((tab) => tab.terminal && tab.name.mayShow(editor.label));
  }

  private async mark(): Promise<void> {
    const editors = this.unidentified();
    const candidates = [...new Set(editors.flatMap((editor) => this.candidatesFor(editor)))];
    // The editor takes no label from a tab that is still opening.
    await Promise.all(candidates.map((tab) => tab.ready));
    const byLabel = new Map(candidates.map((tab, index) => [tab.name.mark(index + 1), tab]));
    try {
      await roundTrip();
    } finally {
      for (const editor of editors) this.tabs.set(editor, byLabel.get(editor.label));
      for (const tab of candidates) tab.name.unmark();
    }
  }
}

function terminalEditors(): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter((editor) => editor.input instanceof vscode.TabInputTerminal);
}

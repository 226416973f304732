import * as vscode from 'vscode';
import { tabLabelOf } from '../ui/labels';
import { inBackground } from '../log';
import type { Sessions } from '../sessions/sessions';
import { fromLabel } from '../text';

/** Keeps a tab's label and its session's name in step, in both directions. */
export class TabName {
  private readonly changed = new vscode.EventEmitter<string>();
  readonly onDidChange = this.changed.event;
  /** The labels that the editor may still be showing, oldest first. Any other is the user's own. */
  private labels: string[];
  private readonly first: string;
  private renamesUnderWay = 0;
  private isStarting = false;

  constructor(
    private readonly sessionId: string,
    private readonly sessions: Sessions,
    private readonly shown: () => string | undefined,
  ) {
    this.first = tabLabelOf(sessions.get(sessionId));
    this.labels = [this.first];
  }

  get label(): string {
    return this.labels[this.labels.length - 1];
  }

  /** Just after each `open`, the editor puts back the name that the tab was made with. */
  handleOpen(): void {
    if (this.label !== this.first) this.labels.push(this.first);
    this.isStarting = true;
    queueMicrotask(() => {
      this.isStarting = false;
      this.update();
    });
  }

  mayShow(label: string): boolean {
    return this.labels.includes(label);
  }

  /** The editor's Rename raises no event. It shows only in the terminal's name. */
  noticeRename(): void {
    const shown = this.shown();
    if (!shown || !this.sessions.find(this.sessionId)) return;
    if (this.mayShow(shown)) {
      this.labels.splice(0, this.labels.indexOf(shown));
      return;
    }
    this.labels = [shown];
    this.renamesUnderWay++;
    const renamed = this.sessions.rename(this.sessionId, fromLabel(shown));
    inBackground(renamed.finally(() => this.renamesUnderWay--));
  }

  update(): void {
    this.noticeRename();
    const state = this.sessions.find(this.sessionId);
    if (!state || this.isStarting || this.renamesUnderWay > 0 || tabLabelOf(state) === this.label) return;
    this.labels.push(tabLabelOf(state));
    this.changed.fire(this.label);
  }
}

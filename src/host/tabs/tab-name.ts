import * as vscode from 'vscode';
import { signName, withoutSignature } from '../editor/dead-tabs';
import { inBackground } from '../log';
import type { Sessions } from '../sessions/sessions';
import { fromLabel } from '../text';
import { tabLabelOf } from '../sessions/labels';

/** A word joiner, which takes no room. */
const MARK = '\u2060';
const MARKS_AT_END = new RegExp(`${MARK}+$`);

/** Keeps a tab's label and its session's name in step, in both directions. */
export class TabName {
  private readonly changed = new vscode.EventEmitter<string>();
  readonly onDidChange = this.changed.event;
  /** The name to make the terminal with. */
  readonly atCreation: string;
  /** The labels that the editor may still be showing, oldest first. Any other is the user's own. */
  private labels: string[];
  private renamesUnderWay = 0;
  private isOpening = false;
  private isMarked = false;

  /** `shown` gives the name that the editor is showing. */
  constructor(
    private readonly sessionId: string,
    private readonly sessions: Sessions,
    private readonly shown: () => string | undefined,
  ) {
    this.labels = [tabLabelOf(sessions.get(sessionId))];
    this.atCreation = signName(this.label);
  }

  get label(): string {
    return this.labels[this.labels.length - 1];
  }

  /** Just after each `open`, the editor puts back the name that the tab was made with. */
  handleOpen(): void {
    const first = withoutSignature(this.atCreation);
    if (this.label !== first) this.labels.push(first);
    this.isOpening = true;
  }

  /** The editor resets the name before it passes on a tab's first input, so a label that is set after that stays. */
  handleInput(): void {
    if (!this.isOpening) return;
    this.isOpening = false;
    this.update();
  }

  mayShow(label: string): boolean {
    return this.labels.includes(plain(label));
  }

  /** Shows the label with `count` invisible marks after it, until `unmark`. Returns what the editor will then list. */
  mark(count: number): string {
    this.noticeRename();
    this.isMarked = true;
    const marked = this.label + MARK.repeat(count);
    this.changed.fire(marked);
    return marked;
  }

  unmark(): void {
    this.isMarked = false;
    this.noticeRename();
    this.changed.fire(this.label);
    this.update();
  }

  /** The editor's Rename raises no event. It shows only in the terminal's name. */
  noticeRename(): void {
    const shown = plain(this.shown() ?? '');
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
    if (!state || this.isOpening || this.isMarked || this.renamesUnderWay > 0) return;
    const label = tabLabelOf(state);
    if (label === this.label) return;
    this.labels.push(label);
    this.changed.fire(label);
  }
}

function plain(label: string): string {
  return withoutSignature(label).replace(MARKS_AT_END, '');
}

import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { Home, HomeEvent, SessionState } from '../core/home';
import type { Exit } from '../core/pty/pty';
import { CSI } from '../core/screen/sequences';
import type { Size } from '../core/size';
import { messageOf } from './errors';
import { tabLabelOf } from './labels';
import { inBackground } from './log';
import type { Sessions } from './sessions';
import { asText, fromLabel } from './text';
import type { Survey, Traits } from './traits';

/** What the editor reports before it has laid a tab out, and how long the real size takes to follow. */
const FALLBACK_SIZE = { columns: 80, rows: 30 };
const LAYOUT_MS = 250;
/** Undoes what a dead program may have left on, so that the last line shows and Enter is plain Enter. */
const CALM = `${CSI}?2026l${CSI}?1000l${CSI}?1004l${CSI}=0u${CSI}4l${CSI}?7h\x1b(B\x0f${CSI}m`;

export interface TabListener {
  handleSize(size: Size): void;
  /** The tab will never show the session again, and its text says why. */
  handleOrphaned(): void;
}

/** The Pseudoterminal that shows one session. */
export class Tab implements vscode.Pseudoterminal {
  private readonly written = new vscode.EventEmitter<string>();
  private readonly closed = new vscode.EventEmitter<void>();
  private readonly renamed = new vscode.EventEmitter<string>();
  readonly onDidWrite = this.written.event;
  readonly onDidClose = this.closed.event;
  readonly onDidChangeName = this.renamed.event;

  /** Known once the editor has made it. */
  terminal: vscode.Terminal | undefined;
  label: string;
  isAttached = false;
  /** Resolves once the session is attached, or never will be. */
  readonly ready: Promise<void>;
  private markReady = (): void => undefined;
  /** New for each `open`, so that nothing meant for an earlier one is shown. */
  private token: string | undefined;
  private isOpen = false;
  private size: Partial<Size> = {};
  private layoutTimer: NodeJS.Timeout | undefined;
  private survey: Survey | undefined;
  /** The labels that the editor may still be showing, oldest first. Any other is the user's own. */
  private labels: string[];
  private renamesUnderWay = 0;
  /** Why the tab shows nothing more. */
  private farewell: string | undefined;

  constructor(
    readonly sessionId: string,
    private readonly sessions: Sessions,
    private readonly traits: Traits,
    private readonly listener: TabListener,
  ) {
    this.label = tabLabelOf(sessions.get(sessionId));
    this.labels = [this.label];
    this.ready = new Promise((resolve) => (this.markReady = resolve));
  }

  /** "Relaunch Active Terminal" calls this again after `close`. */
  open(size: vscode.TerminalDimensions | undefined): void {
    this.isOpen = true;
    if (!this.sessions.find(this.sessionId)) return this.dismiss();
    this.size = size ?? {};
    // Shrinking the session to the fallback and back would cut up a full-screen program.
    const isReal = size && (size.columns !== FALLBACK_SIZE.columns || size.rows !== FALLBACK_SIZE.rows);
    if (isReal) this.attach();
    else this.layoutTimer = setTimeout(() => this.attach(), LAYOUT_MS);
  }

  /** May come twice. */
  close(): void {
    this.noticeRename();
    clearTimeout(this.layoutTimer);
    const { token } = this;
    this.token = this.farewell = undefined;
    this.isOpen = this.isAttached = false;
    if (token) inBackground(this.home.detach(this.sessionId, token));
    this.markReady();
  }

  setDimensions(size: vscode.TerminalDimensions): void {
    if (size.columns === this.size.columns && size.rows === this.size.rows) return;
    this.size = size;
    if (this.token) {
      this.listener.handleSize(size);
      inBackground(this.home.resize(this.sessionId, size));
    } else if (this.isOpen && !this.farewell) {
      this.attach();
    }
  }

  handleInput(data: string): void {
    if (this.survey?.take(data)) return;
    if (this.farewell && data === '\r') return this.dismiss();
    if (!this.token && this.isOpen && !this.farewell) this.attach();
    if (!this.token) return;
    this.noticeRename();
    this.home.input(this.sessionId, this.token, data).catch((error) => {
      if (this.sessions.find(this.sessionId)) void vscode.window.showErrorMessage(messageOf(error));
    });
  }

  handleEvent(event: HomeEvent): void {
    if (event.type === 'paint') {
      if (event.tab === this.token) this.written.fire(event.data);
    } else if (event.type === 'changed') {
      this.handleState(event.state);
    } else if (event.type === 'exited') {
      if (event.exit.exitCode === 0) this.dismiss();
      else if (this.isAttached) this.sayExited(event.exit);
    } else if (event.type === 'removed' && event.isLost) {
      this.orphan(vscode.l10n.t('The keeper process stopped, and this session was lost with it.'));
    } else if (event.type === 'removed') {
      this.dismiss();
    }
  }

  /** Asks again what a theme or a font has changed. */
  resurvey(): boolean {
    if (this.isAttached) this.ask(false);
    return this.isAttached;
  }

  /** The editor's Rename raises no event. It shows only in the terminal's name. */
  noticeRename(): boolean {
    const shown = this.terminal?.name;
    if (!shown || !this.sessions.find(this.sessionId)) return false;
    if (this.mayShow(shown)) {
      this.labels.splice(0, this.labels.indexOf(shown));
      return false;
    }
    this.labels = [(this.label = shown)];
    this.renamesUnderWay++;
    inBackground(this.home.rename(this.sessionId, fromLabel(shown)).finally(() => this.renamesUnderWay--));
    return true;
  }

  mayShow(label: string): boolean {
    return this.labels.includes(label);
  }

  relabel(): void {
    if (this.noticeRename() || this.renamesUnderWay > 0) return;
    const state = this.sessions.find(this.sessionId);
    const label = state && tabLabelOf(state);
    if (!label || label === this.label || !this.isOpen) return;
    this.labels.push((this.label = label));
    this.renamed.fire(label);
  }

  private get home(): Home {
    return this.sessions.homeOf(this.sessionId);
  }

  private attach(): void {
    clearTimeout(this.layoutTimer);
    const token = (this.token = randomUUID());
    this.ask(true);
    this.home.attach(this.sessionId, token, this.size).then(
      () => this.markReady(),
      () => this.dismiss(),
    );
    const { columns, rows } = this.size;
    if (columns && rows) this.listener.handleSize({ columns, rows });
  }

  private ask(isBlank: boolean): void {
    this.survey = this.traits.survey(isBlank);
    if (this.survey.questions) this.written.fire(this.survey.questions);
  }

  private handleState(state: SessionState): void {
    if (this.token && state.tab === this.token && !this.isAttached) {
      this.isAttached = true;
      if (state.exit) this.sayExited(state.exit);
    } else if (this.isAttached && state.tab !== this.token) {
      return this.orphan(vscode.l10n.t('This session is now attached in another window.'));
    }
    this.relabel();
  }

  private sayExited({ exitCode, signal }: Exit): void {
    this.sayFarewell(
      signal
        ? vscode.l10n.t('The shell was killed by signal {0} (status {1}).', signal, exitCode)
        : vscode.l10n.t('The shell exited with status {0}.', exitCode),
    );
  }

  private orphan(reason: string): void {
    this.token = undefined;
    this.isAttached = false;
    this.listener.handleOrphaned();
    if (this.isOpen) this.sayFarewell(reason);
    else this.dismiss();
  }

  /** A code given to `onDidClose` would dispose of the tab, and its output with it. */
  private sayFarewell(reason: string): void {
    this.farewell = `${reason} ${vscode.l10n.t('Press Enter to close this tab.')}`;
    this.written.fire(`${CALM}\r\n${CSI}7m ${asText(this.farewell)} ${CSI}m${CSI}K\r\n`);
  }

  private dismiss(): void {
    this.markReady();
    if (this.isOpen) this.closed.fire();
    else this.terminal?.dispose();
  }
}

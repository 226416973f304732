import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { ACKNOWLEDGEMENT } from '../../core/feed/feed';
import type { SessionEvent, SessionState } from '../../core/session/backend';
import type { Exit } from '../../core/pty/pty';
import { CSI } from '../../core/screen/sequences';
import { clampSize, sameSize, type Size } from '../../core/base/size';
import { messageOf } from '../errors';
import { inBackground } from '../log';
import type { Sessions } from '../sessions/sessions';
import { TabName } from './tab-name';
import { asText } from '../text';
import type { Survey, Capabilities } from '../editor/capabilities';

/** What the editor reports before it has laid a tab out, and how long the real size takes to follow. */
const FALLBACK_SIZE = { columns: 80, rows: 30 };
const LAYOUT_MS = 250;
/** Long enough for the request for the tab to have left, so that the editor works while we repaint. */
const HEAD_START_MS = 4;
/** A tab normally says that it has painted within this long. One in a hidden browser tab may not. */
const PAINT_MS = 1000;
/** Undoes what a dead program may have left on, so that the last line shows and Enter is plain Enter. */
const CALM = `${CSI}?2026l${CSI}?1000l${CSI}?1004l${CSI}=0u${CSI}4l${CSI}?7h\x1b(B\x0f${CSI}m`;

export interface TabListener {
  handleSize(size: Size): void;
  /** The tab will never show the session again, and its text says why. */
  handleOrphaned(): void;
}

/** One attachment of the session. A new one starts with a repaint, so nothing from an earlier one is shown. */
interface Attachment {
  token: string;
  done: Promise<void>;
  isConfirmed: boolean;
  /** Output kept back until the editor is ready for it. */
  held?: string[];
  /** The last line, which says why there is no more. Enter then closes the tab. */
  farewell?: string;
}

/** The Pseudoterminal that shows one session. */
export class Tab implements vscode.Pseudoterminal {
  private readonly written = new vscode.EventEmitter<string>();
  private readonly closed = new vscode.EventEmitter<void>();
  readonly onDidWrite: vscode.Event<string> = (...listener) => (this.newestReader = this.written.event(...listener));
  readonly onDidClose = this.closed.event;
  readonly onDidChangeName: vscode.Event<string>;
  readonly name: TabName;
  /** Known once the editor has made it. */
  terminal: vscode.Terminal | undefined;
  /** Resolves once the session is showing, or never will be. */
  readonly ready: Promise<void>;
  private markReady = (): void => undefined;
  private attachment: Attachment | undefined;
  private newestReader: vscode.Disposable | undefined;
  private editorsReader: vscode.Disposable | undefined;
  private isOpen = false;
  private isOrphaned = false;
  private isDismissed = false;
  /** The editor has closed it, and has yet to say whether for good or to relaunch it. */
  isClosing = false;
  private size: Partial<Size> = {};
  private timer: NodeJS.Timeout;
  private survey: Survey | undefined;

  constructor(
    readonly sessionId: string,
    private readonly sessions: Sessions,
    private readonly capabilities: Capabilities,
    private readonly listener: TabListener,
  ) {
    this.name = new TabName(sessionId, sessions, () => this.terminal?.name);
    this.onDidChangeName = this.name.onDidChange;
    this.ready = new Promise((resolve) => (this.markReady = resolve));
    // Most tabs come back at the size they left, and then this repaint is ready when the editor is.
    this.timer = setTimeout(() => this.attach(), HEAD_START_MS);
  }

  get isAttached(): boolean {
    return !this.isOrphaned && (this.attachment?.isConfirmed ?? false);
  }

  /** "Relaunch Active Terminal" calls this again after `close`. */
  open(size: vscode.TerminalDimensions | undefined): void {
    // The editor subscribes just before each `open` and never unsubscribes, so it would show all output twice.
    if (this.editorsReader !== this.newestReader) this.editorsReader?.dispose();
    this.editorsReader = this.newestReader;
    clearTimeout(this.timer);
    this.isOpen = true;
    this.isClosing = false;
    if (this.isDismissed || this.isOrphaned || !this.sessions.find(this.sessionId)) return this.dismiss();
    this.name.handleOpen();
    this.size = size ?? {};
    // Shrinking the session to the fallback and back would cut up a full-screen program.
    if (size && !sameSize(size, FALLBACK_SIZE)) this.begin();
    else this.timer = setTimeout(() => this.begin(), LAYOUT_MS);
  }

  /** May come twice. */
  close(): void {
    clearTimeout(this.timer);
    if (!this.isOrphaned) this.name.noticeRename();
    const token = this.attachment?.token;
    this.attachment = undefined;
    this.isOpen = false;
    this.isClosing = true;
    if (token && !this.isOrphaned) inBackground(this.sessions.detach(this.sessionId, token));
    this.markReady();
  }

  setDimensions(size: vscode.TerminalDimensions): void {
    if (size.columns === this.size.columns && size.rows === this.size.rows) return;
    this.size = size;
    if (!this.isOpen || this.isOrphaned) return;
    if (!this.isShowing) return this.begin();
    this.listener.handleSize(size);
    inBackground(this.sessions.resize(this.sessionId, size));
  }

  handleInput(data: string): void {
    if (!this.isOpen || this.survey?.take(data)) return;
    if (data === ACKNOWLEDGEMENT) this.markReady();
    if (this.attachment?.farewell && data === '\r') return this.dismiss();
    if (this.isOrphaned) return;
    if (!this.isShowing) this.begin();
    this.name.noticeRename();
    this.sessions.input(this.sessionId, this.attachment?.token ?? '', data).catch((error) => {
      if (this.sessions.find(this.sessionId)) void vscode.window.showErrorMessage(messageOf(error));
    });
  }

  handleEvent(event: SessionEvent): void {
    if (event.type === 'paint') {
      // After the last line only repaints come, and each erases it.
      if (event.tab === this.attachment?.token) this.write(event.data + (this.attachment.farewell ?? ''));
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

  /** Asks again what a theme or a font has changed, and returns whether it could. */
  resurvey(): boolean {
    if (this.isShowing) this.ask(false);
    return this.isShowing;
  }

  relabel(): void {
    if (this.isOpen) this.name.update();
  }

  private get isShowing(): boolean {
    return this.attachment !== undefined && !this.attachment.held;
  }

  private attach(): Attachment {
    const attachment: Attachment = {
      ...{ token: randomUUID(), done: Promise.resolve() },
      ...{ held: [], isConfirmed: false },
    };
    this.attachment = attachment;
    attachment.done = this.sessions.attach(this.sessionId, attachment.token, this.size).catch(() => this.dismiss());
    return attachment;
  }

  /** The editor is ready and the size is known. */
  private begin(): void {
    clearTimeout(this.timer);
    const state = this.sessions.find(this.sessionId);
    if (!state) return this.dismiss();
    const size = clampSize(this.size, state);
    const attachment = this.attachment && sameSize(size, state) ? this.attachment : this.attach();
    const held = attachment.held ?? [];
    attachment.held = undefined;
    this.ask(true);
    this.written.fire(held.join(''));
    this.listener.handleSize(size);
    this.timer = setTimeout(() => void attachment.done.then(this.markReady), PAINT_MS);
  }

  private write(data: string): void {
    if (this.attachment?.held) this.attachment.held.push(data);
    else this.written.fire(data);
  }

  private ask(isBlank: boolean): void {
    this.survey = this.capabilities.survey(isBlank);
    if (this.survey.questions) this.write(this.survey.questions);
  }

  private handleState(state: SessionState): void {
    const { attachment } = this;
    if (attachment?.isConfirmed && state.tab !== attachment.token) {
      return this.orphan(vscode.l10n.t('This session is now attached in another window.'));
    }
    if (attachment && !attachment.isConfirmed && state.tab === attachment.token) {
      attachment.isConfirmed = true;
      if (state.exit) this.sayExited(state.exit);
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
    this.isOrphaned = true;
    this.listener.handleOrphaned();
    if (this.isShowing) this.sayFarewell(reason);
    else this.dismiss();
  }

  /** A code given to `onDidClose` would dispose of the tab, and its output with it. */
  private sayFarewell(reason: string): void {
    const line = asText(`${reason} ${vscode.l10n.t('Press Enter to close this tab.')}`);
    const farewell = `${CALM}\r\n${CSI}7m ${line} ${CSI}m${CSI}K\r\n`;
    if (this.attachment) this.attachment.farewell = farewell;
    this.write(farewell);
  }

  dismiss(): void {
    this.isDismissed = true;
    clearTimeout(this.timer);
    this.markReady();
    if (this.isOpen) this.closed.fire();
    else this.terminal?.dispose();
  }
}

import * as vscode from 'vscode';
import type { Size } from '../../core/base/size';
import { CSI, PASTE_END, PASTE_START } from '../../core/screen/sequences';
import type { SessionEvent } from '../../core/session/backend';
import type { Capabilities } from '../editor/capabilities';
import { quoteDroppedPath } from '../editor/dropped-paths';
import { PacedWriter } from '../editor/paced-writer';
import { watchSentText } from '../editor/sent-text';
import { declareShellType } from '../editor/shell-type';
import { showError } from '../errors';
import { inBackground } from '../log';
import type { Sessions } from '../sessions/sessions';
import { asText } from '../text';
import { LineGuard } from './line-guard';
import { type EditorPort, type Ending, type SessionPort, TabMachine } from './tab-machine';
import { BRACKETED_PASTE, FOCUS_REPORTS } from './tab-modes';
import { TabName } from './tab-name';

/** A tab that does not answer within this long is in a hidden browser tab. A busy workbench can take over a second. */
const ANSWER_MS = 5000;

export interface TabListener {
  /** The tab has been laid out at this size. It is never the editor's guess. */
  handleSize(size: Size): void;
  handleTyping(): void;
  /** The tab no longer shows the session, and its text says why. */
  handleOrphaned(): void;
  /** An orphaned tab is taking its session back. */
  handleReclaimed(): void;
}

interface TerminalOptions extends vscode.ExtensionTerminalOptions {
  /** Read from 1.104 on. */
  shellIntegrationNonce: string;
  /**
   * The Python extensions type an activation line into every new terminal that lacks this. The editor, from 1.96 to
   * 1.139, ignores it for a Pseudoterminal.
   */
  hideFromUser: true;
}

/** The Pseudoterminal that shows one session. It joins a `TabMachine` to the editor's API. */
export class Tab implements vscode.Pseudoterminal {
  private readonly written = new vscode.EventEmitter<string>();
  private readonly writer = new PacedWriter((data) => this.written.fire(data));
  private readonly closed = new vscode.EventEmitter<void>();
  readonly onDidWrite: vscode.Event<string> = (...listener) => (this.newestReader = this.written.event(...listener));
  readonly onDidClose = this.closed.event;
  readonly onDidChangeName: vscode.Event<string>;
  readonly name: TabName;
  /** Set by `adopt`. */
  terminal: vscode.Terminal | undefined;
  /** The editor has reported the terminal as open. */
  hasOpened = false;
  /** Resolves once the session is showing, or never will be. */
  readonly ready: Promise<void>;
  private readonly machine: TabMachine;
  private readonly guard: LineGuard;
  private sentText: vscode.Disposable | undefined;
  private newestReader: vscode.Disposable | undefined;
  private editorsReader: vscode.Disposable | undefined;

  constructor(
    readonly sessionId: string,
    private readonly sessions: Sessions,
    private readonly capabilities: Capabilities,
    private readonly listener: TabListener,
  ) {
    this.name = new TabName(sessionId, sessions, () => this.terminal?.name);
    this.onDidChangeName = this.name.onDidChange;
    this.machine = new TabMachine(this.sessionPort(), this.editorPort());
    this.ready = this.machine.ready;
    this.guard = new LineGuard(sessions.get(sessionId), {
      send: (input) => this.machine.sendKeys(input),
      hold: (line) => void this.askAboutLine(line).catch((error) => this.showErrorUnlessEnded(error)),
    });
  }

  get isAttached(): boolean {
    return this.machine.isAttached;
  }

  /** The tab is on its way out, though the editor may yet relaunch it. */
  get isClosing(): boolean {
    return this.machine.kind === 'closed' || this.machine.kind === 'dismissed';
  }

  terminalOptions(): TerminalOptions {
    const { nonce, icon, color } = this.sessions.get(this.sessionId);
    return {
      name: this.name.atCreation,
      pty: this,
      iconPath: new vscode.ThemeIcon(icon ?? 'terminal'),
      color: color ? new vscode.ThemeColor(color) : undefined,
      shellIntegrationNonce: nonce,
      hideFromUser: true,
    };
  }

  /** Takes the terminal that the editor has made from `terminalOptions`. */
  adopt(terminal: vscode.Terminal): void {
    if (this.terminal) return;
    this.terminal = terminal;
    declareShellType(terminal, this.sessions.find(this.sessionId)?.shell ?? '');
    this.sentText = watchSentText(terminal, () => this.guard.handleExtensionCall());
    this.guard.seesExtensions = this.sentText !== undefined;
  }

  /** "Relaunch Active Terminal" calls this again after `close`. */
  open(guess: vscode.TerminalDimensions | undefined): void {
    // The editor subscribes just before each `open` and never unsubscribes, so it would show all output twice.
    if (this.editorsReader !== this.newestReader) this.editorsReader?.dispose();
    this.editorsReader = this.newestReader;
    this.name.handleOpen();
    this.guard.handleOpen();
    this.machine.open(guess);
  }

  close(): void {
    this.writer.clear();
    if (this.machine.isInUse) this.name.noticeRename();
    this.machine.close();
  }

  /** The terminal has closed for good. */
  dispose(): void {
    this.close();
    this.sentText?.dispose();
    // The editor (1.96 to 1.114) keeps a Pseudoterminal, and all that it refers to, until that says it has closed.
    this.closed.fire();
  }

  setDimensions(size: vscode.TerminalDimensions): void {
    this.machine.setDimensions(size);
  }

  handleInput(data: string): void {
    if (this.machine.isInUse) this.name.handleInput();
    this.machine.handleInput(data);
  }

  handleEvent(event: SessionEvent): void {
    this.machine.handleEvent(event);
    if (event.type === 'changed' && this.machine.isInUse) this.name.update();
  }

  dismiss(): void {
    if (this.machine.isInUse) this.name.noticeRename();
    this.machine.dismiss();
  }

  /** Asks the tab for its colours and cell size, if they are out of date. Returns false if it cannot be asked. */
  resurvey(): boolean {
    if (this.machine.isInUse) this.capabilities.surveyTheme(this.machine.questions.ask);
    return this.machine.isInUse;
  }

  /** Picks up what the editor changes without an event: the tab's name, and the size of one that was hidden. */
  review(): void {
    if (this.machine.isInUse) this.name.update();
    this.machine.measure();
  }

  /** No API says whether a tab has the focus, but turning focus reports on makes it send one. */
  hasFocus(): Promise<boolean> {
    if (!this.machine.isInUse) return Promise.resolve(false);
    const restore = this.machine.modes.has(FOCUS_REPORTS) ? '' : `${CSI}?${FOCUS_REPORTS}l`;
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ANSWER_MS, false);
      this.machine.questions.ask(`${CSI}?${FOCUS_REPORTS}h${restore}`, (replies) => {
        clearTimeout(timer);
        resolve(replies.some((reply) => reply.kind === 'focus' && reply.hasFocus));
      });
    });
  }

  private sessionPort(): SessionPort {
    const { sessions, sessionId: id } = this;
    return {
      state: () => sessions.find(id),
      attach: (token, size) => sessions.attach(id, token, size),
      detach: (token) => inBackground(sessions.detach(id, token)),
      resize: (size) => inBackground(sessions.resize(id, size)),
      input: (token, data) => void sessions.input(id, token, data).catch((error) => this.showErrorUnlessEnded(error)),
    };
  }

  private editorPort(): EditorPort {
    return {
      write: (data) => this.writer.write(data),
      close: (isOpen) => (isOpen ? this.closed.fire() : this.terminal?.dispose()),
      isActive: () => this.terminal !== undefined && this.terminal === vscode.window.activeTerminal,
      describe: (ending) => asText(`${describeEnding(ending)} ${describeEnter(ending)}`),
      handleKeys: (keys) => this.handleKeys(keys),
      handleWillPaint: () => {
        this.capabilities.surveyDialect(this.machine.questions.ask);
        this.resurvey();
      },
      handleSize: (size) => this.listener.handleSize(size),
      handleOrphaned: () => this.listener.handleOrphaned(),
      handleReclaimed: () => this.listener.handleReclaimed(),
    };
  }

  private handleKeys(keys: string): void {
    const session = this.sessions.find(this.sessionId);
    if (!session) return;
    this.listener.handleTyping();
    this.name.noticeRename();
    try {
      const typed = quoteDroppedPath(keys, {
        shell: session.shell,
        mayBePaste: session.command !== undefined && !this.machine.modes.has(BRACKETED_PASTE),
        openFiles: () => vscode.workspace.textDocuments.map((document) => document.uri.fsPath),
      });
      this.guard.handleInput(typed, session);
    } catch (error) {
      this.showErrorUnlessEnded(error);
    }
  }

  private async askAboutLine(line: string): Promise<void> {
    const type = vscode.l10n.t('Type It');
    const question = vscode.l10n.t(
      '{0} is busy, so a line that was sent to it as its tab opened has not been typed: {1}',
      this.name.label,
      asText(line.replace(PASTE_START, '').replace(PASTE_END, '')),
    );
    const choice = await vscode.window.showWarningMessage(question, type, vscode.l10n.t('Discard'));
    if (choice === type) await this.sessions.write(this.sessionId, line);
  }

  private showErrorUnlessEnded(error: unknown): void {
    if (this.sessions.find(this.sessionId)) showError(error);
  }
}

function describeEnter({ kind }: Ending): string {
  return kind === 'commandLine'
    ? vscode.l10n.t('Press Enter to take it back.')
    : vscode.l10n.t('Press Enter to close this tab.');
}

function describeEnding(ending: Ending): string {
  if (ending.kind === 'commandLine')
    return vscode.l10n.t('This session was attached in another terminal, with operator-terminal attach.');
  if (ending.kind === 'elsewhere') return vscode.l10n.t('This session is now attached in another window.');
  if (ending.kind === 'lost') return vscode.l10n.t('The keeper process stopped, and this session was lost with it.');
  const { signal, exitCode } = ending.exit;
  return signal
    ? vscode.l10n.t('The shell was killed by signal {0} (status {1}).', signal, exitCode)
    : vscode.l10n.t('The shell exited with status {0}.', exitCode);
}

import { randomUUID } from 'node:crypto';
import { clampSize, sameSize, type Size } from '../../core/base/size';
import { isRepaint } from '../../core/feed/feed';
import { PROBE_MODE } from '../../core/feed/flow-control';
import { CommandLines } from '../../core/feed/command-lines';
import { decodeTabInput } from '../../core/feed/tab-input';
import type { Exit } from '../../core/pty/pty';
import { CSI, ESC } from '../../core/screen/sequences';
import type { SessionEvent, SessionState } from '../../core/session/backend';
import { TabSize } from '../editor/tab-size';
import { Questions } from '../editor/questions';
import { TabModes } from './tab-modes';

/** The first repaint waits this long for the request for the tab to leave, so that the editor works meanwhile. */
const HEAD_START_MS = 4;
/** A tab that has not been laid out by now is hidden, and is painted at the session's own size. */
const LAYOUT_MS = 1000;
/** A tab normally says that it has painted within this long. One in a hidden browser tab may not. */
const PAINT_MS = 1000;

const PLAIN_TEXT = `${CSI}m`;
const INVERSE_TEXT = `${CSI}7m`;
const ERASE_TO_END_OF_LINE = `${CSI}K`;
const LEAVE_ALTERNATE_SCREEN = `${CSI}?1049l`;
/** Undoes what a dead program may have left on, so that the last line shows and Enter is plain Enter. */
const RESET_MODES = Object.values({
  synchronizedOutputOff: `${CSI}?2026l`,
  mouseReportsOff: `${CSI}?1000l`,
  focusReportsOff: `${CSI}?1004l`,
  kittyKeyboardOff: `${CSI}=0u`,
  insertOff: `${CSI}4l`,
  autowrapOn: `${CSI}?7h`,
  asciiInFirstCharacterSet: `${ESC}(B`,
  useFirstCharacterSet: '\x0f',
  plainText: PLAIN_TEXT,
}).join('');

/** One attachment of the session. A new one starts with a repaint, so nothing from an earlier one is shown. */
interface Attachment {
  token: string;
  done: Promise<void>;
  /** The session has named this token as its tab. Any other token after that is another window's. */
  isConfirmed: boolean;
  /** The tab has parsed all that earlier attachments wrote, so its replies are now for this one. */
  ownsReplies: boolean;
}

type TabState =
  /** The editor has yet to open the tab. A repaint is made meanwhile, since most tabs come back at the size they left. */
  | { kind: 'created'; attachment?: Attachment; held: string[] }
  | { kind: 'waitingForSize'; attachment: Attachment; held: string[] }
  /** `isSized`: the attachment was made for the tab's real size. */
  | { kind: 'showing'; attachment: Attachment; isSized: boolean }
  /** The shell has exited, and the last line says so. Enter closes the tab. */
  | { kind: 'exited'; attachment: Attachment; isSized: boolean; exit: Exit }
  /** The session is elsewhere or lost, and the last line says so. Enter closes the tab. */
  | { kind: 'orphaned' }
  /** The command-line client has taken the session, and the last line says so. Enter takes it back. */
  | { kind: 'lent' }
  /** The editor has closed the tab, for good or to open it again for "Relaunch Active Terminal". */
  | { kind: 'closed' }
  /** The tab will never show the session again. If the editor opens it, it closes at once. */
  | { kind: 'dismissed' };

/** Why a tab shows no more. */
export type Ending =
  { kind: 'exited'; exit: Exit } | { kind: 'elsewhere' } | { kind: 'commandLine' } | { kind: 'lost' };

/** Whether a session's `tab` is the command-line client, and no window. */
export function isCommandLineToken(token: string | undefined): boolean {
  return token?.startsWith('cli:') ?? false;
}

/** The tab's session. */
export interface SessionPort {
  state(): SessionState | undefined;
  attach(token: string, size: Partial<Size>): Promise<void>;
  detach(token: string): void;
  resize(size: Size): void;
  input(token: string, data: string): void;
}

/** The editor's terminal, and the window around it. */
export interface EditorPort {
  write(data: string): void;
  /** `isOpen`: the editor is listening to the Pseudoterminal. */
  close(isOpen: boolean): void;
  isActive(): boolean;
  /** One line of plain text. */
  describe(ending: Ending): string;
  /** Input that is no reply. What should reach the session goes to `TabMachine.sendKeys`. */
  handleKeys(keys: string): void;
  /** A repaint follows at once. */
  handleWillPaint(): void;
  handleSize(size: Size): void;
  handleOrphaned(): void;
  handleReclaimed(): void;
}

/** The states of a tab, apart from the editor's API. `TabState` lists them. */
export class TabMachine {
  readonly modes = new TabModes();
  readonly questions = new Questions((data) => this.write(data));
  /** Resolves once the session is showing, or never will be. */
  readonly ready: Promise<void>;
  private resolveReady = (): void => undefined;
  private state: TabState = { kind: 'created', held: [] };
  /** The present state's timeout. */
  private timer: NodeJS.Timeout | undefined;
  /** The token last sent to the session. A new attachment's token replaces it only once that has been sent too. */
  private knownToken: string | undefined;
  private readonly commandLines = new CommandLines();
  private readonly size = new TabSize(this.questions.ask, {
    handleSize: (size, wasGuessed) => this.handleSize(size, wasGuessed),
    isActive: () => this.editor.isActive(),
  });

  constructor(
    private readonly session: SessionPort,
    private readonly editor: EditorPort,
  ) {
    this.ready = new Promise((resolve) => (this.resolveReady = resolve));
    const prepare = (): void => this.enter({ kind: 'created', attachment: this.attach({}), held: [] });
    this.timer = setTimeout(prepare, HEAD_START_MS);
  }

  get kind(): TabState['kind'] {
    return this.state.kind;
  }

  /** The editor has opened the tab, and it still has its session. */
  get isInUse(): boolean {
    return this.kind === 'waitingForSize' || this.kind === 'showing' || this.kind === 'exited';
  }

  get isAttached(): boolean {
    return this.attachment?.isConfirmed ?? false;
  }

  open(guess: Size | undefined): void {
    const session = this.session.state();
    if (!session || this.kind === 'dismissed') {
      this.leave('dismissed');
      return this.editor.close(true);
    }
    const { state } = this;
    const prepared = state.kind === 'created' && state.attachment;
    if (prepared) this.enter({ kind: 'waitingForSize', attachment: prepared, held: state.held });
    else this.attachAnew(this.size.real ?? {});
    this.size.handleOpen(guess);
    // If the editor's guessed size equals the session's, paint now: no resize can follow from it.
    if (this.size.real || (guess && sameSize(guess, session))) this.show();
    else this.timer = setTimeout(() => this.show(), LAYOUT_MS);
  }

  /** The editor may call this twice. */
  close(): void {
    this.leave(this.isOrphaned || this.kind === 'dismissed' ? 'dismissed' : 'closed');
  }

  dismiss(): void {
    if (this.kind === 'dismissed') return;
    const isOpen = this.isInUse || this.isOrphaned;
    this.leave('dismissed');
    this.editor.close(isOpen);
  }

  setDimensions(size: Size): void {
    this.size.handleDimensions(size);
  }

  /** Asks a tab whose size is unknown for it, in case it has come into view. */
  measure(): void {
    if (this.isInUse) this.size.measure();
  }

  /** A 0.1.0 keeper knows a reply only if it comes alone, so each is passed on by itself. */
  handleInput(chunk: string): void {
    for (const input of decodeTabInput(chunk)) {
      if (input.kind === 'keys') {
        this.handleKeys(input.text);
      } else if (!this.questions.take(input) && this.attachment?.ownsReplies) {
        if (input.kind === 'checkpoint' && input.mode === PROBE_MODE) this.resolveReady();
        this.session.input(this.attachment.token, input.text);
      }
    }
  }

  sendKeys(keys: string): void {
    if (this.knownToken) this.session.input(this.knownToken, keys);
  }

  handleEvent(event: SessionEvent): void {
    if (this.isOrphaned) {
      // A tab that offers to take its session back must not outlast the session.
      if (this.kind === 'lent' && event.type === 'removed') this.dismiss();
    } else if (event.type === 'paint') {
      if (event.tab === this.attachment?.token) this.paint(event.data);
    } else if (event.type === 'changed') {
      this.handleChange(event.state);
    } else if (event.type === 'exited') {
      if (event.exit.exitCode === 0 || this.session.state()?.wasLeft) this.dismiss();
      else this.showExit();
    } else if (event.type === 'removed') {
      if (event.isLost) this.orphan({ kind: 'lost' });
      else this.dismiss();
    }
  }

  private get isOrphaned(): boolean {
    return this.kind === 'orphaned' || this.kind === 'lent';
  }

  private get attachment(): Attachment | undefined {
    return 'attachment' in this.state ? this.state.attachment : undefined;
  }

  private write(data: string): void {
    this.modes.handleWrite(data);
    this.editor.write(data);
  }

  private enter(state: TabState): void {
    clearTimeout(this.timer);
    this.state = state;
  }

  private leave(kind: 'orphaned' | 'lent' | 'closed' | 'dismissed'): void {
    const { knownToken } = this;
    this.knownToken = undefined;
    this.enter({ kind });
    this.size.stop();
    this.resolveReady();
    if (knownToken) this.session.detach(knownToken);
  }

  /** Makes an attachment for the caller's next state. It is sent in a microtask, unless another has replaced it. */
  private attach(size: Partial<Size>): Attachment {
    const attachment = { token: randomUUID(), done: Promise.resolve(), isConfirmed: false, ownsReplies: false };
    const tryAt = async (size: Partial<Size>): Promise<void> => {
      if (attachment !== this.attachment) return;
      this.knownToken = attachment.token;
      await this.session.attach(attachment.token, size);
    };
    attachment.done = Promise.resolve()
      .then(() => tryAt(size))
      // On Windows a resize fails just after the shell's exit. The session can still be shown at the size it has.
      .catch((error) => (size.columns ? tryAt({}) : Promise.reject(error)))
      .catch(() => void (attachment === this.attachment && this.dismiss()));
    return attachment;
  }

  private attachAnew(size: Partial<Size>): void {
    this.enter({ kind: 'waitingForSize', attachment: this.attach(size), held: [] });
  }

  private handleSize(size: Size, wasGuessed: boolean): void {
    const { state } = this;
    if (state.kind === 'waitingForSize') return this.show();
    if (state.kind !== 'showing' && state.kind !== 'exited') return;
    if (state.isSized || wasGuessed) {
      state.isSized = true;
      this.session.resize(size);
      this.editor.handleSize(size);
    } else {
      // The tab was painted while it had another size.
      this.attachAnew(size);
      this.show();
    }
  }

  private show(): void {
    const [session, size] = [this.session.state(), this.size.real];
    if (!session) return this.dismiss();
    if (size && !sameSize(clampSize(size, session), session)) this.attachAnew(size);
    if (this.state.kind !== 'waitingForSize') return;
    const { attachment, held } = this.state;
    this.enter({ kind: 'showing', attachment, isSized: size !== undefined });
    this.editor.handleWillPaint();
    this.questions.ask('', () => (attachment.ownsReplies = true));
    for (const data of held) this.paint(data);
    this.timer = setTimeout(() => void attachment.done.then(this.resolveReady), PAINT_MS);
    this.showExit();
    if (size) this.editor.handleSize(size);
  }

  private paint(data: string): void {
    const { state } = this;
    if ('held' in state) return void state.held.push(data);
    const before = isRepaint(data) ? this.commandLines.close() : '';
    // One by one, since joining them would copy a long repaint. The editor makes one write of them.
    for (const output of [before, data].filter(Boolean)) this.write(this.commandLines.correct(output));
    // After an exit only repaints come, and each erases the last line.
    if (state.kind === 'exited') this.write(this.lastLine({ kind: 'exited', exit: state.exit }));
  }

  private handleKeys(keys: string): void {
    if (this.kind === 'exited' || this.kind === 'orphaned') {
      if (keys === '\r') this.dismiss();
    } else if (this.kind === 'lent') {
      if (keys === '\r') this.reclaim();
    } else if (this.isInUse) {
      this.measure();
      this.editor.handleKeys(keys);
    }
  }

  private reclaim(): void {
    this.attachAnew(this.size.real ?? {});
    this.editor.handleReclaimed();
    this.show();
  }

  private handleChange({ tab }: SessionState): void {
    const { attachment } = this;
    if (attachment?.isConfirmed && tab !== attachment.token) {
      this.orphan({ kind: isCommandLineToken(tab) ? 'commandLine' : 'elsewhere' });
    } else if (attachment && !attachment.isConfirmed && tab === attachment.token) {
      attachment.isConfirmed = true;
      this.showExit();
    }
  }

  /** Writes the shell's exit status into the tab. Given to `onDidClose`, it would close the tab, output and all. */
  private showExit(): void {
    const { state } = this;
    const exit = this.session.state()?.exit;
    if (!exit || state.kind !== 'showing' || !state.attachment.isConfirmed) return;
    this.enter({ ...state, kind: 'exited', exit });
    this.write(this.lastLine({ kind: 'exited', exit }));
    this.resolveReady();
  }

  private orphan(ending: Ending): void {
    const hasPainted = this.kind === 'showing' || this.kind === 'exited';
    if (hasPainted) {
      this.leave(ending.kind === 'commandLine' ? 'lent' : 'orphaned');
      this.write(this.lastLine(ending));
    } else {
      this.dismiss();
    }
    this.editor.handleOrphaned();
  }

  private lastLine(ending: Ending): string {
    const text = this.editor.describe(ending);
    // On the alternate screen, the line after the cursor has the program's own text.
    const leave = this.modes.isOnAlternateScreen ? LEAVE_ALTERNATE_SCREEN : '';
    return `${leave}${RESET_MODES}\r\n${INVERSE_TEXT} ${text} ${PLAIN_TEXT}${ERASE_TO_END_OF_LINE}\r\n`;
  }
}

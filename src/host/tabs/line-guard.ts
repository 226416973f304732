import { CTRL_C, PASTE_START } from '../../core/screen/sequences';
import { isIdle, type SessionState } from '../../core/session/backend';

/** An extension may wait some seconds for shell integration, and the editor then five more for a prompt. */
const GUARD_MS = 10_000;
/** A session that is younger than this when it gets its first tab was started for that tab. */
const NEW_SESSION_MS = 2000;
/** Text and then Enter in one chunk, which no key sends. ESC and Enter is Alt+Enter. */
const WHOLE_LINE = /[^\x1b]\r/;
/** For `shellIntegration.executeCommand`, the editor sends Ctrl-C and then the line 100 ms later. */
const LINE_AFTER_CTRL_C_MS = 250;

export interface LineGuardListener {
  send(input: string): void;
  /** The user should decide whether this is typed. */
  hold(line: string): void;
}

type GuardState =
  | { kind: 'guarding' }
  /** A Ctrl-C waits. If a whole line follows it was no key, and is dropped. */
  | { kind: 'afterCtrlC'; timer: NodeJS.Timeout }
  | { kind: 'off' };

/**
 * A reopened tab is a new terminal to other extensions, and some type a line into each new terminal, such as one that
 * activates a virtual environment. Until the first key, this keeps such lines from a session that is busy.
 */
export class LineGuard {
  /** Whether `handleExtensionCall` can be relied on. If not, a paste of whole lines is held too. */
  seesExtensions = false;
  /** The calls of extensions whose text has yet to arrive. */
  private extensionCalls = 0;
  private readonly isNewSession: boolean;
  /** A Ctrl-C is delayed only for a session that was busy before the tab opened. */
  private readonly wasBusy: boolean;
  private state: GuardState = { kind: 'off' };
  private guardsUntil = 0;

  /** `session` is as it was before this tab was attached. */
  constructor(
    session: SessionState,
    private readonly listener: LineGuardListener,
  ) {
    const wasAttached = session.tab !== undefined || session.detachedAt !== session.startedAt;
    this.isNewSession = !wasAttached && Date.now() - session.startedAt < NEW_SESSION_MS;
    this.wasBusy = !isIdle(session);
  }

  handleOpen(): void {
    this.enter({ kind: 'guarding' });
    this.guardsUntil = performance.now() + GUARD_MS;
  }

  /** An extension has asked the editor to type something into this tab. */
  handleExtensionCall(): void {
    this.extensionCalls++;
  }

  handleInput(input: string, session: SessionState): void {
    const { kind } = this.state;
    const isGuarding = kind === 'afterCtrlC' || (kind === 'guarding' && this.protects(session));
    // To a program without bracketed paste, the user's paste of whole lines looks just like an extension's text.
    const isPaste = this.seesExtensions && this.extensionCalls === 0 && kind !== 'afterCtrlC';
    if (isGuarding && isWholeLine(input) && !isPaste) {
      this.extensionCalls = Math.max(0, this.extensionCalls - 1);
      this.enter({ kind: 'guarding' });
      this.listener.hold(input);
    } else if (isGuarding && kind === 'guarding' && input === CTRL_C && this.wasBusy) {
      this.enter({ kind: 'afterCtrlC', timer: setTimeout(() => this.releaseCtrlC(), LINE_AFTER_CTRL_C_MS) });
    } else {
      if (kind === 'afterCtrlC') this.releaseCtrlC();
      this.enter({ kind: 'off' });
      this.listener.send(input);
    }
  }

  private protects(session: SessionState): boolean {
    // Until it has a command, a new shell is busy only with its start-up files, and reads the line after them.
    const isStarting = this.isNewSession && session.restartLine === undefined;
    return performance.now() < this.guardsUntil && !isStarting && !isIdle(session);
  }

  /** Sends the Ctrl-C that was waiting. The guard stays on, in case an extension's line is only late. */
  private releaseCtrlC(): void {
    this.enter({ kind: 'guarding' });
    this.listener.send(CTRL_C);
  }

  private enter(state: GuardState): void {
    if (this.state.kind === 'afterCtrlC') clearTimeout(this.state.timer);
    this.state = state;
  }
}

/** Enter inside a bracketed paste is only text. */
function isWholeLine(input: string): boolean {
  return input.startsWith(PASTE_START) ? input.endsWith('\r') : WHOLE_LINE.test(input);
}

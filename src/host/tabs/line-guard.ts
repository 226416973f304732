import { PASTE_START } from '../../core/feed/tab-input';
import { isIdle, type SessionState } from '../../core/session/backend';

/** Some extensions wait up to five seconds for shell integration before they type into a new terminal. */
const GUARD_MS = 6000;
/** A session that is younger than this when it gets its first tab was started for that tab. */
const NEW_SESSION_MS = 2000;
/** Text and then Enter in one chunk, which no key sends. ESC and Enter is Alt+Enter. */
const WHOLE_LINE = /[^\x1b]\r/;

/**
 * A reopened tab is a new terminal to other extensions, and some type a line into each new terminal, such as one that
 * activates a virtual environment. Until the first key, this keeps such lines from a session that is busy.
 */
export class LineGuard {
  private readonly isNewSession: boolean;
  private guardsUntil = 0;

  /** `session` is as it was before this tab was attached. */
  constructor(session: SessionState) {
    const wasAttached = session.tab !== undefined || session.detachedAt !== session.startedAt;
    this.isNewSession = !wasAttached && Date.now() - session.startedAt < NEW_SESSION_MS;
  }

  handleOpen(): void {
    this.guardsUntil = performance.now() + GUARD_MS;
  }

  /** Whether the user should be asked before this is typed. Once any input has passed, all does. */
  holds(input: string, session: SessionState): boolean {
    // Until it has a command, a new shell is busy only with its start-up files, and reads the line after them.
    const isStarting = this.isNewSession && session.restartLine === undefined;
    const isHeld = performance.now() < this.guardsUntil && isWholeLine(input) && !isStarting && !isIdle(session);
    if (!isHeld) this.guardsUntil = 0;
    return isHeld;
  }
}

/** Enter inside a bracketed paste is only text. */
function isWholeLine(input: string): boolean {
  return input.startsWith(PASTE_START) ? input.endsWith('\r') : WHOLE_LINE.test(input);
}

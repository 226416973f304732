import type { Output } from '../../core/session/backend';

/** A session's output that a window has yet to take. Past it the program waits, as for a busy extension host. */
const HOLD_ABOVE = 1024 * 1024;
/** A window may hold up a program that another window also sees for no longer than this. */
const SHARED_HOLD_MS = 500;
/** The output that is queued for a window that may no longer hold up the program. What comes after is skipped. */
const SKIP_ABOVE = 16 * 1024 * 1024;
/** Each message counts as this many characters more, so that a stream of tiny ones is bounded too. */
const MESSAGE_COST = 256;

export interface OutputRoute {
  /** Settles when the window has taken the output, or has left. */
  send(output: Output): Promise<unknown>;
  /** Stops reading the program's output until the returned function is called. */
  hold(): () => void;
  /** Whether another window sees the session. */
  isShared(): boolean;
  handleSkip(): void;
}

type Flow =
  | { kind: 'flowing' }
  /** The program waits for the window. */
  | { kind: 'holding'; release(): void }
  /** The window is too slow for a session that it shares, so the program runs on and its output is queued. */
  | { kind: 'queueing' }
  /** The queue is full too. The window gets nothing until it has caught up. */
  | { kind: 'skipping' };

/** Sends one session's raw output to one window, in bounded memory, and without harm to other windows. */
export class OutputSender {
  private flow: Flow = { kind: 'flowing' };
  private untaken = 0;

  constructor(private readonly route: OutputRoute) {}

  send(output: Output): void {
    if (this.flow.kind === 'skipping') return;
    const cost = output.data.length + MESSAGE_COST;
    this.untaken += cost;
    const handleTaken = (): void => {
      this.untaken -= cost;
      if (this.untaken < HOLD_ABOVE / 2) this.enter({ kind: 'flowing' });
    };
    this.route.send(output).then(handleTaken, handleTaken);

    if (this.flow.kind === 'flowing' && this.untaken > HOLD_ABOVE) {
      this.hold();
    } else if (this.untaken > SKIP_ABOVE) {
      this.enter({ kind: 'skipping' });
      this.route.handleSkip();
    }
  }

  dispose(): void {
    this.enter({ kind: 'flowing' });
  }

  private hold(): void {
    const releaseProgram = this.route.hold();
    // Repeated, because another window may join later.
    const timer = setInterval(() => this.route.isShared() && this.enter({ kind: 'queueing' }), SHARED_HOLD_MS);
    const release = (): void => {
      clearInterval(timer);
      releaseProgram();
    };
    this.enter({ kind: 'holding', release });
  }

  private enter(flow: Flow): void {
    const previous = this.flow;
    this.flow = flow;
    if (previous.kind === 'holding') previous.release();
  }
}

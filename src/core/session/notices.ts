import type { RunNotice } from '../run/info';
import type { Message } from './messages';

/** A program may send this many messages at once, and then one in each interval. The rest are dropped. */
const MESSAGE_BURST = 5;
const MESSAGE_INTERVAL_MS = 5000;
/** A program that cannot tell which protocol works sends one message in several, within this time. */
const REPEAT_MS = 500;

/** Something that a session did, and that its user may want to be told. */
export type Notice =
  | { kind: 'bell' }
  /** A command ended well while the session was detached. A failure is a `RunNotice`. */
  | { kind: 'result'; line?: string; durationMs: number }
  /** The shell failed while the session was detached. */
  | { kind: 'exit'; exitCode: number }
  /** A program asked for attention, with or without a tab. */
  | ({ kind: 'message' } & Message)
  | RunNotice;

/** Keeps a session's notices until a window takes them, which may be days later, in bounded space. */
export class Notices {
  private waiting: Notice[] = [];
  /** When the program will have its whole burst of messages to spend again. */
  private refilledAt = 0;
  private lastMessage = { body: '', at: -Infinity };

  get hasAny(): boolean {
    return this.waiting.length > 0;
  }

  add(notice: Notice, now = performance.now()): void {
    if (notice.kind === 'message' && !this.admits(notice, now)) return;
    const alike = this.waiting.filter((other) => other.kind === notice.kind);
    const [oldest] = alike;
    if (alike.length >= (notice.kind === 'message' ? MESSAGE_BURST : 1)) {
      // Only a long command's success is worth telling, so a quick one after it must not take its place.
      const isQuicker = oldest.kind === 'result' && notice.kind === 'result' && notice.durationMs < oldest.durationMs;
      if (isQuicker) return;
      this.waiting.splice(this.waiting.indexOf(oldest), 1);
    }
    this.waiting.push(notice);
  }

  take(): Notice[] {
    return this.waiting.splice(0);
  }

  private admits({ body }: Message, now: number): boolean {
    const isRepeat = body === this.lastMessage.body && now - this.lastMessage.at < REPEAT_MS;
    if (isRepeat || this.refilledAt - now > (MESSAGE_BURST - 1) * MESSAGE_INTERVAL_MS) return false;
    this.lastMessage = { body, at: now };
    this.refilledAt = Math.max(this.refilledAt, now) + MESSAGE_INTERVAL_MS;
    return true;
  }
}

import { setTimeout as delay } from 'node:timers/promises';
import { CTRL_C, PASTE_END, PASTE_START } from '../base/keys';
import type { Modes } from './modes';

/** The keys that may mean "stop", each with its name in caret notation. */
const INTERRUPT_KEYS = [
  { name: '^C', bytes: Buffer.from(CTRL_C) },
  { name: '^Z', bytes: Buffer.from('\x1a') },
  { name: '^\\', bytes: Buffer.from('\x1c') },
  // CSI 99 ; 5 u is Ctrl-C in the kitty keyboard protocol.
  { name: '^C', bytes: Buffer.from('\x1b[99;5u') },
];
/** The kernel looks at a key only once it fits into a buffer of about this size. */
const KERNEL_BUFFER = 4000;
/** How long the input ahead of a signal key has to get through, before the key overtakes it. */
const OVERTAKE_AFTER_MS = 50;
/** A raw program that has taken no input for this long is stuck, and not merely slow. */
const STUCK_AFTER_MS = 1000;
/** A paste may start and end programs, so the modes are read again this often while an interrupt waits. */
const MODES_VALID_MS = 1000;
/** After input was dropped, a program gets this long before the signal, and up to this many times as long to leave a paste. */
const SETTLE_MS = 30;
const MAX_SETTLE_POLLS = 30;
/** Node cannot wait for a terminal to become writable, so retry: this many times at once, then less and less often. */
const EAGER_RETRIES = 20;
const MAX_RETRY_MS = 500;
/** The most written in one turn of the event loop. */
const MAX_BYTES_PER_TURN = 256 * 1024;

export interface InputDevice {
  /** Writes without blocking, and returns how much was taken. */
  write(data: Buffer): number;
  /** Takes back the input that the program has not read. */
  takeUnread(): Buffer;
  readModes(): Promise<Modes>;
}

/** What an interrupt key is to the program, given the terminal's modes. They are read only for a key that is held up. */
type Meaning =
  | 'unknown'
  /** It raises a signal, so it overtakes. */
  | 'signal'
  /** Signals are off, as under vim or ssh. It may well mean "stop", but overtakes only if the program is stuck. */
  | 'raw'
  /** Signals are on other keys, as under Emacs. It is a key like any other, and never overtakes. */
  | 'ordinary';

interface Interrupt {
  kind: 'interrupt';
  data: Buffer;
  name: string;
  typedAt: number;
  meaning: Meaning;
}

type Entry = Interrupt | { kind: 'text'; data: Buffer };

type Phase =
  | 'writing'
  /** An interrupt is held up. Writing goes on meanwhile. */
  | 'readingModes'
  /** The input ahead of a signal key was dropped. Nothing is written until the program has settled. */
  | 'settling';

export function isInterrupt(data: Buffer): boolean {
  return INTERRUPT_KEYS.some(({ bytes }) => bytes.equals(data));
}

/** Input on its way to a program: in order and whole, except that an interrupt does not wait behind it. */
export class InputQueue {
  /** Bytes that the terminal has not yet taken. */
  waiting = 0;
  private entries: Entry[] = [];
  /** Those of the entries that are interrupts. */
  private interrupts: Interrupt[] = [];
  /** At most this much lies unread in the kernel. */
  private writtenSinceInterrupt = 0;
  private lastProgressAt = 0;
  private phase: Phase = 'writing';
  private modesReadAt = -Infinity;
  private retries = 0;
  private cancelRetry: (() => void) | undefined;

  constructor(private readonly device: InputDevice) {}

  push(data: Buffer): void {
    if (data.length === 0) return;
    const name = INTERRUPT_KEYS.find(({ bytes }) => bytes.equals(data))?.name;
    const entry: Entry = name
      ? { kind: 'interrupt', data, name, typedAt: performance.now(), meaning: 'unknown' }
      : { kind: 'text', data };
    this.entries.push(entry);
    this.waiting += data.length;
    if (entry.kind === 'interrupt') this.interrupts.push(entry);
    if (name || !this.cancelRetry) this.flush();
  }

  /** Tries again at once, if input is waiting. Output suggests that the program is reading again. */
  retryNow(): void {
    if (this.cancelRetry) this.flush();
  }

  clear(): void {
    this.stopRetrying();
    this.entries = [];
    this.interrupts = [];
    this.waiting = 0;
  }

  private flush(): void {
    this.stopRetrying();
    if (this.phase === 'settling') return;
    this.writeWhatFits();
    if (this.interrupts.length > 0) this.overtakeIfDue();
    if (this.entries.length > 0) this.retryLater();
  }

  private writeWhatFits(): void {
    let sent = 0;
    let finished = 0;
    while (finished < this.entries.length && sent < MAX_BYTES_PER_TURN) {
      const entry = this.entries[finished];
      const meaning = entry.kind === 'interrupt' && entry.meaning;
      const isReadByProgram = meaning === 'raw' || meaning === 'ordinary';
      // Written now, a signal key could lie unseen in the kernel behind input that nobody reads.
      if (meaning && !isReadByProgram && this.writtenSinceInterrupt >= KERNEL_BUFFER) break;
      const written = this.device.write(entry.data.subarray(0, MAX_BYTES_PER_TURN));
      if (written === 0) break;
      sent += written;
      this.writtenSinceInterrupt += written;
      entry.data = entry.data.subarray(written);
      if (entry.data.length > 0) continue;
      if (entry.kind === 'interrupt') this.interrupts.shift();
      if (isReadByProgram) this.writtenSinceInterrupt = 0;
      finished++;
    }
    this.entries.splice(0, finished);
    this.waiting -= sent;
    if (sent > 0) this.noteProgress();
  }

  private noteProgress(): void {
    this.lastProgressAt = performance.now();
    this.retries = 0;
  }

  private overtakeIfDue(): void {
    const now = performance.now();
    const waitingSince = Math.min(this.interrupts[0].typedAt, this.lastProgressAt);
    if (this.phase !== 'writing' || now - waitingSince < OVERTAKE_AFTER_MS) return;
    const isAnyUnknown = this.interrupts.some(({ meaning }) => meaning === 'unknown');
    if (isAnyUnknown || now - this.modesReadAt >= MODES_VALID_MS) void this.overtake();
  }

  /** Finds out what the waiting interrupts mean, and lets the first that may overtake do so. */
  private async overtake(): Promise<void> {
    this.phase = 'readingModes';
    const modes = await this.device.readModes();
    this.modesReadAt = performance.now();
    const isStuck = performance.now() - this.lastProgressAt >= STUCK_AFTER_MS;
    for (const interrupt of this.interrupts) interrupt.meaning = meaningOf(interrupt.name, modes);
    const key = this.interrupts.find(({ meaning }) => meaning === 'signal' || (meaning === 'raw' && isStuck));
    if (key) await this.makeWayFor(key);
    this.phase = 'writing';
    this.flush();
  }

  /** Drops the input ahead of a key, and ends a paste that the program would otherwise wait in for ever. */
  private async makeWayFor(key: Interrupt): Promise<void> {
    const lost = this.dropAllBefore(key);
    let pasteEnd: Buffer = Buffer.from(cutsPasteShort(lost) ? PASTE_END : '');
    if (key.meaning === 'signal' && lost.length > 0) pasteEnd = await this.settle(pasteEnd);
    if (pasteEnd.length === 0 || this.entries[0] !== key) return;
    // A signal key discards what is unread before it.
    this.entries.splice(key.meaning === 'signal' ? 1 : 0, 0, { kind: 'text', data: pasteEnd });
    this.waiting += pasteEnd.length;
  }

  /**
   * Gives the program `last` to read, and time to get back to waiting for a key. Shells miss a signal that comes while
   * they take in text, and bash and fish stay in a paste despite one. Returns what it was too busy to read.
   */
  private async settle(last: Buffer): Promise<Buffer> {
    this.phase = 'settling';
    let unread = last;
    for (let poll = 0; unread.length > 0 && poll < MAX_SETTLE_POLLS; poll++) {
      this.device.write(unread);
      await delay(SETTLE_MS);
      // Node can find out what is unread only by taking it back.
      unread = this.device.takeUnread();
    }
    await delay(SETTLE_MS);
    return unread;
  }

  /** Returns what was dropped. The kernel discards pending input on a signal key too, once it gets to see the key. */
  private dropAllBefore(key: Interrupt): Buffer {
    const dropped = this.entries.splice(0, this.entries.indexOf(key));
    this.interrupts.splice(0, this.interrupts.indexOf(key));
    // The key may end the program, and the next one sets modes of its own.
    for (const later of this.interrupts.slice(1)) later.meaning = 'unknown';
    const lost = Buffer.concat([this.device.takeUnread(), ...dropped.map((entry) => entry.data)]);
    for (const entry of dropped) this.waiting -= entry.data.length;
    this.writtenSinceInterrupt = 0;
    this.noteProgress();
    return lost;
  }

  private retryLater(): void {
    if (++this.retries <= EAGER_RETRIES) {
      const immediate = setImmediate(() => this.flush());
      this.cancelRetry = (): void => clearImmediate(immediate);
      return;
    }
    // In proportion to the wait so far, which keeps the cost of either a slow or an absent reader small.
    const delay = Math.min((performance.now() - this.lastProgressAt) / 4, MAX_RETRY_MS);
    const timer = setTimeout(() => this.flush(), delay);
    this.cancelRetry = (): void => clearTimeout(timer);
  }

  private stopRetrying(): void {
    this.cancelRetry?.();
    this.cancelRetry = undefined;
  }
}

/** Whether the program has seen a paste begin whose end is among the `lost` input. */
function cutsPasteShort(lost: Buffer): boolean {
  const end = lost.indexOf(PASTE_END);
  return end >= 0 && !lost.subarray(0, end).includes(PASTE_START);
}

function meaningOf(name: string, modes: Modes): Meaning {
  if (!modes.raisesSignals) return 'raw';
  return modes.signalKeys.includes(name) ? 'signal' : 'ordinary';
}

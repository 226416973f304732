/** Ctrl-C, Ctrl-Z and Ctrl-\, and Ctrl-C as the kitty keyboard protocol sends it. */
const INTERRUPTS = ['\x03', '\x1a', '\x1c', '\x1b[99;5u'].map((key) => Buffer.from(key));
const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
/** The kernel looks at a key only once it fits into a buffer of about this size. */
const KERNEL_BUFFER = 4000;
/** A program that has taken no input for this long is not reading, and a key that raises a signal may overtake. */
const STALL_MS = 50;
/** A key that the program must read for itself gains nothing from haste, so a slow reader is given longer. */
const PLAIN_STALL_MS = 1000;
/** Node cannot wait for a terminal to become writable, so retry: at once, then less and less often. */
const EAGER_RETRIES = 20;
const MAX_RETRY_MS = 500;
/** The most written in one turn of the event loop. */
const BURST = 256 * 1024;

export interface InputDevice {
  /** Writes without blocking, and returns how much was taken. */
  write(data: Buffer): number;
  /** Takes back the input that the program has not read. */
  takeUnread(): Buffer;
  /** Whether the terminal would now turn this key into a signal. */
  raisesSignal(key: Buffer): Promise<boolean>;
}

interface Entry {
  data: Buffer;
  isInterrupt: boolean;
  /** What an interrupt is to the terminal. It is asked only about one that is held up. */
  meaning?: 'asked' | 'signal' | 'plain';
}

export function isInterrupt(data: Buffer): boolean {
  return INTERRUPTS.some((key) => key.equals(data));
}

/** Input on its way to a program: in order and whole, except that an interrupt does not wait behind it. */
export class InputQueue {
  waiting = 0;
  private entries: Entry[] = [];
  private interrupts = 0;
  /** How much may still lie unread in the kernel. */
  private writtenSinceInterrupt = 0;
  private lastProgress = 0;
  private retries = 0;
  private cancelRetry: (() => void) | undefined;

  constructor(private readonly device: InputDevice) {}

  push(data: Buffer): void {
    if (data.length === 0) return;
    const entry = { data, isInterrupt: isInterrupt(data) };
    this.entries.push(entry);
    this.waiting += data.length;
    if (entry.isInterrupt) this.interrupts++;
    if (entry.isInterrupt || !this.cancelRetry) this.flush();
  }

  /** Output suggests that the program is reading again. */
  nudge(): void {
    if (this.cancelRetry) this.flush();
  }

  clear(): void {
    this.cancelRetry?.();
    this.cancelRetry = undefined;
    this.entries = [];
    this.waiting = this.interrupts = 0;
  }

  private flush(): void {
    this.cancelRetry?.();
    this.cancelRetry = undefined;
    let sent = 0;
    let done = 0;
    while (done < this.entries.length && sent < BURST) {
      const entry = this.entries[done];
      if (entry.isInterrupt && entry.meaning !== 'plain' && this.writtenSinceInterrupt >= KERNEL_BUFFER) break;
      const written = this.device.write(entry.data.subarray(0, BURST));
      if (written === 0) break;
      sent += written;
      this.writtenSinceInterrupt += written;
      entry.data = entry.data.subarray(written);
      if (entry.data.length > 0) continue;
      if (entry.isInterrupt) this.interrupts--;
      if (entry.meaning === 'plain') this.writtenSinceInterrupt = 0;
      done++;
    }
    this.entries.splice(0, done);
    this.waiting -= sent;
    if (sent > 0) {
      this.lastProgress = performance.now();
      this.retries = 0;
    }
    if (this.entries.length === 0) return;
    if (this.interrupts > 0) this.overtakeIfStalled();
    this.retryLater();
  }

  private overtakeIfStalled(): void {
    const stalledMs = performance.now() - this.lastProgress;
    const key = stalledMs >= STALL_MS && this.entries.find((entry) => entry.isInterrupt);
    if (!key || key.meaning === 'asked') return;
    if (key.meaning) {
      if (key.meaning === 'signal' || stalledMs >= PLAIN_STALL_MS) this.dropUpTo(key);
      return;
    }
    // To Emacs or nano these are keys like any other, and what was typed before them must stay.
    key.meaning = 'asked';
    void this.device.raisesSignal(key.data).then((isSignal) => {
      key.meaning = isSignal ? 'signal' : 'plain';
      this.flush();
    });
  }

  /** The kernel discards pending input on an interrupt too, once it gets to see it. */
  private dropUpTo(key: Entry): void {
    const dropped = this.entries.splice(0, this.entries.indexOf(key));
    const lost = Buffer.concat([this.device.takeUnread(), ...dropped.map((entry) => entry.data)]);
    for (const entry of dropped) this.waiting -= entry.data.length;
    this.writtenSinceInterrupt = this.retries = 0;
    this.lastProgress = performance.now();

    // A program that saw a paste begin would wait for its end for ever.
    const end = lost.indexOf(PASTE_END);
    if (end >= 0 && !lost.subarray(0, end).includes(PASTE_START)) {
      this.entries.unshift({ data: Buffer.from(PASTE_END), isInterrupt: false });
      this.waiting += PASTE_END.length;
    }
  }

  private retryLater(): void {
    if (++this.retries <= EAGER_RETRIES) {
      const immediate = setImmediate(() => this.flush());
      this.cancelRetry = (): void => clearImmediate(immediate);
      return;
    }
    // In proportion to the wait so far, which keeps the cost of either a slow or an absent reader small.
    const delay = Math.min((performance.now() - this.lastProgress) / 4, MAX_RETRY_MS);
    const timer = setTimeout(() => this.flush(), delay);
    this.cancelRetry = (): void => clearTimeout(timer);
  }
}

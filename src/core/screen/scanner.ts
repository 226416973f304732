import {
  CSI,
  ESC,
  type Geometry,
  judgeControl,
  judgeEscape,
  judgeString,
  MAX_CONTROL_LENGTH,
  MAX_STRING_LENGTH,
  ST,
  type Verdict,
} from './sequences';

/** A flag emoji needs 6 and no script needs more. xterm.js would pile up any number in one cell. */
export const MAX_COMBINING_MARKS = 16;
/** One slice takes a few milliseconds to parse. Larger ones would hold up the event loop. */
const SLICE_LENGTH = 16 * 1024;
const SLICE_COST = 200_000;

/** A piece of output that begins and ends between sequences. */
export interface Slice {
  /** How much of the input it used up. */
  consumed: number;
  forScreen: string;
  forTab: string;
  lineFeeds: number;
  cost: number;
  /** It starts with something that acts on the character before it. */
  joins: boolean;
  bell: boolean;
  /** It may have changed how the mouse is reported. */
  changesMouse?: boolean;
  /** Its last clipboard write. */
  clipboard?: string;
}

export interface ScannerContext extends Geometry {
  widthOf(codePoint: number): number;
  readonly dropsSoftHyphens: boolean;
}

// xterm.js's parser states, with the ones that differ only in what may follow merged into `Header`.
enum State {
  Ground,
  Escape,
  Header,
  IgnoredControl,
  Osc,
  Dcs,
  Apc,
}

const BEL = 0x07;
const DEL = 0x7f;
const BYTE_ORDER_MARK = 0xfeff;
const C1_INTRODUCERS = new Set([0x90, 0x98, 0x9b, 0x9d, 0x9e, 0x9f]);
/** The beginnings of sequences that a terminal reads to their end and then forgets. */
const DISCARDED: Partial<Record<State, string>> = {
  [State.Escape]: `${ESC}!!!`,
  [State.IgnoredControl]: `${CSI}<<`,
  [State.Osc]: `${ESC}]x`,
  [State.Dcs]: `${ESC}P<<`,
  [State.Apc]: `${ESC}^`,
};

/**
 * Stands between a program and the emulators. It passes on only whole sequences of bounded size and
 * cost, so that the screen and the tab read the same thing, and either can be interrupted between
 * any two slices.
 */
export class Scanner {
  private state = State.Ground;
  /** The unfinished sequence, or nothing once it is known to be discarded. */
  private held: string | undefined;
  private stringLength = 0;
  private marks = 0;
  private slice = emptySlice();

  constructor(private readonly context: ScannerContext) {}

  /** What puts a parser in the middle of the same unfinished sequence. */
  get pending(): string {
    return this.state === State.Ground ? '' : (this.held ?? DISCARDED[this.state] ?? '');
  }

  scan(input: string): Slice {
    const slice = (this.slice = emptySlice());
    let end = Math.min(input.length, SLICE_LENGTH);
    if (end < input.length && (input.charCodeAt(end) & 0xfc00) === 0xdc00) end++;

    let index = 0;
    while (index < end && slice.cost < SLICE_COST) {
      if (this.state === State.Ground) index = this.passText(input, index, end);
      else if (this.state >= State.Osc) index = this.holdString(input, index, end);
      if (index === end) break;
      const code = input.codePointAt(index) ?? 0;
      index += code > 0xffff ? 2 : 1;
      this.step(code);
    }
    slice.consumed = index;
    return slice;
  }

  /** Passes on the run that needs no change, which is nearly all output. */
  private passText(input: string, start: number, end: number): number {
    const slice = this.slice;
    let marks = this.marks;
    let index = start;
    while (index < end) {
      const code = input.charCodeAt(index);
      if (code >= 0x20 && code < DEL) {
        index++;
      } else if (code === 0x1b) {
        const next = endOfPlainControl(input, index, end);
        if (next < 0) break;
        index = next;
      } else if (code < 0x20) {
        if (code === 0x0a) slice.lineFeeds++;
        else if (code === BEL) slice.bell = true;
        index++;
      } else {
        if (code < 0xa0 || code === BYTE_ORDER_MARK || (code === 0xad && this.context.dropsSoftHyphens)) break;
        const point = input.codePointAt(index) ?? 0;
        const isMark = this.context.widthOf(point) === 0;
        if (isMark && marks >= MAX_COMBINING_MARKS) break;
        if (isMark && index === start && !slice.forTab) slice.joins = true;
        index += point > 0xffff ? 2 : 1;
        marks = isMark ? marks + 1 : 0;
        continue;
      }
      marks = 0;
    }
    this.marks = marks;
    if (index > start) {
      const text = input.slice(start, index);
      slice.forScreen += text;
      slice.forTab += text;
    }
    return index;
  }

  private holdString(input: string, start: number, end: number): number {
    const highest = this.state === State.Apc ? DEL : 0xffff;
    let index = start;
    for (; index < end; index++) {
      const code = input.charCodeAt(index);
      if (code < 0x20 || code > highest || (code > DEL && code < 0xa0) || code === BYTE_ORDER_MARK) break;
    }
    this.holdPayload(input.slice(start, index));
    return index;
  }

  private holdPayload(text: string): void {
    if (this.held === undefined) return;
    this.stringLength += text.length;
    this.held = this.stringLength > MAX_STRING_LENGTH ? undefined : this.held + text;
  }

  private step(code: number): void {
    if (code === BYTE_ORDER_MARK) return;
    if (code === 0x1b) {
      this.finishString(ST);
      this.enter(State.Escape, ESC);
    } else if (code === 0x9c) {
      if (this.state !== State.Apc) this.finishString(ST);
      this.enter(State.Ground);
    } else if (C1_INTRODUCERS.has(code)) {
      this.introduce(String.fromCharCode(code - 0x40));
    } else if (code === 0x18 || code === 0x1a || (code > DEL && code < 0xa0)) {
      this.enter(State.Ground);
      this.execute(code);
    } else if (this.state >= State.Osc) {
      this.stepInString(code);
    } else if (this.state !== State.Ground) {
      this.stepInSequence(code);
    }
  }

  private stepInString(code: number): void {
    if (this.state === State.Osc && code === BEL) {
      this.finishString('\x07');
      this.enter(State.Ground);
    } else if (this.state === State.Apc && code > DEL) {
      this.enter(State.Ground);
    } else if (this.state === State.Dcs) {
      this.holdPayload(String.fromCharCode(code));
    } else {
      // Ignored, but counted: each piece that is held keeps the whole read that it came from.
      this.stringLength++;
    }
  }

  private stepInSequence(code: number): void {
    const held = this.held ?? '';
    const isDcs = this.state === State.Header && held[1] === 'P';
    if (code < 0x20) {
      if (!isDcs) this.execute(code);
    } else if (code === DEL) {
      return;
    } else if (this.state === State.IgnoredControl) {
      if (code >= 0x40 && code < DEL) this.enter(State.Ground);
    } else if (code > DEL) {
      this.enter(State.Ground);
    } else if (this.state === State.Escape) {
      this.stepInEscape(code);
    } else if (code >= 0x40) {
      const sequence = held + String.fromCharCode(code);
      if (isDcs) return this.enter(State.Dcs, sequence);
      this.emit(judgeControl(sequence, this.context, this.marks));
      this.enter(State.Ground);
    } else if (fitsHeader(held, code)) {
      this.held = held + String.fromCharCode(code);
    } else {
      this.enter(isDcs ? State.Dcs : State.IgnoredControl);
    }
  }

  private stepInEscape(code: number): void {
    const character = String.fromCharCode(code);
    if (this.held === ESC && C1_INTRODUCERS.has(code + 0x40)) return this.introduce(character);
    if (code < 0x30) {
      this.held = this.held !== undefined && this.held.length < 4 ? this.held + character : undefined;
      return;
    }
    const sequence = this.held === undefined ? ST : this.held + character;
    // A string is passed on with its terminator as soon as the ESC is seen. This is the rest of it.
    if (sequence === ST) this.execute(0);
    else this.emit(judgeEscape(sequence, this.context));
    this.enter(State.Ground);
  }

  private introduce(kind: string): void {
    if (kind === '[' || kind === 'P') this.enter(State.Header, ESC + kind);
    else if (kind === ']') this.enter(State.Osc, ESC + kind);
    else this.enter(State.Apc, kind === '_' ? ESC + kind : undefined);
  }

  private enter(state: State, held?: string): void {
    this.stringLength = 0;
    this.state = state;
    this.held = held;
  }

  private finishString(terminator: string): void {
    if (this.state >= State.Osc && this.held !== undefined) this.emit(judgeString(this.held, terminator));
  }

  private execute(code: number): void {
    const control = String.fromCharCode(code);
    if (code === BEL) this.slice.bell = true;
    this.emit({ forScreen: control, forTab: control });
  }

  private emit(verdict: Verdict): void {
    const slice = this.slice;
    if (verdict.joins && !slice.forTab) slice.joins = true;
    if (verdict.changesMouse) slice.changesMouse = true;
    if (verdict.writesClipboard) slice.clipboard = verdict.forTab;
    slice.forScreen += verdict.forScreen;
    slice.forTab += verdict.forTab;
    slice.cost += verdict.cost ?? 0;
    if (verdict.forScreen) this.marks = 0;
  }
}

function emptySlice(): Slice {
  return { consumed: 0, forScreen: '', forTab: '', lineFeeds: 0, cost: 0, joins: false, bell: false };
}

/** The end of a colour, cursor-position or erase-line sequence at `start`, or -1. They need no judging. */
function endOfPlainControl(input: string, start: number, end: number): number {
  if (input.charCodeAt(start + 1) !== 0x5b) return -1;
  const limit = Math.min(end, start + MAX_CONTROL_LENGTH);
  for (let index = start + 2; index < limit; index++) {
    const code = input.charCodeAt(index);
    if (code < 0x30 || code > 0x3b) return code === 0x6d || code === 0x48 || code === 0x4b ? index + 1 : -1;
  }
  return -1;
}

/** A header is an optional prefix, then parameters, then intermediates. */
function fitsHeader(held: string, code: number): boolean {
  if (held.length >= MAX_CONTROL_LENGTH) return false;
  if (code >= 0x3c) return held.length === 2;
  return code < 0x30 || held.charCodeAt(held.length - 1) >= 0x30;
}

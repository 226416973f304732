import {
  BEL,
  Code,
  countLineFeeds,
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

/** A flag emoji needs 6, and no script needs more. xterm.js would pile up any number in one cell. */
export const MAX_COMBINING_CHARACTERS = 16;
/** One slice takes a few milliseconds to parse. Larger ones would hold up the event loop. */
const SLICE_LENGTH = 16 * 1024;
const SLICE_COST = 200_000;

/**
 * Characters that need no looking up: the C0 controls but BEL, CAN, SUB and ESC, and blocks without combining
 * characters (ASCII, Latin, Greek and Cyrillic, symbols, Japanese, Chinese, Korean, full-width forms).
 */
const SIMPLE = String.raw`[\0-\x06\b-\x17\x19\x1c-\x7e\xae-\u02ff\u0370-\u0482\u2100-\u2bff\u3000-\u3029\u3041-\u3096\u30a0-\u9fff\uac00-\ud7a3\uff01-\uffee]`;
const EMOJI = String.raw`[\ud83c-\ud83e][\udc00-\udfff]`;
/** SGR, CUP, EL, CHA and CUF, which cost little whatever their parameters. */
const CHEAP_CONTROL = String.raw`\x1b\[[\d:;]{0,64}[mHKGC]`;
/** OSC 8, which a listing or a compiler may print on every line. */
const LINK = String.raw`\x1b\]8;[ -~]{0,2048}(?:\x07|\x1b\\)`;
/** A regular expression reads a flood several times as fast as a loop. */
export const ORDINARY = new RegExp(`(?:${SIMPLE}+|${CHEAP_CONTROL}|${EMOJI}|${LINK})+`, 'y');

/** A piece of output that begins and ends between sequences. */
export interface Slice {
  /** How much of the input it used up. */
  consumed: number;
  forScreen: string;
  forTab: string;
  lineFeeds: number;
  /** Roughly how many cells its sequences touch, where that is far more than their length. */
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

/** A C1 control means the same as ESC followed by the character this much lower. */
const C1_OFFSET = 0x40;
/** DCS, SOS, CSI, OSC, PM and APC. */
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
  /** How many combining characters the last character has. */
  private combining = 0;
  private slice = emptySlice();

  constructor(private readonly context: ScannerContext) {}

  /** What puts a parser in the middle of the same unfinished sequence. */
  get pending(): string {
    return this.state === State.Ground ? '' : (this.held ?? DISCARDED[this.state] ?? '');
  }

  scan(output: string): Slice {
    const slice = (this.slice = emptySlice());
    // A slice does not end inside a surrogate pair.
    const input = output.slice(0, SLICE_LENGTH + ((output.codePointAt(SLICE_LENGTH - 1) ?? 0) > 0xffff ? 1 : 0));
    const end = input.length;

    let index = 0;
    while (index < end && slice.cost < SLICE_COST) {
      if (this.state === State.Ground) index = this.passText(input, index);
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
  private passText(input: string, start: number): number {
    const slice = this.slice;
    let index = start;
    while (index < input.length) {
      ORDINARY.lastIndex = index;
      if (ORDINARY.test(input)) {
        index = ORDINARY.lastIndex;
        this.combining = 0;
      }
      const code = input.codePointAt(index);
      if (code === undefined || code < Code.NoBreakSpace || code === Code.ByteOrderMark) break;
      if (code === Code.SoftHyphen && this.context.dropsSoftHyphens) break;
      const isCombining = this.context.widthOf(code) === 0;
      if (isCombining && this.combining >= MAX_COMBINING_CHARACTERS) break;
      if (isCombining && index === start && !slice.forTab) slice.joins = true;
      this.combining = isCombining ? this.combining + 1 : 0;
      index += code > 0xffff ? 2 : 1;
    }
    const text = input.slice(start, index);
    slice.forScreen += text;
    slice.forTab += text;
    slice.lineFeeds += countLineFeeds(text);
    return index;
  }

  private holdString(input: string, start: number, end: number): number {
    const highest = this.state === State.Apc ? Code.Delete : 0xffff;
    let index = start;
    for (; index < end; index++) {
      const code = input.charCodeAt(index);
      if (
        code < Code.Space ||
        code > highest ||
        (code > Code.Delete && code < Code.NoBreakSpace) ||
        code === Code.ByteOrderMark
      )
        break;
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
    if (code === Code.ByteOrderMark) return;
    if (code === Code.Escape) {
      this.finishString(ST);
      this.enter(State.Escape, ESC);
    } else if (code === Code.StringTerminator) {
      if (this.state !== State.Apc) this.finishString(ST);
      this.enter(State.Ground);
    } else if (C1_INTRODUCERS.has(code)) {
      this.introduce(String.fromCharCode(code - C1_OFFSET));
    } else if (code === Code.Cancel || code === Code.Substitute || (code > Code.Delete && code < Code.NoBreakSpace)) {
      this.enter(State.Ground);
      this.execute(code);
    } else if (this.state >= State.Osc) {
      this.stepInString(code);
    } else if (this.state !== State.Ground) {
      this.stepInSequence(code);
    } else if (code === Code.Bell) {
      this.execute(code);
    }
  }

  private stepInString(code: number): void {
    if (this.state === State.Osc && code === Code.Bell) {
      this.finishString(BEL);
      this.enter(State.Ground);
    } else if (this.state === State.Apc && code > Code.Delete) {
      this.enter(State.Ground);
    } else if (this.state === State.Dcs) {
      this.holdPayload(String.fromCharCode(code));
    } else {
      // The character is ignored, but counts towards the bound: it splits the payload, and each piece that is
      // held keeps alive the whole read that it was sliced from.
      this.stringLength++;
    }
  }

  private stepInSequence(code: number): void {
    const held = this.held ?? '';
    const isDcs = this.state === State.Header && held[1] === 'P';
    if (code < Code.Space) {
      if (!isDcs) this.execute(code);
    } else if (code === Code.Delete) {
      return;
    } else if (this.state === State.IgnoredControl) {
      if (code >= Code.FirstFinal && code < Code.Delete) this.enter(State.Ground);
    } else if (code > Code.Delete) {
      this.enter(State.Ground);
    } else if (this.state === State.Escape) {
      this.stepInEscape(code);
    } else if (code >= Code.FirstFinal) {
      const sequence = held + String.fromCharCode(code);
      if (isDcs) return this.enter(State.Dcs, sequence);
      this.emit(judgeControl(sequence, this.context, this.combining));
      this.enter(State.Ground);
    } else if (fitsHeader(held, code)) {
      this.held = held + String.fromCharCode(code);
    } else {
      this.enter(isDcs ? State.Dcs : State.IgnoredControl);
    }
  }

  private stepInEscape(code: number): void {
    const character = String.fromCharCode(code);
    if (this.held === ESC && C1_INTRODUCERS.has(code + C1_OFFSET)) return this.introduce(character);
    if (code < Code.Zero) {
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
    if (code === Code.Bell) this.slice.bell = true;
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
    if (verdict.forScreen) this.combining = 0;
  }
}

function emptySlice(): Slice {
  return { consumed: 0, forScreen: '', forTab: '', lineFeeds: 0, cost: 0, joins: false, bell: false };
}

/** A header is an optional prefix, then parameters, then intermediates. */
function fitsHeader(held: string, code: number): boolean {
  if (held.length >= MAX_CONTROL_LENGTH) return false;
  if (code > Code.Semicolon) return held.length === 2;
  return code < Code.Zero || held.charCodeAt(held.length - 1) >= Code.Zero;
}

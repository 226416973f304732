// What becomes of each complete escape sequence: who gets it, in what form, and at what cost.

export const ESC = '\x1b';
/** Control Sequence Introducer */
export const CSI = '\x1b[';
/** Operating System Command */
export const OSC = '\x1b]';
/** String Terminator */
export const ST = '\x1b\\';
export const BEL = '\x07';
export { CTRL_C, PASTE_END, PASTE_START } from '../base/keys';
/** NUL. It does nothing, but like any control it stops a combining character from joining the character before. */
export const NOTHING = '\0';
/** The start of our own OSC 633 about a command session's run. */
export const RUN_REPORT = 'P;Run=';

/** The character codes that the loops over raw output compare with. */
export const Code = {
  Bell: 0x07,
  Tab: 0x09,
  LineFeed: 0x0a,
  CarriageReturn: 0x0d,
  Cancel: 0x18,
  Substitute: 0x1a,
  Escape: 0x1b,
  /** The first printable character, and the first of a sequence's intermediates. */
  Space: 0x20,
  /** The first of a sequence's parameter characters. */
  Zero: 0x30,
  Colon: 0x3a,
  Semicolon: 0x3b,
  /** The first character that ends a control sequence. */
  FirstFinal: 0x40,
  /** The `[` of CSI. */
  ControlIntroducer: 0x5b,
  Delete: 0x7f,
  /** ST as one C1 control. */
  StringTerminator: 0x9c,
  /** The first printable character after the C1 controls. */
  NoBreakSpace: 0xa0,
  SoftHyphen: 0xad,
  ByteOrderMark: 0xfeff,
} as const;

/** A control sequence with more parameters than this is noise: xterm.js reads only 32. */
export const MAX_CONTROL_LENGTH = 1024;
/** Room for any title, link or command line. Longer ones would be kept with the history. */
export const MAX_KEPT_STRING_LENGTH = 16 * 1024;
/** Room for a clipboard write or an image, which pass through to the tab and are not kept. */
export const MAX_STRING_LENGTH = 4 * 1024 * 1024;
/** Programs repeat a character across one row. This many take a few milliseconds. */
export const MAX_REPEAT = 10_000;

export interface Geometry {
  cols: number;
  rows: number;
}

export interface Verdict {
  forScreen: string;
  forTab: string;
  /** Roughly how many cells it touches, where that is far more than its length. */
  cost?: number;
  /** It acts on the character before it, so nothing may come between them. */
  joins?: boolean;
  writesClipboard?: boolean;
  changesMouse?: boolean;
}

// Control sequences are named here by their prefix, intermediates and final character.
/**
 * DA1 to DA3, DSR, DECRQM, XTWINOPS, XTVERSION, the kitty keyboard's flags and XTSMGRAPHICS. The screen answers
 * every query, so the tab must not see one: it would answer too.
 */
const QUERIES = new Set(['c', '>c', '=c', 'n', '?n', '$p', '?$p', 't', '>q', '?u', '?S']);
/** ED, DECSED, SL, SR, DECIC and DECDC, which touch every row. */
const WHOLE_SCREEN = new Set(['J', '?J', ' @', ' A', "'}", "'~"]);
/** RIS and DECALN, which fill the screen. */
const WHOLE_SCREEN_ESCAPES = new Set([`${ESC}c`, `${ESC}#8`]);
const SWITCHES_BUFFER = /47|1049/;
const MOUSE_MODES = /\b(9|100[0236]|1016)\D/;
/** The OSC numbers for the palette, and for the foreground, background and cursor colours. */
const COLOUR_COMMANDS = new Set([4, 10, 11, 12]);
const CLIPBOARD_COMMAND = 52;
/** iTerm2's commands, of which the long ones are images. */
const ITERM_COMMAND = 1337;
/** An APC string that asks about kitty graphics. */
const GRAPHICS_QUERY = /^._G[^;]*\ba=q/;
/** DECRQSS and XTGETTCAP. */
const DCS_QUERY = /^.P[\d:;]*[$+]q/;

export function countLineFeeds(text: string): number {
  let count = 0;
  for (let index = text.indexOf('\n'); index >= 0; index = text.indexOf('\n', index + 1)) count++;
  return count;
}

function both(sequence: string, cost?: number): Verdict {
  return { forScreen: sequence, forTab: sequence, cost };
}

function screenOnly(sequence: string): Verdict {
  return { forScreen: sequence, forTab: NOTHING };
}

export function judgeEscape(sequence: string, { cols, rows }: Geometry): Verdict {
  return both(sequence, WHOLE_SCREEN_ESCAPES.has(sequence) ? cols * rows : 0);
}

/** `combining` counts the combining characters on the last character, which a repeat would multiply. */
export function judgeControl(sequence: string, { cols, rows }: Geometry, combining: number): Verdict {
  const name = sequence.slice(2).replace(/[\d:;]+/, '');
  if (QUERIES.has(name)) return screenOnly(sequence);
  if (WHOLE_SCREEN.has(name)) return both(sequence, cols * rows);
  if (name === '?h' || name === '?l') {
    const cost = SWITCHES_BUFFER.test(sequence) ? cols * rows : 0;
    return { ...both(sequence, cost), changesMouse: MOUSE_MODES.test(sequence) };
  }

  const limited = (most: number, costOfEach: number): Verdict => {
    const count = parseInt(sequence.slice(2), 10) || 1;
    return both(count > most ? `${CSI}${most}${name}` : sequence, Math.min(count, most) * costOfEach);
  };
  switch (name) {
    // xterm.js loops once per count. Past the screen's edge, more changes nothing.
    case 'S': // SU
    case 'T': // SD
    case 'L': // IL
    case 'M': // DL
      return limited(rows, cols + rows);
    case 'I': // CHT
    case 'Z': // CBT
      return limited(cols, 1);
    case 'b': // REP
      return { ...limited(Math.floor(MAX_REPEAT / (1 + combining)), 8 * (1 + combining)), joins: true };
    default:
      return both(sequence);
  }
}

/** Whether an OSC asks for the user's attention. ConEmu gives OSC 9 other meanings, numbered 1 to 12. */
export function isNotification(command: number, data: string): boolean {
  return command === 99 || command === 777 || (command === 9 && !/^([1-9]|1[0-2])(;|$)/.test(data));
}

/** Judges an OSC, DCS or APC string. `body` has its introducer and lacks its terminator. */
export function judgeString(body: string, terminator: string): Verdict {
  const sequence = body + terminator;
  const tabOnly = { forScreen: NOTHING, forTab: sequence };
  if (body[1] === '_') return { forScreen: '', forTab: GRAPHICS_QUERY.test(body) ? '' : sequence };
  if (body[1] === 'P') {
    if (!DCS_QUERY.test(body)) return tabOnly;
    return body.length > MAX_CONTROL_LENGTH ? both(NOTHING) : screenOnly(sequence);
  }

  const command = Number(/^.\](\d{1,16})(?:;|$)/.exec(body)?.[1]);
  if (Number.isNaN(command)) return both(NOTHING);
  if (command === CLIPBOARD_COMMAND) return { ...tabOnly, writesClipboard: !body.endsWith(';?') };
  if (body.length > MAX_KEPT_STRING_LENGTH) return command === ITERM_COMMAND ? tabOnly : both(NOTHING);
  if (isNotification(command, body.slice(body.indexOf(';') + 1))) return screenOnly(sequence);
  // The editor would draw a mark beside the row for a property that it does not know.
  if (body.startsWith(`${OSC}633;${RUN_REPORT}`)) return screenOnly(sequence);
  // One colour command can both set and ask. An empty slot does neither.
  if (COLOUR_COMMANDS.has(command)) return { forScreen: sequence, forTab: sequence.replace(/;\?/g, ';') };
  return both(sequence);
}

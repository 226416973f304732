// What becomes of each complete escape sequence: who gets it, in what form, and at what cost.

export const ESC = '\x1b';
export const CSI = '\x1b[';
export const OSC = '\x1b]';
export const ST = '\x1b\\';
/** Does nothing, but like any sequence it stops the next mark from joining the last character. */
export const NOTHING = '\0';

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

// The screen answers every query, so the tab must not see one: it would answer too.
const QUERIES = new Set(['c', '>c', '=c', 'n', '?n', '$p', '?$p', 't', '>q', '?u', '?S']);
const WHOLE_SCREEN = new Set(['J', '?J', ' @', ' A', "'}", "'~"]);
const COLOUR_COMMANDS = new Set([4, 10, 11, 12]);

function both(sequence: string, cost?: number): Verdict {
  return { forScreen: sequence, forTab: sequence, cost };
}

function query(sequence: string): Verdict {
  return { forScreen: sequence, forTab: NOTHING };
}

export function judgeEscape(sequence: string, { cols, rows }: Geometry): Verdict {
  return both(sequence, sequence === `${ESC}c` || sequence === `${ESC}#8` ? cols * rows : 0);
}

/** `marks` counts the combining marks on the last character, which a repeat would multiply. */
export function judgeControl(sequence: string, { cols, rows }: Geometry, marks: number): Verdict {
  const name = sequence.slice(2).replace(/[\d:;]+/, '');
  if (QUERIES.has(name)) return query(sequence);
  if (WHOLE_SCREEN.has(name)) return both(sequence, cols * rows);
  if (name === '?h' || name === '?l') {
    const cost = /47|1049/.test(sequence) ? cols * rows : 0;
    return { ...both(sequence, cost), changesMouse: /\b(9|100[0236]|1016)\D/.test(sequence) };
  }

  const limited = (most: number, costOfEach: number): Verdict => {
    const count = parseInt(sequence.slice(2), 10) || 1;
    return both(count > most ? `${CSI}${most}${name}` : sequence, Math.min(count, most) * costOfEach);
  };
  switch (name) {
    // xterm.js loops once per count. Past the screen's edge, more changes nothing.
    case 'S':
    case 'T':
    case 'L':
    case 'M':
      return limited(rows, cols + rows);
    case 'I':
    case 'Z':
      return limited(cols, 1);
    case 'b':
      return { ...limited(Math.floor(MAX_REPEAT / (1 + marks)), 8 * (1 + marks)), joins: true };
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
  if (body[1] === '_') return { forScreen: '', forTab: /^._G[^;]*\ba=q/.test(body) ? '' : sequence };
  if (body[1] === 'P') {
    if (!/^.P[\d:;]*[$+]q/.test(body)) return tabOnly;
    return body.length > MAX_CONTROL_LENGTH ? both(NOTHING) : query(sequence);
  }

  const command = Number(/^.\](\d{1,16})(?:;|$)/.exec(body)?.[1]);
  if (Number.isNaN(command)) return both(NOTHING);
  if (command === 52) return { ...tabOnly, writesClipboard: !body.endsWith(';?') };
  if (body.length > MAX_KEPT_STRING_LENGTH) return command === 1337 ? tabOnly : both(NOTHING);
  if (isNotification(command, body.slice(body.indexOf(';') + 1))) return query(sequence);
  // One colour command can both set and ask. An empty slot does neither.
  if (COLOUR_COMMANDS.has(command)) return { forScreen: sequence, forTab: sequence.replace(/;\?/g, ';') };
  return both(sequence);
}

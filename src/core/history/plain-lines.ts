// Finds the lines of output whose whole effect is known without a terminal: text and simple SGR sequences, then CR LF.

import { Colour, Fg } from '../screen/cells';
import { BG_FLAGS, FG_FLAGS, Sgr } from '../screen/pen';
import { Code } from '../screen/sequences';

/** A few hundred lines are held back and then parsed at once, which must not take long. */
const MAX_LINE_LENGTH = 2048;
/** xterm.js ignores the parameters after these. */
const MAX_PARAMETERS = 32;
const NOT_PLAIN = -1;

/** The foreground and background words that new cells get. */
export interface Style {
  fg: number;
  bg: number;
}

export interface PlainLines {
  text: string;
  count: number;
  styleBefore: Style;
  styleAfter: Style;
}

/** What an SGR parameter does: it clears some bits of each word, and then sets some. */
interface Effect {
  fgClear: number;
  fgSet: number;
  bgClear: number;
  bgSet: number;
}

const EFFECTS: (Effect | undefined)[] = [];

function define(parameter: number, word: keyof Style, clear: number, set: number): void {
  const effect = (EFFECTS[parameter] ??= { fgClear: 0, fgSet: 0, bgClear: 0, bgSet: 0 });
  effect[`${word}Clear`] |= clear;
  effect[`${word}Set`] |= set;
}

for (const [word, flags, base] of [
  ['fg', [...FG_FLAGS, [Fg.Underline, 4, 24]], Sgr.Foreground],
  ['bg', BG_FLAGS, Sgr.Background],
] as const) {
  define(0, word, ~0, 0);
  define(base + Sgr.Default, word, Colour.Any, 0);
  for (const [flag, on, off] of flags) {
    define(on, word, 0, flag);
    define(off, word, flag, 0);
  }
  for (let index = 0; index < 8; index++) {
    define(base + index, word, Colour.Any, Colour.Palette16 | index);
    define(base + Sgr.Bright + index, word, Colour.Any, Colour.Palette16 | (8 + index));
  }
}

const parameters = new Int32Array(MAX_PARAMETERS);

/**
 * Reads the plain lines at the start of `output`, which has been through the scanner. `mayGoOn` says that
 * the rest is only the start of another.
 */
export function readPlainLines(output: string, styleBefore: Style, columns: number): PlainLines & { mayGoOn: boolean } {
  const style = { fg: styleBefore.fg, bg: styleBefore.bg };
  const styleAfter = { fg: style.fg, bg: style.bg };
  let count = 0;
  let lineStart = 0;
  let usesBackground = (style.bg & Colour.Mode) !== 0;
  /** The characters in the line's sequences, less one for each that may be two columns wide. */
  let unprinted = 0;
  let index = 0;
  for (; index < output.length; index++) {
    const code = output.charCodeAt(index);
    if (code >= Code.Space) {
      if (code > Code.Delete) unprinted--;
    } else if (code === Code.Escape) {
      const last = applySgr(output, index, style);
      if (last === NOT_PLAIN) break;
      unprinted += last + 1 - index;
      usesBackground ||= (style.bg & Colour.Mode) !== 0;
      index = last;
    } else if (code !== Code.CarriageReturn) {
      break;
    } else if (index + 1 < output.length) {
      if (output.charCodeAt(index + 1) !== Code.LineFeed || index - lineStart > MAX_LINE_LENGTH) break;
      // Scrolling fills the new row with the background, so a line must neither end nor wrap with one.
      if (style.bg & Colour.Mode || (usesBackground && index - lineStart - unprinted > columns)) break;
      lineStart = ++index + 1;
      count++;
      styleAfter.fg = style.fg;
      styleAfter.bg = style.bg;
      usesBackground = false;
      unprinted = 0;
    }
  }
  const mayGoOn = index === output.length && index - lineStart <= MAX_LINE_LENGTH;
  return { text: output.slice(0, lineStart), count, styleBefore, styleAfter, mayGoOn };
}

/** Applies the SGR sequence at `start` to `style`. Returns the index of its last character, or `NOT_PLAIN`. */
function applySgr(output: string, start: number, style: Style): number {
  if (output.charCodeAt(start + 1) !== Code.ControlIntroducer) return NOT_PLAIN;
  let count = 0;
  let value = 0;
  for (let index = start + 2; count < MAX_PARAMETERS && value <= Colour.Index; index++) {
    const code = output.charCodeAt(index);
    if (code >= Code.Zero && code <= Code.Nine) {
      value = 10 * value + code - Code.Zero;
      continue;
    }
    parameters[count++] = value;
    value = 0;
    if (code !== Code.Semicolon) return code === Code.SgrFinal && applyParameters(count, style) ? index : NOT_PLAIN;
  }
  return NOT_PLAIN;
}

function applyParameters(count: number, style: Style): boolean {
  for (let index = 0; index < count; index++) {
    const effect = EFFECTS[parameters[index]];
    if (effect) {
      style.fg = (style.fg & ~effect.fgClear) | effect.fgSet;
      style.bg = (style.bg & ~effect.bgClear) | effect.bgSet;
      continue;
    }
    // What is left is a colour from the palette, `38;5;INDEX`, or a direct one, `38;2;RED;GREEN;BLUE`.
    const base = parameters[index] - Sgr.Other;
    const kind = parameters[index + 1];
    index += kind === 5 ? 2 : 4;
    if ((base !== Sgr.Foreground && base !== Sgr.Background) || (kind !== 5 && kind !== 2) || index >= count)
      return false;
    const upperBits =
      kind === 5 ? Colour.Palette256 : Colour.Rgb | (parameters[index - 2] << 16) | (parameters[index - 1] << 8);
    const word = base === Sgr.Foreground ? 'fg' : 'bg';
    style[word] = (style[word] & ~Colour.Any) | upperBits | parameters[index];
  }
  return true;
}

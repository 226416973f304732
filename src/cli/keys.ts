import { PASTE_END, PASTE_START } from '../core/screen/sequences';

export const DEFAULT_DETACH_KEY = 'ctrl-\\';

/** The key that is pressed with Ctrl in a name such as `ctrl-]`. */
export function parseDetachKey(name: string): string {
  // With Ctrl, H, I, J, M and [ send Backspace, Tab, a line feed, Enter and Escape. C is for interrupting.
  const key = /^(?:ctrl[-+]|c-|\^)([abd-gkln-z\\\]])$/.exec(name.toLowerCase())?.[1];
  if (key) return key;
  throw new Error(
    `"${name}" cannot be the detach key. Use ctrl- and then \\, ] or a letter other than c, h, i, j and m, as in ctrl-].`,
  );
}

/** A key with Ctrl, as a control character, and as the kitty keyboard protocol and xterm's modifyOtherKeys send it. */
function withCtrl(key: string): string {
  const code = key.charCodeAt(0);
  const control = `\\x${(code & 0x1f).toString(16).padStart(2, '0')}`;
  // Kitty sends `key:shifted key:key on the US layout`. The last counts only for a key outside ASCII, such as a Cyrillic
  // one, because on Dvorak or AZERTY an ASCII key means what it says.
  const keys = String.raw`(?:${code}(?::\d*)*|(?:1[3-9]\d|[2-9]\d\d|\d{4,}):\d*:${code})`;
  // 5 is Ctrl alone. Caps Lock adds 64 and Num Lock 128. `:1` is a press, and `:2` a repeat.
  return String.raw`${control}|\x1b\[${keys};(?:5|69|133|197)(?::[12])?u|\x1b\[27;5;${code}~`;
}

/** The keeper translates a mouse report for an older program only if the report comes by itself. */
const MOUSE_REPORT = String.raw`\x1b\[<\d+;\d+;\d+[Mm]`;

export interface Input {
  kind: 'text' | 'interrupt' | 'detach';
  text: string;
}

/** Finds the keys that matter to the client in what a terminal sends. Nothing inside a paste does. */
export class KeyReader {
  /** During a paste, its last few characters. The mark at its end may be split between two reads. */
  private pasteTail: string | undefined;

  private readonly special: RegExp;

  /** `detachKey` is pressed with Ctrl. */
  constructor(detachKey: string) {
    this.special = new RegExp(`(${withCtrl(detachKey)})|(${withCtrl('c')})|${MOUSE_REPORT}|\\x1b\\[200~`);
  }

  *read(chunk: string): Generator<Input> {
    for (let rest = chunk; rest;) {
      const input = this.pasteTail === undefined ? this.nextKeys(rest) : this.nextOfPaste(this.pasteTail, rest);
      rest = rest.slice(input.text.length);
      yield input;
    }
  }

  private nextKeys(chunk: string): Input {
    const match = this.special.exec(chunk);
    if (match?.index !== 0) return { kind: 'text', text: chunk.slice(0, match?.index) };
    const [text, detach, interrupt] = match;
    if (text === PASTE_START) return this.nextOfPaste('', chunk);
    return { kind: detach ? 'detach' : interrupt ? 'interrupt' : 'text', text };
  }

  private nextOfPaste(tail: string, chunk: string): Input {
    const end = (tail + chunk).indexOf(PASTE_END);
    this.pasteTail = end < 0 ? (tail + chunk).slice(-PASTE_END.length) : undefined;
    return { kind: 'text', text: end < 0 ? chunk : chunk.slice(0, end + PASTE_END.length - tail.length) };
  }
}

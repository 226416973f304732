// The three protocols by which a program asks for a desktop notification: iTerm2's OSC 9, rxvt's OSC 777, and
// kitty's OSC 99.

import { OSC, ST } from '../screen/sequences';

const MAX_TEXT_LENGTH = 500;
/** Enough base64 for the longest text, at three bytes a character. */
const MAX_PART_LENGTH = 4 * MAX_TEXT_LENGTH;
const MAX_UNFINISHED = 8;
/** kitty's ids are echoed in replies, so anything else in one could type into the program. */
const NOT_IN_ID = /[^\w+.-]/g;
const KITTY_CAPABILITIES = 'a=focus:o=always:p=title,body,?';

export interface Message {
  title?: string;
  body: string;
}

/** A title or a body that arrives in chunks. Base64 may be cut anywhere, so it is decoded at the end. */
interface Part {
  text: string;
  isBase64: boolean;
}

/** Turns the payloads of notification sequences into messages of bounded length. */
export class MessageParser {
  private readonly unfinished = new Map<string, { title?: Part; body?: Part }>();

  constructor(private readonly handleMessage: (message: Message) => void) {}

  /** Returns the reply for the program, if the sequence is a query. */
  parse(command: 9 | 99 | 777, payload: string): string | undefined {
    if (command === 99) return this.parseKitty(payload);
    if (command === 9) return void this.finish('', payload);
    const [action, title = '', ...body] = payload.split(';');
    return action === 'notify' ? void this.finish(title, body.join(';')) : undefined;
  }

  /** `key=value:key=value;text`, where `i` is the id, `p` what the text is, `e=1` base64, and `d=0` "more follows". */
  private parseKitty(payload: string): string | undefined {
    const [, metadata, text = ''] = /^([^;]*)(?:;(.*))?$/s.exec(payload) ?? [];
    const keys = new Map(metadata.split(':').map((pair) => [pair.slice(0, 2), pair.slice(2)]));
    const id = (keys.get('i=') ?? '').replace(NOT_IN_ID, '').slice(0, 256);
    const kind = keys.get('p=') ?? 'title';
    if (kind === '?') return `${OSC}99;i=${id || 0}:p=?;${KITTY_CAPABILITIES}${ST}`;
    if (kind === 'close' || kind === 'alive') return undefined;

    const parts = this.unfinished.get(id) ?? {};
    this.unfinished.delete(id);
    if (kind === 'title' || kind === 'body') parts[kind] = append(parts[kind], text, keys.get('e=') === '1');
    if (keys.get('d=') !== '0') return void this.finish(decode(parts.title), decode(parts.body));
    this.unfinished.set(id, parts);
    if (this.unfinished.size > MAX_UNFINISHED) this.unfinished.delete([...this.unfinished.keys()][0]);
    return undefined;
  }

  private finish(...texts: [title: string, body: string]): void {
    const [title, body] = texts.map((text) => text.slice(0, MAX_TEXT_LENGTH).trim());
    if (title && body) this.handleMessage({ title, body });
    else if (title || body) this.handleMessage({ body: title || body });
  }
}

function append(part: Part | undefined, text: string, isBase64: boolean): Part {
  if (!part || part.isBase64 === isBase64) {
    return { text: ((part?.text ?? '') + text).slice(0, MAX_PART_LENGTH), isBase64 };
  }
  return append({ text: decode(part), isBase64: false }, decode({ text, isBase64 }), false);
}

function decode(part: Part | undefined): string {
  if (!part?.isBase64) return part?.text ?? '';
  // Chunks that were encoded one by one each end in their own padding.
  return Buffer.concat(part.text.split(/=+/).map((chunk) => Buffer.from(chunk, 'base64'))).toString();
}

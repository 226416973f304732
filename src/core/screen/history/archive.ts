import { Code } from '../sequences';
import { LINE_END, plainTextOf, sliceWithStyle } from './compact';

/** A block takes a fraction of a millisecond to read, and is the step by which the archive shrinks. */
const BLOCK_LENGTH = 32 * 1024;
/** Each minute of slow output makes a short block, as does each erasure that is kept. Past this many, the older ones are joined in pairs. */
const MAX_SHORT_BLOCKS = 512;
/** In UTF-8, for one UTF-16 code unit. */
const MAX_BYTES_PER_UNIT = 3;
const scratch = Buffer.allocUnsafe(MAX_BYTES_PER_UNIT * 2 * BLOCK_LENGTH);

/** Some history in the compact form. It never changes, and starts and ends in the default style. */
export interface Block {
  readonly data: Buffer;
  /** The number of the line that it starts with, or in. */
  readonly firstLine: number;
  readonly startsLine: boolean;
  readonly lineEnds: number;
  /** The length of its plain text, which is what the bound on history counts. */
  readonly textBytes: number;
  /** Roughly when its lines were printed, in milliseconds since the epoch. */
  readonly time: number;
  /** A program erased these lines, so no terminal is painted with them. They are kept only to be read. */
  readonly isErased?: boolean;
}

/** Some more history in the compact form, which starts and ends in the default style. */
export interface Addition {
  text: string;
  lineEnds: number;
  endsLine: boolean;
  /** If it is known. Working it out would take a tenth of a flood's time. */
  textBytes?: number;
}

/** The newest block, while it is still added to. */
interface OpenBlock {
  text: string;
  /** NaN once that of any addition was not known. */
  textBytes: number;
  firstLine: number;
  startsLine: boolean;
  time: number;
}

/** The archive keeps at least `textBytes` of text, and beyond that at least `lines`, as far as `textBytesOfLines`. */
export interface Retention {
  textBytes: number;
  lines: number;
  textBytesOfLines: number;
  /** The room for styles, links and marks. Past it, the oldest blocks keep only their text. */
  styleBytes: number;
}

/** The lines that have left the emulator, as blocks of compact text. */
export class Archive {
  /** The number of the line that comes after the archive, or that it ends in. */
  nextLine = 0;
  /** What comes after the archive is the start of a line, and not the rest of one. */
  endsLine = true;
  private sealed: Block[] = [];
  private open = this.newOpenBlock();

  constructor(private readonly retention: () => Retention) {}

  /** Oldest first. */
  get blocks(): Block[] {
    return this.open.text ? [...this.sealed, this.openBlock()] : [...this.sealed];
  }

  get firstLine(): number {
    return (this.sealed.at(0) ?? this.open).firstLine;
  }

  append({ text, lineEnds, endsLine, textBytes }: Addition, time: number): void {
    if (this.open.text && time !== this.open.time) this.keepOnly(this.blocks);
    this.open.time = time;
    this.open.text += text;
    this.open.textBytes += textBytes ?? NaN;
    this.nextLine += lineEnds;
    this.endsLine = endsLine;
    if (this.open.text.length < BLOCK_LENGTH) return;
    this.sealed.push(this.openBlock());
    this.keepOnly(this.sealed);
  }

  /** Adds whole lines that a program has erased from the screen. */
  appendErased(blocks: Block[]): void {
    const before = this.blocks;
    for (const { lineEnds } of blocks) this.nextLine += lineEnds;
    this.keepOnly([...before, ...blocks.map(asErased)]);
  }

  markAllErased(): void {
    this.keepOnly(this.blocks.map(asErased));
  }

  /** `blocks` are the newest of the archive's own, up to its end. */
  keepOnly(blocks: Block[]): void {
    this.sealed = joinShortBlocks(retain(blocks, this.retention()));
    this.open = this.newOpenBlock();
  }

  /** Forgets everything, and counts the lines after it as gone too, up to line `nextLine`. */
  eraseUpTo(nextLine: number, endsLine: boolean): void {
    this.nextLine = nextLine;
    this.endsLine = endsLine;
    this.keepOnly([]);
  }

  private newOpenBlock(): OpenBlock {
    return { text: '', textBytes: 0, firstLine: this.nextLine, startsLine: this.endsLine, time: 0 };
  }

  private openBlock(): Block {
    const { text, firstLine, startsLine, time, textBytes } = this.open;
    return makeBlock(text, { firstLine, lineEnds: this.nextLine - firstLine, startsLine, time }, textBytes);
  }
}

export function makeBlock(compact: string, place: Omit<Block, 'data' | 'textBytes'>, textBytes = NaN): Block {
  const data = encode(compact);
  return { ...place, data, textBytes: textBytes || plainTextOf(data).length };
}

/** `Buffer.from` would read the text twice, and cut a short buffer from a shared pool that it then keeps alive. */
function encode(compact: string): Buffer {
  const room = MAX_BYTES_PER_UNIT * compact.length;
  const space = room <= scratch.length ? scratch : Buffer.allocUnsafe(room);
  const data = Buffer.allocUnsafeSlow(space.write(compact));
  space.copy(data);
  return data;
}

function asErased(block: Block): Block {
  return block.isErased ? block : { ...block, isErased: true };
}

function joinShortBlocks(blocks: Block[]): Block[] {
  const short = blocks.filter((block) => block.data.length < BLOCK_LENGTH / 2);
  if (short.length <= MAX_SHORT_BLOCKS) return blocks;
  const older = new Set(short.slice(0, short.length / 2));
  const joined: Block[] = [];
  for (let index = 0; index < blocks.length; index++) {
    const block = blocks[index];
    joined.push(older.has(block) && older.has(blocks[index + 1]) ? join(block, blocks[++index]) : block);
  }
  return joined;
}

function join(first: Block, second: Block): Block {
  return {
    ...first,
    data: encode(first.data.toString() + second.data.toString()),
    lineEnds: first.lineEnds + second.lineEnds,
    textBytes: first.textBytes + second.textBytes,
    isErased: first.isErased || second.isErased,
  };
}

/**
 * The newest whole lines that fit `maxBytes`. If the only line that reaches into that much began earlier,
 * these are its newest blocks, and the first of them does not start a line.
 */
export function newestWithin(blocks: Block[], maxBytes: number): Block[] {
  let first = blocks.length;
  let room = maxBytes;
  while (first > 0 && blocks[first - 1].textBytes <= room) room -= blocks[--first].textBytes;
  for (let index = Math.max(first - 1, 0); index < blocks.length; index++) {
    const block = blocks[index];
    if (index >= first && block.startsLine) return blocks.slice(index);
    const rest = linesFrom(block, index < first ? block.textBytes - room : 1);
    if (rest) return [rest, ...blocks.slice(index + 1)];
  }
  return blocks.slice(first);
}

/** The block from the first line that starts at or after `offset` in its plain text, if one does. */
function linesFrom(block: Block, offset: number): Block | undefined {
  if (block.lineEnds === 0) return undefined;
  const text = plainTextOf(block.data);
  const compact = block.data.toString();
  let lines = 0;
  let start = 0;
  for (let textStart = 0; textStart < offset; lines++) {
    textStart = text.indexOf(Code.LineFeed, textStart) + 1;
    if (textStart === 0) return undefined;
    start = compact.indexOf('\n', start) + 1;
  }
  const rest = start < compact.length ? sliceWithStyle(compact, start) : '';
  return makeBlock(rest, {
    ...block,
    firstLine: block.firstLine + lines,
    lineEnds: block.lineEnds - lines,
    startsLine: true,
  });
}

function retain(blocks: Block[], retention: Retention): Block[] {
  const kept: Block[] = [];
  let textBytes = 0;
  let lines = 0;
  let styleBytes = 0;
  for (let index = blocks.length - 1; index >= 0; index--) {
    const needsLines = lines <= retention.lines && textBytes < retention.textBytesOfLines;
    if (textBytes > retention.textBytes && !needsLines) break;
    const block = blocks[index];
    const hasStyle = block.data.length > block.textBytes + block.lineEnds;
    styleBytes += block.data.length - block.textBytes;
    kept.push(hasStyle && styleBytes > retention.styleBytes ? withoutStyle(block) : block);
    textBytes += block.textBytes;
    if (!block.isErased) lines += block.lineEnds;
  }
  return kept.reverse();
}

function withoutStyle(block: Block): Block {
  return { ...block, data: Buffer.from(plainTextOf(block.data).toString().replaceAll('\n', LINE_END)) };
}

import { Bg, Colour, underlineOf } from '../screen/cells';
import { RESET_STYLE } from '../screen/controls';
import { graphicRendition } from '../screen/pen';
import { countLineFeeds } from '../screen/sequences';
import { type Emulator, RECENT_ROWS } from '../screen/xterm';
import { LINE_END, stylesInForceAfter } from './compact';
import type { History } from './history';

/** The SGR parameters of plain text. A background is not one: scrolling and wrapping would fill a row with it. */
const STYLE = String.raw`(?:3[0-79]|0?\d|38;5;\d+|38;2;\d+;\d+;\d+|2[1-9]|49|5[35]|9[0-7])?`;
/** SGR, or an EL to the right, which finds nothing to erase on a new row. grep prints one with each colour. */
const SEQUENCE = String.raw`\x1b\[(?:${STYLE}(?:;${STYLE})*m|0?K)`;
/** Tabs count only before ASCII, which is sure to land on the same row and make the gap part of the line's text. */
const TABS = String.raw`\t(?:\t|${SEQUENCE})*(?=[ -~]|$)`;
const TEXT = String.raw`[^\0-\x1f]*`;
const PLAIN = `${TEXT}(?:(?:${SEQUENCE}|${TABS})${TEXT})*`;
/** Whole plain lines, and after them the start of another. The scanner has left only whole sequences. */
const PLAIN_OUTPUT = new RegExp(String.raw`(?:${PLAIN}\r\n)*${PLAIN}(?:\r$)?`, 'y');
/** What is held may have to be parsed at once, which must not take long. */
const MAX_HELD_LENGTH = 256 * 1024;
const MAX_UNFINISHED_LENGTH = 4096;

interface Lines {
  text: string;
  count: number;
}

/**
 * Spares the emulator the lines of a flood that would only scroll through it. Plain lines are held back, and once
 * enough have followed to fill the emulator, the older ones go straight to the archive. Any other output ends that.
 * Whoever reads the emulator or the history calls `flush` first, and then cannot tell that it happened.
 */
export class FastPath {
  private held: Lines[] = [];
  private heldCount = 0;
  private heldLength = 0;
  private unfinishedLine = '';
  /** A flood's first screenful is parsed, since it may print over text that is there. */
  private parsedCount = 0;

  constructor(
    private readonly emulator: Emulator,
    private readonly history: History,
    private readonly parse: (output: string) => void,
  ) {}

  write(output: string): void {
    if (this.held.length === 0 && !this.unfinishedLine && !this.isInPlainState()) return this.parse(output);
    const text = this.unfinishedLine + output;
    PLAIN_OUTPUT.lastIndex = 0;
    PLAIN_OUTPUT.test(text);
    const plainLength = PLAIN_OUTPUT.lastIndex;
    const linesLength = plainLength && text.lastIndexOf('\n', plainLength - 1) + 1;
    this.unfinishedLine = text.slice(linesLength);
    if (linesLength > 0) this.hold(text.slice(0, linesLength));
    const isTooLong = this.heldLength > MAX_HELD_LENGTH || this.unfinishedLine.length > MAX_UNFINISHED_LENGTH;
    if (plainLength < text.length || isTooLong) this.flush();
  }

  /** Brings the emulator up to date. */
  flush(): void {
    const pieces = [...this.held.map(({ text }) => text), this.unfinishedLine];
    this.held = [];
    this.heldCount = this.heldLength = this.parsedCount = 0;
    this.unfinishedLine = '';
    for (const piece of pieces) if (piece) this.parse(piece);
  }

  /** Whether plain lines would do nothing but print, wrap and scroll. No plain line changes the answer. */
  private isInPlainState(): boolean {
    const { terminal, buffers, pen, charsets } = this.emulator;
    const { wraparoundMode, insertMode } = terminal.modes;
    if (buffers.active !== buffers.normal || this.emulator.hasScrollRegion(buffers.normal)) return false;
    if (!wraparoundMode || insertMode || charsets.current || !this.emulator.hasDefaultTabStops(buffers.normal))
      return false;
    return !(pen.bg & (Colour.Mode | Bg.Protected)) && !pen.extended.urlId;
  }

  private hold(text: string): void {
    const count = countLineFeeds(text);
    this.held.push({ text, count });
    this.heldCount += count;
    this.heldLength += text.length;
    const { rows } = this.emulator.terminal;
    while (this.heldCount - this.held[0].count >= rows + RECENT_ROWS) {
      const [oldest] = this.held.splice(0, 1);
      this.heldCount -= oldest.count;
      this.heldLength -= oldest.text.length;
      if (this.parsedCount >= rows) {
        this.skip(oldest);
      } else {
        this.parse(oldest.text);
        this.parsedCount += oldest.count;
      }
    }
  }

  private skip({ text, count }: Lines): void {
    const styleBefore = this.currentStyle();
    this.parse(stylesInForceAfter(text));
    // What the archive is given must start and end in the default style.
    const closed = this.currentStyle() ? text.slice(0, -LINE_END.length) + RESET_STYLE + LINE_END : text;
    this.history.archiveUnparsed(styleBefore + closed, count);
  }

  private currentStyle(): string {
    const { fg, bg, extended } = this.emulator.pen;
    const underline = underlineOf(extended);
    return fg || bg || underline ? graphicRendition(fg, bg, underline) : '';
  }
}

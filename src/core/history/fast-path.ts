import { Bg, Fg, underlineOf } from '../screen/cells';
import { RESET_STYLE } from '../screen/controls';
import { graphicRendition } from '../screen/pen';
import { type Emulator, RECENT_ROWS } from '../screen/xterm';
import { LINE_END } from './compact';
import type { History } from './history';
import { type PlainLines, readPlainLines, type Style } from './plain-lines';

/**
 * Spares the emulator the lines of a flood that would only scroll through it. Plain lines are held back, and once
 * enough have followed to fill the emulator, the older ones go straight to the archive. Any other output ends that.
 * Whoever reads the emulator or the history calls `flush` first, and then cannot tell that it happened.
 */
export class FastPath {
  private held: PlainLines[] = [];
  private heldCount = 0;
  private unfinishedLine = '';
  /** The style after the held lines. There is none while nothing is held. */
  private style: Style | undefined;
  /** A flood's first screenful is parsed, since it may print over text that is there. */
  private parsedCount = 0;

  constructor(
    private readonly emulator: Emulator,
    private readonly history: History,
    private readonly parse: (output: string) => void,
  ) {}

  write(output: string): void {
    this.style ??= this.styleIfPlain();
    if (!this.style) return this.parse(output);
    const text = this.unfinishedLine + output;
    const lines = readPlainLines(text, this.style, this.emulator.terminal.cols);
    this.unfinishedLine = text.slice(lines.text.length);
    this.style = lines.styleAfter;
    if (lines.count > 0) this.held.push(lines);
    this.heldCount += lines.count;
    this.releaseOldest();
    if (!lines.mayGoOn) this.flush();
  }

  /** Brings the emulator up to date. */
  flush(): void {
    const pieces = [...this.held.map(({ text }) => text), this.unfinishedLine];
    this.held = [];
    this.heldCount = this.parsedCount = 0;
    this.unfinishedLine = '';
    this.style = undefined;
    for (const piece of pieces) if (piece) this.parse(piece);
  }

  /** The emulator's style, if it is in a state where plain lines do nothing but print, wrap and scroll. */
  private styleIfPlain(): Style | undefined {
    const { terminal, buffers, pen, charsets } = this.emulator;
    const { wraparoundMode, insertMode } = terminal.modes;
    if (buffers.active !== buffers.normal || this.emulator.hasScrollRegion(buffers.normal)) return undefined;
    if (!wraparoundMode || insertMode || charsets.current) return undefined;
    if (pen.fg & Fg.Underline || pen.bg & (Bg.Extended | Bg.Protected)) return undefined;
    return underlineOf(pen.extended) || pen.extended.urlId ? undefined : { fg: pen.fg, bg: pen.bg };
  }

  private releaseOldest(): void {
    const { rows } = this.emulator.terminal;
    while (this.held.length > 0 && this.heldCount - this.held[0].count >= rows + RECENT_ROWS) {
      const [lines] = this.held.splice(0, 1);
      this.heldCount -= lines.count;
      if (this.parsedCount >= rows) {
        this.skip(lines);
      } else {
        this.parse(lines.text);
        this.parsedCount += lines.count;
      }
    }
  }

  private skip({ text, count, styleBefore, styleAfter }: PlainLines): void {
    const before = renditionOf(styleBefore);
    const after = renditionOf(styleAfter);
    this.history.archiveAboveCursor();
    // What the archive is given must start and end in the default style.
    const closed = after ? text.slice(0, -LINE_END.length) + RESET_STYLE + LINE_END : text;
    this.history.archiveLines(before + closed, count);
    if (after !== before) this.parse(after || RESET_STYLE);
  }
}

function renditionOf({ fg, bg }: Style): string {
  return fg || bg ? graphicRendition(fg, bg) : '';
}

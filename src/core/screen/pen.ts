import type { Links } from './links';
import { CSI, OSC, ST } from './sequences';
import { Bg, Colour, type Extended, Fg, underlineOf } from './xterm';

/** Cells that alternate between long links would otherwise make a repaint of any size. */
const MAX_LINK_OUTPUT = 4 * 1024 * 1024;

const FG_FLAGS = [
  [Fg.Bold, 1],
  [Fg.Blink, 5],
  [Fg.Inverse, 7],
  [Fg.Invisible, 8],
  [Fg.Strikethrough, 9],
];
const BG_FLAGS = [
  [Bg.Dim, 2],
  [Bg.Italic, 3],
  [Bg.Overline, 53],
];

/** The attributes that the terminal being painted has, and the sequences that change them. */
export class Pen {
  private fg = 0;
  private bg = 0;
  private underline = 0;
  private link: string | undefined;
  private linkOutput = 0;
  private readonly renditions = new Map<number, string>();

  constructor(private readonly links: Links) {}

  /** Erasing and scrolling fill with the background colour. */
  get hasBackground(): boolean {
    return (this.bg & Colour.Mode) !== 0;
  }

  reset(): string {
    return this.change(0, 0);
  }

  change(fg: number, bg: number, extended?: Extended): string {
    const underline = underlineOf(extended);
    let output = '';
    if (fg !== this.fg || bg !== this.bg || underline !== this.underline) {
      this.fg = fg;
      this.bg = bg;
      this.underline = underline;
      output = bg === 0 && underline === 0 ? this.plainRendition(fg) : graphicRendition(fg, bg, underline);
    }
    const link = extended && bg & Bg.Extended ? this.links.targetOf(extended.urlId) : undefined;
    return link === this.link ? output : output + this.changeLink(link);
  }

  /** Most output has a handful of styles, which differ only in this word. */
  private plainRendition(fg: number): string {
    let rendition = this.renditions.get(fg);
    if (!rendition) this.renditions.set(fg, (rendition = graphicRendition(fg, 0, 0)));
    return rendition;
  }

  private changeLink(wanted: string | undefined): string {
    const link = this.linkOutput < MAX_LINK_OUTPUT ? wanted : undefined;
    if (link === this.link) return '';
    this.link = link;
    this.linkOutput += link?.length ?? 0;
    return `${OSC}8;${link ?? ';'}${ST}`;
  }
}

function graphicRendition(fg: number, bg: number, underline: number): string {
  let parameters = '0';
  for (const [flag, parameter] of FG_FLAGS) if (fg & flag) parameters += `;${parameter}`;
  for (const [flag, parameter] of BG_FLAGS) if (bg & flag) parameters += `;${parameter}`;
  const style = (bg & Bg.Extended ? underline >> 26 : 0) || (fg & Fg.Underline ? 1 : 0);
  if (style) parameters += style === 1 ? ';4' : `;4:${style}`;
  parameters += colour(fg, 30) + colour(bg, 40);
  // xterm.js stores "the default underline colour" as all ones.
  parameters += (underline & Colour.Any) === Colour.Any ? ';59' : colour(underline, 50);
  // SGR 0 also ends protection.
  return `${CSI}${parameters}m${bg & Bg.Protected ? `${CSI}1"q` : ''}`;
}

function colour(word: number, base: number): string {
  const index = word & 0xff;
  switch (word & Colour.Mode) {
    case 0:
      return '';
    case Colour.P16:
      return `;${index < 8 ? base + index : base + 52 + index}`;
    case Colour.P256:
      return `;${base + 8};5;${index}`;
    default:
      return `;${base + 8};2;${(word >> 16) & 0xff};${(word >> 8) & 0xff};${index}`;
  }
}

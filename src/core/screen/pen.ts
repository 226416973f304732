import { Bg, bgAt, Colour, type Extended, extendedAt, Fg, fgAt, type Row, Underline, underlineOf } from './cells';
import { hyperlink, PROTECT_CELLS } from './controls';
import type { Links } from './links';
import { CSI } from './sequences';

/** Cells that alternate between long links would otherwise make a repaint of any size. */
const MAX_LINK_OUTPUT = 4 * 1024 * 1024;
const MAX_CACHED_RENDITIONS = 512;

/** Each flag, with the SGR parameter that turns it on. Underline has styles instead. */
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

/** The SGR parameters for colours: the first of each kind, and the others by their distance from it. */
const Sgr = { Foreground: 30, Background: 40, UnderlineColour: 50, Other: 8, Default: 9, Bright: 60 } as const;

/** Most output has a handful of styles, which differ only in the foreground word. */
const renditions = new Map<number, string>();

/** The attributes that the terminal being painted has, and the sequences that change them. */
export class Pen {
  private fg = 0;
  private bg = 0;
  private underline = 0;
  private link: string | undefined;
  private linkOutput = 0;

  constructor(private readonly links: Links) {}

  /** Erasing and scrolling fill with the background colour. */
  get hasBackground(): boolean {
    return (this.bg & Colour.Mode) !== 0;
  }

  reset(): string {
    return this.change(0, 0);
  }

  changeToCell(row: Row, x: number): string {
    return this.change(fgAt(row, x), bgAt(row, x), extendedAt(row, x));
  }

  change(fg: number, bg: number, extended?: Extended): string {
    const underline = underlineOf(extended);
    let output = '';
    if (fg !== this.fg || bg !== this.bg || underline !== this.underline) {
      this.fg = fg;
      this.bg = bg;
      this.underline = underline;
      output = bg === 0 && underline === 0 ? cachedRendition(fg) : graphicRendition(fg, bg, underline);
    }
    const link = extended && bg & Bg.Extended ? this.links.targetOf(extended.urlId) : undefined;
    return link === this.link ? output : output + this.changeLink(link);
  }

  private changeLink(wanted: string | undefined): string {
    const link = this.linkOutput < MAX_LINK_OUTPUT ? wanted : undefined;
    if (link === this.link) return '';
    this.link = link;
    this.linkOutput += link?.length ?? 0;
    return hyperlink(link);
  }
}

function cachedRendition(fg: number): string {
  if (renditions.size > MAX_CACHED_RENDITIONS) renditions.clear();
  let rendition = renditions.get(fg);
  if (!rendition) renditions.set(fg, (rendition = graphicRendition(fg, 0)));
  return rendition;
}

/** The SGR sequence that sets exactly these attributes, whatever they were. */
export function graphicRendition(fg: number, bg: number, underline = 0): string {
  let parameters = '0';
  for (const [flag, parameter] of FG_FLAGS) if (fg & flag) parameters += `;${parameter}`;
  for (const [flag, parameter] of BG_FLAGS) if (bg & flag) parameters += `;${parameter}`;
  const style = (bg & Bg.Extended ? underline >> Underline.StyleShift : 0) || (fg & Fg.Underline ? 1 : 0);
  if (style) parameters += style === 1 ? ';4' : `;4:${style}`;
  parameters += colour(fg, Sgr.Foreground) + colour(bg, Sgr.Background);
  // xterm.js stores "the default underline colour" as all ones.
  const isDefault = (underline & Colour.Any) === Colour.Any;
  parameters += isDefault ? `;${Sgr.UnderlineColour + Sgr.Default}` : colour(underline, Sgr.UnderlineColour);
  // SGR 0 also ends protection, so protection comes after it.
  return `${CSI}${parameters}m${bg & Bg.Protected ? PROTECT_CELLS : ''}`;
}

function colour(word: number, base: number): string {
  const index = word & Colour.Index;
  switch (word & Colour.Mode) {
    case Colour.Palette16:
      return `;${index < 8 ? base + index : base + Sgr.Bright + index - 8}`;
    case Colour.Palette256:
      return `;${base + Sgr.Other};5;${index}`;
    case Colour.Rgb:
      return `;${base + Sgr.Other};2;${(word >> 16) & 0xff};${(word >> 8) & 0xff};${word & 0xff}`;
    default:
      return '';
  }
}

import { BACKGROUND, FOREGROUND, type Rgb } from './options';
import { OSC, ST } from './sequences';
import { ColourAction, type ColourRequest } from './xterm';

/** The OSC numbers. The background's and the cursor's follow the foreground's. */
const Command = { SetPalette: 4, SetForeground: 10, RestorePalette: 104, RestoreForeground: 110 } as const;

/** The colours that a program has set, over those of the theme. */
export class Colours {
  theme: Record<number, Rgb> = {};
  private readonly overrides = new Map<number, Rgb>();
  private readonly everSet = new Set<number>();

  /** Applies the requests, and returns the answers to those that ask. */
  handle(requests: ColourRequest[]): string {
    let answers = '';
    for (const { type, index, color } of requests) {
      if (index === undefined) {
        // Only a request to restore the whole palette has no slot.
        for (const slot of this.overrides.keys()) if (slot < FOREGROUND) this.overrides.delete(slot);
      } else if (type === ColourAction.Report) answers += describe(index, this.colourOf(index));
      else if (!color) this.overrides.delete(index);
      else {
        this.overrides.set(index, color);
        this.everSet.add(index);
      }
    }
    return answers;
  }

  get isDark(): boolean {
    const brightness = ([red, green, blue]: Rgb): number => 2 * red + 7 * green + blue;
    return brightness(this.colourOf(BACKGROUND)) < brightness(this.colourOf(FOREGROUND));
  }

  /** Takes back the colours that a tab may still have, and that the program has since restored. */
  restore(): string {
    const restored = [...this.everSet].filter((slot) => !this.overrides.has(slot));
    return restored
      .map((slot) => `${OSC}${commandFor(slot, Command.RestorePalette, Command.RestoreForeground)}${ST}`)
      .join('');
  }

  repaint(): string {
    return [...this.overrides].map(([slot, colour]) => describe(slot, colour)).join('');
  }

  private colourOf(slot: number): Rgb {
    return this.overrides.get(slot) ?? this.theme[slot] ?? standardColour(slot);
  }
}

function commandFor(slot: number, palette: number, foreground: number): string {
  return slot < FOREGROUND ? `${palette};${slot}` : String(foreground + slot - FOREGROUND);
}

/** The same sequence sets a colour and reports it. */
function describe(slot: number, colour: Rgb): string {
  const channels = colour.map((channel) => channel.toString(16).padStart(2, '0').repeat(2));
  return `${OSC}${commandFor(slot, Command.SetPalette, Command.SetForeground)};rgb:${channels.join('/')}${ST}`;
}

/** Sixteen primaries, a 6×6×6 cube, and 24 greys. */
function standardColour(slot: number): Rgb {
  const each = (channel: (index: number) => number): Rgb => [channel(0), channel(1), channel(2)];
  if (slot < 16) return each((index) => (slot & (1 << index) ? 205 : 0) + (slot < 8 ? 0 : 50));
  if (slot >= 232) return each(() => Math.min(255, 8 + 10 * (slot - 232)));
  return each((index) => {
    const step = Math.floor((slot - 16) / 6 ** (2 - index)) % 6;
    return step && 55 + 40 * step;
  });
}

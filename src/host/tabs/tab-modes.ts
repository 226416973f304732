import { ALTERNATE_BUFFER_MODES } from '../../core/screen/controls';

export const FOCUS_REPORTS = 1004;
export const BRACKETED_PASTE = 2004;

/** DECSET or DECRST, or else a soft or a full reset. */
const MODE_CHANGE = /\x1b(?:\[\?([\d;]+)([hl])|\[!p|c)/g;

/** Follows the modes that the window needs to know, through the whole sequences written to a tab. */
export class TabModes {
  /** A full-screen program, such as vim, is showing. */
  isOnAlternateScreen = false;
  private readonly on = new Set<number>();

  has(mode: typeof FOCUS_REPORTS | typeof BRACKETED_PASTE): boolean {
    return this.on.has(mode);
  }

  handleWrite(data: string): void {
    for (const [sequence, modes, action] of data.matchAll(MODE_CHANGE)) {
      if (sequence === '\x1bc') this.isOnAlternateScreen = false;
      const changed = action ? modes.split(';').map(Number) : [...this.on];
      for (const mode of changed) {
        if (ALTERNATE_BUFFER_MODES.includes(mode)) this.isOnAlternateScreen = action === 'h';
        else if (action !== 'h') this.on.delete(mode);
        else if (mode === FOCUS_REPORTS || mode === BRACKETED_PASTE) this.on.add(mode);
      }
    }
  }
}

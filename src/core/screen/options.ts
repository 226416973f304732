/** Red, green and blue, each 0 to 255. */
export type Rgb = [number, number, number];

/** The ways in which the editor's xterm.js differs from one release to the next. */
export interface Dialect {
  /** `CSI 2 J` moves the screen into history instead of erasing it. */
  scrollsOnErase: boolean;
  /** Saving the cursor also saves origin mode, autowrap and every character set. */
  savesModes: boolean;
  dropsSoftHyphens: boolean;
}

/** What a screen must know to keep its history and to behave, and answer, as a tab would. */
export interface ScreenOptions extends Dialect {
  /** How many rows of history a tab holds. It bounds a repaint, and never what the session keeps. */
  scrollbackLines: number;
  /** How much history the session keeps, as UTF-8 text. */
  scrollbackMaxBytes: number;
  unicodeVersion: '6' | '11';
  tabStopWidth: number;
  kittyKeyboard: boolean;
  /** The theme's colours by slot: 0 to 15, then `FOREGROUND`, `BACKGROUND` and `CURSOR`. */
  theme: Record<number, Rgb>;
  cellPixels: { width: number; height: number };
  /** The output comes through Windows' ConPTY. By default it does on Windows, and nowhere else. */
  conpty?: boolean;
}

export function usesConpty(options: ScreenOptions): boolean {
  return options.conpty ?? process.platform === 'win32';
}

export const FOREGROUND = 256;
export const BACKGROUND = 257;
export const CURSOR = 258;

export const DEFAULT_SCREEN_OPTIONS: ScreenOptions = {
  scrollbackLines: 1000,
  scrollbackMaxBytes: 1024 * 1024,
  unicodeVersion: '11',
  tabStopWidth: 8,
  kittyKeyboard: false,
  theme: { [FOREGROUND]: [204, 204, 204], [BACKGROUND]: [24, 24, 24], [CURSOR]: [204, 204, 204] },
  cellPixels: { width: 8, height: 17 },
  scrollsOnErase: false,
  savesModes: false,
  dropsSoftHyphens: false,
};

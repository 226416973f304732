import type { Terminal } from '@xterm/headless';
import { KittyKeyboard, numberAt } from './keyboard';
import { CSI } from './sequences';

const CURSOR_BLINK = 12;
export const COLOUR_SCHEME_UPDATES = 2031;
const WIN32_INPUT = 9001;
const ALTERNATE_BUFFER = new Set([47, 1047, 1049]);

/** The modes that a tab keeps and headless xterm.js either lacks or cannot tell from a user's setting. */
export class ExtraModes {
  readonly keyboard: KittyKeyboard;
  private readonly values = new Map<number, boolean>();

  constructor(terminal: Terminal) {
    const { parser } = terminal;
    this.keyboard = new KittyKeyboard(parser, () => terminal.buffer.active.type);
    for (const final of ['h', 'l']) {
      parser.registerCsiHandler({ prefix: '?', final }, (parameters) => {
        parameters.forEach((_, index) => this.set(numberAt(parameters, index), final === 'h'));
        return false;
      });
    }
    parser.registerCsiHandler({ intermediates: '!', final: 'p' }, () => this.reset());
    parser.registerEscHandler({ final: 'c' }, () => this.reset());
  }

  isSet(mode: number): boolean {
    return this.values.get(mode) ?? false;
  }

  repaint(): string {
    return [...this.values].map(([mode, isSet]) => `${CSI}?${mode}${isSet ? 'h' : 'l'}`).join('');
  }

  private set(mode: number, isSet: boolean): void {
    if (ALTERNATE_BUFFER.has(mode)) this.keyboard.switchTo(isSet ? 'alternate' : 'normal');
    else if (mode === CURSOR_BLINK || mode === COLOUR_SCHEME_UPDATES || mode === WIN32_INPUT) {
      this.values.set(mode, isSet);
    }
  }

  private reset(): false {
    this.keyboard.reset();
    // Blinking is an option of the terminal, which no reset touches.
    this.values.delete(COLOUR_SCHEME_UPDATES);
    this.values.delete(WIN32_INPUT);
    return false;
  }
}

import type { Terminal } from '@xterm/headless';
import { ALTERNATE_BUFFER_MODES, Mode, resetMode, setMode } from './controls';
import { KittyKeyboard, numberAt } from './keyboard';

const KEPT_MODES: number[] = [Mode.CursorBlink, Mode.ColourSchemeUpdates, Mode.Win32Input];

/** The modes that a tab keeps and headless xterm.js either lacks or cannot tell from a user's setting. */
export class ExtraModes {
  readonly keyboard: KittyKeyboard;
  private readonly values = new Map<number, boolean>();

  constructor(terminal: Terminal) {
    const { parser } = terminal;
    this.keyboard = new KittyKeyboard(parser, () => terminal.buffer.active.type);
    // DECSET and DECRST. Returning false lets xterm.js handle each sequence too.
    for (const final of ['h', 'l']) {
      parser.registerCsiHandler({ prefix: '?', final }, (parameters) => {
        parameters.forEach((_, index) => this.set(numberAt(parameters, index), final === 'h'));
        return false;
      });
    }
    // The soft reset, DECSTR, and the full one, RIS.
    parser.registerCsiHandler({ intermediates: '!', final: 'p' }, () => this.reset());
    parser.registerEscHandler({ final: 'c' }, () => this.reset());
  }

  isSet(mode: number): boolean {
    return this.values.get(mode) ?? false;
  }

  repaint(): string {
    return [...this.values].map(([mode, isSet]) => (isSet ? setMode(mode) : resetMode(mode))).join('');
  }

  private set(mode: number, isSet: boolean): void {
    if (ALTERNATE_BUFFER_MODES.includes(mode)) this.keyboard.switchTo(isSet ? 'alternate' : 'normal');
    else if (KEPT_MODES.includes(mode)) this.values.set(mode, isSet);
  }

  private reset(): false {
    this.keyboard.reset();
    // Blinking is an option of the terminal, which no reset touches.
    this.values.delete(Mode.ColourSchemeUpdates);
    this.values.delete(Mode.Win32Input);
    return false;
  }
}

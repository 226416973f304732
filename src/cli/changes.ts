import * as control from '../core/screen/controls';
import { ALTERNATE_BUFFER_MODES, Mode, resetMode, setMode } from '../core/screen/controls';
import { CSI, ESC, OSC, ST } from '../core/screen/sequences';

const AUTO_REPEAT = 8;
const ON_BY_DEFAULT: number[] = [Mode.Autowrap, AUTO_REPEAT, Mode.CursorVisible];
/** Setting this mode saves the cursor, and lasts no longer than that. */
const SAVES_CURSOR = 1048;
const TAB_WIDTH = 8;
/** DECSET and DECRST, then the kitty keyboard protocol's push, pop and set. */
const MODE_CHANGE = /\x1b\[(?:\?([\d;]+)([hl])|([<=>])(\d*)[\d;]*u)/g;
const PLAIN_PEN = control.RESET_STYLE + control.designateCharset(0, 'B') + control.LOCKING_SHIFTS[0];
/** DECSTBM with no margins. It moves the cursor. */
const WHOLE_SCREEN = `${control.SAVE_CURSOR}${CSI}r${control.RESTORE_CURSOR}`;

/** Other lasting changes, each with what takes it back. */
const UNDOING: [RegExp, (columns: number) => string][] = [
  [/\x1b=|\x1b\[\?66h/, () => `${ESC}>`], // The application keypad
  [/\x1b\[4h/, () => `${CSI}4l`], // Insert mode
  [/\x1b\[20h/, () => control.NEWLINE_MODE_OFF],
  [/\x1b\[\d* q/, () => control.cursorShape(0)],
  [/\x1b\[>4;\d+m/, () => `${CSI}>4;0m`], // xterm's modifyOtherKeys
  [/\x1b\)/, () => control.designateCharset(1, 'B')],
  [/\x1bH|\x1b\[\d*g/, defaultTabStops],
  [/\x1b\]8;/, () => control.hyperlink()],
  [/\x1b\]4;/, () => `${OSC}104${ST}`], // The palette
  [/\x1b\]10;/, () => `${OSC}110${ST}`], // The foreground
  [/\x1b\]11;/, () => `${OSC}111${ST}`], // The background
  [/\x1b\]12;/, () => `${OSC}112${ST}`], // The cursor's colour
  [/\x1b\]9;4;/, () => `${OSC}9;4;0${ST}`], // The progress bar
  [/\x1b\]22;/, () => `${OSC}22;${ST}`], // The pointer's shape
];

/**
 * What a session's output has changed in a terminal. Only that is taken back: a reset would also take what the user
 * had set, and terminals disagree on what it covers.
 */
export class Changes {
  /** The mode by which the alternate screen was entered, while it shows. */
  private alternate: number | undefined;
  /** The private modes that differ from their default. */
  private readonly modes = new Set<number>();
  /** Each screen has its own stack of kitty keyboard flags. */
  private keyboards = [newKeyboard(), newKeyboard()];
  private readonly others = new Set<(columns: number) => string>();

  get isOnAlternateScreen(): boolean {
    return this.alternate !== undefined;
  }

  /** Takes whole sequences. */
  note(output: string): void {
    if (!output.includes(ESC)) return;
    for (const [, modes, action, keyboardAction, count] of output.matchAll(MODE_CHANGE)) {
      if (keyboardAction) this.noteKeyboard(keyboardAction, Number(count));
      else for (const mode of modes.split(';')) this.noteMode(Number(mode), action === 'h');
    }
    for (const [change, undo] of UNDOING) if (change.test(output)) this.others.add(undo);
  }

  /** What takes all the changes back. The cursor stays on its row of the normal screen. */
  undo(columns: number): string {
    const [normalKeyboard, alternateKeyboard] = this.keyboards.map(
      ({ pushed, wasSet }) => (pushed ? `${CSI}<${pushed}u` : '') + (wasSet ? `${CSI}=0u` : ''),
    );
    const leave = this.alternate === undefined ? '' : alternateKeyboard + resetMode(this.alternate);
    const modes = [...this.modes].map((mode) => (ON_BY_DEFAULT.includes(mode) ? setMode(mode) : resetMode(mode)));
    // Leaving origin mode moves the cursor to the top, and restoring a saved cursor would bring the mode back.
    const down = this.modes.has(Mode.Origin) ? `${CSI}999B` : '';
    const others = [...this.others].map((undo) => undo(columns));
    this.alternate = undefined;
    this.modes.clear();
    this.keyboards = [newKeyboard(), newKeyboard()];
    this.others.clear();
    return [leave, normalKeyboard, ...modes, ...others, PLAIN_PEN, WHOLE_SCREEN, down].join('');
  }

  private noteMode(mode: number, isSet: boolean): void {
    if (ALTERNATE_BUFFER_MODES.includes(mode)) this.alternate = isSet ? (this.alternate ?? mode) : undefined;
    else if (isSet === ON_BY_DEFAULT.includes(mode)) this.modes.delete(mode);
    else if (mode !== SAVES_CURSOR) this.modes.add(mode);
  }

  private noteKeyboard(action: string, count: number): void {
    const keyboard = this.keyboards[this.isOnAlternateScreen ? 1 : 0];
    if (action === '>') keyboard.pushed++;
    else if (action === '<') keyboard.pushed = Math.max(keyboard.pushed - (count || 1), 0);
    else keyboard.wasSet ||= keyboard.pushed === 0;
  }
}

function newKeyboard(): { pushed: number; wasSet: boolean } {
  return { pushed: 0, wasSet: false };
}

function defaultTabStops(columns: number): string {
  const stops = Array.from({ length: Math.floor((columns - 1) / TAB_WIDTH) }, (_, index) => (index + 1) * TAB_WIDTH);
  return `${control.CLEAR_TAB_STOPS}${stops.map((x) => control.cursorToColumn(x) + control.SET_TAB_STOP).join('')}\r`;
}

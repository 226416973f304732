import { PASTE_END, PASTE_START } from '../screen/sequences';

const PASTES = new RegExp(`${PASTE_START}[^]*?(?:${PASTE_END}|$)`.replaceAll('[2', '\\[2'), 'g');
/** A terminal sends these by itself: reports of the focus and of the mouse. */
const REPORTS = /\x1b\[(?:[IO]|<[\d;]+[Mm])/g;
/** Enter and Ctrl-C, and the two as the kitty keyboard protocol writes them. */
const ENDS_LINE = /\r|\n|\x03|\x1b\[(?:13|99;5)u/;
const BACKSPACES = '\x7f\b';
const CTRL_U = '\x15';
/** Ctrl-D, Ctrl-L and Ctrl-Z add nothing to a line. */
const ADDS_NOTHING = '\x04\x0c\x1a';

/** Follows the user's keys, to know whether anything is typed at the prompt. In doubt, something is. */
export class TypedText {
  /** The most characters that the line can have. After a key whose effect is unknown, such as Up or Tab, it is infinite. */
  private length = 0;
  /** Enter was pressed at a prompt, and the shell has neither run the line nor shown a new prompt: it wants more. */
  awaitsMore = false;
  /** Keys came while a command ran. If the cursor has left this column, they went to the prompt and not to it. */
  private promptColumn: number | undefined;
  private phase: 'command' | 'promptBegun' | 'prompt' = 'command';

  constructor(private readonly cursorColumn: () => number) {}

  get isPresent(): boolean {
    if (this.promptColumn !== undefined) return this.cursorColumn() !== this.promptColumn;
    return this.length > 0 || this.awaitsMore;
  }

  handleKeys(keys: string): void {
    const typed = keys.replace(PASTES, '\t').replace(REPORTS, '');
    if (!typed) return;
    if (this.promptColumn !== undefined && !this.isPresent) this.length = 0;
    this.promptColumn = undefined;
    if (this.phase === 'promptBegun') this.phase = 'prompt';
    const lines = typed.split(ENDS_LINE);
    if (lines.length > 1) {
      this.length = 0;
      this.awaitsMore = this.phase === 'prompt' && /[\r\n]/.test(typed);
    }
    for (const key of lines[lines.length - 1]) {
      if (this.length === Infinity) break;
      if (BACKSPACES.includes(key)) this.length = Math.max(this.length - 1, 0);
      else if (key === CTRL_U) this.length = 0;
      else if (!ADDS_NOTHING.includes(key)) this.length += key < ' ' ? Infinity : 1;
    }
  }

  /** Something of unknown length is at the prompt, until the next Enter or Ctrl-C. */
  assumePresent(): void {
    [this.length, this.promptColumn] = [Infinity, undefined];
  }

  handleCommandStart(): void {
    this.phase = 'command';
    this.awaitsMore = false;
    this.promptColumn = undefined;
  }

  /** A shell marks the start and the end of its prompt, and does so again whenever it redraws it. */
  handlePromptMark(): void {
    this.awaitsMore = false;
    if (this.phase === 'command') this.phase = 'promptBegun';
    if (this.phase === 'promptBegun' && this.length > 0) this.promptColumn = this.cursorColumn();
  }
}

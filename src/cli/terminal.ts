import type { Size } from '../core/base/size';
import { CURSOR_HOME, deleteRows, ERASE_BELOW } from '../core/screen/controls';
import { countLineFeeds, CSI } from '../core/screen/sequences';
import { Changes } from './changes';

/** XTWINOPS: the stack of titles. */
const PUSH_TITLE = `${CSI}22;0t`;
const POP_TITLE = `${CSI}23;0t`;
/** After this many screenfuls, what the terminal showed before is too far up for a resize to bring it back. */
const FAR_UP_SCREENS = 5;

/** The user's terminal, while it shows a session. It is never asked anything, and its scrollback is never erased. */
export class Terminal {
  private readonly changes = new Changes();
  /** The screen may have lines that are not the session's. */
  private showsOwnLines = true;
  private linesWritten = 0;
  private lastSize = this.size;

  constructor(handleResize: () => void) {
    process.stdin.setRawMode(true);
    // Node writes to a terminal synchronously, so a slow link would hold up Ctrl-C. It has no public way to change that.
    (process.stdout as unknown as { _handle: { setBlocking(blocks: boolean): void } })._handle.setBlocking(false);
    process.stdout.write(PUSH_TITLE);
    process.stdout.on('resize', () => {
      const { size, lastSize } = this;
      // A terminal that grows pulls lines of its scrollback onto the screen.
      const hasGrown = size.rows > lastSize.rows || size.columns > lastSize.columns;
      this.showsOwnLines ||= hasGrown && this.linesWritten < FAR_UP_SCREENS * size.rows;
      this.lastSize = size;
      handleResize();
    });
  }

  /** A serial line, or a PTY that nobody has given a size, reports zero. */
  get size(): Size {
    return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
  }

  get isOnAlternateScreen(): boolean {
    return this.changes.isOnAlternateScreen;
  }

  /** Takes whole sequences, and resolves once the system has taken them. */
  write(output: string): Promise<void> {
    this.changes.note(output);
    if (!this.isOnAlternateScreen) this.linesWritten += countLineFeeds(output);
    return send(output);
  }

  /** Deletes rows, because many terminals copy a screen that is erased into their scrollback. */
  blank(): Promise<void> {
    const { columns, rows } = this.size;
    // Wherever the cursor is, this many line feeds scroll out just the lines above it.
    const keep = this.showsOwnLines ? '\n'.repeat(rows - 1) : '';
    this.showsOwnLines = false;
    // A repaint of the screen alone scrolls nothing.
    this.linesWritten -= rows - 1;
    return send(this.changes.undo(columns) + keep + CURSOR_HOME + deleteRows(rows));
  }

  /** Gives the terminal back, with `message` below the session's last line. */
  async release(message: string): Promise<void> {
    await send(`${this.changes.undo(this.size.columns)}${POP_TITLE}\r\n${ERASE_BELOW}[${message}]\r\n`);
    process.stdin.setRawMode(false);
  }
}

function send(output: string): Promise<void> {
  return new Promise((resolve) => process.stdout.write(output, () => resolve()));
}

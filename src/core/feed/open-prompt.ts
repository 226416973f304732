// A workaround for the editor's command detection, seen in 1.114 and read in 1.96 and 1.139. Once a prompt has ended,
// the editor reads the command line from that place in its buffer, and ignores later prompts until a command starts.
// A repaint erases that place, so the next command would be recorded with the prompt in it, for Run Recent Command
// to run. test/ui/recent-commands.test.ts fails without this.

import { BEL, ESC, OSC } from '../screen/sequences';

/** The end of a prompt (B), and the start (C) and end (D) of a command's output. */
const MARKS = new RegExp(`${ESC}\\][16]33;([BCD])`, 'g');
/** What the editor would see of a command with an empty line, which it does not list. */
const EMPTY_COMMAND = ['C', 'E;', 'D'].map((mark) => `${OSC}633;${mark}${BEL}`).join('');

/** Follows whether the last thing that a tab heard from the shell was a prompt. */
export class OpenPrompt {
  private isOpen = false;

  /** Takes everything that is sent to the tab. */
  handleSent(output: string): void {
    for (const [, letter] of output.matchAll(MARKS)) this.isOpen = letter === 'B';
  }

  /** What must come before a repaint. */
  close(): string {
    return this.isOpen ? EMPTY_COMMAND : '';
  }
}

// Workarounds for the editor's command detection, whose command lines Rerun Command and Run Recent Command run.
// test/ui/recent-commands.test.ts fails without them.
//
// When a command starts, the editor replaces the line that the shell reported with what it reads from its own buffer.
// That text can include a continuation prompt, such as `> `, or a right prompt. A line reported after the start stays.
//
// Once a prompt has ended, the editor ignores later prompts until a command starts. A repaint erases the prompt that it
// is still reading from.

import { BEL, ESC, OSC } from '../screen/sequences';

/** The end of a prompt (B), the start (C) and end (D) of a command's output, and its command line (E). */
const MARKS = new RegExp(`${ESC}\\][16]33;([B-E])(?:;[^${BEL}${ESC}]*)?(?:${BEL}|${ESC}\\\\)`, 'g');
const START = `${OSC}633;C${BEL}`;
const END = `${OSC}633;D${BEL}`;
/** The editor does not list or rerun a command whose line is empty. */
const NO_LINE = `${OSC}633;E;${BEL}`;

/** Makes a tab record the line that the shell reported for each command, or no line at all. */
export class CommandLines {
  private isAtPrompt = false;
  private lineMark = NO_LINE;

  /** Takes everything that is for the tab, in order, and gives what to write to it. */
  correct(output: string): string {
    return output.replace(MARKS, (mark, letter: string) => {
      if (letter === 'E') return (this.lineMark = mark);
      // A prompt that ends with no start was abandoned, as with Ctrl-C. The editor would list its text as a command.
      const isAbandoned = letter === 'D' && this.isAtPrompt;
      this.isAtPrompt = letter === 'B';
      if (letter === 'C') return mark + this.lineMark;
      this.lineMark = NO_LINE;
      return isAbandoned ? START + NO_LINE + mark : mark;
    });
  }

  /** The output that must come before a repaint, through `correct` like any other. */
  close(): string {
    return this.isAtPrompt ? END : '';
  }
}

import stringWidth from 'string-width';
import { CSI } from '../core/screen/sequences';

/** Shows the entries' states: on a terminal as rows that change in place, and elsewhere as a line for each change. */
export class Progress {
  private shown = new Map<string, string>();
  private drawnRows = 0;

  /** `states` has the words for each entry, by its printable name. */
  show(states: Map<string, string>): void {
    const changed = [...states].filter(([name, words]) => this.shown.get(name) !== words);
    this.shown = states;
    if (changed.length === 0) return;
    const { isTTY, rows, columns } = process.stdout;
    if (!isTTY || process.env.TERM === 'dumb' || !(states.size < rows)) {
      return void process.stdout.write(changed.map(([name, words]) => `${name}: ${words}\n`).join(''));
    }
    const width = Math.max(...[...states.keys()].map((name) => stringWidth(name)));
    const lines = [...states].map(([name, words]) => `${name}${' '.repeat(width - stringWidth(name))}  ${words}`);
    // A line that wrapped would take two rows, and spoil the count.
    const text = lines.map((line) => `${cut(line, columns - 1)}${CSI}K\n`).join('');
    process.stdout.write(`${this.drawnRows ? `\r${CSI}${this.drawnRows}A` : ''}${text}`);
    this.drawnRows = lines.length;
  }
}

function cut(line: string, columns: number): string {
  const characters = [...line].slice(0, columns);
  while (stringWidth(characters.join('')) > columns) characters.pop();
  return characters.join('');
}

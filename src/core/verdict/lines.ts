import type { Transcript } from './transcript';

/** Output is searched in full up to this many characters a second, and in bursts of up to a quarter as many. */
const SEARCHED_PER_SECOND = 1024 * 1024;
const MAX_BURST = SEARCHED_PER_SECOND / 4;
/** Handling a line that has the hint costs about as much as searching this many characters. */
const LINE_COST = 4096;
/** How much of the end of a flood is searched. */
const TAIL_LENGTH = 32 * 1024;
/** How long output must wait before the end of a flood, or a line with no line feed yet, is searched. */
const PAUSE_MS = 100;
/** The end of a longer line is all that is read of it. */
const MAX_LINE_LENGTH = 4096;

/** Sequences that erase the line or the screen, or move to the start of a line. Text after one is a line of its own. */
const LINE_BREAKS = /[\r\n]+|\x1b(?:c|\[(?:[\d;]*[AEFHJ]|[12]K|[01]?G|999D))/;
/** OSC strings, which hold titles and command lines, and the other escape sequences. The last may be cut short. */
const SEQUENCES = /\x1b(?:\][^\x07\x1b]*|\[[0-?]*[ -/]*[@-~]?|[ -/]*[0-~]?)|[\0-\x08\v-\x1f\x7f]/g;

/** The lines of raw terminal output that are not blank, without their escape sequences. */
export function plainLines(output: string): string[] {
  return output
    .split(LINE_BREAKS)
    .map((line) => line.replace(SEQUENCES, ''))
    .filter((line) => line.trim());
}

export interface LineListener {
  /** Finds the lines of interest in raw output, so it should match text that no change of colour divides. */
  hint: RegExp;
  /** Texts that are searched for even in the middle of a flood. */
  texts?: string[];
  /** Gets all the whole lines that are searched. */
  transcript?: Transcript;
  /** Gets a raw line that has the hint, and its position in the transcript. */
  handleLine(line: string, at: number): void;
  /** Gets a raw line that has the hint but no line feed yet. `handleLine` gets it too, once it is whole. */
  handleUnfinishedLine?(line: string): void;
}

/**
 * Picks lines out of raw output that comes in arbitrary chunks. Even one regular expression over all of a flood would
 * slow it by a tenth, so only a flood's start, its end and a sample between them are searched.
 */
export class LineFinder {
  private readonly hint: RegExp;
  private allowance = MAX_BURST;
  private allowanceAt = performance.now();
  private unfinished = '';
  /** The latest chunks of a flood, not searched yet. */
  private waiting: string[] = [];
  private waitingLength = 0;
  private hasNewOutput = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly listener: LineListener) {
    this.hint = new RegExp(listener.hint.source, 'g');
  }

  /** The raw output that is not in the transcript yet: the end of a flood, and a line with no line feed. */
  get unsearched(): string {
    return this.unfinished + this.waiting.join('');
  }

  write(output: string): void {
    if (this.waiting.length === 0 && this.allowance > 0) this.search(output);
    else this.putOff(output);
    this.hasNewOutput = true;
    this.timer ??= setTimeout(() => this.catchUp(), PAUSE_MS).unref();
  }

  dispose(): void {
    clearTimeout(this.timer);
  }

  /** Searches what is waiting, unless a flood goes on that has had its share. */
  private catchUp(): void {
    const now = performance.now();
    const earned = ((now - this.allowanceAt) / 1000) * SEARCHED_PER_SECOND;
    this.allowance = Math.min(Math.max(this.allowance, -SEARCHED_PER_SECOND) + earned, MAX_BURST);
    this.allowanceAt = now;
    const mustWait = this.hasNewOutput && this.allowance <= 0;
    this.hasNewOutput = false;
    this.timer = mustWait ? setTimeout(() => this.catchUp(), PAUSE_MS).unref() : undefined;
    if (mustWait) return;
    this.waitingLength = 0;
    this.search(this.waiting.splice(0).join(''));
    if (this.listener.hint.test(this.unfinished)) this.listener.handleUnfinishedLine?.(this.unfinished);
  }

  private putOff(output: string): void {
    this.waiting.push(output);
    this.waitingLength += output.length;
    while (this.waitingLength - this.waiting[0].length >= TAIL_LENGTH) {
      const oldest = this.waiting.shift() ?? '';
      this.waitingLength -= oldest.length;
      this.skip(oldest);
    }
  }

  private skip(output: string): void {
    const lastLineAt = output.lastIndexOf('\n') + 1;
    const { texts } = this.listener;
    if (texts?.length) {
      const joined = this.unfinished + output.slice(0, output.indexOf('\n') + 1);
      if (texts.some((text) => joined.includes(text) || output.includes(text))) return this.search(output);
    }
    this.listener.transcript?.addGap();
    this.unfinished = (lastLineAt ? output.slice(lastLineAt) : this.unfinished + output).slice(-MAX_LINE_LENGTH);
  }

  private search(output: string): void {
    this.allowance -= output.length;
    const all = this.unfinished + output;
    const lines = all.slice(0, all.lastIndexOf('\n') + 1);
    this.unfinished = all.slice(lines.length).slice(-MAX_LINE_LENGTH);
    const at = this.listener.transcript?.end ?? 0;
    this.listener.transcript?.add(lines);
    this.hint.lastIndex = 0;
    for (let match; (match = this.hint.exec(lines));) {
      const end = lines.indexOf('\n', match.index);
      const start = Math.max(lines.lastIndexOf('\n', match.index) + 1, end - MAX_LINE_LENGTH);
      this.hint.lastIndex = end + 1;
      this.allowance -= LINE_COST;
      this.listener.handleLine(lines.slice(start, end), at + start);
    }
  }
}

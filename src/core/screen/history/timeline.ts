/** Lines that are printed within this long of each other share one time. */
const STEP_MS = 60_000;

interface Stamp {
  /** The first line that has this time. */
  line: number;
  time: number;
}

/** Roughly when each line that the emulator holds was printed. Times are in milliseconds since the epoch. */
export class Timeline {
  /** In order of line, and never empty. */
  private stamps: Stamp[] = [{ line: 0, time: Date.now() }];

  /** Output that comes now needs a new stamp. */
  get isDue(): boolean {
    return Math.abs(Date.now() - this.stamps[this.stamps.length - 1].time) > STEP_MS;
  }

  /** Notes that the lines from `line` on are printed from now on, and forgets those before `oldestLine`. */
  stamp(line: number, oldestLine: number): void {
    const time = this.isDue ? Date.now() : this.stamps[this.stamps.length - 1].time;
    const needed = this.stamps.slice(this.indexOf(oldestLine)).filter((stamp) => stamp.line < line);
    this.stamps = [...needed, { line, time }];
  }

  timeOf(line: number): number {
    return this.stamps[this.indexOf(line)].time;
  }

  /** The lines between these two at which the time changes. */
  changesBetween(first: number, last: number): number[] {
    return this.stamps.map(({ line }) => line).filter((line) => line > first && line < last);
  }

  private indexOf(line: number): number {
    let index = this.stamps.length - 1;
    while (index > 0 && this.stamps[index].line > line) index--;
    return index;
  }
}

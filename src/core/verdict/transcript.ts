/** At least this much of the latest output is kept, and at most twice as much. */
const KEPT_LENGTH = 128 * 1024;

/** A place in a transcript. */
export interface Mark {
  at: number;
  /** For a held mark, the text that followed it, once the transcript has dropped that. */
  head?: string;
}

export interface Excerpt {
  /** Raw output. */
  text: string;
  /** Some of the output that was asked for is missing. */
  isCut: boolean;
}

/** The latest whole lines of a run's raw output. A position counts the characters that were ever added. */
export class Transcript {
  private text = '';
  private start = 0;
  private lastGapAt = -1;
  private readonly held = new Set<Mark>();

  get end(): number {
    return this.start + this.text.length;
  }

  add(lines: string): void {
    if (this.text.length > 2 * KEPT_LENGTH) this.dropOldest();
    this.text += lines;
  }

  /** Output has been left out here, as in a flood. */
  addGap(): void {
    this.lastGapAt = this.end;
  }

  /** Keeps what follows the mark until it is released, because a build's first errors matter most. */
  hold(mark: Mark): void {
    this.held.add(mark);
  }

  release(mark: Mark): void {
    this.held.delete(mark);
  }

  /** The output from the mark on. If only a part is left, it is the start for a held mark, and otherwise the end. */
  read({ at, head }: Mark, to = this.end): Excerpt {
    if (head !== undefined)
      return { text: head.slice(0, to - at), isCut: to - at > head.length || this.lastGapAt > at };
    const text = this.text.slice(Math.max(at - this.start, 0), Math.max(to - this.start, 0));
    return { text, isCut: at < this.start || this.lastGapAt > at };
  }

  private dropOldest(): void {
    const length = this.text.lastIndexOf('\n', this.text.length - KEPT_LENGTH) + 1;
    for (const mark of this.held) {
      if (mark.at >= this.start + length) continue;
      mark.head = this.read(mark).text;
      this.release(mark);
    }
    this.text = this.text.slice(length);
    this.start += length;
  }
}

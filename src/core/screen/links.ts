export interface Link {
  id?: string;
  uri: string;
}

/** Enough for a file listing that fills the default history. Past it, the oldest become plain text. */
const MAX_LINKS = 8192;
const MAX_TOTAL_LENGTH = 1024 * 1024;

/** The targets of OSC 8 hyperlinks, by the number that their cells carry. */
export class Links {
  private readonly numbers = new Map<string, number>();
  private readonly targets = new Map<number, string>();
  private totalLength = 0;
  private next = 1;

  register(link: Link): number {
    const target = `${link.id === undefined ? '' : `id=${link.id}`};${link.uri}`;
    let number = this.numbers.get(target);
    if (number === undefined) {
      number = this.next++;
      this.targets.set(number, target);
      this.totalLength += target.length;
    }
    // A map keeps insertion order, so this makes it the newest.
    this.numbers.delete(target);
    this.numbers.set(target, number);
    if (this.numbers.size > MAX_LINKS || this.totalLength > MAX_TOTAL_LENGTH) this.forgetOldest();
    return number;
  }

  /** The parameters and URI, as they stand in the sequence that opens the link. */
  targetOf(number: number): string | undefined {
    return this.targets.get(number);
  }

  /** Makes room for many at once, since each walk starts by skipping the entries deleted before. */
  private forgetOldest(): void {
    for (const [target, number] of this.numbers) {
      if (this.numbers.size <= MAX_LINKS * 0.9 && this.totalLength <= MAX_TOTAL_LENGTH * 0.9) return;
      this.numbers.delete(target);
      this.targets.delete(number);
      this.totalLength -= target.length;
    }
  }
}

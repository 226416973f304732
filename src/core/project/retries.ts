const FIRST_DELAY_MS = 1000;
const MAX_FAILURES = 5;
/** A run that lasted this long was up, so its failure begins a new count. */
const STABLE_MS = 30_000;

/** Counts failures in a row, for `restartOnFailure`. */
export class Retries {
  failures = 0;

  afterFailure(ranForMs: number): { delayMs: number } | 'giveUp' {
    this.failures = ranForMs >= STABLE_MS ? 1 : this.failures + 1;
    return this.failures >= MAX_FAILURES ? 'giveUp' : { delayMs: FIRST_DELAY_MS * 2 ** (this.failures - 1) };
  }

  reset(): void {
    this.failures = 0;
  }
}

import { setTimeout as delay } from 'node:timers/promises';
import { inspect } from 'node:util';

export interface WaitOptions {
  /** Generous by default: it only costs time when a test is failing anyway. */
  timeoutMs?: number;
  /** By default it grows as the wait goes on, so that polling takes little time from what is awaited. */
  intervalMs?: number;
  /** Says what was there instead, for the failure message. */
  explain?: () => unknown;
}

type Truthy<T> = Exclude<T, false | 0 | '' | null | undefined>;

/**
 * Polls until `condition` gives something truthy, and returns that. A condition that throws counts as "not yet",
 * so it may read a file that is still to be written; its last error is part of the failure.
 */
export async function waitFor<T>(
  condition: () => T | Promise<T>,
  description: string,
  { timeoutMs = 20_000, intervalMs, explain }: WaitOptions = {},
): Promise<Truthy<T>> {
  const started = performance.now();
  let lastError: unknown;
  for (;;) {
    try {
      const value = await condition();
      if (value) return value as Truthy<T>;
      lastError = undefined;
    } catch (error) {
      lastError = error;
    }
    const waitedMs = performance.now() - started;
    if (waitedMs >= timeoutMs) break;
    await delay(intervalMs ?? Math.min(25 + waitedMs / 10, 100));
  }
  const details = [lastError && `Last error: ${lastError}`, explain && `Found instead:\n${await describe(explain)}`];
  const summary = `Timed out after ${timeoutMs} ms waiting for ${description}`;
  throw new Error([summary, ...details].filter(Boolean).join('\n'));
}

async function describe(explain: () => unknown): Promise<string> {
  try {
    const found = await explain();
    return typeof found === 'string' ? found : inspect(found, { depth: 4 });
  } catch (error) {
    return String(error);
  }
}

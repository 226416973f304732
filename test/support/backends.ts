import { openWindow } from './keepers';
import { describeSessions, inMemory, type User } from './sessions';

/** Declares the same tests for both places where sessions can live. */
export function describeBackends(title: string, body: (start: () => Promise<User>) => void): void {
  describeSessions(`${title}, in memory`, () => body(async () => inMemory()));
  describeSessions(`${title}, in a keeper`, () => body(() => openWindow()));
}

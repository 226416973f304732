import { constants } from 'node:os';
import { printable } from '../core/base/text';
import type { SessionState } from '../core/session/backend';
import { Progress } from './progress';
import type { KeptProject } from './project';
import { wordsFor } from './table';

/** Some words change with the time alone, such as `retry in 3 s`. */
const TICK_MS = 250;

/** The reason to stop waiting: Ctrl-C, another signal, or `--timeout`. No session is touched for it. */
export class Deadline {
  /** Set once the wait is over. */
  reason: { text: string; status: number } | undefined;
  handleEnd: () => void = () => undefined;

  constructor(seconds: number | undefined) {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
      process.once(signal, () => this.end('Interrupted', 128 + constants.signals[signal]));
    }
    if (seconds !== undefined) setTimeout(() => this.end(`Timed out after ${seconds} s`, 1), 1000 * seconds);
  }

  private end(text: string, status: number): void {
    this.reason ??= { text, status };
    this.handleEnd();
  }
}

/**
 * Shows the sessions' states until `isSettled` holds for each that is still there, and then resolves with true. At the
 * deadline it resolves with false. `ids` are by the entry's name.
 */
export function waitFor(
  project: KeptProject,
  ids: Map<string, string>,
  deadline: Deadline,
  isSettled: (state: SessionState) => boolean,
  describe: (state: SessionState) => string = wordsFor,
): Promise<boolean> {
  const progress = new Progress();
  return new Promise((resolve) => {
    const check = (): void => {
      const states = [...ids].map(([name, id]) => ({ name, state: project.find(id) }));
      progress.show(new Map(states.map(({ name, state }) => [printable(name), state ? describe(state) : 'ended'])));
      // `isSettled` may act on a session, so it is called for each.
      const isDone = states.filter(({ state }) => state && !isSettled(state)).length === 0;
      if (!isDone && !deadline.reason) return;
      clearInterval(timer);
      project.handleChange = deadline.handleEnd = (): void => undefined;
      resolve(isDone);
    };
    const timer = setInterval(check, TICK_MS);
    project.handleChange = deadline.handleEnd = check;
    check();
  });
}

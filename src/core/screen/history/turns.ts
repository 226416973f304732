import { setImmediate } from 'node:timers/promises';
import { Mutex } from 'async-mutex';

/** The longest that a reader works before everything else in the process gets a turn. */
const TURN_MS = 4;

/** A reader awaits this between steps. It waits for the next turn of the event loop if this one's time is up. */
export type Pause = () => Promise<void>;

/** One reader at a time in the process, or the turns of many would add up to a stall. */
const readers = new Mutex();

/** Runs a long read of some history without stalling the event loop. */
export function readInTurns<Result>(read: (pause: Pause) => Promise<Result>): Promise<Result> {
  let turnEnds = 0;
  const pause = async (): Promise<void> => {
    if (performance.now() < turnEnds) return;
    await setImmediate();
    turnEnds = performance.now() + TURN_MS;
  };
  return readers.runExclusive(() => pause().then(() => read(pause)));
}

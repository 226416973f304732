/** `preciseNow` keeps its order through a step back of the clock that is smaller than this, and follows a larger one. */
const SMALL_STEP_MS = 1000;

let last = 0;

/**
 * Milliseconds since 1970, with a fraction, so that things which happen within one millisecond keep their order.
 * `performance.now` has a fraction of its own, but stands still while the machine sleeps.
 */
export function preciseNow(): number {
  const now = Date.now();
  return (last = now > last || last - now > SMALL_STEP_MS ? now : last + 0.001);
}

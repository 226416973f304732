/** Milliseconds since 1970, with a fraction, so that things which happen within one millisecond keep their order. */
export function preciseNow(): number {
  return performance.timeOrigin + performance.now();
}

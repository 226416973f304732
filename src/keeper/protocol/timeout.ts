const DEFAULT_STEP_MS = 250;

/**
 * Calls back once this process has run for `ms`, unless the returned function is called first.
 *
 * It counts short timers and reads no clock. So a clock that jumps changes nothing, and a spell in which the process
 * was asleep, stopped or blocked counts as one step at most. Short steps also allow for more than the 25 days that one
 * timer can wait.
 */
export function setActiveTimeout(ms: number, callback: () => void, maxStepMs = DEFAULT_STEP_MS): () => void {
  let timer: NodeJS.Timeout;
  const wait = (left: number): void => {
    const step = Math.min(left, maxStepMs);
    timer = setTimeout(() => (left > step ? wait(left - step) : callback()), step);
  };
  wait(ms);
  return () => clearTimeout(timer);
}

/** Whether the work settles, either way, before this process has run for `ms`. */
export function settlesWithin(ms: number, work: PromiseLike<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const cancel = setActiveTimeout(ms, () => resolve(false));
    const handleSettled = (): void => {
      cancel();
      resolve(true);
    };
    work.then(handleSettled, handleSettled);
  });
}

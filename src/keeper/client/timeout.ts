const STEP_MS = 250;

/**
 * Calls back after about `ms`, unless the returned function is called first. Time in which this process was blocked
 * does not count: at start-up other extensions can hold it for seconds, with the awaited answer lying unread.
 */
export function setActiveTimeout(ms: number, callback: () => void): () => void {
  let left = ms;
  const timer = setInterval(() => {
    if ((left -= STEP_MS) > 0) return;
    clearInterval(timer);
    callback();
  }, STEP_MS);
  return () => clearInterval(timer);
}

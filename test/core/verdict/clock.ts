/**
 * Replaces `setTimeout` and `performance.now` during each test of a `describe`, so that minutes of a recording pass at
 * once. Those tests may await only promises that need no real timer or I/O.
 */
export function useClock(): { pass(ms: number): Promise<void> } {
  const real = { setTimeout, clearTimeout };
  const timers = new Set<{ at: number; callback: () => void }>();
  let now = 0;

  beforeEach(() => {
    // Node 18 does not let it be assigned.
    Object.defineProperty(performance, 'now', { value: () => now, configurable: true });
    Object.assign(globalThis, {
      setTimeout(callback: () => void, ms: number) {
        const timer = { at: now + Math.max(ms, 1), callback, unref: () => timer };
        timers.add(timer);
        return timer;
      },
      clearTimeout: (timer) => timers.delete(timer) || real.clearTimeout(timer),
    });
  });

  afterEach(() => {
    delete (performance as Partial<typeof performance>).now;
    Object.assign(globalThis, real);
    timers.clear();
  });

  return {
    async pass(ms) {
      const end = now + ms;
      for (;;) {
        await new Promise((resolve) => process.nextTick(resolve));
        const [next] = [...timers].sort((a, b) => a.at - b.at);
        if (!next || next.at > end) break;
        timers.delete(next);
        now = next.at;
        next.callback();
      }
      now = end;
    },
  };
}

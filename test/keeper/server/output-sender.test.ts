import assert from 'node:assert/strict';
import { OutputSender } from '../../../src/keeper/server/output-sender';
import { waitFor } from '../../support/until';

describe('Output for a frozen window that shares its session', () => {
  it('is queued up to a bound, then skipped, and flows again once the window has caught up', async () => {
    const mebibyte = { id: 'session', data: 'a'.repeat(1024 * 1024) };
    const seen = { sent: 0, isHeld: false, skips: 0 };
    let thaw = (): void => undefined;
    const thawed = new Promise<void>((resolve) => (thaw = resolve));
    const sender = new OutputSender({
      send: () => {
        seen.sent++;
        return thawed;
      },
      hold: () => {
        seen.isHeld = true;
        return () => (seen.isHeld = false);
      },
      isShared: () => true,
      handleSkip: () => seen.skips++,
    });

    sender.send(mebibyte);
    assert.ok(seen.isHeld);
    await waitFor(() => !seen.isHeld, 'the program to be let go');
    for (let count = 0; count < 100; count++) sender.send(mebibyte);
    assert.deepEqual(seen, { sent: 16, isHeld: false, skips: 1 });
    thaw();
    await thawed;
    sender.send({ id: 'session', data: 'a' });
    assert.deepEqual(seen, { sent: 17, isHeld: false, skips: 1 });
  });
});

import assert from 'node:assert/strict';
import { Poller } from '../../../src/core/shell/poller';
import { waitFor } from '../../support/until';

describe('Looks at the processes', () => {
  it('are at least a second apart under steady output', async () => {
    const times = [];
    const poller = new Poller(() => times.push(performance.now()));
    await waitFor(() => (poller.pollAfterOutput(), times.length === 2), 'two looks', { intervalMs: 2 });
    poller.stop();
    // Timers may fire a little early.
    assert.ok(times[1] - times[0] > 950, String(times));
  });
});

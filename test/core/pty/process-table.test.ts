import assert from 'node:assert/strict';
import { shareReads } from '../../../src/core/pty/process-table';

describe('Shared reads', () => {
  it('take a small part of the time when they are asked for without a pause', async () => {
    const read = shareReads(() => {
      const start = performance.now();
      while (performance.now() - start < 2);
    });
    const start = performance.now();
    for (let count = 0; count < 60; count++) await read();
    const tookMs = performance.now() - start;
    assert.ok(tookMs > 600, `${tookMs} ms`);
  });
});

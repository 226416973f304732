import assert from 'node:assert/strict';
import { shareReads } from '../../../src/core/pty/process-table';

describe('Shared reads', () => {
  it('serve all who ask together, but nobody who asks once the read has begun', async () => {
    let count = 0;
    let late;
    const read = shareReads(() => {
      late ??= read();
      return ++count;
    });
    assert.deepEqual(await Promise.all([read(), read()]), [1, 1]);
    assert.equal(await late, 2);
  });
});

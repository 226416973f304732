import assert from 'node:assert/strict';
import { Batcher } from '../../../src/keeper/server/batcher';
import { waitFor } from '../../support/until';

describe('Batching', () => {
  it('sends the first piece at once, and joins those that follow by stream', async () => {
    const batcher = new Batcher();
    const sent: string[] = [];
    const add = (piece: string) => batcher.add(piece[0], piece, (data) => sent.push(data));
    ['a1', 'a2', 'b1', 'a3'].forEach(add);
    assert.deepEqual(sent, ['a1']);
    await waitFor(() => sent.length > 1, 'the batch');
    assert.deepEqual(sent, ['a1', 'a2a3', 'b1']);
    ['b2', 'b3'].forEach(add);
    batcher.flush();
    assert.equal(sent.slice(3).join(''), 'b2b3');
  });
});

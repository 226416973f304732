import assert from 'node:assert/strict';
import { PacedWriter } from '../../../src/host/editor/paced-writer';
import { waitFor } from '../../support/until';

describe('a paced writer', () => {
  it('writes a short text at once, and a long one in whole characters, in order with what follows', async () => {
    const sent = [];
    const writer = new PacedWriter((data) => sent.push(data));
    const long = `x${'😀'.repeat(600_000)}`;
    for (const data of ['short', long, 'end']) writer.write(data);
    assert.deepEqual([sent[0], sent.length], ['short', 2]);
    await waitFor(() => sent.at(-1).endsWith('end'), 'the last piece');
    assert.ok(sent.join('') === `short${long}end`);
    assert.ok(sent.every((piece) => !/\p{Surrogate}/u.test(piece)));
  });

  it('drops what is waiting when it is cleared', () => {
    const sent = [];
    const writer = new PacedWriter((data) => sent.push(data));
    writer.write('x'.repeat(2_000_000));
    writer.clear();
    writer.write('new');
    assert.deepEqual(sent.slice(1), ['new']);
  });
});

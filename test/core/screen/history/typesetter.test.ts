import assert from 'node:assert/strict';
import fc from 'fast-check';
import { plainTextOf, toOutput } from '../../../../src/core/screen/history/compact';
import { Typesetter } from '../../../../src/core/screen/history/typesetter';
import { makeScreen, Tab } from '../../../support/emulator';
import { fuzzing } from '../../../support/streams';

const [COLUMNS, ROWS] = [5, 2];
/** Few, and each of a different kind, so that short streams meet most of their combinations. */
const token = fc.constantFrom(
  ...['a', 'a', 'bcd', 'efghijk', 'é', '漢', '😀', '\u0301', '\r\n', '\r\n', '\r', '\n', '\t', '\0'],
  ...['41m', '41m', 'm', '1m', 'K', '2K', 'G', '3G', 'C'].map((body) => `\x1b[${body}`),
  ...['\x1b(B', '\x1b]8;;u\x07l\x1b]8;;\x07', '\x1b]8;;u\x1b\\', '\x1b]8;;\x1b\\'],
);

describe('the typesetter', () => {
  it('gives what prints the same cells as its input, and counts its rows and text', () => {
    const { emulator, history } = makeScreen(COLUMNS, ROWS).screen;
    const atBottom = () => new Tab(COLUMNS, ROWS, { scrollback: 100 }).write('\n'.repeat(ROWS - 1));
    const reads = fc.array(fc.array(token, { maxLength: 6 }), { minLength: 1, maxLength: 4 });
    const property = fc.property(reads, (reads) => {
      const typesetter = new Typesetter(emulator, true);
      const all = { text: '', rows: 0, textBytes: 0, rest: '' };
      for (const read of reads.map((tokens) => tokens.join(''))) {
        if (all.rest) {
          all.rest += read;
          continue;
        }
        const { lines, rest } = typesetter.read(read);
        for (const key of ['text', 'rows', 'textBytes']) all[key] += lines[key];
        all.rest = rest;
      }
      const witness = atBottom().write(reads.flat().join(''));
      const output = toOutput(all.text + typesetter.unfinished, history.layout);
      assert.deepEqual(atBottom().write(output + all.rest).state, witness.state);
      assert.equal(all.textBytes, plainTextOf(Buffer.from(all.text)).length);

      // A repaint prints its first rows without scrolling, which fills none of them with a background.
      const { rows, cursor } = new Tab(COLUMNS, 50).write(toOutput(all.text, history.layout)).state.normal;
      assert.deepEqual(cursor, [0, all.rows]);
      assert.deepEqual(rows.slice(0, all.rows), witness.state.normal.rows.slice(ROWS - 1, ROWS - 1 + all.rows));
    });
    fc.assert(property, fuzzing(1000));
  });
});

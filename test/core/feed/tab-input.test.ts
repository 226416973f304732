import assert from 'node:assert/strict';
import fc from 'fast-check';
import { decodeTabInput } from '../../../src/core/feed/tab-input';
import { fuzzing } from '../../support/streams';

const REPLIES = {
  '\x1b[?7777;0$y': { kind: 'checkpoint', mode: 7777 },
  '\x1b[8;11;92t': { kind: 'size', size: { rows: 11, columns: 92 } },
  '\x1b[6;17;8t': { kind: 'cell', height: 17, width: 8 },
  '\x1b[?2;1R': { kind: 'position', row: 2, column: 1 },
  '\x1b[I': { kind: 'focus', hasFocus: true },
  '\x1b[O': { kind: 'focus', hasFocus: false },
  '\x1b]4;3;rgb:0101/a0a0/ffff\x1b\\': { kind: 'colour', slot: 3, rgb: [1, 160, 255] },
  '\x1b]11;rgb:1818/1818/1818\x1b\\': { kind: 'colour', slot: 257, rgb: [24, 24, 24] },
};
const KEYS = [
  'a',
  '😀',
  '\r',
  '\x1b',
  '\x1b[A',
  '\x1b[1;2R',
  '\x1bOP',
  '\x1b[<0;1;1M',
  '\x1b[200~\x1b[I\x1b[8;1;1t\x1b[201~',
];

describe('a tab’s input', () => {
  it('is cut into its replies and its keys, however they are joined', () => {
    const property = fc.property(fc.array(fc.constantFrom(...Object.keys(REPLIES), ...KEYS)), (pieces) => {
      const expected = [];
      for (const text of pieces) {
        if (!REPLIES[text] && expected.at(-1)?.kind === 'keys') expected.at(-1).text += text;
        else expected.push({ ...(REPLIES[text] ?? { kind: 'keys' }), text });
      }
      assert.deepEqual(decodeTabInput(pieces.join('')), expected);
    });
    fc.assert(property, fuzzing(300));
  });
});

import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Changes } from '../../src/cli/changes';
import { KeyReader, parseDetachKey } from '../../src/cli/keys';
import { stepsOf } from '../../src/cli/paint';

const written = (paint: string) =>
  stepsOf(paint)
    .map((step) => (step.kind === 'output' ? step.text : `<${step.kind}>`))
    .join('');

describe('What the command line writes', () => {
  it('has no probe, no shell mark, and nothing that erases the scrollback', () => {
    const paint =
      'a\x1b[?7777$pb\x1b[3J\x1b]633;E;ls;secret\x07\x1b]7;file:///x\x1b\\\x1b]11;\x07c\x1bcd\x1b]2;title\x07';
    assert.equal(written(paint), 'a<probe>bc<blank>d\x1b]2;title\x07');
  });

  it('is cut into small pieces, never inside a sequence or a character', () => {
    const part = fc.constantFrom(
      'x',
      'word '.repeat(30),
      '🚀'.repeat(40),
      '\r\n',
      '\x1b[1;31m',
      '\x1b(0',
      '\x1b]2;t\x07',
    );
    const isKept = fc.property(fc.array(part, { minLength: 200, maxLength: 400 }), (parts) => {
      const pieces = stepsOf(parts.join('')).map((step) => (step.kind === 'output' ? step.text : ''));
      assert.equal(pieces.join(''), parts.join(''));
      for (const piece of pieces) {
        assert.ok(piece.length < 5000);
        assert.doesNotMatch(piece.replace(/\x1b(\[1;31m|\(0|\]2;t\x07)|🚀/g, ''), /[\x1b\ud800-\udfff]/);
      }
    });
    fc.assert(isKept, { seed: 1, numRuns: 30 });
  });

  it('takes back what the session changed, on the screen where it did, and nothing else', () => {
    const undo = (output: string) => {
      const changes = new Changes();
      changes.note(output);
      return changes.undo(80).replace(new Changes().undo(80), '');
    };
    assert.equal(undo('\x1b[?2004h\x1b[?2004l\x1b[?25h\x1b[>1u\x1b[<u'), '');
    assert.equal(undo('\x1b[>1u\x1b[?1049h\x1b[>3u\x1b[>3u'), '\x1b[<2u\x1b[?1049l\x1b[<1u');
    assert.equal(undo('\x1b[?1004;2004h\x1b[?25l'), '\x1b[?1004l\x1b[?2004l\x1b[?25h');
    assert.equal(undo('\x1b[5 q\x1b[>4;2m\x1b]11;#fff\x07'), '\x1b[0 q\x1b[>4;0m\x1b]111\x1b\\');
  });
});

describe('What the command line reads', () => {
  const read = (...chunks: string[]) => {
    const reader = new KeyReader('\\');
    return chunks.flatMap((chunk) => [...reader.read(chunk)]);
  };

  it('has the detach key in each form that a program can ask for', () => {
    for (const key of ['\x1c', '\x1b[92;5u', '\x1b[92;133:1u', '\x1b[92::92;5u', '\x1b[1105::92;5u', '\x1b[27;5;92~']) {
      assert.deepEqual(read(`a${key}`), [
        { kind: 'text', text: 'a' },
        { kind: 'detach', text: key },
      ]);
    }
    for (const key of ['\x1b[92;5:3u', '\x1b[92;7u', '\x1b[35::92;5u', '\x1b[1105:92;5u', '\x1b'])
      assert.deepEqual(read(key), [{ kind: 'text', text: key }]);
  });

  it('has the detach key that the user chose, and Ctrl-C on a Cyrillic layout', () => {
    const reader = new KeyReader(parseDetachKey('Ctrl-]'));
    const kinds = [...reader.read('\x1c\x1d\x1b[1098::93;5u\x1b[1089::99;5u')].map(({ kind }) => kind);
    assert.deepEqual(kinds, ['text', 'detach', 'detach', 'interrupt']);
    for (const name of ['', 'x', 'ctrl-c', 'ctrl-m', 'ctrl-[', 'ctrl-ab']) {
      assert.throws(() => parseDetachKey(name), /cannot be the detach key/);
    }
  });

  it('has no special key inside a paste, wherever that is split', () => {
    const input = '\x1b[200~a\x1c\x03b\x1b[201~\x1c';
    for (let cut = '\x1b[200~'.length; cut < input.length; cut++) {
      const inputs = read(input.slice(0, cut), input.slice(cut));
      assert.deepEqual(inputs.pop(), { kind: 'detach', text: '\x1c' });
      assert.equal(inputs.map(({ kind, text }) => kind === 'text' && text).join(''), input.slice(0, -1));
    }
  });
});

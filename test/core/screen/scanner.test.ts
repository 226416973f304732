import assert from 'node:assert/strict';
import fc from 'fast-check';
import { ORDINARY } from '../../../src/core/screen/scanner';
import { makeScreen, Tab } from '../../support/emulator';
import { cut, debris, fuzzing, piece, size, streamOf } from '../../support/streams';

const messy = streamOf(fc.oneof(piece, debris));
/** The answers that headless xterm.js does not give: colours, version and pixel sizes. */
const BEYOND_HEADLESS = /\x1b\]1\d;rgb:.{14}\x1b\\|\x1bP>\|.*?\x1b\\|\x1b\[[46];\d+;\d+t/g;

/** Writes the stream in pieces, and returns the slices. */
function scan(write, stream, cuts) {
  const slices = [];
  let rest = stream;
  for (const position of cuts) {
    const [head, tail] = cut(rest, position);
    slices.push(...write(head));
    rest = tail;
  }
  return [...slices, ...write(rest)];
}

describe('the scanner', () => {
  const cuts = fc.array(fc.nat(), { maxLength: 6 });

  it('changes nothing that a terminal would show, however the output is split', () => {
    const property = fc.property(messy, cuts, size, (stream, positions, [columns, rows]) => {
      const { write, heard } = makeScreen(columns, rows);
      const scanned = scan(write, stream, positions).map((slice) => slice.forScreen);
      const witness = new Tab(columns, rows).write(stream);
      assert.deepEqual(new Tab(columns, rows).write(scanned.join('')).state, witness.state);
      assert.equal(heard.replies.replace(BEYOND_HEADLESS, ''), witness.sent);
    });
    fc.assert(property, fuzzing(1500));
  });

  it('gives a tab only whole sequences, and no query', () => {
    const property = fc.property(messy, cuts, (stream, positions) => {
      const tab = new Tab();
      for (const slice of scan(makeScreen().write, stream, positions)) {
        tab.write(slice.forTab);
        assert.equal(tab.core._inputHandler._parser.currentState, 0);
      }
      assert.equal(tab.sent, '');
      assert.ok(!tab.effects.some((effect) => effect.startsWith('colour query')));
    });
    fc.assert(property, fuzzing(1500));
  });

  it('keeps the report of a run from the tab, which would draw a mark for it', () => {
    const [slice] = scan(makeScreen().write, 'a\x1b]633;P;Run=token;exited;0\x07b', []);
    assert.deepEqual([slice.forTab, slice.forScreen.includes('Run=')], ['a\0b', true]);
  });

  it('passes on no combining character without counting it', () => {
    for (const unicodeVersion of ['6', '11']) {
      const { emulator } = makeScreen(20, 6, { unicodeVersion }).screen;
      for (let code = 0xa0; code < 0x20000; code++) {
        ORDINARY.lastIndex = 0;
        if (emulator.widthOf(code) === 0) assert.ok(!ORDINARY.test(String.fromCodePoint(code)), code.toString(16));
      }
    }
  });

  it('answers each query once', () => {
    const answers = {
      '\x1b[c': /^\x1b\[\?1;2c$/,
      '\x1b[>c': /^\x1b\[>0;\d+;0c$/,
      '\x1b[>q': /^\x1bP>\|xterm\.js\(.*\)\x1b\\$/,
      'ab\x1b[6n': /^\x1b\[1;3R$/,
      '\x1b[?2004h\x1b[?2004$p': /^\x1b\[\?2004;1\$y$/,
      '\x1b[?7777$p': /^\x1b\[\?7777;0\$y$/,
      '\x1b[18t': /^\x1b\[8;6;20t$/,
      '\x1b[14t': /^\x1b\[4;102;160t$/,
      '\x1b[16t': /^\x1b\[6;17;8t$/,
      '\x1b]11;?\x07': /^\x1b\]11;rgb:1818\/1818\/1818\x1b\\$/,
      '\x1b]11;#fa0000\x07\x1b]11;?\x07': /^\x1b\]11;rgb:fafa\/0000\/0000\x1b\\$/,
      '\x1b]4;67;?\x07': /^\x1b\]4;67;rgb:5f5f\/8787\/afaf\x1b\\$/,
      '\x1b[?996n': /^\x1b\[\?997;1n$/,
      '\x1b[2;4r\x1bP$qr\x1b\\': /^\x1bP1\$r2;4r\x1b\\$/,
    };
    for (const [query, answer] of Object.entries(answers)) {
      const { write, heard } = makeScreen();
      write(query);
      assert.match(heard.replies, answer);
    }
  });

  it('leaves the keyboard query unanswered for an editor that lacks the protocol', () => {
    const { write, heard } = makeScreen(20, 6, { kittyKeyboard: false });
    write('\x1b[?u');
    assert.equal(heard.replies, '');
  });
});

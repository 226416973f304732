import assert from 'node:assert/strict';
import { Links } from '../../../src/core/screen/links';
import { DEFAULT_SCREEN_OPTIONS } from '../../../src/core/screen/options';
import {
  Bg,
  cellsOf,
  Colour,
  Content,
  designatorOf,
  Emulator,
  extendedOf,
  Fg,
  textOf,
  underlineOf,
} from '../../../src/core/screen/xterm';

function after(output) {
  const links = new Links();
  const emulator = new Emulator({ columns: 10, rows: 4 }, links);
  emulator.configure(DEFAULT_SCREEN_OPTIONS);
  emulator.parse(output);
  return { emulator, links, line: emulator.buffers.active.lines.get(0) };
}

describe('the private parts of xterm.js that we read', () => {
  it('still lay a cell out in three words', () => {
    const { line } = after('\x1b[1;5;7;8;9;31;2;3;53;48;5;200m\x1b[1"q漢');
    assert.deepEqual(
      [...cellsOf(line).subarray(0, 4)],
      [
        0x6f22 | (2 << Content.WidthShift),
        (Fg.Bold | Fg.Blink | Fg.Inverse | Fg.Invisible | Fg.Strikethrough | Colour.P16 | 1) >>> 0,
        Bg.Dim | Bg.Italic | Bg.Overline | Bg.Protected | Colour.P256 | 200,
        0,
      ],
    );
  });

  it('still hold marks, underlines and links beside the cell', () => {
    const { line, links, emulator } = after('\x1b[4:3;58;5;9m\x1b]8;id=a;b\x07e\u0301');
    assert.equal(textOf(line, 0), 'e\u0301');
    assert.equal(underlineOf(extendedOf(line, 0)), (3 << 26) | Colour.P256 | 9);
    assert.equal(links.targetOf(extendedOf(line, 0).urlId), 'id=a;b');
    assert.equal(emulator.joinableWidth, 1);
  });

  it('still hold the modes and the saved cursor', () => {
    const { emulator } = after('\x1b[2;3r\x1b)0\x0e\x1b[3;4H\x1b7\x1b[?25l\x1b[3 q\x1b[?1006h\x1b]0;t\x07');
    const { savedX, savedY, savedCharset, scrollTop, scrollBottom } = emulator.buffers.active;
    assert.deepEqual([savedX, savedY, designatorOf(savedCharset), scrollTop, scrollBottom], [3, 2, '0', 1, 2]);
    assert.deepEqual(emulator.cursor, { hidden: true, style: 'underline', blinks: true });
    assert.deepEqual([emulator.mouseEncoding, emulator.charsets.level], ['SGR', 1]);
    assert.deepEqual(emulator.titles, { window: 't', icon: 't' });
  });
});

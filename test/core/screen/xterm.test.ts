import assert from 'node:assert/strict';
import { Links } from '../../../src/core/screen/links';
import { DEFAULT_SCREEN_OPTIONS } from '../../../src/core/screen/options';
import {
  Bg,
  bgAt,
  Colour,
  Content,
  contentAt,
  extendedAt,
  Fg,
  fgAt,
  textAt,
  underlineOf,
} from '../../../src/core/screen/cells';
import { designatorOf, Emulator, RECENT_ROWS } from '../../../src/core/screen/xterm';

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
      [contentAt(line, 0), fgAt(line, 0), bgAt(line, 0), contentAt(line, 1)],
      [
        0x6f22 | (2 << Content.WidthShift),
        (Fg.Bold | Fg.Blink | Fg.Inverse | Fg.Invisible | Fg.Strikethrough | Colour.Palette16 | 1) >>> 0,
        Bg.Dim | Bg.Italic | Bg.Overline | Bg.Protected | Colour.Palette256 | 200,
        0,
      ],
    );
  });

  it('still hold combining characters, underlines and links beside the cell', () => {
    const { line, links, emulator } = after('\x1b[4:3;58;5;9m\x1b]8;id=a;b\x07e\u0301');
    assert.equal(textAt(line, 0), 'e\u0301');
    assert.equal(underlineOf(extendedAt(line, 0)), (3 << 26) | Colour.Palette256 | 9);
    assert.equal(links.targetOf(extendedAt(line, 0).urlId), 'id=a;b');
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

  it('still read a style into a copy of the pen', () => {
    const { emulator } = after('\x1b[1m');
    const style = emulator.forkStyle();
    assert.equal(style.readParameters('[31;48:5:9m', 1), 10);
    style.applyParameters();
    assert.deepEqual([style.pen.fg, style.pen.bg], [Fg.Bold | Colour.Palette16 | 1, Colour.Palette256 | 9]);
    assert.deepEqual([emulator.pen.fg, emulator.pen.bg], [Fg.Bold, 0]);
  });

  it('still scroll through one method, before a full ring drops its oldest row', () => {
    const { emulator } = after(`oldest${'\r\n'.repeat(RECENT_ROWS + 3)}`);
    const seen = [];
    emulator.onWillScrollIntoHistory(() => seen.push(emulator.buffers.normal.lines.get(0).translateToString(true)));
    emulator.parse('\n\n');
    assert.deepEqual(seen, ['oldest', '']);
  });
});

import assert from 'node:assert/strict';
import fc from 'fast-check';
import { makeScreen, Tab } from '../../support/emulator';
import { leftOut } from '../../support/left-out';
import { cut, fuzzing, piece, size, streamOf } from '../../support/streams';

/** A tab that saw `before`, and one that was repainted after it. */
function reopened(before, columns = 20, rows = 6, options = {}) {
  const { screen, write } = makeScreen(columns, rows, options);
  write(before);
  return { replay: screen.replay(), tab: new Tab(columns, rows).write(screen.replay()) };
}

const CASES = {
  'a full row above the cursor': [`\x1b[2H${'#'.repeat(20)}\x1b[H`, 'a'],
  'a wrap that is about to happen': ['#'.repeat(20), 'a'],
  'a wrap that is about to happen on an erased row': [`${'#'.repeat(20)}\x1b[2K`, 'a'],
  'a wrap that is about to happen on a row that was scrolled there': [`${'#'.repeat(20)}\x1b[S\x1b[Bab`, 'c'],
  'a wrapped row whose start was erased': [`${'#'.repeat(30)}\x1b[1;5H\x1b[K`, ''],
  'a coloured wide character that did not fit': [`\x1b[7;31m${'a'.repeat(19)}漢`, '字'],
  'both buffers and their colours': ['$ \x1b[?1049h\x1b[44m\x1b[2Jedit', 'x\x1b[m\x1b[?1049l'],
  'a scroll region in origin mode': ['\x1b[2;5r\x1b[?6h\x1b[4Hx', '\n\n\x1b[Hy'],
  'a saved cursor with its colour and character set': ['\x1b[4;7H\x1b[32m\x1b(0\x1b7\x1b[m\x1b(B\x1b[H', '\x1b8q'],
  'a saved cursor that has scrolled into history': [`${'\n'.repeat(9)}\x1b7${'\n'.repeat(20)}`, '\x1b[3J\x1b8x'],
  'the saved cursor of the buffer that is not showing': ['\x1b[?47h\x1b[3;3H\x1b7\x1b[?47l', '\x1b[?47h\x1b8x'],
  'tab stops': ['\x1b[3g\x1b[4G\x1bH\r', '\ta\tb'],
  'insert mode': ['abc\r\x1b[4hx', 'y'],
  'protected cells': ['\x1b[1"qkeep\x1b[0"qgo', '\x1b[?2K'],
  'a character that a combining one will join': ['e', '\u0301'],
  'a character that will be repeated': ['\x1b(0q', '\x1b[5b'],
  'input modes': ['\x1b[?1h\x1b=\x1b[?1003h\x1b[?1016h\x1b[?1004h\x1b[?2004h\x1b[?45h\x1b[20h', ''],
  'the cursor’s look': ['\x1b[?25l\x1b[4 q\x1b[?12h', ''],
  'a dotted underline in colour': ['\x1b[4:4;58:2::1:2:3mab', 'c'],
  'a link that is still open': ['\x1b]8;id=1;https://example.com/\x1b\\ab', 'c\x1b]8;;\x1b\\d'],
  'colours and titles': ['\x1b]4;3;#010203\x07\x1b]10;#fff;#000\x07\x1b]1;icon\x07\x1b]2;title\x07', ''],
  'half a colour': ['\x1b[38;5;1', '96mx'],
  'half a title': ['\x1b]2;ha', 'lf\x1b\\'],
  'half a terminator': ['\x1b]2;whole\x1b', '\\x'],
  'a line feed inside a sequence': ['a\x1b[3\n', '1mb'],
  'emoji and CJK': ['🙂漢字x\x1b[7G', 'y'],
};

describe('a repainted tab', () => {
  for (const [name, [before, after]] of Object.entries(CASES)) {
    it(`has ${name}`, () => {
      assert.deepEqual(reopened(before).tab.write(after).state, new Tab().write(before + after).state);
    });
  }

  for (const scrollsOnErase of [false, true]) {
    it(`equals one that saw it all, at any cut, where erasing ${scrollsOnErase ? 'scrolls' : 'erases'}`, () => {
      const counts = { compared: 0, leftOut: 0 };
      const property = fc.property(streamOf(piece), fc.nat(), size, (stream, position, [columns, rows]) => {
        const [before, after] = cut(stream, position);
        const makeTab = () => new Tab(columns, rows, { scrollOnEraseInDisplay: scrollsOnErase });
        const witness = makeTab().write(before);
        if (leftOut(witness)) return void counts.leftOut++;
        counts.compared++;

        const { screen, write } = makeScreen(columns, rows, { scrollsOnErase });
        write(before);
        const tab = makeTab().write(screen.replay());
        assert.deepEqual({ sent: tab.sent, effects: tab.effects }, { sent: '', effects: [] });
        assert.deepEqual(tab.state, witness.state);
        assert.deepEqual(tab.write(after).state, witness.write(after).state);
      });
      fc.assert(property, fuzzing(1500));
      assert.ok(counts.leftOut < counts.compared / 25, `${counts.leftOut} left out, ${counts.compared} compared`);
    });
  }

  it('agrees with the session after resizes, as does a tab that stayed open', () => {
    const steps = fc.array(fc.oneof(streamOf(piece), size), { maxLength: 4 });
    const property = fc.property(size, steps, fc.boolean(), streamOf(piece), (first, steps, reopens, after) => {
      const { screen, write } = makeScreen(...first);
      let tab = new Tab(...first);
      const print = (data) => write(data).forEach(({ forTab }) => tab.write(forTab));
      const repainted = () => {
        const { body, tail } = screen.repaint();
        return new Tab(screen.size.columns, screen.size.rows).write(body + tail);
      };
      for (const next of steps) {
        if (typeof next === 'string') {
          print(next);
          continue;
        }
        tab.terminal.resize(...next);
        screen.resize({ columns: next[0], rows: next[1] });
        if (leftOut(tab)) return;
        if (screen.needsRepaintAfterResize) tab = repainted();
      }
      if (leftOut(tab)) return;
      if (reopens) tab = repainted();
      print(after);
      if (leftOut(tab)) return;
      const shown = ({ state }) => ({ ...state, normal: state.normal.rows, alternate: state.alternate.rows });
      assert.deepEqual(shown(tab), shown(repainted()));
    });
    fc.assert(property, fuzzing(400));
  });

  it('agrees with a session whose alternate screen was narrowed', () => {
    const { screen, write } = makeScreen(8, 2);
    write('\x1b[?1049habcdefgh');
    screen.resize({ columns: 4, rows: 2 });
    const tab = new Tab(4, 2).write(screen.repaint().body);
    for (const { forTab } of write('\x1b[H\x1b[P')) tab.write(forTab);
    assert.deepEqual([screen.lastLines(1), tab.lines], [['bcd'], ['bcd']]);
  });

  it('agrees with a session that shrank before a program entered the alternate screen', () => {
    const { screen, write } = makeScreen(20, 10);
    screen.resize({ columns: 20, rows: 4 });
    const tab = new Tab(20, 4).write(screen.repaint().body);
    const output = '\x1b[?1049h\x1b[H1\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7\x1b[3;3H\x1b7\x1b[4H\n\n\x1b8X';
    for (const { forTab } of write(output)) tab.write(forTab);
    assert.deepEqual(tab.lines, ['6', '7', '  X']);
    assert.deepEqual(screen.lastLines(4), tab.lines);
  });

  it('owes nothing to what the tab held before', () => {
    const property = fc.property(streamOf(piece), streamOf(piece), size, (earlier, output, [columns, rows]) => {
      const { screen, write } = makeScreen(columns, rows);
      write(output);
      const { body, tail } = screen.repaint();
      // Titles and colours are never unset, nor is blinking, so a tab can only have had the session's own.
      const used = new Tab(columns, rows).write(earlier.replace(/\x1b\](\d|1\d);|\x1b\[\?12h/g, '\x1b]x'));
      assert.deepEqual(used.write(body + tail).state, new Tab(columns, rows).write(screen.replay()).state);
    });
    fc.assert(property, fuzzing(500));
  });

  it('rings no bell, writes no clipboard and asks nothing again', () => {
    const { tab } = reopened('\x07\x1b]52;c;aGk=\x07\x1b[c\x1b[6n\x1b]11;?\x07\x1bP$qm\x1b\\\x1b[18tdone');
    assert.deepEqual([tab.text, tab.sent, tab.effects], ['done', '', []]);
  });

  it('has the keyboard flags and stacks of each buffer', () => {
    const { screen, write } = makeScreen(20, 6, { kittyKeyboard: true });
    write('\x1b[>1u\x1b[>5u\x1b[?1049h\x1b[>2u\x1b[=8;2u');
    const copy = makeScreen(20, 6, { kittyKeyboard: true });
    copy.write(screen.replay());
    copy.write('\x1b[?u\x1b[<u\x1b[?u\x1b[?1049l\x1b[?u\x1b[<u\x1b[?u\x1b[<u\x1b[?u');
    assert.equal(copy.heard.replies, [10, 0, 5, 1, 0].map((flags) => `\x1b[?${flags}u`).join(''));
  });

  it('has the modes that newer editors save with the cursor', async () => {
    const { screen, write } = makeScreen(4, 3, { savesModes: true });
    write('\x1b[?7l\x1b)0\x0e\x1b7\x1b[?7h\x1b)B\x0f');
    const copy = makeScreen(4, 3, { savesModes: true });
    copy.write(`${screen.replay()}\x1b8qqqqqqx`);
    assert.equal(await copy.screen.reader.text(), '───│\n');
  });

  it('has the shell’s marks where they were, and its directory', () => {
    const mark = (body) => `\x1b]633;${body}\x07`;
    const prompt = `${mark('A')}$ ${mark('B')}`;
    const before = [
      `${mark('P;HasRichCommandDetection=True')}${mark('P;Cwd=/a')}${prompt}cd b`,
      `${mark('E;cd b')}${mark('C')}out`,
      `${mark('D;0')}${mark('P;Cwd=/b')}${prompt}`,
    ].join('\r\n');
    const marksIn = (data) => {
      const tab = new Tab();
      const seen = [];
      const buffer = tab.terminal.buffer.active;
      tab.terminal.parser.registerOscHandler(
        633,
        (body) => seen.push(`${body} ${buffer.cursorX},${buffer.cursorY}`) > 0,
      );
      tab.write(data);
      return seen;
    };
    assert.deepEqual(marksIn(reopened(before).replay).slice(0, -1), marksIn(before));
  });

  it('follows the Unicode version', () => {
    const secondCell = (unicodeVersion) => {
      const { heard, write } = makeScreen(20, 6, { unicodeVersion });
      write('😀\x1b[6n');
      return heard.replies;
    };
    assert.deepEqual([secondCell('6'), secondCell('11')], ['\x1b[1;2R', '\x1b[1;3R']);
  });

  it('reflows its history when it comes back at another size', () => {
    const output = `${'0123456789'.repeat(5)}\r\n漢字漢字漢字漢字\r\n$ `;
    const { screen, write } = makeScreen(20, 3);
    write(output);
    const witness = new Tab(20, 3).write(output);
    for (const columns of [7, 60]) {
      screen.resize({ columns, rows: 3 });
      witness.terminal.resize(columns, 3);
      assert.deepEqual(new Tab(columns, 3).write(screen.replay()).state.normal.rows, witness.state.normal.rows);
    }
  });
});

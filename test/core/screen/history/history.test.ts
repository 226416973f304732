import assert from 'node:assert/strict';
import { makeScreen, Tab } from '../../../support/emulator';
import { reads } from '../../../support/streams';

const numbered = (count, text = '') => Array.from({ length: count }, (_, n) => `${String(n).padStart(4, '0')}${text}`);

function historyAfter(output, options) {
  const { screen, write } = makeScreen(20, 3, options);
  write(output);
  return new Tab(20, 3, { scrollback: 100_000 }).write(screen.replay()).lines;
}

describe('history', () => {
  it('is the newest lines that fit the bytes, from one huge chunk too', () => {
    const lines = numbered(900);
    assert.deepEqual(historyAfter(lines.join('\r\n'), { scrollbackMaxBytes: 52 }), lines.slice(-13));
  });

  it('counts bytes, not characters', () => {
    const lines = numbered(50, '漢字');
    assert.deepEqual(historyAfter(lines.join('\r\n'), { scrollbackMaxBytes: 43 }), lines.slice(-6));
  });

  it('is the newest lines that fit the editor’s scrollback', () => {
    const lines = numbered(50);
    assert.deepEqual(historyAfter(lines.join('\r\n'), { scrollbackLines: 10 }), lines.slice(-13));
  });

  it('never starts in the middle of a wrapped line', () => {
    const output = `${numbered(50, '-'.repeat(46)).join('\r\n')}\r\n\n\n`;
    for (const options of [{ scrollbackMaxBytes: 140 }, { scrollbackLines: 8 }]) {
      assert.deepEqual(
        historyAfter(output, options).map((row) => row.slice(0, 4)),
        ['0048', '----', '----', '0049', '----', '----'],
      );
    }
  });

  it('keeps the newest rows of a line that never ends, whole characters and colours included', () => {
    const { screen, write } = makeScreen(20, 3, { scrollbackMaxBytes: 100 });
    write(`\x1b[31m${'😀'.repeat(100_000)}`);
    const tab = new Tab(20, 3).write(screen.replay());
    assert.deepEqual(tab.lines, Array(5).fill('😀'.repeat(10)));
    assert.equal(tab.terminal.buffer.active.getLine(0).getCell(0).getFgColor(), 1);
  });

  it('always leaves the screen', () => {
    assert.deepEqual(historyAfter(numbered(9).join('\r\n'), { scrollbackMaxBytes: 0 }), ['0006', '0007', '0008']);
  });

  for (const scrollsOnErase of [false, true]) {
    it(`stays erased after clear, where erasing ${scrollsOnErase ? 'scrolls' : 'erases'}`, () => {
      assert.deepEqual(historyAfter(`${numbered(9).join('\r\n')}\x1b[H\x1b[2J\x1b[3J$`, { scrollsOnErase }), ['$']);
    });
  }

  it('is cleared down to the prompt, which keeps its place', () => {
    const { screen, write } = makeScreen(20, 4);
    write(`${numbered(9).join('\r\n')}\r\n\x1b]633;A\x07~/work\r\n$ \x1b]633;B\x07ls`);
    screen.clear();
    write(' -l');
    assert.deepEqual(new Tab(20, 4).write(screen.replay()).lines, ['~/work', '$ ls -l']);
  });

  it('is cleared of what a background job printed after the prompt', async () => {
    const { screen, write } = makeScreen(20, 4);
    write(`\x1b]633;A\x07$ \x1b]633;B\x07${numbered(9).join('\r\n')}`);
    screen.clear();
    assert.equal(await screen.reader.text(), '0008\n');
  });

  it('reads as text, with wrapped rows joined and a full-screen program last', async () => {
    const { screen, write } = makeScreen(10, 3);
    write(`\x1b[1m${'ab '.repeat(8)}c\r\n$ less\r\n\x1b[?1049h\x1b[Hpage`);
    assert.equal(await screen.reader.text(), `${'ab '.repeat(8)}c\n$ less\npage\n`);
  });
});

describe('a long history', () => {
  const linesOf = async (screen) => (await screen.reader.text()).split('\n').slice(0, -1);

  /** Without a backspace in each line, they would take the fast path. */
  const PRINTERS = { plain: (line) => `${line}\r\n`, parsed: (line) => `\b${line}\r\n` };
  for (const [name, print] of Object.entries(PRINTERS)) {
    it(`of ${name} lines is bounded by bytes alone, to the line`, async () => {
      const lines = numbered(9000, ' 漢 some text');
      const { screen, write } = makeScreen(20, 3, { scrollbackLines: 100, scrollbackMaxBytes: 5000 * 19 + 18 });
      for (const read of reads(`\x1b[32m${lines.map(print).join('')}`, 4095)) write(read);
      assert.deepEqual(await linesOf(screen), lines.slice(-5002));
      assert.deepEqual(new Tab(20, 3, { scrollback: 9000 }).write(screen.replay()).lines, lines.slice(-102));

      screen.configure({ ...screen.options, scrollbackLines: 9000 });
      const tab = new Tab(20, 3, { scrollback: 9000 }).write(screen.replay());
      assert.deepEqual(tab.lines, lines.slice(-5002));
      assert.equal(tab.terminal.buffer.active.getLine(0).getCell(0).getFgColor(), 2);
    });
  }

  it('loses nothing to a smaller scrollback, a tab, or any resize', async () => {
    const lines = numbered(1500, '-'.repeat(50));
    const { screen, write } = makeScreen(60, 20, { scrollbackLines: 20_000 });
    write(`${lines.join('\r\n')}\r\n`);
    screen.configure({ ...screen.options, scrollbackLines: 0 });
    screen.setHasTab(true);
    screen.repaint();
    for (const [columns, rows] of [
      [5, 2],
      [200, 50],
      [33, 7],
    ])
      screen.resize({ columns, rows });
    screen.setHasTab(false);
    assert.deepEqual(await linesOf(screen), lines);
  });

  it('wraps anew at another width, where a tab’s blanks become spaces if they must', () => {
    const output = `a\tb\tc\r\n\x1b[41m${'0123456789'.repeat(3)}\x1b[m\r\n${numbered(300).join('\r\n')}`;
    const { screen, write } = makeScreen(20, 3);
    write(output);
    for (const columns of [7, 60]) {
      screen.resize({ columns, rows: 3 });
      const tab = new Tab(columns, 3).write(screen.replay());
      assert.equal(tab.transcript, new Tab(20, 3).write(output).transcript);
    }
  });

  it('keeps a line of any length whole, if it fits', async () => {
    const output = `${numbered(9000, '漢').join('')}\r\n$ `;
    const { screen, write } = makeScreen(20, 3, { scrollbackLines: 5000 });
    write(output);
    assert.equal(await screen.reader.text(), output.replace('\r', '').replace(/ $/, '\n'));
    const rowsAfter = (data) => new Tab(20, 3, { scrollback: 5000 }).write(data).state.normal.rows;
    assert.deepEqual(rowsAfter(screen.replay()), rowsAfter(output));
  });

  for (const [name, erase] of Object.entries({ clear: '\x1b[H\x1b[2J\x1b[3J', reset: '\x1bc', 'our Clear': '' })) {
    it(`stays erased after ${name}`, async () => {
      const { screen, write } = makeScreen(20, 3, { scrollsOnErase: true });
      write(`${numbered(5000).join('\r\n')}\r\n${erase}`);
      if (!erase) screen.clear();
      write('$');
      assert.equal(await screen.reader.text(), '$\n');
      assert.deepEqual(new Tab(20, 3).write(screen.replay()).lines, ['$']);
    });
  }

  it('gives up the colours of its oldest lines, and no text, when they would take too much room', async () => {
    const rainbow = (line) => [...line].map((letter, n) => `\x1b[38;2;${100 + n};200;200m${letter}`).join('');
    const lines = numbered(3000, '-'.repeat(35));
    const { screen, write } = makeScreen(40, 3, { scrollbackLines: 3000, scrollbackMaxBytes: 120_000 });
    write(lines.map(rainbow).join('\r\n'));
    assert.deepEqual(await linesOf(screen), lines);
    const { active } = new Tab(40, 3, { scrollback: 3000 }).write(screen.replay()).terminal.buffer;
    assert.deepEqual(
      [0, 2000].map((row) => active.getLine(row).getCell(0).isFgRGB()),
      [false, true],
    );
  });

  it('gives a tab the marks of archived commands, each prompt with its directory', () => {
    const mark = (body) => `\x1b]633;${body}\x07`;
    const { screen, write } = makeScreen(20, 3);
    write(`${mark('P;Cwd=/a')}\r\n${mark('A')}$ ${mark('B')}ls\r\n${mark('C')}${numbered(400).join('\r\n')}`);
    const tab = new Tab(20, 3);
    const seen = [];
    const { active } = tab.terminal.buffer;
    tab.terminal.parser.registerOscHandler(633, (body) => seen.push(`${body} ${active.cursorX},${active.cursorY}`) > 0);
    tab.write(screen.replay());
    assert.deepEqual(seen.slice(1, 5), ['P;Cwd=/a 0,1', 'A 0,1', 'B 2,1', 'C 0,2']);
  });

  it('asks for a repaint when a taller screen needs more rows than the emulator has', () => {
    const { screen, write } = makeScreen(20, 3);
    write(numbered(900).join('\r\n'));
    screen.resize({ columns: 20, rows: 100 });
    assert.equal(screen.needsRepaintAfterResize, false);
    screen.resize({ columns: 20, rows: 400 });
    assert.equal(screen.needsRepaintAfterResize, true);
  });
});

describe('history under ConPTY', () => {
  it('survives a taller screen, though ConPTY then reprints its own from the top', async () => {
    const lines = numbered(40);
    const { screen, write } = makeScreen(20, 10, { conpty: true });
    write(lines.join('\r\n'));
    screen.resize({ columns: 20, rows: 30 });
    assert.equal(screen.needsRepaintAfterResize, true);
    // ConPTY has no history, so its taller screen is the old ten rows and then blank ones.
    const reprinted = [...lines.slice(-10), ...Array(20).fill('')].map((line) => `${line}\x1b[K`);
    write(`\x1b[?25l\x1b[H${reprinted.join('\r\n')}\x1b[10;5H\x1b[?25h`);
    assert.equal(await screen.reader.text(), `${lines.join('\n')}\n`);
    assert.deepEqual(new Tab(20, 30).write(screen.repaint().body).lines, lines);
  });
});

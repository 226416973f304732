import assert from 'node:assert/strict';
import { makeScreen, Tab } from '../../support/emulator';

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
    assert.equal(await screen.text(), '0008\n');
  });

  it('reads as text, with wrapped rows joined and a full-screen program last', async () => {
    const { screen, write } = makeScreen(10, 3);
    write(`\x1b[1m${'ab '.repeat(8)}c\r\n$ less\r\n\x1b[?1049h\x1b[Hpage`);
    assert.equal(await screen.text(), `${'ab '.repeat(8)}c\n$ less\npage\n`);
  });
});

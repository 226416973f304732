import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Feed } from '../../../src/core/feed/feed';
import { makeScreen, Tab } from '../../support/emulator';
import { fuzzing } from '../../support/streams';
import { waitFor } from '../../support/until';

/** A screen that feeds a tab, which parses only when told to. */
function connect({ scrollback = 100, options = {}, before = '', tabColumns = 20, focus = {} } = {}) {
  const { screen, write } = makeScreen(20, 6, { scrollbackLines: scrollback, ...options });
  const tab = new Tab(tabColumns, 6, { scrollback });
  const witness = new Tab(20, 6, { scrollback }).write(before);
  const link = { unparsed: [], sentLength: 0, repaints: 0, toShell: [] };
  write(before);
  screen.setHasTab(true);
  const feed = new Feed(screen, focus, {
    handlePaint(data) {
      link.unparsed.push(data);
      link.sentLength += data.length;
      if (data.includes('\x1b[18t')) link.repaints++;
    },
    handleInput: (data) => link.toShell.push(data.toString('latin1')),
  });
  const answers = [];
  tab.onData = (data) => answers.push(data);
  const parse = () => {
    while (link.unparsed.length > 0) {
      tab.write(link.unparsed.shift());
      for (const answer of answers.splice(0)) feed.handleTabInput(answer);
    }
  };
  const print = (data) => {
    witness.write(data);
    for (const slice of write(data)) feed.push(slice);
  };
  const untilInStep = async (last) => {
    const hasCaughtUp = () => (parse(), tab.lines.at(-1)?.endsWith(last) && !feed.needsRepaint);
    await waitFor(hasCaughtUp, 'the tab to catch up', { intervalMs: 5 });
    assert.deepEqual(tab.state, witness.state);
  };
  feed.start();
  return { feed, screen, tab, link, parse, print, untilInStep };
}

const lines = (count) => Array.from({ length: count }, (_, n) => `\x1b[3${n % 8}m${n} some text\r\n`).join('');

describe('a feed', () => {
  it('leaves the tab as if it had been sent every byte, whenever the tab stalls', async () => {
    const step = fc.oneof(
      fc.constant('parse'),
      fc.integer({ min: 1, max: 9000 }).map(lines),
      fc.constantFrom('e', '\u0301', 'x\x1b[3b', '\x1b[?1049h', '\x1b[?1049l', 'y'.repeat(40_000)),
      fc.constantFrom('\x1b]11;#f00\x07', '\x1b]111\x07', '\x1b]4;1;#0f0\x07', '\x1b]104\x07'),
    );
    const property = fc.asyncProperty(fc.array(step, { maxLength: 8 }), async (steps) => {
      const { parse, print, untilInStep, link } = connect();
      for (const next of steps) (next === 'parse' ? parse : print)(next);
      print('\r\n\x1b[Jthe end');
      await untilInStep('the end');
      assert.deepEqual(link.toShell, []);
    });
    await fc.assert(property, fuzzing(40));
  });

  it('keeps all of a large scrollback, though the session’s own bound is smaller', async () => {
    const { print, untilInStep, link } = connect({ scrollback: 5000, options: { scrollbackMaxBytes: 1000 } });
    print(`${lines(40_000)}end`);
    await untilInStep('end');
    assert.ok(link.repaints > 1);
  });

  it('sends a tab that has stopped answering no more than a window’s worth', async () => {
    const { print, untilInStep, link } = connect();
    for (let round = 0; round < 20; round++) print(round % 2 ? lines(10_000) : '\rin place'.repeat(20_000));
    assert.ok(link.sentLength < 200_000, `${link.sentLength}`);
    print('end');
    await untilInStep('end');
  });

  it('paints only the screen while a flood goes on, and the history once it is over', async () => {
    const { print, parse, untilInStep, tab } = connect();
    const isScreenOnly = () => (print(lines(10_000)), parse(), tab.lines.length === 5);
    await waitFor(isScreenOnly, 'a repaint without the history', { intervalMs: 0 });
    print('end');
    await untilInStep('end');
    assert.equal(tab.lines.length, 106);
  });

  it('still delivers a bell and a clipboard write that it skipped past', async () => {
    const { print, untilInStep, tab } = connect();
    print(`${lines(20_000)}\x07\x1b]52;c;aGk=\x07${lines(20_000)}end`);
    await untilInStep('end');
    assert.deepEqual(tab.effects, ['bell', 'clipboard c;aGk=']);
  });

  it('takes back a colour whose reset it skipped past', async () => {
    const { print, parse, untilInStep, tab } = connect();
    print('\x1b]11;#f00\x07\x1b]4;1;#0f0\x07');
    parse();
    print(`${lines(20_000)}\x1b]111\x07\x1b]104\x07${lines(20_000)}end`);
    await untilInStep('end');
    assert.deepEqual(tab.colours, {});
  });

  it('never parts a combining character or a repeat from its character', async () => {
    const { print, parse, untilInStep, link } = connect({ scrollback: 5000 });
    for (let round = 0; round < 3000; round++) {
      for (const data of ['e', '\u0301', 'x', '\x1b[2b']) print(data);
      parse();
    }
    print('end');
    await untilInStep('end');
    assert.equal(link.repaints, 1);
  });

  it('paints again if the tab turns out not to have had its size yet', async () => {
    const { parse, tab, untilInStep } = connect({ before: `${'#'.repeat(19)}\r\n\x1b[19Gab`, tabColumns: 10 });
    parse();
    tab.terminal.resize(20, 6);
    await untilInStep(`${' '.repeat(18)}ab`);
  });

  it('paints again after a resize under ConPTY, which the tab cannot be told of', async () => {
    const { feed, screen, parse, tab } = connect({ before: lines(20), options: { conpty: true } });
    parse();
    tab.terminal.resize(20, 12);
    screen.resize({ columns: 20, rows: 12 });
    feed.handleResize();
    // Left to itself, the tab pulls history back on screen, where ConPTY would then print over it.
    await waitFor(() => (parse(), tab.terminal.buffer.active.cursorY === 5), 'the cursor to keep its row');
    assert.equal(tab.lines.length, 20);
  });

  it('keeps from the program the focus report that a repaint provokes', () => {
    const { feed, parse, link } = connect({ before: '\x1b[?1004h' });
    feed.handleTabInput('\x1b[I');
    parse();
    assert.deepEqual(link.toShell, []);
    feed.handleTabInput('\x1b[O');
    assert.deepEqual(link.toShell, ['\x1b[O']);
  });

  for (const [told, report, expected] of [
    ['O', 'I', ['\x1b[I']],
    ['I', 'O', ['\x1b[O']],
    ['I', 'I', []],
  ]) {
    it(`corrects a program’s idea of the focus without a key: told ${told}, and the new tab says ${report}`, () => {
      const { feed, parse, link } = connect({ before: '\x1b[?1004h', focus: { lastReported: `\x1b[${told}` } });
      feed.handleTabInput(`\x1b[${report}`);
      parse();
      assert.deepEqual(link.toShell, expected);
    });
  }

  it('takes several replies in one chunk, and gives the program only the keys among them', () => {
    const { feed, print, link } = connect({ scrollback: 100_000 });
    print(lines(15_000));
    const sent = link.sentLength;
    feed.handleTabInput('a\x1b[8;6;20t\x1b[?7777;0$y\x1b[?7777;0$y\x1b[A');
    assert.deepEqual(link.toShell, ['a', '\x1b[A']);
    assert.ok(link.sentLength > sent + 32 * 1024, 'both probes count as answered');
  });

  for (const [shape, image] of [
    ['1.2 M', `\x1b]1337;File=inline=1:${'A'.repeat(1_200_000)}\x07`],
    ['4 M', `\x1bPq${'~'.repeat(4 * 1024 * 1024)}\x1b\\`],
    ['4 M in parts', `\x1b_Gm=1;${'A'.repeat(4096)}\x1b\\`.repeat(1000)],
  ]) {
    it(`gives an idle tab an image of ${shape}`, async () => {
      const { print, parse, untilInStep, link } = connect();
      parse();
      print(`${image}end`);
      await untilInStep('end');
      assert.deepEqual([link.repaints, link.sentLength > image.length], [1, true]);
    });
  }

  it('bounds the images that wait for a tab that has stopped answering', async () => {
    const { print, untilInStep, link } = connect();
    print(`${`\x1b]1337;File=inline=1:${'A'.repeat(100_000)}\x07`.repeat(100)}end`);
    await untilInStep('end');
    assert.ok(link.sentLength < 1_000_000, `${link.sentLength}`);
  });

  it('gives mouse reports in the old encoding to a program that asked for no other', () => {
    const { feed, print, parse, tab, link } = connect();
    print('\x1b[?1000h');
    parse();
    assert.equal(tab.state.mouseEncoding, 'SGR');
    feed.handleTabInput('\x1b[<0;120;3M');
    feed.handleTabInput('\x1b[<0;120;3m');
    print('\x1b[?1006h');
    feed.handleTabInput('\x1b[<0;1;1M');
    assert.deepEqual(link.toShell, ['\x1b[M \x98#', '\x1b[M#\x98#', '\x1b[<0;1;1M']);
  });
});

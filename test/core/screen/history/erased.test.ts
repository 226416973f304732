import assert from 'node:assert/strict';
import { mock } from 'node:test';
import fc from 'fast-check';
import { makeScreen, Tab } from '../../../support/emulator';
import { fuzzing } from '../../../support/streams';

const ERASURES = {
  'the screen and the history': '\x1b[2J\x1b[3J\x1b[H',
  'the history and the screen': '\x1b[H\x1b[3J\x1b[2J',
  'the screen': '\x1b[H\x1b[2J',
  'everything below the top': '\x1b[1;1H\x1b[0J',
  'by a reset': '\x1bc',
};
const linesOf = async (screen) => (await screen.reader.text()).split('\n').filter(Boolean);

function watcher(options = {}) {
  const made = makeScreen(20, 5, options);
  made.screen.keepsErased = true;
  return made;
}

describe('what a watcher erases', () => {
  it('stays in the text, once and in order, and is in no repaint or replay', async () => {
    const build = fc.tuple(fc.constantFrom(0, 1, 3, 7, 400), fc.constantFrom(...Object.values(ERASURES)));
    const builds = fc.array(build, { minLength: 1, maxLength: 6 });
    const property = fc.asyncProperty(builds, fc.boolean(), async (builds, scrollsOnErase) => {
      const { screen, write } = watcher({ scrollsOnErase, scrollbackLines: 5000 });
      const makeTab = () => new Tab(20, 5, { scrollback: 5000, scrollOnEraseInDisplay: scrollsOnErase });
      const witness = makeTab();
      const printed = [];
      for (const [count, erasure] of builds) {
        const lines = Array.from({ length: count }, (_, n) => `line ${printed.length + n}`);
        printed.push(...lines);
        const output = lines.map((line) => `\x1b[31m${line}\x1b[m\r\n`).join('') + erasure;
        write(output);
        witness.write(output);
      }
      assert.deepEqual(await linesOf(screen), printed);
      assert.deepEqual(makeTab().write(screen.replay()).lines, witness.lines);
      assert.deepEqual(makeTab().write(screen.repaint().body).lines, witness.lines);
    });
    await fc.assert(property, fuzzing(60));
  });

  it('stays only within the bound, in a bounded number of blocks', async () => {
    const { screen, write } = watcher({ scrollbackMaxBytes: 50_000 });
    for (let n = 10_000; n < 14_000; n++) write(`${n}\r\n\n\n\n\nerror ${n}\x1b[H\x1b[J`);
    const text = await screen.reader.text();
    assert.ok(text.length > 49_900 && text.length <= 50_001, `${text.length}`);
    assert.ok(text.trimEnd().endsWith('error 13999'));
    assert.ok(screen.snapshot().blocks.length < 600);
  });

  it('still belongs to the command that printed it', async () => {
    const { screen, write } = watcher();
    const mark = (body) => `\x1b]633;${body}\x07`;
    write(`old\r\n${mark('A')}$ ${mark('B')}tsc\r\n${mark('E;tsc')}${mark('C')}error\r\n\x1b[2J\x1b[3J\x1b[Hfine`);
    const { text, commands } = await screen.reader.transcript();
    assert.equal(text, 'old\n$ tsc\nerror\nfine\n');
    assert.deepEqual([commands[0].firstLine, commands[0].lastLine], [1, 3]);
  });

  it('goes with Clear, and with a clear after the watcher has ended', async () => {
    for (const clear of [({ screen }) => screen.clear(), ({ write }) => write('\x1b[H\x1b[2J\x1b[3J')]) {
      const session = watcher();
      session.write('error\r\n\x1bcfine\r\n');
      session.screen.keepsErased = false;
      clear(session);
      assert.deepEqual(await linesOf(session.screen), []);
    }
  });
});

describe('the time of a line', () => {
  const MINUTE = 60_000;
  let now = 0;
  beforeEach(() => mock.method(Date, 'now', () => now));
  afterEach(() => mock.restoreAll());

  function timesOf(screen) {
    return screen.snapshot().blocks.flatMap((block) => Array(block.lineEnds).fill(block.time / MINUTE));
  }

  it('is when it was printed, on the screen and long after it has left', () => {
    now = 0;
    const { screen, write } = makeScreen(20, 5);
    for (const minute of [0, 0.5, 10, 30]) {
      now = minute * MINUTE;
      write('line\r\n');
    }
    assert.deepEqual(timesOf(screen), [0, 0, 10, 30]);
    now = 90 * MINUTE;
    write('later\r\n'.repeat(5000));
    assert.deepEqual(timesOf(screen), [0, 0, 10, 30, ...Array(5000).fill(90)]);
  });

  it('is that of the new text, where the screen was erased', () => {
    now = 0;
    const { screen, write } = makeScreen(20, 5);
    write('a\r\nb\r\n');
    now = 10 * MINUTE;
    write('\x1b[H\x1b[2Jc\r\n');
    assert.deepEqual(timesOf(screen), [10]);
  });

  it('gets rougher for old lines, so that slow output makes a bounded number of blocks', () => {
    now = 0;
    const { screen, write } = makeScreen(20, 5);
    for (let n = 0; n < 3000; n++, now += 2 * MINUTE) write(`${n}\r\n`);
    assert.ok(screen.snapshot().blocks.length < 700);
    assert.deepEqual([timesOf(screen).length, timesOf(screen)[2700]], [3000, 5400]);
  });
});

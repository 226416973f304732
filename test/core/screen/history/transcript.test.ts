import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Reader } from '../../../../src/core/screen/history/reader';
import { makeScreen } from '../../../support/emulator';
import { fuzzing } from '../../../support/streams';

const mark = (body) => `\x1b]633;${body}\x07`;
const prompt = (directory) => `${mark(`P;Cwd=${directory}`)}${mark('A')}$ ${mark('B')}`;
const start = (line) => `${line}\r\n${mark(`E;${line};nonce`)}${mark('C')}`;
const numbered = (count, text = 'line') => Array.from({ length: count }, (_, n) => `${text} ${n}\r\n`).join('');
const withoutTimes = ({ startedAt, durationMs, ...rest }) => ({ ...rest, isFinished: durationMs !== undefined });

/** A reader of `text`, cut into blocks of these lengths in turn. Its first line is number 7. */
function readerOf(text, lengths) {
  const blocks = [];
  for (let start = 0, firstLine = 7; start < text.length;) {
    const piece = text.slice(start, (start += lengths[blocks.length % lengths.length]));
    const lineEnds = piece.split('\n').length - 1;
    blocks.push({ data: Buffer.from(piece), firstLine, lineEnds, textBytes: Buffer.byteLength(piece), time: start });
    firstLine += lineEnds;
  }
  return new Reader(() => ({ blocks, screenLine: 7, commands: [] }));
}

describe('a transcript', () => {
  it('has each command with its lines, directory and status, archived or not', async () => {
    const { screen, write } = makeScreen(20, 4);
    const before = Date.now();
    write(`${prompt('/a')}${start('make')}${numbered(2000)}${mark('D;2')}`);
    write(`${prompt('/a')}\r\n${mark('D')}${prompt('/a')}${start('cd b')}${mark('D;0')}`);
    write(`${prompt('/a/b\\x3bc')}${start('serve')}${'wraps '.repeat(9)}\r\nready`);
    const { commands, text } = await screen.reader.transcript();
    assert.deepEqual(commands.map(withoutTimes), [
      { firstLine: 0, lastLine: 2000, line: 'make', directory: '/a', status: 2, isFinished: true },
      { firstLine: 2002, lastLine: 2002, line: 'cd b', directory: '/a', status: 0, isFinished: true },
      { firstLine: 2003, lastLine: 2005, line: 'serve', directory: '/a/b;c', isFinished: false },
    ]);
    assert.deepEqual(
      commands.map(({ firstLine }) => text.split('\n')[firstLine]),
      ['$ make', '$ cd b', '$ serve'],
    );
    assert.ok(commands.every(({ startedAt }) => startedAt >= before));
  });

  it('keeps a line’s number as older ones are dropped, and a command while it has a line', async () => {
    const { screen, write } = makeScreen(20, 4, { scrollbackMaxBytes: 50_000 });
    write(`${prompt('/')}${start('gone')}${mark('D;0')}${prompt('/')}${start('long')}${numbered(30_000)}`);
    const { firstLine, oldestLine, screenLine, text, commands } = await screen.reader.transcript();
    assert.equal(firstLine, oldestLine);
    assert.ok(text.startsWith(`line ${firstLine - 2}\n`) && firstLine > 20_000, `${firstLine}`);
    assert.ok(screenLine > 29_000 && screenLine <= 29_999, `${screenLine}`);
    assert.deepEqual(
      commands.map((command) => [command.line, command.firstLine, command.lastLine]),
      [['long', firstLine, 30_001]],
    );
    for (const from of [27_000, 29_990]) {
      const later = await screen.reader.transcript(from);
      assert.deepEqual([later.firstLine, later.text], [from, text.slice(text.indexOf(`line ${from - 2}\n`))]);
    }
    assert.equal((await screen.reader.transcript(40_000)).text, '');
  });

  for (const scrollsOnErase of [false, true]) {
    it(`has only the running command after a clear that ${scrollsOnErase ? 'scrolls' : 'erases'}`, async () => {
      const { screen, write } = makeScreen(20, 6, { scrollsOnErase });
      write(`${prompt('/')}${start('old')}${numbered(400)}${mark('D;0')}${prompt('/')}${start('ls')}${mark('D;0')}`);
      write(`${prompt('/')}${start('watch')}first\r\n\x1b[H\x1b[2J\x1b[3Jagain\r\nand again`);
      const { text, commands, firstLine } = await screen.reader.transcript();
      assert.equal(text, 'again\nand again\n');
      assert.deepEqual(
        commands.map((command) => [command.line, command.firstLine, command.lastLine]),
        [['watch', firstLine, firstLine + 1]],
      );
    });
  }

  it('lets other work run while it reads a long history', async () => {
    const { screen, write } = makeScreen(20, 4);
    write(numbered(100));
    let hasRun = false;
    setImmediate(() => (hasRun = true));
    await screen.reader.transcript();
    assert.ok(hasRun);
  });
});

describe('a part of a transcript', () => {
  const BYTES = 200_000;
  const part = (screen, options = {}) => screen.reader.transcript(0, { bytes: BYTES, ...options });
  const isBounded = ({ text }) => text.length >= BYTES && text.length < 2 * BYTES;

  it('is all of a short history', async () => {
    const { screen, write } = makeScreen(20, 4);
    write(numbered(9000));
    for (const line of [undefined, 0, 8999]) {
      const { text, omits } = await part(screen, { line });
      assert.deepEqual([text, omits], [await screen.reader.text(), { earlier: false, later: false }]);
    }
  });

  it('is the newest text of a long one, or the text around a line that is still there', async () => {
    const { screen, write } = makeScreen(20, 4);
    write(numbered(120_000));
    const whole = await screen.reader.transcript();
    const newest = await part(screen);
    assert.ok(isBounded(newest) && whole.text.endsWith(newest.text));
    assert.deepEqual(newest.omits, { earlier: true, later: false });
    for (const line of [0, 119_000, 200_000]) assert.deepEqual(await part(screen, { line }), newest);
    for (const line of [whole.oldestLine, 70_000]) {
      const around = await part(screen, { line });
      assert.ok(isBounded(around));
      assert.equal(around.text.split('\n')[line - around.firstLine], `line ${line}`);
      assert.deepEqual(around.omits, { earlier: line === 70_000, later: true });
    }
  });

  it('is bounded inside one long line too, and can start at a column of it', async () => {
    const reader = readerOf(`first\n${'中'.repeat(300_000)}needle${'x'.repeat(900_000)}\nlast\n`, [10_000]);
    const newest = await part({ reader });
    assert.ok(isBounded(newest) && newest.firstLine === 8 && newest.text.endsWith('x\nlast\n'));
    const far = await part({ reader }, { line: 8, column: 299_998 });
    assert.ok(far.text.startsWith('中中needlex') && far.text.length < 2 * BYTES);
    assert.deepEqual([far.firstLine, far.omits], [8, { earlier: true, later: true }]);
    assert.equal((await part({ reader }, { line: 7, column: 99 })).text.slice(0, 2), '\n中');
  });
});

describe('a search', () => {
  const found = async (screen, query, limit = 10) =>
    (await screen.reader.search(query, limit)).matches.map(({ text }) => text);

  it('is literal, and ignores case unless the query has a capital', async () => {
    const { screen, write } = makeScreen(30, 4);
    write('Error: a.b (1)\r\nerror: axb\r\nÉCHEC\r\n');
    assert.deepEqual(await found(screen, 'error'), ['error: axb', 'Error: a.b (1)']);
    assert.deepEqual(await found(screen, 'Error'), ['Error: a.b (1)']);
    assert.deepEqual(await found(screen, 'a.b ('), ['Error: a.b (1)']);
    assert.deepEqual(await found(screen, 'échec'), ['ÉCHEC']);
    for (const query of ['', 'b\nÉ', 'x'.repeat(100_000)]) assert.deepEqual(await found(screen, query), []);
  });

  it('finds Chinese that wrapped or changed colour, far back, with its place and command', async () => {
    const { screen, write } = makeScreen(11, 4);
    write(`${prompt('/')}${start('make')}${'😀'.repeat(40)}x编译\x1b[31m失败\x1b[m了\r\n${numbered(9000)}`);
    const [{ time, printedAt, ...match }] = (await screen.reader.search('编译失败', 10)).matches;
    assert.deepEqual(match, { line: 1, column: 81, length: 4, text: `${'😀'.repeat(14)}x编译失败了`, command: 'make' });
    assert.equal(time, (await screen.reader.transcript()).commands[0].startedAt);
    assert.ok(Math.abs(Date.now() - printedAt) < 120_000);
  });

  it('cuts a flood of matches off, newest first, and counts them all', async () => {
    const { screen, write } = makeScreen(20, 4);
    write(numbered(20_000, 'no no'));
    const { total, matches } = await screen.reader.search('no', 3);
    assert.deepEqual([total, matches.map(({ line }) => line)], [20_000, [19_999, 19_998, 19_997]]);
  });

  it('finds the same in pages as in the whole text, wherever blocks and pages end', async () => {
    const words = fc.constantFrom('ab', 'AB', 'a', 'b', '中', '\n', '\n', 'x'.repeat(90), 'y'.repeat(260));
    const inputs = [
      fc.array(words, { maxLength: 80, size: 'max' }).map((chosen) => `${chosen.join('')}\n`),
      fc.array(fc.integer({ min: 1, max: 400 }), { minLength: 1, maxLength: 4 }),
      fc.constantFrom('ab', 'AB', 'b中', 'xa', `b${'y'.repeat(260)}`),
      fc.integer({ min: 0, max: 2000 }),
    ];
    const property = fc.asyncProperty(...inputs, async (text, lengths, query, bytes) => {
      const expected = text.split('\n').flatMap((whole, index) => {
        const column = (query === 'AB' ? whole : whole.toLowerCase()).indexOf(query);
        return column < 0 ? [] : [[7 + index, column, whole.slice(Math.max(column - 30, 0)).slice(0, 200)]];
      });
      const reader = readerOf(text, lengths);
      const matches = [];
      let beforeLine;
      do {
        const page = await reader.search(query, 99, { bytes, beforeLine });
        assert.equal(page.total, page.matches.length);
        matches.push(...page.matches);
        beforeLine = page.nextBeforeLine;
      } while (beforeLine !== undefined);
      assert.deepEqual(matches.map(({ line, column, text }) => [line, column, text]).reverse(), expected);
      assert.deepEqual((await reader.search(query, 2)).matches, matches.slice(0, 2));
    });
    await fc.assert(property, fuzzing(300));
  });

  it('gives each match the time of its own block', async () => {
    const { matches } = await readerOf('hit\nhit\n', [4]).search('hit', 9);
    assert.deepEqual(
      matches.map(({ printedAt }) => printedAt),
      [8, 4],
    );
  });
});

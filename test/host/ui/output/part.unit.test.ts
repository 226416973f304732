import assert from 'node:assert/strict';
import { optionsFor, PART_BYTES, PART_LINES, placeOf, readPart } from '../../../../src/host/ui/output/part';
import { makeScreen } from '../../../support/emulator';

const NOTES = { earlier: '[earlier]', later: '[later]' };
const lines = (count) => `${'😀'.repeat(30)}\r\n`.repeat(count);

describe('the part that Show Output has', () => {
  const read = ({ reader }, match = undefined) => {
    const transcript = (_, fromLine, options) => reader.transcript(fromLine, options);
    return readPart({ transcript }, { id: 'a', currentDirectory: '/' }, optionsFor(match), NOTES);
  };
  let screen;
  before(() => {
    const made = makeScreen(80, 4, { scrollbackMaxBytes: 8 * 1024 * 1024 });
    made.write(`oldest\r\n${lines(9000)}a middle\r\n${'x'.repeat(30_000)} far\r\n${lines(20_000)}newest`);
    ({ screen } = made);
  });

  it('is all of a full history of the default size, with no note', async () => {
    const { screen, write } = makeScreen(80, 24);
    write(lines(20_000));
    assert.equal((await read(screen)).text, await screen.reader.text());
  });

  it('is the newest output of a longer one, and says so', async () => {
    const { text } = await read(screen);
    assert.ok(text.startsWith('[earlier]\n') && text.endsWith('😀\nnewest\n') && !text.includes('\ufffd'));
    assert.ok(Buffer.byteLength(text) < 1.1 * PART_BYTES);
  });

  it('has any match, at a column that the editor draws', async () => {
    const notes = { oldest: ['[later]'], middle: ['[earlier]', '[later]'], newest: ['[earlier]'] };
    for (const [query, expected] of Object.entries({ ...notes, far: notes.middle })) {
      const [match] = (await screen.reader.search(query, 1)).matches;
      const part = await read(screen, match);
      const { line, column } = placeOf(match, part);
      assert.ok(part.text.split('\n')[line].startsWith(query, column) && column < 10_000, query);
      assert.deepEqual(part.text.match(/^\[.*/gm), expected);
    }
  });

  it('is bounded in lines too, unless it is the whole history', async () => {
    const { screen, write } = makeScreen(80, 4, { scrollbackMaxBytes: 8 * 1024 * 1024 });
    const numbers = (from, count) => Array.from({ length: count }, (_, n) => `${from + n}\r\n`).join('');
    write(numbers(100_000, 100_000));
    assert.equal((await read(screen)).text, await screen.reader.text());
    write(numbers(200_000, 200_000));
    assert.equal(
      (await read(screen)).text,
      `[earlier]\n${numbers(400_000 - PART_LINES, PART_LINES).replaceAll('\r', '')}`,
    );
    const notes = { 100_000: ['[later]'], 300_000: ['[earlier]', '[later]'], 399_000: ['[earlier]'] };
    for (const [query, expected] of Object.entries(notes)) {
      const [match] = (await screen.reader.search(query, 1)).matches;
      const part = await read(screen, match);
      const lines = part.text.trimEnd().split('\n');
      assert.deepEqual([lines[placeOf(match, part).line], lines.length], [query, PART_LINES + expected.length]);
      assert.deepEqual(part.text.match(/^\[.*/gm), expected);
    }
  });

  it('keeps its lines, and a match’s place, when a watcher erases the screen', async () => {
    const { screen, write } = makeScreen(80, 4);
    screen.keepsErased = true;
    write(`${lines(300)}error one\r\n`);
    const [[match], before] = [(await screen.reader.search('one', 1)).matches, await read(screen)];
    write('\x1b[2J\x1b[3J\x1b[Hrebuilt\r\n');
    const after = await read(screen, match);
    assert.equal(after.text, `${before.text}rebuilt\n`);
    assert.deepEqual(placeOf(match, after), placeOf(match, before));
  });

  it('has no place for a match whose line has been dropped', async () => {
    const { screen, write } = makeScreen(80, 4, { scrollbackMaxBytes: 1000 });
    write('gone\r\n');
    const [match] = (await screen.reader.search('gone', 1)).matches;
    write(lines(500));
    assert.equal(placeOf(match, await read(screen, match)), undefined);
  });
});

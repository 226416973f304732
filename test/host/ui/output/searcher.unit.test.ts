import assert from 'node:assert/strict';
import { Searcher } from '../../../../src/host/ui/output/searcher';
import { makeScreen } from '../../../support/emulator';

const MIB = 1024 * 1024;
const filler = (mebibytes) => `${'.'.repeat(62)}\r\n`.repeat((mebibytes * MIB) / 63);

/** A searcher of real screens that have printed these outputs. It notes each page that it asks for. */
function searcherOf(outputs) {
  const readers = {};
  for (const [id, output] of Object.entries(outputs)) {
    const { screen, write } = makeScreen(80, 4, { scrollbackMaxBytes: 8 * MIB });
    write(output);
    readers[id] = screen.reader;
  }
  const asked = [];
  const searcher = new Searcher({
    async search(id, query, limit, options) {
      asked.push(`${id} ${query}`);
      return readers[id].search(query, limit, options);
    },
  });
  const search = async (query, ids = Object.keys(outputs)) => {
    const reports = [];
    const states = ids.map((id) => ({ id, startedAt: 0 }));
    const isDone = await searcher.search(states, query, (groups) =>
      reports.push(groups.map(({ state, total, matches }) => `${state.id} ${matches.length}/${total}`)),
    );
    return isDone === false ? ['dropped', ...reports] : reports;
  };
  return { search, asked, stop: () => searcher.stop() };
}

describe('searching every session', () => {
  const long = `needle\r\n${filler(5)}`;

  it('reports a short history’s matches before a long one is searched to its start', async () => {
    const { search, asked } = searcherOf({ long, short: 'needle\r\nneedle\r\n' });
    const reports = await search('needle');
    assert.deepEqual(asked, ['long needle', 'short needle', 'long needle', 'long needle']);
    assert.deepEqual(reports[0], ['short 2/2']);
    assert.deepEqual(reports.at(-1).sort(), ['long 1/1', 'short 2/2']);
  });

  it('does not report the same matches again, since a new list moves the picker’s focus', async () => {
    const { search } = searcherOf({ short: 'needle\r\n', other: 'hay\r\n' });
    assert.deepEqual(await search('needle'), [['short 1/1']]);
    assert.deepEqual(await search('absent'), [[]]);
  });

  it('reads no further once it has more matches than it can show', async () => {
    const { search, asked } = searcherOf({ long });
    assert.match(String(await search('..')), /^long 50\/\d{5}$/);
    assert.equal(asked.length, 1);
  });

  it('drops a search for a newer one, or when it is stopped', async () => {
    const { search, asked, stop } = searcherOf({ long });
    const first = search('n');
    await new Promise(setImmediate);
    const all = await Promise.all([first, search('ne'), search('nee')]);
    assert.deepEqual(all, [['dropped'], ['dropped'], [['long 1/1']]]);
    assert.deepEqual(asked.splice(0), ['long n', 'long nee', 'long nee', 'long nee']);
    const last = search('needle');
    stop();
    assert.deepEqual([await last, asked], [['dropped'], []]);
  });

  it('passes over a session that has ended', async () => {
    const { search } = searcherOf({ long });
    assert.deepEqual(await search('needle', ['ended', 'long']), [['long 1/1']]);
  });
});

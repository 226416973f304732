import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { identify, isStillRunning } from '../../../src/core/pty/identity';
import { recipeOf } from '../../../src/host/declared/recipe';
import { DAY_MS, Records, whyEnded } from '../../../src/host/declared/records';
import { cleanUpShells, makeDirectory } from '../../support/shells';

/** Format 1, as it is on users' disks. This text must open in every later release. */
const VERSION_1 = `{"version":1,"folder":"file:///shop","recipe":{"name":"web","directory":"/shop/web","command":"npm start","icon":"globe","color":"terminal.ansiGreen"},"owner":{"pid":7,"started":9,"hasClosed":true},"startedAt":500,"savedAt":1000,"endedBy":"window"}`;

describe('Records of sessions', () => {
  afterEach(cleanUpShells);

  it('open whole in format 1, and are for the user’s eyes only', () => {
    const directory = makeDirectory({ 'a.json': VERSION_1 });
    const records = new Records(directory, console);
    assert.deepEqual(records.read('a'), JSON.parse(VERSION_1));
    records.write('b', records.read('a'));
    assert.deepEqual([records.ids(), records.read('b')], [['a', 'b'], JSON.parse(VERSION_1)]);
    assert.equal(statSync(join(directory, 'b.json')).mode & 0o777, 0o600);
  });

  it('that are damaged or newer are passed over and left alone', () => {
    const files = {
      'cut.json': VERSION_1.slice(0, 50),
      'null.json': 'null',
      'newer.json': VERSION_1.replace('"version":1', '"version":2'),
      'keys.json': VERSION_1.replace('npm start', 'npm start\\r'),
    };
    const directory = makeDirectory(files);
    const records = new Records(directory, console);
    assert.deepEqual(
      records.ids().map((id) => records.read(id)),
      Array(4).fill(undefined),
    );
    for (const [name, text] of Object.entries(files))
      assert.equal(readFileSync(join(directory, name), 'utf8'), `${text}\n`);
  });

  it('expire after 30 days, readable or not, and stray drafts go too', async () => {
    const aged = (days) => VERSION_1.replace('"savedAt":1000', `"savedAt":${Date.now() - days * DAY_MS}`);
    const inUse = `${process.pid}.draft`;
    const files = { 'old.json': aged(31), 'recent.json': aged(29), 'cut.json': '{', 'old-cut.json': '{' };
    const directory = makeDirectory({ ...files, [inUse]: '', [`${process.ppid}.draft`]: '', '99999999.draft': '' });
    for (const file of ['old-cut.json', `${process.ppid}.draft`]) utimesSync(join(directory, file), 1, 1);
    await new Records(directory, console).prune();
    assert.deepEqual(readdirSync(directory).sort(), [inUse, 'cut.json', 'recent.json']);
  });

  it('say why a session ended', () => {
    const [inMemory, kept] = [
      { savedAt: 1000, owner: { pid: 7 } },
      { savedAt: 1000, keepAliveMs: 500 },
    ];
    assert.deepEqual(
      [
        whyEnded(inMemory, 2000, 1500),
        whyEnded(inMemory, 2000, 900),
        whyEnded(kept, 2000, 900),
        whyEnded(kept, 2000, 1500),
        whyEnded(kept, 1200, 1100),
      ],
      ['window', 'reboot', 'reboot', 'keepAlive', 'keeper'],
    );
  });

  it('do not take a later process with the same pid for their extension host', async () => {
    const host = await identify(process.pid);
    const hosts = [host, { ...host, started: host.started - 1 }, { ...host, hasClosed: true }, { pid: 0 }];
    assert.deepEqual(await Promise.all(hosts.map(isStillRunning)), [true, false, false, false]);
  });

  it('hold only a line that is running, that the shell vouched for and that did not begin with a space', () => {
    const state = { jobs: [], currentDirectory: '/now', restartDirectory: '/then', commandStartedAt: 1 };
    const lineOf = (fields) => recipeOf({ ...state, ...fields }).command;
    assert.equal(lineOf({ command: 'make', restartLine: 'make' }), 'make');
    const atPrompt = { run: { state: 'running' }, isAtPrompt: true };
    assert.equal(lineOf({ ...atPrompt, status: 'busy', restartLine: 'make &' }), 'make &');
    assert.equal(lineOf({ ...atPrompt, status: 'idle', restartLine: 'just ended' }), undefined);
    assert.equal(lineOf({ command: ' login secret', restartLine: ' login secret' }), undefined);
    assert.equal(lineOf({ command: 'from output' }), undefined);
    assert.equal(lineOf({ restartLine: 'finished' }), undefined);
    assert.equal(lineOf({ command: 'fzf', commandStartedAt: undefined, restartLine: 'finished' }), undefined);
  });

  it('hold a line that waits at the prompt, and the name of a renamed session’s declaration', () => {
    const state = { jobs: [], currentDirectory: '/now', name: 'mine', offeredLine: 'make' };
    const recipes = [recipeOf(state), recipeOf({ ...state, declared: { name: 'web', command: 'make' } })];
    assert.deepEqual(
      recipes.map(({ name, command }) => [name, command]),
      [
        ['mine', 'make'],
        ['web', undefined],
      ],
    );
  });
});

import assert from 'node:assert/strict';
import { TerminalError } from '../../../src/core/base/errors';
import { parseDeclared } from '../../../src/core/project/entries';
import { startEntries, startProject, stopEntries } from '../../../src/core/project/starter';

const { declared } = parseDeclared(
  [
    { name: 'api', command: 'api', dependsOn: ['migrate'] },
    { name: 'migrate', command: 'migrate', dependsOn: ['db'], manual: true },
    { name: 'db', command: 'db' },
    { name: 'reset', command: 'reset', dependsOn: ['db'], manual: true },
  ],
  '/',
  (text) => text,
);

/** A folder whose sessions have these states. It notes what it is asked to do. */
function folderWith(states: Record<string, string>, limit = Infinity) {
  const sessionFor = (name, state) => ({
    id: name,
    isCommand: true,
    declared: { name, command: name },
    run: { state },
  });
  const live = Object.entries(states).map(([name, state]) => sessionFor(name, state));
  const calls: string[] = [];
  const port = {
    live: () => live,
    async open({ name }) {
      calls.push(`open ${name}`);
      if (live.length >= limit) throw new TerminalError('TOO_MANY_TERMINALS', 'full');
      live.push(sessionFor(name, 'waiting'));
      return live.at(-1);
    },
    start: async ({ id }, _, __, how) => calls.push(`start ${id}${how.leavesFinished ? ' unless finished' : ''}`),
    stop: async ({ id }) => calls.push(`stop ${id}`),
  };
  return { port, calls };
}

describe('Starting a project', () => {
  it('leaves out a manual entry, unless another depends on it', async () => {
    const { port, calls } = folderWith({});
    await startProject(port, declared);
    assert.deepEqual(calls, ['open db', 'open migrate', 'open api']);
  });

  it('runs a finished step again only if no entry is up', async () => {
    const steps = declared.map((entry) => ({ ...entry, manual: false })).slice(1, 3);
    for (const [db, expected] of [
      ['running', 'start migrate unless finished'],
      ['stopped', 'start migrate'],
    ]) {
      const { port, calls } = folderWith({ db, migrate: 'finished' });
      await startProject(port, steps);
      assert.equal(calls.at(-1), expected);
    }
  });

  it('does not run a failed dependency again for Start Anyway', async () => {
    const { port, calls } = folderWith({ db: 'running', migrate: 'failed', api: 'waiting' });
    await startEntries(port, declared, [declared[0]], { skipsWait: true });
    assert.deepEqual(calls, ['start api']);
  });

  it('names the entries past the limit, and tries only the first of them', async () => {
    const { port, calls } = folderWith({}, 1);
    const { failed } = await startProject(port, declared);
    assert.deepEqual(
      [calls, failed.map(({ name }) => name)],
      [
        ['open db', 'open migrate'],
        ['migrate', 'api'],
      ],
    );
  });

  it('is undone in reverse order, and first for an entry that is no longer declared', async () => {
    const { port, calls } = folderWith({ db: 'running', gone: 'running', api: 'running', migrate: 'finished' });
    await stopEntries(port, declared);
    assert.deepEqual(calls, ['stop gone', 'stop api', 'stop migrate', 'stop db']);
  });
});

import assert from 'node:assert/strict';
import { cleanUpShells } from '../../../support/shells';
import { importOf, manifest, outputOf } from './support';

const task = (label, more = {}) => ({ label, type: 'shell', command: label, ...more });
const linksOf = ({ entries }) =>
  Object.fromEntries(entries.map(({ name, dependsOn = [] }) => [name, dependsOn.join()]));

describe('Importing tasks', () => {
  afterEach(cleanUpShells);

  // test/ui/import.test.ts compares more forms with the editor itself.
  it('leaves the values of variables to the shell, inside quotes too', async () => {
    const args = ['${workspaceFolder}/a', 'x ${env:TOKEN}y', { value: '${env:TOKEN}z $A', quoting: 'weak' }];
    const [{ command, env }] = (await importOf({}, { tasks: [task('show', { args })] })).entries;
    assert.deepEqual(env, { WORKSPACE_FOLDER: '${workspaceFolder}' });
    assert.equal(outputOf(command, { WORKSPACE_FOLDER: '/my shop', TOKEN: 't', A: '1' }), '[/my shop/a][x ty][tz 1]');
  });

  it('keeps the shell that a task names, and its directory and variables', async () => {
    const shell = { executable: 'docker', args: ['exec', 'dev', 'sh', '-c'] };
    const tasks = [
      task('api', { linux: { command: 'rm -r $X' }, options: { cwd: '${workspaceFolder}/api', env: { A: '1' } } }),
    ];
    const [{ command, ...entry }] = (await importOf({}, { tasks: { tasks, options: { shell, env: { B: '2' } } } }))
      .entries;
    assert.deepEqual(entry, { name: 'api', directory: 'api', env: { A: '1', B: '2' } });
    assert.equal(outputOf(command), '[exec][dev][sh][-c][rm -r $X]');
  });

  it('leaves out those that only the editor can run, and says why', async () => {
    const tasks = [
      { label: 'bad', type: 'shell', command: 5 },
      { label: 'rust', type: 'cargo', command: 'build' },
      { type: 'npm', script: 'gone' },
      task('one', { args: ['${file}'] }),
      task('ask', { options: { cwd: '${input:where}' } }),
      task('api', { dependsOn: 'one' }),
    ];
    const { names, problems, losses } = await importOf({}, { tasks });
    assert.deepEqual(names, ['api']);
    assert.match(
      problems.join('\n'),
      /^"bad".*"command".*\n"rust".*"type".*\n"npm: gone".*\n.*"one" .*\$\{file\}.*\n.*"ask" .*input:where/,
    );
    assert.match(losses.join(), /^"api" does not wait for "one"/);
  });

  it('follows a link to a compound task, an npm task, a declared entry and one of our own tasks', async () => {
    const tasks = [
      task('api', { dependsOn: ['both', 'npm: build', { type: 'npm', script: 'gen', path: 'web/' }, 'ours'] }),
      { label: 'both', dependsOn: ['db', 'cache'] },
      task('db'),
      task('cache'),
      { label: 'ours', type: 'operatorTerminal', session: 'queue' },
    ];
    const files = { 'package.json': manifest({ build: 'x' }), 'web/package.json': manifest({ gen: 'x' }) };
    const { take, names, problems } = await importOf(files, { tasks, written: [{ name: 'postgres', command: 'db' }] });
    assert.deepEqual(linksOf(take(['api'])), {
      api: 'queue,postgres,cache,build,web gen',
      cache: '',
      build: '',
      'web gen': '',
    });
    assert.deepEqual([names.includes('ours'), problems], [false, []]);
  });

  it('keeps a sequence, but only with the task that gives it', async () => {
    const tasks = [
      { label: 'fresh', dependsOn: ['reset', 'both', 'web'], dependsOrder: 'sequence' },
      { label: 'both', dependsOn: ['api', 'worker'] },
      { label: 'back', dependsOn: ['web', 'reset'], dependsOrder: 'sequence' },
      ...['reset', 'api', 'worker', 'web'].map((label) => task(label)),
    ];
    const { take } = await importOf({}, { tasks });
    assert.deepEqual(linksOf(take(['fresh'])), { reset: '', api: 'reset', worker: 'reset', web: 'api,worker' });
    assert.deepEqual(linksOf(take(['reset', 'api'])), { reset: '', api: '' });
    assert.match(take(['fresh', 'back']).losses.join(), /^"reset" was not made to wait for "web"/);
  });

  it('makes a literal endsPattern the ready text, and otherwise says that it is needed', async () => {
    const readyFor = async (endsPattern) => {
      const tasks = [task('x', { isBackground: true, problemMatcher: ['$tsc', { background: { endsPattern } }] })];
      const { entries, losses } = await importOf({}, { tasks });
      return entries[0].ready?.text ?? /needs "ready"/.test(losses.join());
    };
    const patterns = ['Ready', '^.*\\[ok\\] on 127.0.0.1.*$', { regexp: 'Done\\.' }, 'in \\d+ ms', 'a|b', '.', 'ab.*c'];
    assert.deepEqual(await Promise.all(patterns.map(readyFor)), [
      'Ready',
      '[ok] on 127.0.0.1',
      'Done.',
      true,
      true,
      true,
      true,
    ]);
  });
});

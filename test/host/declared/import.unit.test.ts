import assert from 'node:assert/strict';
import { join } from 'node:path';
import { quoteForShell } from '../../../src/core/launch/quoting';
import { Offers } from '../../../src/host/declared/import/offers';
import { findProcesses } from '../../../src/host/declared/import/procfile';
import { findScripts } from '../../../src/host/declared/import/scripts';
import { findTasks } from '../../../src/host/declared/import/tasks';
import { cleanUpShells, makeDirectory } from '../../support/shells';

const projectAt = (root) => {
  const problems = [];
  const quote = (text) => quoteForShell('bash', text);
  return { root, quote, problems, report: ({ message }) => problems.push(message) };
};
const projectOf = (files) => projectAt(makeDirectory({ '.git/HEAD': '', ...files }));
const manifest = (scripts, more = {}) => JSON.stringify({ scripts, ...more });
const entriesOf = (commands) => JSON.parse(JSON.stringify(commands.map(({ entry }) => entry)));
const offersOf = (project, found, written = []) => new Offers(project.root, found, written, (text) => text);

describe('Importing', () => {
  afterEach(cleanUpShells);

  describe('scripts', () => {
    it('puts the likely ones first and hooks last, and quotes odd names', async () => {
      const names = ['predev', 'lint', 'db:up', 'test:watch', 'dev', '//', 'a b; c', 'prepare', 'preview', 'devtools'];
      const project = projectOf({
        'package.json': `\ufeff${manifest(Object.fromEntries(names.map((name) => [name, 'x'])))}`,
      });
      assert.deepEqual(
        offersOf(project, await findScripts(project))
          .list()
          .map(({ entry }) => entry.command.replace('npm run ', '')),
        ['test:watch', 'dev', 'db:up', 'lint', "'a b; c'", 'preview', 'devtools', 'predev', 'prepare'],
      );
    });

    it('uses the package manager of the project, or of the repository around it', async () => {
      const commandIn = async (files, more = {}) => {
        const root = makeDirectory({ '.git/HEAD': '', ...files, 'app/package.json': manifest({ dev: 'x' }, more) });
        return (await findScripts(projectAt(join(root, 'app'))))[0].entry.command;
      };
      assert.deepEqual(
        [
          await commandIn({}),
          await commandIn({ 'app/yarn.lock': '', 'app/package-lock.json': '' }),
          await commandIn({ 'app/yarn.lock': '' }, { packageManager: 'pnpm@9.1.0+sha512.ab' }),
          await commandIn({ 'bun.lock': '' }),
          await commandIn({}, { packageManager: 'rm -rf x@1' }),
        ],
        ['npm run dev', 'yarn run dev', 'pnpm run dev', 'bun run dev', 'npm run dev'],
      );
    });

    it('follows workspaces, and looks one level down where there are none', async () => {
      const directories = ['apps/web', 'apps/old', 'apps/web/node_modules/x', 'server', 'node_modules'];
      const members = Object.fromEntries(directories.map((path) => [`${path}/package.json`, manifest({ dev: 'x' })]));
      const found = async (files) => entriesOf(await findScripts(projectOf({ ...members, ...files })));
      const web = (manager) => [{ name: 'web dev', directory: 'apps/web', command: `${manager} run dev` }];
      assert.deepEqual(
        await found({ 'package.json': manifest({}, { workspaces: ['./apps/*/', '!apps/old'] }) }),
        web('npm'),
      );
      assert.deepEqual(
        await found({ 'package.json': manifest({}, { workspaces: { packages: ['apps/web'] } }) }),
        web('npm'),
      );
      assert.deepEqual(
        await found({ 'pnpm-workspace.yaml': "packages:\n  - 'apps/**' # all\n  - '!**/old/**'" }),
        web('pnpm'),
      );
      assert.deepEqual(await found({}), [{ name: 'server dev', directory: 'server', command: 'npm run dev' }]);
    });

    it('names a file that is malformed, and offers the others', async () => {
      const project = projectOf({ 'package.json': '{"scripts":', 'a/package.json': manifest({ dev: 'x' }) });
      assert.equal((await findScripts(project)).length, 1);
      assert.match(project.problems.join(), /^package\.json cannot be read/);
    });
  });

  it('a Procfile gives the port and the env file that its runners would', async () => {
    const Procfile = '# note\r\n\r\nworker: rake jobs:work \r\nweb:puma -p $PORT\r\nnonsense\r\n';
    const project = projectOf({ Procfile, 'Procfile.dev': 'css: make watch' });
    assert.deepEqual(entriesOf(await findProcesses(project)), [
      { name: 'css', command: 'make watch' },
      { name: 'worker', command: 'rake jobs:work' },
      { name: 'web', command: 'puma -p $PORT', env: { PORT: '5100' } },
    ]);
    assert.match(project.problems.join(), /^Line 5 of Procfile /);
    assert.deepEqual(entriesOf(await findProcesses(projectOf({ Procfile: 'web: puma -p $PORT', '.env': 'PORT=1' }))), [
      { name: 'web', command: 'puma -p $PORT', envFile: '.env' },
    ]);
  });

  describe('tasks', () => {
    const project = projectAt('/shop');
    const find = (tasks, more = {}) => findTasks(project, { tasks, ...more }, 'tasks.json', 'linux');

    it('gives the line that the editor would run', () => {
      const cases = [
        [
          { command: 'make && ls', args: ['a b', '"c d"', '*.o', { value: '$x', quoting: 'strong' }] },
          `make && ls 'a b' "c d" *.o '$x'`,
        ],
        [{ command: 'a', linux: { command: 'b' }, windows: { command: 'c' } }, 'b'],
        [{ type: 'process', command: 'my tool', args: ['--x=1', '*'] }, "'my tool' --x=1 '*'"],
        [{ command: '${workspaceFolder}/run ${env:TOKEN} ${HOME}' }, './run $TOKEN ${HOME}'],
        [{ command: '${workspaceFolder}/run', options: { cwd: '${workspaceFolder}/a/b' } }, '../../run'],
        [{ command: 'cd a; ${workspaceFolder}/run' }, 'cd a; /shop/run'],
      ];
      for (const [task, line] of cases) assert.equal(find([{ type: 'shell', ...task }])[0].entry.command, line);
      const task = {
        label: 'api',
        type: 'shell',
        command: 'x',
        options: { cwd: '${workspaceFolder}/api', env: { A: '1' } },
      };
      assert.deepEqual(entriesOf(find([task], { options: { env: { B: '2' } } })), [
        { name: 'api', directory: 'api', command: 'x', env: { A: '1', B: '2' }, dependsOn: [] },
      ]);
    });

    it('leaves out those that only the editor can run, and says why', () => {
      const tasks = [
        { type: 'npm', script: 'dev' },
        { label: 'all', dependsOn: ['a'] },
        { label: 'one', type: 'shell', command: 'node', args: ['${file}'] },
        { label: 'ask', type: 'shell', command: 'x', options: { cwd: '${input:where}' } },
        { type: 'shell', command: 5 },
      ];
      assert.deepEqual(find(tasks), []);
      assert.match(
        project.problems.join('\n'),
        /^The task "one" .*\$\{file\}.*\n.*"ask" .*input:where.*\nTask #5 .*"command"/,
      );
    });

    it('keeps a link only to a task that has an entry', () => {
      const task = (label, dependsOn = []) => ({ label, type: 'shell', command: label, dependsOn });
      const found = find([task('api', ['db', 'lint']), task('db'), task('lint')]);
      const [api] = offersOf(project, found, [{ name: 'postgres', command: 'db' }]).take([found[0]]);
      assert.deepEqual(api.dependsOn, ['postgres']);
    });
  });

  it('adds nothing twice, and takes no name that is in use', async () => {
    const project = projectOf({
      'package.json': manifest({ start: 'x', dev: 'x', web: 'x' }),
      Procfile: 'app: npm run dev',
    });
    const found = [...(await findProcesses(project)), ...(await findScripts(project))];
    const offers = offersOf(project, found, [{ name: 'web', command: 'npm start', directory: './', icon: 5 }, null]);
    assert.deepEqual(
      offers.take(offers.list()).map(({ name, command }) => `${name}: ${command}`),
      ['app: npm run dev', 'web 2: npm run web'],
    );
  });
});

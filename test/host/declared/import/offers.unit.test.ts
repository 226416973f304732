import assert from 'node:assert/strict';
import { wouldUseEnvFile } from '../../../../src/host/declared/import/dotenv';
import { cleanUpShells } from '../../../support/shells';
import { importOf, manifest } from './support';

const likelyIn = async (files, options?) => (await importOf(files, options)).likely;
const withScripts = (scripts, files = {}) => likelyIn({ 'package.json': manifest(scripts), ...files });
const database = { 'compose.yaml': 'services: { postgres: { image: postgres } }' };
const monorepo = (dev) => ({
  'package.json': manifest({ dev, 'dev:shop': 'pnpm --filter @x/storefront dev', 'db:reset': 'x' }),
  'pnpm-workspace.yaml': 'packages: [apps/*, examples/*]',
  'apps/api/package.json': manifest({ start: 'node dist', dev: 'tsx watch a', 'dev:worker': 'tsx watch b', test: 'x' }),
  'apps/web/package.json': manifest(
    { dev: 'vite', 'dev:https': 'x', 'test:watch': 'vitest', preview: 'vite preview' },
    { name: '@x/storefront' },
  ),
  'examples/blog/package.json': manifest({ dev: 'vite' }),
});

describe('What Import ticks', () => {
  afterEach(cleanUpShells);

  it('is each package’s service, and not the root’s script that starts them all', async () => {
    for (const dev of [
      'turbo run dev',
      'pnpm -r --parallel dev',
      'concurrently "npm run dev --prefix apps/api" "cd apps/web && npm run dev"',
    ]) {
      assert.deepEqual(await likelyIn(monorepo(dev)), ['api', 'api dev:worker', 'web'], dev);
    }
  });

  it('is nothing that a declared entry starts already', async () => {
    const written = [{ name: 'all', command: 'pnpm dev' }];
    assert.deepEqual(await likelyIn(monorepo('turbo run dev'), { written }), ['api dev:worker']);
  });

  it('is the parts of a script that only starts others, or else that script', async () => {
    const parts = { 'dev:api': 'nodemon', 'dev:ui': 'vite' };
    assert.deepEqual(await withScripts({ dev: 'run-p dev:*', ...parts }), ['dev:api', 'dev:ui']);
    assert.deepEqual(await withScripts({ dev: 'concurrently "npm:api" "vite"', api: 'nodemon' }), ['dev']);
    assert.deepEqual(await withScripts({ start: 'node .', dev: 'nodemon', watch: 'nodemon -L' }), ['dev']);
  });

  it('is a container once, and also the server that starts it first', async () => {
    const scripts = { 'db:up': 'docker compose up -d postgres', dev: 'npm run db:up && next dev' };
    assert.deepEqual(await withScripts(scripts, database), ['postgres', 'dev']);
    const compose = 'services: { db: { image: x }, app: { build: . }, proxy: { image: x, depends_on: [app] } }';
    assert.deepEqual(await withScripts({ dev: 'x' }, { 'compose.yaml': compose }), ['db', 'dev']);
  });

  it('is a Makefile’s services beside a package’s, with the migration', async () => {
    const Makefile = 'db:\n\tpg_ctl start\nmigrate:\n\tx\nrun: db\n\tgo run .\nreset:\n\tx\n';
    assert.deepEqual(await withScripts({ dev: 'vite' }, { Makefile }), ['db', 'migrate', 'run', 'dev']);
  });

  it('is Procfile.dev, and not the production Procfile or the scripts', async () => {
    const files = { 'Procfile.dev': 'web: rails s\njs: yarn watch', Procfile: 'web: puma\nclock: x', ...database };
    const { offered } = await importOf({ 'package.json': manifest({ watch: 'x', dev: 'y' }), ...files });
    assert.deepEqual(
      offered.filter(({ isLikely }) => isLikely).map(({ command, name }) => `${command.file} ${name}`),
      ['compose.yaml postgres', 'Procfile.dev web', 'Procfile.dev js'],
    );
    const Procfile = 'web: node .\nworker: node w\nrelease: x';
    assert.deepEqual(await withScripts({ start: 'node server' }, { Procfile }), ['web', 'worker']);
    assert.deepEqual(await withScripts({ dev: 'nodemon' }, { Procfile }), ['worker', 'dev']);
  });

  it('includes .env only for a command that does not read it by itself', async () => {
    const scripts = { dev: 'vite', api: 'node api', seed: 'dotenv -- x' };
    const { offered } = await importOf({ 'package.json': manifest(scripts), ...database });
    assert.deepEqual(
      offered.filter(({ command }) => wouldUseEnvFile(command)).map(({ name }) => name),
      ['api'],
    );
  });
});

describe('What Import adds', () => {
  afterEach(cleanUpShells);

  it('is nothing twice, and takes no name that is in use', async () => {
    const files = { 'package.json': manifest({ start: 'x', dev: 'y', web: 'z' }), Procfile: 'app: npm run dev' };
    const written = [{ name: 'web', command: 'npm start', directory: './', icon: 5 }, null];
    const { entries, losses } = await importOf(files, { written });
    assert.deepEqual(entries.map(({ name, command }) => `${name}: ${command}`).sort(), [
      'app: npm run dev',
      'web 2: npm run web',
    ]);
    assert.match(losses.join(), /^"dev" of package.json has no entry of its own, because "app"/);
  });

  it('is two entries for one command with different variables, also one after the other', async () => {
    const tasks = ['a', 'b'].map((label) => ({
      label,
      type: 'shell',
      command: 'work',
      options: { env: { Q: label } },
    }));
    for (const [files, options] of [
      [{}, { tasks }],
      [{ Procfile: 'a: work\nb: work', '.env': 'PORT=1' }, {}],
    ]) {
      const { entries } = await importOf(files, options);
      assert.deepEqual(
        entries.map(({ name }) => name),
        ['a', 'b'],
      );
      assert.deepEqual((await importOf(files, { ...options, written: [entries[0]] })).names, ['b']);
      assert.deepEqual((await importOf(files, { ...options, written: entries })).names, []);
    }
  });
});

import assert from 'node:assert/strict';
import { cleanUpShells } from '../../../support/shells';
import { importOf, manifest } from './support';

const scriptsNamed = (...names) => manifest(Object.fromEntries(names.map((name, index) => [name, `x${index}`])));

describe('Importing scripts', () => {
  afterEach(cleanUpShells);

  it('puts the likely ones first and hooks last, and quotes odd names', async () => {
    const scripts = scriptsNamed('predev', 'lint', 'test:watch', 'dev', '//', 'a b; c', 'prepare', 'devtools');
    const { offered } = await importOf({ 'package.json': `\ufeff${scripts}` });
    assert.deepEqual(
      offered.map(({ command }) => command.entry.command.replace('npm run ', '')),
      ['dev', 'test:watch', 'lint', "'a b; c'", 'devtools', 'predev', 'prepare'],
    );
  });

  it('says what turbo would have run first', async () => {
    const { losses } = await importOf({
      'package.json': manifest({ dev: 'turbo run dev' }, { workspaces: ['*'] }),
      'turbo.json': '{ "tasks": { "dev": { "dependsOn": ["^build"] }, "lint": {} } } // with comments',
      'api/package.json': manifest({ dev: 'tsx watch a.ts', lint: 'eslint' }),
    });
    assert.match(losses.join('\n'), /^Before "dev" of api\/package\.json, turbo would run \^build\. [^\n]*$/);
  });

  it('makes every script that is no service manual', async () => {
    const jobs = ['db:reset', 'seed', 'deploy', 'deploy:dev', 'build:server', 'dev:resetDb', 'migrate:up', 'foo'];
    const services = ['dev', 'start', 'build:watch', 'worker', 'db:up', 'api'];
    const { entries } = await importOf({
      'package.json': scriptsNamed(...jobs, ...services),
      'a/package.json': manifest({ db: 'dropdb x && createdb x', types: 'tsc --watch' }),
    });
    const manual = entries.filter((entry) => entry.manual).map(({ name }) => name);
    assert.deepEqual(manual.sort(), [...jobs, 'a db'].sort());
  });

  it('uses the package manager of the project, or of the repository around it', async () => {
    const commandIn = async (files, more = {}, within = 'app') =>
      (await importOf({ ...files, 'app/package.json': manifest({ dev: 'x' }, more) }, { within })).entries[0].command;
    const stray = { 'app/package-lock.json': '' };
    const pnpm = { 'package.json': manifest({}, { packageManager: 'pnpm@9.1.0' }), ...stray };
    assert.deepEqual(
      [
        await commandIn({}),
        await commandIn({ 'app/yarn.lock': '', ...stray }),
        await commandIn({ 'app/yarn.lock': '' }, { packageManager: 'pnpm@9.1.0+sha512.ab' }),
        await commandIn({ 'bun.lock': '' }),
        await commandIn({}, { packageManager: 'rm -rf x@1' }),
        await commandIn(pnpm),
        await commandIn(pnpm, {}, '.'),
        await commandIn({ 'pnpm-workspace.yaml': 'packages: [app]', ...stray }, {}, '.'),
        await commandIn({ 'yarn.lock': '', ...stray }, {}, '.'),
      ].map((command) => command.replace(' run dev', '')),
      ['npm', 'yarn', 'pnpm', 'bun', 'npm', 'pnpm', 'pnpm', 'pnpm', 'npm'],
    );
  });

  it('follows workspaces, and looks one level down where there are none', async () => {
    const directories = ['apps/web', 'apps/old', 'apps/web/node_modules/x', 'server', 'node_modules'];
    const members = Object.fromEntries(directories.map((path) => [`${path}/package.json`, manifest({ dev: 'x' })]));
    const found = async (files) => (await importOf({ ...members, ...files })).entries;
    const web = (manager) => [{ name: 'web', directory: 'apps/web', command: `${manager} run dev` }];
    const withWorkspaces = (workspaces) => found({ 'package.json': manifest({}, { workspaces }) });
    assert.deepEqual(await withWorkspaces(['./apps/*/', '!apps/old']), web('npm'));
    assert.deepEqual(await withWorkspaces({ packages: ['apps/web'] }), web('npm'));
    assert.deepEqual(
      await found({ 'pnpm-workspace.yaml': "packages:\n  - 'apps/**' # all\n  - '!**/old/**'" }),
      web('pnpm'),
    );
    assert.deepEqual(await found({}), [{ name: 'server', directory: 'server', command: 'npm run dev' }]);
  });

  it('names a file that is malformed, and offers the others', async () => {
    const { names, problems } = await importOf({
      'package.json': '{"scripts":',
      'a/package.json': manifest({ dev: 'x' }),
    });
    assert.deepEqual(names, ['a']);
    assert.match(problems.join(), /^package\.json cannot be read/);
  });

  it('reads a Makefile as text', async () => {
    const Makefile = [
      'include .env tools.mk $(wildcard *.d)',
      'PG := postgres -D data',
      'URL = http://a:1',
      'NOW := $(shell touch ran)',
      'define help',
      'usage: make',
      'endef',
      '.PHONY: store \\',
      '  docs/site',
      'store: ## the database',
      '\t@$(PG)',
      'test: FLAGS=-v',
      'lint db\\:seed: ; x',
      '%.o: %.c',
      'out/app app.bin docs/site: main.o',
      '\techo a: b',
    ].join('\r\n');
    const { entries, problems } = await importOf({
      Makefile,
      'tools.mk': 'tidy:\n\tx',
      'api/Makefile': 'run:\n\tgo run .',
    });
    assert.deepEqual(entries, [
      { name: 'store', command: 'make store' },
      { name: 'api', directory: 'api', command: 'make run' },
      ...['lint', 'db:seed', 'docs/site', 'tidy'].map((name) => ({ name, command: `make ${name}`, manual: true })),
    ]);
    assert.match(problems.join(), /^What Makefile takes from "include .*wildcard/);
  });

  it('reads a justfile as text', async () => {
    const justfile = [
      'set shell := ["bash", "-c"]',
      'alias s := serve',
      'note := """',
      'not: this',
      '"""',
      'mod tools',
      '[private]',
      'hidden:',
      '_helper:',
      '[group("a: b")]',
      '@serve address="localhost:80" *flags: _helper',
      '  x {{address}}',
      'greet name:',
      'seed: # rows',
    ].join('\n');
    const { entries, problems } = await importOf({ justfile });
    assert.deepEqual(entries, [
      { name: 'serve', command: 'just serve' },
      { name: 'seed', command: 'just seed', manual: true },
    ]);
    assert.match(problems.join('\n'), /"mod tools".*\n"greet" of justfile .* needs an argument/);
  });
});

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { watchFiles } from '../../../src/core/project/file-watch';
import { Globs } from '../../../src/core/project/globs';
import { cleanUpShells, makeDirectory } from '../../support/shells';
import { waitFor } from '../../support/until';

describe('the globs of restartOn', () => {
  const cases: [globs: string[], matching: string[], others: string[]][] = [
    [['**/*.go'], ['a.go', 'x/y/a.go', '.gen/a.go'], ['a.js', '../a.go', 'node_modules/a.go', 'x/.git/a.go']],
    [['db/*.sql'], ['db/1.sql'], ['1.sql', 'db/old/1.sql']],
    [
      ['.env', './go.mod'],
      ['.env', 'go.mod'],
      ['.env.local', 'x/.env'],
    ],
    [
      ['src', 'lib/'],
      ['src/a', 'src/x/a', 'lib/a'],
      ['src2/a', 'src/node_modules/a'],
    ],
    [['.'], ['a', 'x/a'], ['../a', '.a.go.swp', 'a.go~', '4913', '.#a.go', '#a.go#', 'a.go___jb_tmp___']],
    [
      ['../shared/*.ts', '*.js'],
      ['../shared/a.ts', 'a.js'],
      ['shared/a.ts', '../a.js'],
    ],
    [['../**/*.ts'], ['a.ts', '../web/a.ts'], ['../../a.ts']],
    [['!**/*_test.go', '**/*.go', '!gen'], ['a.go'], ['x/a_test.go', 'gen/x/a.go']],
    [['node_modules/lib/**', '.git/HEAD', '**/*.js'], ['node_modules/lib/a', '.git/HEAD'], ['node_modules/b/a.js']],
    [['{src/a,lib}/*.{js,ts}'], ['src/a/x.js', 'lib/x.ts'], ['src/x.js']],
    [['app/(auth)/**', 'app/[id]/*.ts'], ['app/(auth)/a', 'app/[id]/a.ts'], ['app/auth/a']],
    [['/p/api/conf/*.yml'], ['conf/a.yml'], ['a.yml']],
  ];
  for (const [globs, matching, others] of cases) {
    it(`${globs.join(' ')} match ${matching.join(' ')}`, () => {
      const matcher = new Globs('/p/api', globs);
      assert.deepEqual(
        [...matching, ...others].filter((path) => matcher.matches(join('/p/api', path))),
        matching,
      );
      for (const file of matching) {
        for (let path = join('/p/api', file); path !== matcher.root; path = dirname(path)) {
          assert.ok(matcher.mayLeadToMatch(path), path);
        }
      }
    });
  }

  it('keep the watcher out of directories that can hold no match', () => {
    const matcher = new Globs('/p/api', ['db/*.sql', '.env', 'src/**/*.go', '../lib/*.go', '!src/gen']);
    for (const path of ['vendor', 'db/old', 'src/node_modules', 'src/gen', '../web']) {
      assert.equal(matcher.mayLeadToMatch(join('/p/api', path)), false, path);
    }
  });
});

describe('watching files', () => {
  const watches: { dispose(): void }[] = [];
  afterEach(async () => {
    for (const watch of watches.splice(0)) watch.dispose();
    await cleanUpShells();
  });

  function write(directory: string, path: string): void {
    fs.mkdirSync(dirname(join(directory, path)), { recursive: true });
    fs.writeFileSync(join(directory, path), 'new');
  }

  /** Gives a function that waits for changes to these files, and fails if there was any other. */
  async function start(directory: string, globs: string[]) {
    const seen = new Set<string>();
    const watch = watchFiles(directory, [...globs, 'marker-*'], {
      handleChange: (path) => seen.add(path),
      handleError: (error) => seen.add(error.message),
    });
    watches.push(watch);
    await watch.ready;
    let markers = 0;
    return async (...paths: string[]) => {
      await waitFor(() => paths.every((path) => seen.has(path)), paths.join(), { explain: () => seen });
      // Changes are reported in order, so an unwanted one comes before this.
      const marker = `marker-${markers++}`;
      write(directory, marker);
      await waitFor(() => seen.has(marker), marker);
      assert.deepEqual([...seen].filter((path) => !path.startsWith('marker-')).sort(), paths);
      seen.clear();
    };
  }

  it('reports a change, an addition, a removal and each save by rename', async () => {
    const directory = makeDirectory({ 'src/a.go': '', 'src/b.go': '' });
    const changed = await start(directory, ['**/*.go']);
    write(directory, 'src/a.go');
    await changed('src/a.go');
    write(directory, 'src/x/y/c.go');
    await changed('src/x/y/c.go');
    fs.rmSync(join(directory, 'src/b.go'));
    await changed('src/b.go');
    for (let save = 0; save < 2; save++) {
      write(directory, 'src/a.tmp');
      fs.utimesSync(join(directory, 'src/a.tmp'), 1000, 1000 - save);
      fs.renameSync(join(directory, 'src/a.tmp'), join(directory, 'src/a.go'));
      await changed('src/a.go');
    }
  });

  it('reports nothing at the start, nor for reading, chmod, a swap file or an empty directory', async () => {
    const directory = makeDirectory({ 'src/a.go': '', 'src/future.go': '' });
    fs.utimesSync(join(directory, 'src/future.go'), 4e9, 4e9);
    const changed = await start(directory, ['src']);
    fs.readFileSync(join(directory, 'src/a.go'));
    fs.chmodSync(join(directory, 'src/a.go'), 0o755);
    fs.chmodSync(join(directory, 'src'), 0o700);
    fs.mkdirSync(join(directory, 'src/empty'));
    write(directory, 'src/.a.go.swp');
    write(directory, 'src/node_modules/a.go');
    await changed();
  });

  it('follows a directory that is made later, removed, made again at once, and moved away', async () => {
    const directory = makeDirectory();
    const changed = await start(directory, ['db/up/*.sql']);
    write(directory, 'db/up/1.sql');
    await changed('db/up/1.sql');
    fs.rmSync(join(directory, 'db'), { recursive: true });
    await changed('db/up/1.sql');
    write(directory, 'db/up/2.sql');
    await changed('db/up/2.sql');
    fs.rmSync(join(directory, 'db'), { recursive: true });
    write(directory, 'db/up/3.sql');
    await changed('db/up/2.sql', 'db/up/3.sql');
    write(directory, 'db/up/4.sql');
    await changed('db/up/4.sql');
    fs.renameSync(join(directory, 'db'), join(directory, 'old'));
    await changed('db/up/3.sql', 'db/up/4.sql');
  });

  it('follows its own directory when that is removed and made again', async () => {
    const directory = join(makeDirectory({ 'api/a.go': '' }), 'api');
    const changed = await start(directory, ['*.go']);
    fs.rmSync(directory, { recursive: true });
    write(directory, 'b.go');
    await changed('a.go', 'b.go');
    write(directory, 'c.go');
    await changed('c.go');
  });

  it('follows a directory that is replaced at once by one that holds one of its own name', async () => {
    const directory = makeDirectory({ 'app/app/a.py': '', 'app/b.py': '' });
    const changed = await start(directory, ['**/*.py']);
    fs.rmSync(join(directory, 'app'), { recursive: true });
    write(directory, 'app/app/c.py');
    write(directory, 'app/d.py');
    await changed('app/app/a.py', 'app/app/c.py', 'app/b.py', 'app/d.py');
    write(directory, 'app/e.py');
    await changed('app/e.py');
  });

  it('reports a file outside the directory, and files behind symbolic links', async () => {
    const top = makeDirectory({ 'real/api/a': '', 'real/lib/a.ts': '', 'real/secrets/env': '', 'far/b.ts': '' });
    fs.symlinkSync('real', join(top, 'link'));
    fs.symlinkSync('../secrets/env', join(top, 'real/api/.env'));
    fs.symlinkSync('../../far', join(top, 'real/api/far'));
    const changed = await start(join(top, 'link/api'), ['../lib/*.ts', '.env', 'far/*.ts']);
    write(top, 'real/lib/a.ts');
    await changed('../lib/a.ts');
    write(top, 'far/b.ts');
    await changed('far/b.ts');
    write(top, 'real/secrets/env');
    await changed('.env');
  });
});

import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { isInDoubt } from '../../../src/core/verdict/file-finder';
import { LinkFinder } from '../../../src/core/verdict/file-links';
import { locateErrors, MAX_ERRORS } from '../../../src/core/verdict/locate';
// What real tools printed on a terminal, for the files given there.
import failures from './failures.json';

describe('the places of errors', () => {
  let base;
  let root;
  beforeEach(() => {
    base = realpathSync(mkdtempSync(join(tmpdir(), 'ot-')));
    root = join(base, 'shop');
  });
  afterEach(() => rmSync(base, { recursive: true }));

  const write = (files) => {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), typeof text === 'string' ? text : JSON.stringify(text));
    }
  };
  const report = (lines, more = {}) => ({ kind: 'exited', label: '', lines, isCut: false, processes: [], ...more });
  const named = (files) => files.map((file) => relative(root, file)).join(' or ');
  const locate = async (commandLine, ...reports) => {
    const { errors } = await locateErrors(reports, { root, directory: root, commandLine });
    return errors.map(
      ({ files, mayBeOthers, line, message }) =>
        `${named(files)}${mayBeOthers ? ' or another' : ''}:${line}${message ? ` ${message}` : ''}`,
    );
  };

  const typeError = "TS2322: Type 'string' is not assignable to type 'number'.";
  const typeErrors = [`app/(shop)/[id]/page.ts:2 ${typeError}`, `src/my cart.ts:2 ${typeError}`];
  const expected = {
    tsc: typeErrors,
    'tsc without colours': typeErrors,
    esbuild: ['src/a.js:1 Could not resolve "./b"'],
    'vite build': ['src/a.ts:2 Expected identifier but found "="'],
    webpack: ['src/index.js:2 Module parse failed: Unexpected token (2:6)'],
    eslint: ["src/a.js:2 'missing' is not defined no-undef"],
    vitest: ['src/a.test.js:4', 'src/price.js:2'],
    jest: ['src/a.test.js:4', 'src/price.js:2'],
    mocha: ['test/a.js:3', 'src/price.js:2'],
    'node --test': ['test/a.js:3', 'src/price.js:2'],
    node: ['src/store.js:2'],
    'node with a module': ['my app/server.mjs:2'],
    'node with a syntax error': ['src/a.js:2'],
    'node without a module': ['server.js:2'],
    'node without an ES module': ['server.mjs:1'],
    python: ['store.py:6'],
    'python with a syntax error': ['store.py:2'],
    unittest: ['price.py:2', 'test_a.py:4'],
    pytest: ['test_a.py:4', 'price.py:2'],
    'cargo build': ['src/main.rs:3 mismatched types'],
    'cargo run': ['src/main.rs:2'],
    'cargo test': ['src/lib.rs:3'],
    'go build': ['main.go:4 undefined: missing'],
    'go run': ['main.go:4'],
    'go test': ['cart/cart_test.go:6'],
    gcc: ['lib/a.c:3 ‘missing’ undeclared (first use in this function)'],
  };
  for (const [name, { command, files, lines }] of Object.entries(failures)) {
    it(`are found in the output of ${name}`, async () => {
      write(files);
      const here = lines.map((line) => line.replace(/(?<![\w.])\/shop\b/g, root));
      assert.deepEqual(await locate(command, report(here)), expected[name]);
    });
  }

  it('have columns that count from 1, whichever the tool prints', async () => {
    const columns = [];
    for (const name of ['tsc', 'esbuild', 'webpack']) {
      const { command: commandLine, files, lines } = failures[name];
      write(files);
      const { errors } = await locateErrors([report(lines)], { root, directory: root, commandLine });
      columns.push(errors[0].column);
    }
    assert.deepEqual(columns, [14, 8, 7]);
  });

  it('come without a message from a test, whatever it prints', async () => {
    write({ 'a.ts': '' });
    assert.deepEqual(await locate('jest', report(['a.ts:1:1: error: secret'], { kind: 'failing' })), ['a.ts:1']);
    assert.deepEqual(await locate('./server', report(['a.ts:1: error: secret'])), ['a.ts:1']);
  });

  it('are none for a crash with no frame in the project, whatever was logged before', async () => {
    write({ 'a.js': '' });
    const lines = ['Error: survived', `    at f (${root}/a.js:1:1)`, 'node:events:502', '  throw er;', '  ^'];
    lines.push('Error: listen EADDRINUSE: :::3000', '    at listenInCluster (node:net:1965:12)', 'Node.js v20.20.2');
    assert.deepEqual(await locate('node a.js', report(lines)), []);
  });

  it('are bounded, with a count of the rest', async () => {
    write({ 'a.ts': '' });
    const lines = Array.from({ length: MAX_ERRORS + 7 }, (_, index) => `a.ts(${index + 1},1): error TS1: no`);
    const { errors, leftOut } = await locateErrors([report(lines)], { root, directory: root, commandLine: 'tsc' });
    assert.deepEqual([errors.length, leftOut], [MAX_ERRORS, 7]);
  });

  it('are given by the path of a folder that was opened through a link', async () => {
    write({ 'a.js': '' });
    const link = join(base, 'link');
    symlinkSync(root, link);
    const { errors } = await locateErrors([report([`    at f (${root}/a.js:1:1)`])], { root: link, directory: link });
    assert.deepEqual(errors[0].files, [join(link, 'a.js')]);
  });

  describe('where three packages have a file of that name', () => {
    const error = 'src/index.ts(1,1): error TS1: no';
    const [top, admin, web] = ['src/index.ts', 'packages/admin/src/index.ts', 'packages/web/src/index.ts'];
    const scripts = { types: 'tsc --noEmit', check: 'unheard-of' };
    beforeEach(() =>
      write({
        'package.json': { scripts: { ...scripts, web: 'cd packages/web && npm run types', 'in:web': 'npm run web' } },
        'packages/admin/package.json': { name: '@shop/admin', scripts },
        'packages/web/package.json': { name: 'web', scripts },
        [top]: 'top();',
        [admin]: 'admin();',
        [web]: 'web();',
      }),
    );
    const all = `${top} or ${admin} or ${web}`;
    const cases = [
      ['tsc', '', top],
      ['CI=1 npx tsc -p . 2>&1', '', top],
      ['npm run types', '', top],
      ['npm --prefix packages/admin run types', '', admin],
      ['npm run types --prefix=packages/admin', '', admin],
      ['npm --prefix packages/admin run check', '', admin],
      ['npm run types -w @shop/admin', '', admin],
      ['pnpm --filter web types', '', web],
      ['pnpm -C packages/web exec tsc', '', web],
      ['yarn workspace web types', '', web],
      ['cd "packages/web" && tsc', '', web],
      ['cd packages/web && make', '', web],
      ['(cd packages/web && echo) && tsc', '', top],
      ['cd packages/web; echo', '', web],
      ['npm run in:web', '', web],
      ['turbo run types', '@shop/admin:types:', admin],
      ['turbo run check', 'web:check:', web],
      ['concurrently "turbo run types"', '[0] web:types:', web],
      ['yarn workspaces foreach -Apiv run types', '[@shop/admin]:', admin],
      ['pnpm -r types', 'packages/web types:', web],
      ['concurrently -n a,b tsc "npm run web"', '[b]', web],
      ['concurrently -k tsc "npm run web"', '[0]', top],
      ['concurrently npm:types npm:web', '[web]', web],
      ['tsc; cd packages/web; tsc', '', `${top} or ${web}`],
      ['cd "$PACKAGE" && tsc', '', all],
      ['npm run types --workspaces', '', all],
      ['./check.sh', '', all],
      ['', '', all],
    ];
    for (const [command, label, file] of cases) {
      it(`${command || 'an unknown command'} ${label} means ${file}`, async () => {
        assert.deepEqual(await locate(command, report([error], { label })), [`${file}:1 TS1: no`]);
        const links = await new LinkFinder(root).linksIn(`${label} ${error}`.trim(), {
          line: command,
          directory: root,
        });
        assert.deepEqual(
          links.map(({ files }) => named(files)),
          [file],
        );
      });
    }

    it("the watcher's own directory decides, and not that of what started it", async () => {
      const processes = [
        { pid: 7, parent: 6, commandLine: 'npm run types', directory: root },
        { pid: 8, parent: 7, commandLine: 'node /x/node_modules/.bin/tsc -w', directory: join(root, 'packages/web') },
      ];
      assert.deepEqual(await locate('./watch.sh', report([error], { kind: 'errors', processes })), [
        `${web}:1 TS1: no`,
      ]);
      const unplaced = processes.map(({ directory: _, ...process }) => process);
      const onMacOs = report([error], { kind: 'errors', processes: unplaced });
      assert.deepEqual(await locate('./watch.sh', onMacOs), [`${all}:1 TS1: no`]);
    });

    it('the line that the tool quotes decides', async () => {
      const lines = ['src/index.ts:1:1 - error TS1: no', '1 admin();', '  ~~~~~'];
      for (const command of ['./check.sh', 'tsc']) {
        assert.deepEqual(await locate(command, report(lines)), [`${admin}:1 TS1: no`]);
      }
    });

    it('a search that runs out of time leaves its file in doubt', async () => {
      write({ [top]: 'admin();' });
      const quoted = ['src/index.ts:1:1 - error TS1: no', '1 admin();'];
      const { timeout } = AbortSignal;
      AbortSignal.timeout = () => AbortSignal.abort();
      try {
        assert.deepEqual(await locate('./check.sh', report([error])), [`${top} or another:1 TS1: no`]);
        assert.deepEqual(await locate('./check.sh', report(quoted)), [`${top} or another:1 TS1: no`]);
        assert.deepEqual(await locate('cd packages/web && tsc', report(quoted)), [`${web} or another:1 TS1: no`]);
        assert.deepEqual((await new LinkFinder(root).linksIn(error, { directory: root })).map(isInDoubt), [true]);
        assert.deepEqual(await locate('make; cd packages/web; make', report([error])), [
          `${top} or ${web} or another:1 TS1: no`,
        ]);
        assert.deepEqual(await locate('tsc', report(quoted)), [`${top}:1 TS1: no`]);
      } finally {
        AbortSignal.timeout = timeout;
      }
    });

    it('a file that is gone is not replaced by its namesake', async () => {
      rmSync(join(root, admin));
      assert.deepEqual(await locate('npm --prefix packages/admin run types', report([error])), []);
    });
  });
});

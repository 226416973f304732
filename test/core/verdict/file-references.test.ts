import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { findFileReferences } from '../../../src/core/verdict/file-references';

/** The shortest reading of each reference. */
const found = (text) =>
  findFileReferences(text).map(({ readings, end, line, column }) => {
    const { start, path } = readings.at(-1);
    return [text.slice(start, end), path, line, column];
  });

describe('file references in output', () => {
  const cases = [
    ['src/app.ts:12:5 - error TS2322', ['src/app.ts:12:5', 'src/app.ts', 12, 5]],
    ['src/app.ts(12,5): error TS2322', ['src/app.ts(12,5)', 'src/app.ts', 12, 5]],
    ['    at run (/srv/app.js:3:9)', ['/srv/app.js:3:9', '/srv/app.js', 3, 9]],
    ['  --> ../lib/main.rs:7:1', ['../lib/main.rs:7:1', '../lib/main.rs', 7, 1]],
    ['Makefile:4: *** missing separator', ['Makefile:4', 'Makefile', 4, undefined]],
    ['make: *** [Makefile:4: all] Error 1', ['Makefile:4', 'Makefile', 4, undefined]],
    ['  File "app.py", line 8, in main', ['app.py", line 8', 'app.py', 8, undefined]],
    ['ERROR in ./src/a.js 3:4-9', ['./src/a.js 3:4-9', './src/a.js', 3, 5]],
    ['    at P (app/(shop)/page.tsx:12:5)', ['app/(shop)/page.tsx:12:5', 'app/(shop)/page.tsx', 12, 5]],
    ['C:\\web\\app.ts:1:2', ['C:\\web\\app.ts:1:2', 'C:\\web\\app.ts', 1, 2]],
    ['app/[id]/page.tsx:1:2', ['app/[id]/page.tsx:1:2', 'app/[id]/page.tsx', 1, 2]],
    ['错误：源码/主页.ts:1:2', ['源码/主页.ts:1:2', '源码/主页.ts', 1, 2]],
  ];
  for (const [text, reference] of cases) it(`finds ${text.trim()}`, () => assert.deepEqual(found(text), [reference]));

  for (const name of ['x.mjs', 'my app/(shop)/主页.mjs']) {
    it(`finds the URL of ${name} in a Node stack trace`, () => {
      const path = resolve('/srv', name);
      const url = pathToFileURL(path).href;
      assert.deepEqual(found(`    at run (${url}:2:9)`)[0], [`${url}:2:9`, path, 2, 9]);
      assert.deepEqual(found(`${url}?t=17:2`)[0], [`${url}?t=17:2`, path, 2, undefined]);
    });
  }

  it('passes over a file URL that is broken, or on another machine', () => {
    assert.deepEqual(found('file:///%E0%A4:1 file:////server/share/a.js:1 file://server/a.js:1'), []);
  });

  it('offers each reading of a path that may have spaces', () => {
    const [{ readings }] = findFileReferences('note: see my app/a b.ts:1');
    assert.deepEqual(
      readings.map(({ path }) => path),
      ['see my app/a b.ts', 'my app/a b.ts', 'app/a b.ts', 'b.ts'],
    );
  });

  it('finds each of several on a line', () => {
    assert.deepEqual(
      found('a.c:1, b.c:2').map(([whole]) => whole),
      ['a.c:1', 'b.c:2'],
    );
  });

  it('passes over times, addresses and paths on other machines', () => {
    assert.deepEqual(found('[12:30:45] http://localhost:5173/ 127.0.0.1:80 node:fs:1:2 \\\\server\\share\\a.ts:1'), []);
  });
});

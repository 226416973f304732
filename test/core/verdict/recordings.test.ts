import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { useClock } from './clock';
import { runsOn } from './watched-run';

const RECORDINGS = 'test/core/verdict/recordings';

interface Recording {
  /** For a run whose processes stay the same. */
  processes?: string[];
  /** What was done to the project, and then each read from the PTY or change of processes, after its milliseconds. */
  steps: { did: string; output: [number, string | string[]][] }[];
}

const CRASHES = ['good', 'crashed: Error: bad job', "crashed: SyntaxError: Unexpected token '='", 'good'];
const RESTARTER = [...CRASHES, 'crashed: Error: bad job', 'good'];
const TYPE_ERROR = "error TS2322: Type 'string' is not assignable to type 'number'.";
const TSC = ['good', `1 errors: a.ts:1:14 - ${TYPE_ERROR}`, `2 errors: a.ts:1:14 - ${TYPE_ERROR}`, 'good'];
const TSC_ONCE = ['good', TSC[1], 'good'];
const TSC_PIPED = ['good', `1 errors: a.ts(1,14): ${TYPE_ERROR}`, 'good'];
const MISSING = 'crashed: ReferenceError: missing is not defined';
const BAD_A = 'errors: a.ts:1:6: ERROR: Expected identifier';
const MISSING_IMPORT = 'errors: Failed to resolve import "./missing" from "main.ts"';
const WEBPACK_ERROR = '1 errors: ERROR[ERR_WEBPACK_MODULE_PARSE] in ./src/index.js 1:6';

/** For each recording, how the verdict begins after each of its steps. */
const EXPECTED: Record<string, string[]> = {
  'tsc-5.9': TSC,
  'tsc-7': TSC,
  'vite-6': ['good', 'errors: main.ts:1:6: ERROR: Expected identifier', MISSING_IMPORT, 'good'],
  'vite-8': [
    ...['good', 'errors: main.ts: [PARSE_ERROR] Unexpected token', MISSING_IMPORT, 'good'],
    ...['errors: other.ts: [PARSE_ERROR] Unexpected token', 'good', 'errors: failed to load config', 'good'],
  ],
  'vitest-4': ['good', '1 failing: a.test.js > adds', '1 failing: a.test.js: Error: Failed to parse source', 'good'],
  'jest-30': ['good', '1 failing: adds', '1 failing: SyntaxError: /shop/a.test.js', 'good'],
  'jest-30-changed': ['good', '1 failing: adds', 'good'],
  'nodemon-3': RESTARTER,
  'node-20': RESTARTER,
  'node-24': RESTARTER,
  'watchexec-2': RESTARTER,
  'esbuild-0.28': [
    'good',
    '1 errors: index.js:1:6: Expected identifier',
    '1 errors: index.js:1:6: Unexpected',
    '9 errors: index.js:1:7: Could not',
    'good',
  ],
  'webpack-5': ['good', WEBPACK_ERROR, 'good', 'good'],
  'webpack-5-named': ['good', WEBPACK_ERROR, WEBPACK_ERROR, 'good'],
  'webpack-5-serve': ['good', WEBPACK_ERROR, 'good'],
  // An exception in one request is no breakage, and Next.js compiles a page only when it is requested.
  'next-16': ['good', 'errors: Error: Unexpected token', 'good', 'good', 'good', 'good', 'good'],
  'django-6': ['good', 'crashed: ValueError: bad job', 'crashed: ?: (urls.E004)', 'good'],
  uvicorn: ['good', 'crashed: ValueError: bad job', 'crashed: ConnectionError', 'crashed: Error loading ASGI', 'good'],
  'concurrently-tsc-nodemon': [
    ...['good', `1 errors: a.ts(1,14): ${TYPE_ERROR}`],
    ...['crashed: Error: bad job', 'crashed: Error: bad job', 'good'],
  ],
  'concurrently-jest-vitest': ['good', '1 failing: adds', 'good', '1 failing: b.test.js > adds'],
  'concurrently-node': ['good', 'crashed: Error: bad job', 'crashed: Error: bad job', 'good'],
  'tsc-fr-CA': TSC_ONCE,
  'tsc-ko-KR': TSC_ONCE,
  'turbo-2': TSC_ONCE,
  'nx-24': TSC_PIPED,
  'yarn-4': TSC_PIPED,
  'pnpm-10': TSC_PIPED,
  'pm2-7': TSC_PIPED,
  'vitest-4-two-files': [
    ...['2 failing: a.test.js > adds', '2 failing: a.test.js > adds', '1 failing: b.test.js > sums'],
    ...['2 failing: a.test.js > adds', '1 failing: b.test.js > sums', 'good'],
  ],
  'vite-6-modules': ['good', BAD_A, BAD_A, BAD_A, 'errors: b.ts:2:6: ERROR', 'good'],
  // An error in a page is printed as an exception in one request is.
  'astro-5': ['good', 'good', BAD_A, 'good', 'good', 'good'],
  'tsup-8': ['good', 'errors: a.ts:1:6: Expected identifier', `errors: a.ts(1,14): ${TYPE_ERROR}`, 'good'],
  'svelte-check-4': ['good', "1 errors: A.svelte:1:25: Type 'string'", 'good'],
  'rspack-2': ['good', '1 errors: ERROR in ./src/index.js', 'good'],
  'rspack-2-named': ['good', '1 errors: ERROR in ./a.js', '1 errors: ERROR in ./a.js', 'good'],
  'watchmedo-6': ['good', 'crashed: ValueError: bad job', 'good'],
  // The last command is no watcher, so concurrently is given time to start it again.
  'concurrently-tsc-tsx': [TSC_PIPED[1], MISSING, MISSING, 'good', 'crashed: ReferenceError: boom'],
  'angular-20': ['good', "errors: main.ts:5:13: TS2322: Type 'string'", 'good'],
  'flask-3': ['good', 'good', 'crashed: ValueError: bad job', 'crashed: SyntaxError: invalid syntax', 'good'],
  fastapi: ['good', 'good', 'crashed: ValueError: bad job', 'good'],
  'tsx-4': [
    ...['crashed: ReferenceError: missing is not defined', 'good', 'crashed: ReferenceError: missing is not defined'],
    ...['crashed: /shop/api.ts:1:6: ERROR: Expected identifier', "crashed: Error: Cannot find module './gone'", 'good'],
  ],
  'watchfiles-1': ['crashed: ValueError: bad job', 'good', 'crashed: SyntaxError: invalid syntax', 'good'],
  'reflex-go': ['good', 'crashed: panic: bad job', 'good'],
};
/** These have no row in the table of watchers. */
const UNKNOWN = ['watchfiles-1', 'watchmedo-6', 'reflex-go'];

/** A verdict that is bad comes within 700 ms, except after these. */
const SLOW_STEPS = ['mend the first', 'web dies'];

const load = (name: string): Recording => JSON.parse(readFileSync(`${RECORDINGS}/${name}.json`, 'utf8'));
const textsOf = ({ output }: Recording['steps'][0]) => output.flatMap(([, text]) => (Array.isArray(text) ? [] : text));

describe('Recordings of real watchers', () => {
  const clock = useClock();
  const Run = runsOn(clock);

  /** Returns the text of the reports after each step. With `isPolled` off, processes are seen only when asked for. */
  async function replay(name: string, sizes = [Infinity], isPolled = true): Promise<string[]> {
    const { processes = [], steps } = load(name);
    const run = new Run(processes);
    const reported: string[] = [];
    let turn = 0;
    assert.equal(steps.length, EXPECTED[name].length);
    for (const [index, { did, output }] of steps.entries()) {
      const [before, expected] = [run.state, EXPECTED[name][index]];
      const { revision, newProblem } = run.watch.verdict;
      run.changes.length = 0;
      for (const [waitMs, text] of output) {
        await clock.pass(waitMs);
        if (Array.isArray(text) && isPolled) run.has(text);
        else if (Array.isArray(text)) run.processes = text;
        else for (let at = 0; at < text.length;) run.watch.write(text.slice(at, (at += sizes[turn++ % sizes.length])));
      }
      await clock.pass(expected === 'good' || SLOW_STEPS.includes(did) ? 4500 : 700);
      assert.equal(run.state.slice(0, expected.length), expected, `after "${did}"`);
      const flickers = run.changes.filter((state) => (state === 'good') !== (expected === 'good'));
      if ((before === 'good') === (expected === 'good')) assert.deepEqual(flickers, [], `during "${did}"`);
      assert.equal(run.reported === '', expected === 'good', `the reports after "${did}"`);
      if (run.reported !== (reported.at(-1) ?? '')) assert.ok(run.watch.verdict.revision > revision);
      if (before === 'good' && expected !== 'good') {
        assert.equal(run.watch.verdict.newProblem?.serial, (newProblem?.serial ?? 0) + 1, `news after "${did}"`);
      }
      reported.push(run.reported);
    }
    assert.equal(run.watch.verdict.isWatcher, !UNKNOWN.includes(name));
    assert.equal(run.watch.verdict.runsTests, /jest|vitest/.test(name));
    run.watch.dispose();
    return reported;
  }

  for (const name of readdirSync(RECORDINGS).map((file) => file.replace(/\.json$/, ''))) {
    it(`follows ${name} without a flicker, however its output is cut`, async () => {
      await replay(name);
      await replay(name, [1], false);
      const sizes = fc.array(fc.integer({ min: 1, max: 200 }), { minLength: 1 });
      await fc.assert(
        fc.asyncProperty(sizes, async (sizes) => void (await replay(name, sizes))),
        { numRuns: 5 },
      );
    });
  }

  it("reports Vitest's failures that still stand, which it prints only once", async () => {
    const places = (await replay('vitest-4-two-files')).map((text) => text.match(/\w(?=\.test\.js:2:34)/g)?.join(''));
    assert.deepEqual(places, ['ab', 'ab', 'b', 'ab', 'b', undefined]);
  });

  it("reports each of Vite's modules until it is updated", async () => {
    const files = (await replay('vite-6-modules')).map((text) => text.match(/(?<=File: .shop.)\w/g)?.join(''));
    assert.deepEqual(files, [undefined, 'a', 'a', 'ab', 'b', undefined]);
  });

  it('reports the lines of one build and one label, with their indentation', async () => {
    const labels = { 'nx-24': '@acme/ui:', 'yarn-4': '[@acme/ui]:', 'pnpm-10': '. dev:', 'pm2-7': '0|types |' };
    for (const [name, label] of Object.entries(labels)) {
      assert.equal((await replay(name))[1].split('\n')[0], `${label}→a.ts(1,14): ${TYPE_ERROR}`);
    }
    assert.match(
      (await replay('turbo-2'))[1],
      /^@acme\/ui:dev:→a\.ts:1:14 .*\n.*\n@acme\/ui:dev:→ {15}~\n.*Found 1 .*$/,
    );
    assert.match((await replay('tsx-4'))[2], /^\/shop\/api\.ts:1\n[^]*\n {4}at <anonymous> [^]*Node\.js v[\d.]+$/);
    assert.match((await replay('watchmedo-6'))[1], /^Traceback [^]*ZeroDivisionError[^]*ValueError: bad job$/);
    assert.doesNotMatch((await replay('flask-3'))[2], /one request/);
    assert.doesNotMatch((await replay('tsc-5.9'))[2], /Found 1 error/);
  });

  it('believes no recording that a pager, an editor or a search shows', async () => {
    const everything = Object.keys(EXPECTED).flatMap((name) => load(name).steps.slice(0, 2));
    const output = everything.flatMap((step) => textsOf(step).map((text) => `${text}\r\n`)).join('');
    for (const processes of [
      [],
      ['less -X tsc.log'],
      ['/usr/bin/tail -f /var/log/node'],
      ['git log -p', '/usr/bin/pager'],
      ['grep -r nodemon node'],
      ['sh -c cat tsc.log; sleep 60; node nodemon', 'sleep 60'],
      ['npm run logs', 'sh -c tail -f nodemon.log', 'tail -f nodemon.log'],
      ['node /usr/lib/yarn/bin/yarn.js run tsc-log', 'tail -f log'],
      ['docker compose logs -f'],
    ]) {
      const run = new Run(processes);
      await run.prints(output, 5000);
      assert.deepEqual([run.changes, run.watch.reports()], [[], []], processes.join());
    }
  });

  it('takes a build that runs once for no watcher', async () => {
    for (const name of ['jest-30', 'webpack-5']) {
      const run = new Run(['sh -c jest --watch=false; webpack; node server.js', 'node server.js']);
      for (const step of load(name).steps.slice(0, 2)) await run.prints(textsOf(step).join(''));
      assert.ok(!run.watch.verdict.isWatcher && run.changes.every((state) => state === 'good'), name);
    }
  });
});

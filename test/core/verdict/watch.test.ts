import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { Watch, type WatchOptions } from '../../../src/core/verdict/watch';
import { useClock } from './clock';

const RECORDINGS = 'test/core/verdict/recordings';

interface Recording {
  processes: string[];
  /** What was done to the project, and then each read from the PTY with the milliseconds before it. */
  steps: { did: string; output: [number, string][] }[];
}

const CRASHES = ['good', 'crashed: Error: bad job', "crashed: SyntaxError: Unexpected token '='", 'good'];
const RESTARTER = [...CRASHES, 'crashed: Error: bad job', 'good'];
const TYPE_ERROR = "error TS2322: Type 'string' is not assignable to type 'number'.";
const TSC = ['good', `1 errors: a.ts:1:14 - ${TYPE_ERROR}`, `2 errors: a.ts:1:14 - ${TYPE_ERROR}`, 'good'];
const MISSING_IMPORT = 'errors: Failed to resolve import "./missing"';
const WEBPACK_ERROR = '1 errors: ERROR[ERR_WEBPACK_MODULE_PARSE] in ./src/index.js 1:6';

/** For each recording, how the verdict begins after each of its steps. */
const EXPECTED: Record<string, string[]> = {
  'tsc-5.9': TSC,
  'tsc-7': TSC,
  'vite-6': ['good', 'errors: main.ts:1:6: ERROR: Expected identifier', MISSING_IMPORT, 'good'],
  'vite-8': [
    ...['good', 'errors: [PARSE_ERROR] Unexpected token', MISSING_IMPORT, 'good'],
    ...['errors: [PARSE_ERROR] Unexpected token', 'good', 'errors: failed to load config', 'good'],
  ],
  'vitest-4': ['good', '1 failing: a.test.js > adds', '1 failing: Error: Failed to parse source', 'good'],
  'jest-30': ['good', '1 failing: adds', '1 failing: SyntaxError: /shop/a.test.js', 'good'],
  'jest-30-changed': ['good', '1 failing: adds', 'good'],
  'nodemon-3': RESTARTER,
  'node-20': RESTARTER,
  'node-24': RESTARTER,
  'watchexec-2': RESTARTER,
  'esbuild-0.28': ['good', '1 errors: Expected identifier', '1 errors: Unexpected', '9 errors: Could not', 'good'],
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
};

const TSC_PROCESS = ['node /shop/node_modules/.bin/tsc --watch'];
const NODEMON_PROCESS = ['node /shop/node_modules/.bin/nodemon app.js'];
const found = (count: number) => `[9:36:05 PM] Found ${count} errors. Watching for file changes.\r\n`;
const STARTING = '[nodemon] starting `node app.js`\r\n';
const CRASHED = '[nodemon] app crashed - waiting for file changes before starting...\r\n';
const FLOOD = 'the quick brown fox\r\n'.repeat(200);

const listOf = (lines: string[]) => lines.map((commandLine, at) => ({ pid: 100 + at, parent: 99, commandLine }));
const load = (name: string): Recording => JSON.parse(readFileSync(`${RECORDINGS}/${name}.json`, 'utf8'));

describe('Watching a run', () => {
  const clock = useClock();

  /** A watch on a run with the given processes, and a record of the problems that it has reported. */
  class Run {
    readonly watch: Watch;
    readonly changes: string[] = [];

    constructor(
      public processes: string[] | undefined,
      options: Partial<WatchOptions> = {},
    ) {
      const list = async () => this.processes && listOf(this.processes);
      this.watch = new Watch({ processes: list, ...options }, () => this.changes.push(this.state));
    }

    get state(): string {
      const { kind, count, cause } = this.watch.verdict.problem ?? {};
      return kind ? `${count ? `${count} ` : ''}${kind}${cause ? `: ${cause}` : ''}` : 'good';
    }

    async prints(output: string, waitMs = 1000): Promise<string> {
      this.watch.write(output);
      await clock.pass(waitMs);
      return this.state;
    }

    floods(): void {
      for (let count = 0; count < 100; count++) this.watch.write(FLOOD);
    }
  }

  async function replay(name: string, sizes: number[]): Promise<void> {
    const { processes, steps } = load(name);
    const run = new Run(processes);
    let turn = 0;
    assert.equal(steps.length, EXPECTED[name].length);
    for (const [index, { did, output }] of steps.entries()) {
      const [before, expected] = [run.state, EXPECTED[name][index]];
      run.changes.length = 0;
      for (const [waitMs, text] of output) {
        await clock.pass(waitMs);
        for (let at = 0; at < text.length;) run.watch.write(text.slice(at, (at += sizes[turn++ % sizes.length])));
      }
      await clock.pass(expected === 'good' ? 3000 : 700);
      assert.equal(run.state.slice(0, expected.length), expected, `after "${did}"`);
      const flickers = run.changes.filter((state) => (state === 'good') !== (expected === 'good'));
      if ((before === 'good') === (expected === 'good')) assert.deepEqual(flickers, [], `during "${did}"`);
    }
    assert.ok(run.watch.verdict.isWatcher);
    run.watch.dispose();
  }

  for (const name of readdirSync(RECORDINGS).map((file) => file.replace(/\.json$/, ''))) {
    it(`follows ${name} without a flicker, however its output is cut`, async () => {
      await replay(name, [Infinity]);
      await replay(name, [1]);
      const sizes = fc.array(fc.integer({ min: 1, max: 200 }), { minLength: 1 });
      await fc.assert(
        fc.asyncProperty(sizes, (sizes) => replay(name, sizes)),
        { numRuns: 5 },
      );
    });
  }

  it('believes no recording that a pager, an editor or a search shows', async () => {
    const everything = Object.keys(EXPECTED).flatMap((name) => load(name).steps.slice(0, 2));
    const output = everything.flatMap((step) => step.output.map(([, text]) => `${text}\r\n`)).join('');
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
      assert.deepEqual(run.changes, [], processes.join());
    }
  });

  it('ignores the alternate screen, also where processes cannot be seen', async () => {
    const run = new Run(undefined);
    assert.equal(await run.prints(`\x1b[?1049h${found(2)}`), 'good');
    assert.equal(await run.prints(`\x1b[?1049l${found(3)}`), '3 errors');
  });

  it("ignores a tool's words in source code, a diff, a quotation or a title", async () => {
    const run = new Run(NODEMON_PROCESS);
    for (const before of ['console.log("', '+', '- ', '  12 | ', 'app.log:3:', '     ', 'It said ', '\x1b]2;']) {
      assert.equal(await run.prints(before + CRASHED), 'good', before);
    }
  });

  it('takes a build that runs once for no watcher', async () => {
    for (const name of ['jest-30', 'webpack-5']) {
      const run = new Run(['sh -c jest --watch=false; webpack; node server.js', 'node server.js']);
      for (const { output } of load(name).steps.slice(0, 2)) await run.prints(output.map(([, text]) => text).join(''));
      assert.ok(!run.watch.verdict.isWatcher && run.changes.every((state) => state === 'good'), name);
    }
  });

  it('finds a tool whose path has a space, and one in a container', async () => {
    for (const program of ['/Users/A B/bin/node /Users/A B/tsc -w', 'docker compose -f dev.yml up']) {
      assert.equal(await new Run([program]).prints(found(1)), '1 errors');
    }
  });

  it('keeps a verdict for each label, and adds up the counts', async () => {
    for (const label of ['[#] ', '#-1  | ', '12:00:01 #.1 | ', '@shop/#:dev: ', 'apps/# dev: ']) {
      const [web, api] = ['web', 'api'].map((name) => label.replace('#', name));
      const run = new Run(TSC_PROCESS);
      assert.equal(await run.prints(web + found(2) + api + found(3)), '5 errors', label);
      assert.equal(await run.prints(`${api}\x1bc${found(0)}`), '2 errors', label);
      assert.equal(await run.prints(web + found(0)), 'good', label);
    }
  });

  it('reports a good build only when the tool does', async () => {
    const [tsc, nodemon] = [new Run(TSC_PROCESS), new Run(NODEMON_PROCESS)];
    await tsc.prints(found(1));
    await nodemon.prints(STARTING, 5000);
    for (const { watch } of [tsc, nodemon]) assert.ok(watch.verdict.isWatcher && !watch.verdict.hasBuilt);
    await tsc.prints(found(0));
    assert.ok(tsc.watch.verdict.hasBuilt);
  });

  it('knows node --watch for a watcher before it first clears the screen', async () => {
    const run = new Run(['node --watch app.js']);
    await run.prints('up\r\n');
    assert.ok(run.watch.verdict.isWatcher);
  });

  it('waits longer for the recovery of a program that was slow to crash', async () => {
    const run = new Run(NODEMON_PROCESS);
    await run.prints(STARTING, 4000);
    await run.prints(CRASHED);
    await run.prints(STARTING, 5000);
    await run.prints(CRASHED);
    assert.deepEqual(run.changes, ['good', 'crashed']);
    assert.equal(await run.prints(STARTING, 9000), 'good');
  });

  it('recovers soon from a crash that came long after the start', async () => {
    const run = new Run(NODEMON_PROCESS);
    await run.prints(STARTING, 60_000);
    assert.equal(await run.prints(CRASHED), 'crashed');
    assert.equal(await run.prints(STARTING, 1100), 'good');
  });

  it('waits for a cause that follows the verdict, however soon after the start that comes', async () => {
    const run = new Run(['python manage.py runserver']);
    await run.prints('Watching for file changes with StatReloader\r\n', 290);
    await run.prints('Exception in thread django-main-thread:\r\n', 50);
    assert.equal(await run.prints('ValueError: bad job\r\n'), 'crashed: ValueError: bad job');
  });

  it('drops the problem of a tool that has gone while the run goes on', async () => {
    const run = new Run(['bash', ...TSC_PROCESS]);
    assert.equal(await run.prints(found(1), 10_000), '1 errors');
    run.processes = ['bash'];
    assert.equal(await run.prints('', 2500), 'good');
  });

  it('asks again when the processes could not be read', async () => {
    let calls = 0;
    const processes = async () => (++calls === 1 ? Promise.reject(new Error('EMFILE')) : listOf(TSC_PROCESS));
    assert.equal(await new Run([], { processes }).prints(found(1), 3000), '1 errors');
  });

  it('says nothing after it is disposed of', async () => {
    const run = new Run(TSC_PROCESS, { readyText: 'up' });
    run.watch.write(found(1));
    run.watch.dispose();
    await run.prints('up\n');
    assert.deepEqual(run.changes, []);
  });

  it('finds the verdict at the end of a flood', async () => {
    const run = new Run(TSC_PROCESS);
    run.floods();
    assert.equal(await run.prints(found(9000)), '9000 errors');
  });

  it('finds the last verdict of a flood of verdicts, also while a spinner goes on', async () => {
    const run = new Run(TSC_PROCESS);
    for (let count = 0; count < 100; count++) run.watch.write(found(1).repeat(60));
    run.watch.write(found(2));
    for (let count = 0; count < 40; count++) await run.prints('\r-', 50);
    assert.equal(run.state, '2 errors');
  });

  describe('with texts of its own', () => {
    const texts = { brokenWhen: ['Build failed (x)', 'error'], fixedWhen: ['Build done', ' 0 errors'] };

    it('matches them literally, by case, through colours and in any program', async () => {
      const run = new Run(['tail -f log'], texts);
      assert.equal(await run.prints('build failed (x)\nBuild failed x\n\x1b]633;E;echo error\x07\n'), 'good');
      for (const character of 'Build \x1b[1;31mfai\x1b(B\x1b[mled (x): no disk\r\n') run.watch.write(character);
      assert.equal(run.state, 'failing: Build failed (x): no disk');
      assert.equal(await run.prints('Build done\r\n'), 'good');
      assert.ok(run.watch.verdict.hasBuilt);
    });

    it('takes a line with both for broken, unless the one text is part of the other', async () => {
      const run = new Run([], texts);
      assert.equal(await run.prints('Build done, with an error\n'), 'failing: Build done, with an error');
      assert.equal(await run.prints('Found 0 errors\n'), 'good');
    });

    it('lets them replace the built-in rules', async () => {
      const run = new Run(NODEMON_PROCESS, texts);
      assert.equal(await run.prints(CRASHED), 'good');
      await run.prints('error\n');
      assert.equal(await run.prints(STARTING, 5000), 'failing: error');
    });

    it('finds the ready text with no line feed after it', async () => {
      const run = new Run([], { readyText: 'ready> ' });
      await run.prints('\x1b[32mready\x1b[0m> ');
      assert.ok(run.watch.verdict.hasReadyText);
    });

    it('finds a text in the middle of a flood, wherever it is cut', async () => {
      const line = 'now accepting connections on 5432\r\n';
      for (let cut = 0; cut < line.length; cut++) {
        for (const after of ['', FLOOD]) {
          const run = new Run([], { readyText: 'accepting connections' });
          run.floods();
          run.watch.write(FLOOD + line.slice(0, cut));
          run.watch.write(line.slice(cut, -2));
          run.watch.write(`\r\n${after}`);
          run.floods();
          assert.ok(run.watch.verdict.hasReadyText, `cut at ${cut}`);
        }
      }
    });
  });
});

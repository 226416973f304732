import assert from 'node:assert/strict';
import { useClock } from './clock';
import { listOf, runsOn } from './watched-run';

const TSC_PROCESS = ['node /shop/node_modules/.bin/tsc --watch'];
const NODEMON_PROCESS = ['node /shop/node_modules/.bin/nodemon app.js'];
const found = (count: number) => `[9:36:05 PM] Found ${count} errors. Watching for file changes.\r\n`;
const BEGINS = '[9:36:04 PM] File change detected. Starting incremental compilation...\r\n';
const error = (line: number) => `a.ts(${line},1): error TS2304: Cannot find name 'x'.\r\n`;
const STARTING = '[nodemon] starting `node app.js`\r\n';
const CRASHED = '[nodemon] app crashed - waiting for file changes before starting...\r\n';
const FLOOD = 'the quick brown fox\r\n'.repeat(200);

describe('Watching a run', () => {
  const clock = useClock();
  const Run = runsOn(clock);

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

  it('finds a tool whose path has a space, and one in a container', async () => {
    for (const program of ['/Users/A B/bin/node /Users/A B/tsc -w', 'docker compose -f dev.yml up']) {
      assert.equal(await new Run([program]).prints(found(1)), '1 errors');
    }
  });

  it('keeps a verdict for each label, and adds up the counts', async () => {
    for (const label of [
      '[#] ',
      '#-1  | ',
      '12:00:01 #.1 | ',
      '@shop/#:dev: ',
      'apps/# dev: ',
      '[@shop/#]: ',
      '0|#  | ',
      '[12:00:01.123 #] ',
      '2026-01-05 12:00:01 [#] ',
      'Shop:#: [0] ',
    ]) {
      const [web, api] = ['web', 'api'].map((name) => label.replace('#', name));
      const run = new Run(TSC_PROCESS);
      assert.equal(await run.prints(web + found(2) + api + found(3)), '5 errors', label);
      assert.equal(await run.prints(`${api}\x1bc${found(0)}`), '2 errors', label);
      assert.equal(await run.prints(web + found(0)), 'good', label);
    }
  });

  it('tells a label from a time in any language, and at any hour', async () => {
    const letters = [...'abcdefghijklmnopqrstuvwxyz'];
    const languages = letters.flatMap((first) => letters.map((second) => first + second));
    const locales = Intl.DateTimeFormat.supportedLocalesOf([...languages, 'fr-CA', 'ar-EG', 'es-MX', 'zh-TW', 'en-CA']);
    assert.ok(locales.length > 100);
    for (const locale of locales) {
      const [morning, evening] = [9, 21].map((hour) => new Date(2026, 0, 5, hour, 7, 3).toLocaleTimeString(locale));
      for (const label of ['', '[1] ', 'web-1  | ']) {
        for (const form of ['[#] Found ', '# - Found ']) {
          const run = new Run(TSC_PROCESS);
          const says = (time: string, count: number) =>
            run.prints(`${label}${form.replace('#', time)}${count} errors. Watching for file changes.\r\n`);
          const states = [await says(morning, 2), run.watch.reports()[0]?.label, await says(evening, 0)];
          assert.deepEqual(states, ['2 errors', label.replace(/ +/g, ' ').trim(), 'good'], `${locale}: ${morning}`);
          run.watch.dispose();
        }
      }
    }
  });

  it('has news each time a tool goes bad, also while another is broken', async () => {
    const run = new Run([...TSC_PROCESS, ...NODEMON_PROCESS]);
    const news = async (output: string) => {
      await run.prints(output, 5000);
      const { serial, problem } = run.watch.verdict.newProblem ?? {};
      return [serial, problem?.kind, problem?.count];
    };
    assert.deepEqual(await news(`[api] ${CRASHED}`), [1, 'crashed', undefined]);
    assert.deepEqual(await news(`[types] ${found(1)}`), [2, 'errors', 1]);
    assert.deepEqual(await news(`[types] ${found(2)}`), [2, 'errors', 1]);
    assert.deepEqual(await news(`[types] ${found(0)}`), [2, 'errors', 1]);
    assert.deepEqual(await news(`[types] ${found(3)}`), [3, 'errors', 3]);
  });

  it('has a new revision when only a later error moves, and none while nothing does', async () => {
    const run = new Run(TSC_PROCESS);
    const build = (line: number) => `${BEGINS}${error(1)}${error(line)}${found(2)}`;
    const state = await run.prints(build(2));
    const { revision } = run.watch.verdict;
    await run.has([...TSC_PROCESS, 'sleep 1']).prints('', 10_000);
    assert.equal(run.watch.verdict.revision, revision);
    assert.equal(await run.prints(build(3)), state);
    assert.equal(run.watch.verdict.revision, revision + 1);
  });

  it('keeps the first errors of a build that is too long to keep', async () => {
    for (const waitMs of [0, 10]) {
      const run = new Run(TSC_PROCESS);
      run.watch.write(BEGINS);
      for (let line = 1; line < 30_000; line += 100) {
        await run.prints(Array.from({ length: 100 }, (_, index) => error(line + index)).join(''), waitMs);
      }
      assert.match(await run.prints(found(30_000)), /^30000 errors: a\.ts\(1,1\)/);
      const [{ lines, isCut }] = run.watch.reports();
      assert.deepEqual([lines.length, lines.at(-1), isCut], [2000, error(2000).trim(), true]);
    }
  });

  it("finds a build's errors after a long log, where no line says that it begins", async () => {
    const run = new Run(['webpack']);
    for (let count = 0; count < 100; count++) await run.prints('GET /api/items 200\r\n'.repeat(200));
    await run.prints('ERROR in ./src/a.js 3:4\r\nwebpack 5.1.0 compiled with 1 error in 5 ms\r\n');
    assert.deepEqual([run.state, run.watch.reports()[0].isCut], ['1 errors: ERROR in ./src/a.js 3:4', false]);
  });

  it("leaves another configuration's earlier errors out of a report", async () => {
    const run = new Run(['webpack']);
    const says = (name: string, isBad: boolean) =>
      isBad ? `ERROR in ./${name}.js\n${name} compiled with 1 error\n` : `${name} compiled successfully\n`;
    await run.prints(says('client', false) + says('server', true));
    assert.equal(await run.prints(says('client', true) + says('server', false)), '1 errors: ERROR in ./client.js');
  });

  it('has built only once all the watchers that have begun have', async () => {
    const run = new Run([...TSC_PROCESS, ...NODEMON_PROCESS]);
    await run.prints(`[a] ${BEGINS}[b] ${BEGINS}[c] ${STARTING}[a] ${found(0)}`, 5000);
    assert.ok(!run.watch.verdict.hasBuilt);
    await run.prints(`[b] ${found(1)}`);
    assert.ok(!run.watch.verdict.hasBuilt);
    await run.prints(`[b] ${found(0)}`);
    assert.ok(run.watch.verdict.hasBuilt);
  });

  it('knows a test runner by its command line', () => {
    const runsTests = (line: string) => new Run([]).has([line]).watch.verdict.runsTests;
    const tests = ['node (vitest)', 'node /a/.bin/jest', 'node /a/bin/mocha.js', 'python -m pytest -x', 'node --test'];
    for (const line of [...tests, 'node /a/.bin/playwright test', 'go test ./...', 'cargo test']) {
      assert.ok(runsTests(line), line);
    }
    for (const line of ['node /a/jest/server.js', 'go run ./test', 'java -jar a.jar'])
      assert.ok(!runsTests(line), line);
  });

  it("keeps a Vite error through another module's update, unless it was a missing import", async () => {
    const vite = (words: string) => `9:40:43 PM [vite] ${words}\r\n`;
    const fails = (why: string) => vite(`Internal server error: ${why}\r\n  File: /shop/src/a.ts:1:7`);
    const [syntax, missing] = [new Run(['node vite']), new Run(['node vite'])];
    assert.equal(await syntax.prints(fails('Unexpected token')), 'errors: a.ts:1:7: Unexpected token');
    assert.match(await syntax.prints(vite('hmr update /src/B.vue') + vite('page reload src/ba.ts'), 5000), /^errors/);
    assert.equal(await syntax.prints(vite('hmr update /src/B.vue, /src/a.ts?t=1 (x2)'), 5000), 'good');
    await missing.prints(fails('Failed to resolve import "./b" from "src/a.ts". Does the file exist?'));
    assert.match(await missing.prints(vite('hmr update /src/style.css?direct'), 5000), /^errors/);
    assert.equal(await missing.prints(vite('page reload src/b.ts'), 5000), 'good');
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

    it('reports the lines around the match, of the latest build', async () => {
      const run = new Run([], texts);
      await run.prints(
        '[a] old\n[a] Build done\n[a] x.c:1: bad\n[b] one\n[b] two\n[a] Build failed (x)\n[a] see x.log\n',
        2000,
      );
      assert.equal(run.reported, '[a]→x.c:1: bad\n[a]→Build failed (x)\n[a]→see x.log');
      await run.prints('y.c:2: bad\nBuild failed (x)\n');
      assert.deepEqual([run.reported, run.watch.verdict.newProblem?.serial], ['y.c:2: bad\nBuild failed (x)', 1]);
      await run.prints('Build done\n');
      assert.equal(run.reported, '');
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

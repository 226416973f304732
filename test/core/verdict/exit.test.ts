import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { useClock } from './clock';
import { runsOn } from './watched-run';

/** What Node prints when the script fails. */
const failureOf = (...args: string[]) => spawnSync(process.execPath, args, { encoding: 'utf8' }).stderr;
const LISTENS_TWICE = `const net = require('net'), first = net.createServer().listen(0, '127.0.0.1', () =>
  net.createServer().listen(first.address().port, '127.0.0.1'));`;

describe('The end of a failed command', () => {
  const Run = runsOn(useClock());

  function watchOf(output: string) {
    const { watch } = new Run([]);
    watch.write(output.replaceAll('\n', '\r\n'));
    return watch;
  }
  const linesOf = (output: string) =>
    Object.fromEntries(
      watchOf(output)
        .exitReports()
        .map(({ label, lines }) => [label, lines]),
    );

  it('gives the cause from above a long trace, with or without a label', () => {
    const failures = {
      'Error: listen EADDRINUSE: address already in use': failureOf('-e', LISTENS_TWICE),
      "Error: Cannot find module './gone'": failureOf('-e', 'require("./gone")'),
      'Error [ERR_MODULE_NOT_FOUND]: Cannot find module': failureOf('--input-type=module', '-e', 'import "./gone.js"'),
    };
    const others = `${'web:dev: GET / 200\n'.repeat(100)} ERROR  run failed: command  exited (1)\n`;
    for (const [cause, text] of Object.entries(failures)) {
      const own = `${text}npm error Lifecycle script \`dev\` failed with error:\nnpm error code 1\n`;
      for (const output of [own, own.replace(/^(?=[^])/gm, 'api:dev: ') + others]) {
        assert.equal(watchOf(output).causeOfExit()?.slice(0, cause.length), cause);
      }
    }
  });

  it('is read at once after a flood, without its line feed, and after the watch is disposed of', () => {
    const run = new Run([]);
    run.floods();
    run.watch.write('fatal: no disk');
    run.watch.dispose();
    const [{ lines, isCut }] = run.watch.exitReports();
    assert.deepEqual([run.watch.causeOfExit(), lines.length, isCut], ['fatal: no disk', 2000, true]);
  });

  it('leaves out what an editor drew', () => {
    assert.deepEqual(linesOf('one\n\x1b[?1049hError: in a file\n\x1b[?1049ltwo\n'), { '': ['one', 'two'] });
  });

  it('has one report for each label', () => {
    for (const label of ['[#] ', '#-1 | ', '@shop/#:build: ', 'packages/# build: ', '[@shop/#]: ', '#: ']) {
      const [web, api] = ['web', 'api'].map((name) => label.replace('#', name));
      assert.deepEqual(linesOf(`${web}> tsc\n${api}> tsc\n${web}  a.ts(1,2): bad\nFailed\n${api}done\n`), {
        [web.trim()]: ['> tsc', '  a.ts(1,2): bad'],
        [api.trim()]: ['> tsc', 'done'],
        '': ['Failed'],
      });
    }
  });

  it("takes no file's, program's or level's name for a label", () => {
    for (const start of [
      'a.c:1:2: ',
      'src/a.py:3: ',
      'Makefile:3: ',
      'a.c: ',
      'make: ',
      'error: ',
      '[ERROR] ',
      '[12:00:01] ',
    ]) {
      assert.deepEqual(linesOf(`${start}one\n${start}two\n`), { '': [`${start}one`, `${start}two`] });
    }
  });

  it('has the processes that have ended, with their directories, up to a bound', () => {
    const watch = watchOf('failed\n');
    const tsc = { pid: 1001, parent: 99, commandLine: 'tsc' };
    for (const processes of [[{ ...tsc, directory: '/shop/admin' }], [tsc], []]) watch.noteProcesses(processes);
    assert.deepEqual(watch.exitReports()[0].processes, [{ ...tsc, directory: '/shop/admin' }]);
    for (let pid = 2000; pid < 3000; pid++) watch.noteProcesses([{ ...tsc, pid }]);
    assert.equal(watch.exitReports()[0].processes.length, 65);
  });
});

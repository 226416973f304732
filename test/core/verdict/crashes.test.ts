import assert from 'node:assert/strict';
import { useClock } from './clock';
import { runsOn } from './watched-run';

const NODE = `/shop/app.js:1
missing();
^

ReferenceError: missing is not defined
    at Object.<anonymous> (/shop/app.js:1:1)

Node.js v20.20.2
`;
const python = (frame: string, exception = 'ValueError: bad job') => `Traceback (most recent call last):
  File "/shop/app.py", line 4, in ${frame}
    work()
${exception}
`;
const GO_FRAMES = 'goroutine 7 [running]:\nmain.handle()\n\t/shop/main.go:7 +0x3d\n';
const CRASHED = 'crashed: ReferenceError: missing is not defined';
const labelled = (label: string, text: string) => text.replace(/^(?=[^])/gm, label);

const PARENT = '1001 99 node dev.js';
const TSX = '1001 99 node /shop/node_modules/.bin/tsx watch app.js';
const child = (line = 'node app.js', pid = 1002) => `${pid} 1001 ${line}`;

describe('A program that dies with a stack trace', () => {
  const clock = useClock();
  const Run = runsOn(clock);

  it('is a crash under a parent that nobody knows, until it runs again', async () => {
    const run = new Run([]).has([PARENT, child()]);
    await run.prints('up\n', 60_000);
    assert.equal(await run.has([PARENT]).prints(`${NODE}[dev] finished\n`, 4000), CRASHED);
    assert.equal(await run.prints('', 60_000), CRASHED);
    assert.equal(await run.has([PARENT, child('node app.js', 1003)]).prints('', 2100), 'good');
  });

  it('is a crash at its first start, when it was too quick to be seen', async () => {
    const run = new Run(['1000 99 npm run dev', '1001 1000 node dev.js']);
    assert.equal(await run.prints(`${NODE}Waiting for changes\n`, 4000), CRASHED);
    run.changes.length = 0;
    await run.prints('Starting\n', 200);
    assert.equal(await run.prints(python('<module>'), 10_000), 'crashed: ValueError: bad job');
    assert.ok(!run.changes.includes('good'));
    assert.equal(await run.prints('done\n', 4000), 'good');
  });

  it('is a crash under a parent that says it waits for changes, however it finds them', async () => {
    const run = new Run([PARENT]);
    run.workers = [1001];
    assert.equal(await run.prints(`${NODE}Waiting for file changes\n`, 4000), CRASHED);
  });

  it("is a crash under a script's loop", async () => {
    const loop = '1001 99 sh dev.sh';
    const run = new Run([]).has([loop, child()]).has([loop, child('inotifywait -r src', 1003)]);
    assert.equal(await run.prints(NODE, 4000), CRASHED);
  });

  it('stays a crash while other programs of the run print and listen', async () => {
    for (const label of ['', 'api:dev: ']) {
      const run = new Run([TSX, '1005 99 node web.js']);
      run.listening = [1005];
      assert.equal(await run.prints(labelled(label, NODE)), CRASHED);
      assert.equal(await run.prints('web:dev: GET / 200\n', 10_000), CRASHED);
      assert.equal(run.watch.reports()[0].label, label.trim());
    }
  });

  it('is a crash when concurrently goes on without it', async () => {
    const run = new Run(['1001 99 node /shop/node_modules/.bin/concurrently a b', child('node web.js')]);
    assert.equal(await run.prints(labelled('[api] ', `${NODE}node app.js exited with code 1\n`), 60_000), CRASHED);
  });

  it('is no problem once its parent has gone', async () => {
    const run = new Run([TSX, '1005 99 node web.js']);
    await run.prints(NODE);
    assert.equal(await run.has(['1005 99 node web.js']).prints('', 2100), 'good');
  });

  it('is told once where the tool tells of it too', async () => {
    const run = new Run(['node /shop/node_modules/.bin/nodemon app.js']);
    await run.prints(`GET / 200\n${NODE}[nodemon] app crashed - waiting for file changes\n`, 5000);
    assert.deepEqual([run.watch.reports().length, run.watch.verdict.newProblem?.serial], [1, 1]);
    assert.match(run.reported, /^\/shop\/app\.js:1\n/);
  });

  interface Case {
    before?: string[];
    after: string[];
    output?: string;
    listening?: number[];
    workers?: number[];
  }
  const WATCHFILES = '1001 99 python /usr/bin/watchfiles python app.py';
  const HARMLESS: Record<string, Case> = {
    "a server's job": { before: [PARENT, child()], after: [PARENT], listening: [1001] },
    "a server's job beside a builder": { after: [PARENT, '1005 99 node tailwindcss --watch'], listening: [1001] },
    'the job of a program that is watched': { after: [TSX, child()] },
    'one worker of several': { before: [PARENT, child(), child('node app.js', 1003)], after: [PARENT, child()] },
    'a job that a worker gets over': { after: [PARENT], output: `${NODE}Taking the next job\n` },
    'the job of a silent worker': { before: [PARENT, child()], after: [PARENT], workers: [1001] },
    'the job of a worker that waits for the next': {
      after: [PARENT],
      output: `${NODE}Job exited with code 1, waiting for jobs\n`,
      workers: [1001],
    },
    'the job of a worker that is watched': {
      before: [TSX, child('node worker.js'), '1003 1002 node job.js'],
      after: [TSX, child('node worker.js')],
      workers: [1002],
    },
    'one step of a script': {
      before: ['1001 99 sh start.sh', child()],
      after: ['1001 99 sh start.sh', child('node worker.js', 1003)],
    },
    'a test': { before: ['1001 99 node mocha --watch', child()], after: ['1001 99 node mocha --watch'] },
    'a test that a watcher ran': { before: [PARENT, child('python -m pytest')], after: [PARENT] },
    'a command in a nested shell': { before: ['1001 99 bash -l', child()], after: ['1001 99 bash -l'] },
    "a command at Node's prompt": { before: ['1001 99 node', child()], after: ['1001 99 node'] },
    'a log that is shown': { after: ['1001 99 sh -c cat app.log; sleep 60', child('sleep 60')] },
    "a process manager's log": { after: ['1001 99 node /usr/bin/pm2 logs'] },
    "a container's log": { after: ['1001 99 node build.js --watch', '1005 99 docker run api'] },
    'an exception in one request': { after: [WATCHFILES], output: python('handle') },
    'an exception that a script catches': {
      after: ['1001 99 python -u watch/app.py --reload'],
      output: python('<module>'),
    },
    'an exception that a module catches': { after: ['1001 99 python main.py'], output: python('<module>') },
    'an interrupt before a restart': { after: [WATCHFILES], output: python('<module>', 'KeyboardInterrupt') },
    'a panic in one request': { after: ['air'], output: `2026/01/05 12:00:00 http: panic serving: bad\n${GO_FRAMES}` },
    'a logged error': { after: [TSX], output: 'SyntaxError: Unexpected token\n    at JSON.parse (<anonymous>)\n' },
  };
  for (const [name, { before = [], after, output = NODE, listening = [], workers = [] }] of Object.entries(HARMLESS)) {
    it(`is no crash for ${name}`, async () => {
      const run = new Run([]).has(before).has(after);
      Object.assign(run, { listening, workers });
      await run.prints(output, 20_000);
      assert.equal(run.watch.verdict.newProblem, undefined);
    });
  }

  it('is no crash under a parent that starts it again after two seconds', async () => {
    const run = new Run([]).has([PARENT, child()]);
    await run.has([PARENT]).prints(NODE, 2000);
    await run.has([PARENT, child('node app.js', 1003)]).prints('', 20_000);
    assert.equal(run.watch.verdict.newProblem, undefined);
  });

  it('is no crash under a parent that goes on with its own work', async () => {
    const run = new Run([]).has([PARENT, child()]);
    await run.has([PARENT]).prints(NODE, 2000);
    await run.prints('Job 2 is done\n', 20_000);
    assert.equal(run.watch.verdict.newProblem, undefined);
  });

  it('is not judged where processes cannot be seen', async () => {
    assert.equal(await new Run(undefined).prints(NODE, 20_000), 'good');
  });
});

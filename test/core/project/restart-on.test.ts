import assert from 'node:assert/strict';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { FileRestarts } from '../../../src/core/project/file-restarts';
import { describeBackends } from '../../support/backends';
import {
  declarationOf,
  writeScript,
  linesIn,
  noticeOf,
  openDeclared,
  PATIENT,
  untilLines,
  untilRun,
  untilState,
} from '../../support/runs';
import { describeSessions, GATE, inHome, inMemory, onCleanUp, openGate, until } from '../../support/sessions';

const save = (name, text = '') => writeFileSync(inHome(name), text);
const service = (name) => ({ name, command: `echo ${name} >> log; echo up; sleep 600`, ready: { text: 'up' } });

describeBackends('"restartOn"', (start) => {
  it('makes one restart of twenty saves, names the file, spreads to no dependent, and leaves a stopped one alone', async () => {
    const user = await start();
    const stopped = await openDeclared(user, { ...service('stopped'), restartOn: ['*.go'] });
    await untilRun(stopped, { isReady: true });
    await user.backend.stop(stopped.id, PATIENT);
    const api = await openDeclared(user, { ...service('api'), restartOn: ['*.go'] });
    const web = await openDeclared(user, { ...service('web'), dependsOn: ['api'] });
    await untilRun(web, { isReady: true });
    for (let count = 0; count < 20; count++) save('main.go', `${count}`);
    await untilRun(api, { isReady: true, changedFile: 'main.go' });
    await api.sees('[main.go changed]');
    save('other.go');
    await untilRun(api, { isReady: true, changedFile: 'other.go' });
    assert.deepEqual(linesIn('log'), ['stopped', 'api', 'web', 'api', 'api']);
  });
});

describeSessions('"restartOn"', () => {
  it('runs a finished step again while the project is up, and then what depends on it, also after a failure', async () => {
    mkdirSync(inHome('db'));
    const user = inMemory();
    const migrate = await openDeclared(user, {
      name: 'migrate',
      command: 'echo migrate >> log; ! grep -qs bad db/*',
      restartOn: ['db/*.sql'],
    });
    const api = await openDeclared(user, { ...service('api'), dependsOn: ['migrate'] });
    const web = await openDeclared(user, { ...service('web'), dependsOn: ['api'] });
    await untilRun(web, { isReady: true });
    save('db/2.sql', 'bad');
    await untilState(migrate, 'failed');
    assert.equal(api.state.run.state, 'running');
    save('db/2.sql', 'good');
    assert.deepEqual((await untilLines('log', 7, web)).slice(3), ['migrate', 'migrate', 'api', 'web']);
  });

  it('leaves a command stopped that is cleaning up after Ctrl-C when its file changes', async () => {
    writeScript('server', `trap '${GATE}; exit' INT; echo server >> log; while :; do sleep 0.05; done`);
    const user = inMemory();
    const job = await openDeclared(user, { command: './server', restartOn: ['*.go'] });
    await untilLines('log', 1, job);
    const witness = await openDeclared(user, { ...service('witness'), restartOn: ['*.go'] });
    await untilRun(witness, { isReady: true });
    await job.write('\x03');
    save('main.go');
    await untilRun(witness, { isReady: true, changedFile: 'main.go' });
    openGate();
    await until(() => job.state.run.state === 'stopped' || linesIn('log').length > 3, 'the stop');
    assert.deepEqual(linesIn('log'), ['server', 'witness', 'witness']);
  });

  it('heeds a file again that was only saved in a steady rhythm, once it changes after a pause [slow]', async () => {
    const told: string[] = [];
    let ageMs = 600_000;
    const files = new FileRestarts(declarationOf({ restartOn: ['*.go'] }), {
      runAgeMs: () => ageMs,
      handleChange: () => told.push('restart') > 0,
      handleLoop: () => told.push('loop'),
      handleError: assert.ifError,
    });
    onCleanUp(() => files.dispose());
    await (files as any).watcher.ready;
    for (let count = 1; count <= 6; count++) {
      if (count === 6) ageMs += 6000;
      save('draft', 'x'.repeat(count));
      renameSync(inHome('draft'), inHome('main.go'));
      await until(() => told.length === count, `change ${count}`);
    }
    assert.deepEqual(told, [...Array(4).fill('restart'), 'loop', 'restart']);
  });

  it('does not take a person who saves every two seconds for a loop [slow]', async () => {
    const loops: string[] = [];
    let [begunAt, savedAt, saves] = [performance.now(), 0, 0];
    const files = new FileRestarts(declarationOf({ restartOn: ['*.go'] }), {
      runAgeMs: () => performance.now() - begunAt,
      handleChange: () => (begunAt = performance.now()) > 0,
      handleLoop: (file) => loops.push(file),
      handleError: assert.ifError,
    });
    onCleanUp(() => files.dispose());
    await (files as any).watcher.ready;
    const person = setInterval(() => {
      save('main.go', `${++saves}`);
      savedAt = performance.now();
      if (saves === 5) clearInterval(person);
    }, 2000);
    onCleanUp(() => clearInterval(person));
    await until(() => loops.length > 0 || (saves === 5 && begunAt > savedAt), 'the restart for the last save');
    assert.deepEqual(loops, []);
  });

  it('stops restarting a command that writes its own trigger, and names the file [slow]', async () => {
    const user = inMemory();
    const job = await openDeclared(user, {
      command: 'echo x >> log; sleep 0.2; date +%N > made.js; sleep 600',
      restartOn: ['*.js'],
    });
    assert.deepEqual((await noticeOf(user, job, 'warning')).error.args, ['made.js']);
    assert.deepEqual(
      [linesIn('log').length, job.state.run.state, job.state.run.loopingFile],
      [5, 'running', 'made.js'],
    );
    save('mine.js');
    await untilLines('log', 6, job);
  });
});

describeSessions('Restart with Dependents', () => {
  it('restarts the session, and then what is up and depends on it', async () => {
    const user = inMemory();
    const db = await openDeclared(user, service('db'));
    const api = await openDeclared(user, { ...service('api'), dependsOn: ['db'] });
    await untilRun(api, { isReady: true });
    const idle = await openDeclared(user, { ...service('idle'), dependsOn: ['db'] });
    await untilRun(idle, { isReady: true });
    await user.backend.stop(idle.id, PATIENT);
    await user.backend.start(db.id, { ...PATIENT, restarts: true, spreads: true });
    assert.deepEqual((await untilLines('log', 5, api)).slice(3), ['db', 'api']);
    assert.equal(idle.state.run.state, 'stopped');
  });
});

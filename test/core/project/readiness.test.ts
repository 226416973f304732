import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import {
  freePort,
  linesIn,
  listenCommand,
  noticeOf,
  openDeclared,
  PATIENT,
  untilLines,
  untilRun,
  untilState,
  writeScript,
} from '../../support/runs';
import {
  describeSessions,
  GATE,
  inHome,
  inMemory,
  isRunning,
  onCleanUp,
  openGate,
  until,
  untilGone,
} from '../../support/sessions';
import { waitFor } from '../../support/until';

const dependent = (user) => openDeclared(user, { name: 'api', command: 'echo api >> log', dependsOn: ['job'] });
const WAITING = { wait: { reason: 'dependencies', names: ['job'] } };
/** A Node program that has `server` and `port`, and stays. */
const program = (port, text, options = '') => {
  writeFileSync(
    inHome('app.js'),
    `const port = ${port}, server = require('net').createServer(), fs = require('fs');
    const atGate = (act) => { const timer = setInterval(() => fs.existsSync('gate') && (clearInterval(timer), act()), 20); };
    setInterval(() => {}, 1000); ${text}`,
  );
  return `${process.execPath} ${options} app.js`;
};
/** As `pg_ctl start` does, it leaves a server that is no process of the run. */
const daemon = (port) => {
  writeScript('daemon', `echo $$ > daemon.pid; ${listenCommand(port).replace('&& ', '&& exec ')}`);
  return 'echo start >> log; test -e daemon.pid || setsid -f ./daemon < /dev/null > /dev/null 2>&1';
};

async function untilEndsTries(job, act: () => Promise<unknown>) {
  const [pid] = await untilLines('pids', 1, job);
  await act();
  await waitFor(() => !isRunning(Number(pid)), 'the end of the try, well before its time limit', { timeoutMs: 7000 });
}

describeSessions('"ready"', () => {
  it('holds only when its port, its text and its command all do, and says which does not', async () => {
    const [user, port] = [inMemory(), await freePort()];
    writeFileSync(inHome('.env'), `PORT=${port}`);
    const command = program(
      'process.env.PORT',
      `server.listen(port, '127.0.0.1'); atGate(() => console.log('accepting'))`,
    );
    const ready = { port: '${PORT}', text: 'accepting', command: `echo noise; test $PORT = ${port} && check` };
    const job = await openDeclared(
      user,
      { command, ready, envFile: [inHome('.env')] },
      { startup: `check() { test -e mended || return 3; }` },
    );
    await untilRun(job, { state: 'starting', unready: { rule: 'text' } });
    openGate();
    await untilRun(job, { state: 'starting', unready: { rule: 'command', status: 3 } });
    const api = await openDeclared(user, { name: 'api', command: 'true', dependsOn: ['job'] }, { shell: 'zsh' });
    await untilRun(api, WAITING);
    writeFileSync(inHome('mended'), '');
    await untilState(api, 'finished');
    assert.doesNotMatch(job.output, /noise/);
  });

  for (const shell of ['bash', 'zsh', 'fish']) {
    it(`leaves no try of its command running in ${shell}`, async () => {
      writeScript('check', 'trap "" INT TERM HUP; echo $$ >> pids; exec sleep 600');
      const user = inMemory();
      const job = await openDeclared(user, { command: 'sleep 600', ready: { command: './check' } }, { shell });
      const [pid] = await untilLines('pids', 1, job);
      await user.backend.stop(job.id, PATIENT);
      await untilGone(Number(pid));
    });
  }

  for (const shell of ['bash', 'zsh', 'fish', 'dash']) {
    it(`reads the start-up file of ${shell} once for all its tries, since that may start an agent`, async () => {
      writeScript('check', 'echo try >> tries; test -e mended || exit 3');
      const startup = `echo read >> ~/reads; alias probe=./check`;
      const job = await openDeclared(
        inMemory(),
        { command: 'sleep 600', ready: { command: 'echo 77\nprobe # a comment' } },
        { shell, startup },
      );
      await untilLines('tries', 2, job);
      await untilRun(job, { unready: { rule: 'command', status: 3 } });
      writeFileSync(inHome('mended'), '');
      await untilRun(job, { isReady: true });
      assert.deepEqual(linesIn('reads'), ['read', 'read']);
    });
  }

  it('ends its tries when the command has failed', async () => {
    writeScript('check', 'echo $$ >> pids; exec sleep 600');
    const job = await openDeclared(inMemory(), { command: `${GATE}; false`, ready: { command: './check' } });
    await untilEndsTries(job, async () => openGate());
  });

  it('ends its tries at Stop, when the command has finished', async () => {
    writeScript('check', 'echo $$ >> pids; exec sleep 600');
    const user = inMemory();
    const job = await openDeclared(user, { command: 'true', ready: { command: './check' } });
    await untilState(job, 'finished');
    await untilEndsTries(job, () => user.backend.stop(job.id, PATIENT));
  });

  it('gives up a try that hangs, and tries again [slow]', async () => {
    writeScript('check', 'echo $$ >> pids; test -e once || { touch once; exec sleep 600; }');
    const job = await openDeclared(inMemory(), { command: 'sleep 600', ready: { command: './check' } });
    await untilRun(job, { isReady: true });
    assert.deepEqual(linesIn('pids').map(Number).map(isRunning), [false, false]);
  });

  it('names a variable that gives no port', async () => {
    const job = await openDeclared(inMemory(), { command: 'touch ran', ready: { port: '${NO_PORT}' } });
    await untilState(job, 'failed');
    assert.deepEqual([job.state.run.error.args, existsSync(inHome('ran'))], [['NO_PORT'], false]);
  });

  it('that nobody fulfils blocks the dependents, which go on if it comes [slow]', async () => {
    const [user, port] = [inMemory(), await freePort()];
    await openDeclared(user, { command: 'true', ready: { port } });
    const api = await dependent(user);
    await untilRun(api, { wait: { reason: 'blocked', names: ['job'] } });
    const server = createServer().listen(port, '127.0.0.1');
    onCleanUp(() => server.close());
    await untilState(api, 'finished');
  });
});

describeSessions('A port', () => {
  it("of Node's debugger is no readiness and no address", async () => {
    const [user, port, debuggerPort] = [inMemory(), await freePort(), await freePort()];
    const job = await openDeclared(user, {
      command: program(port, `atGate(() => server.listen(port, '127.0.0.1'))`, `--inspect=${debuggerPort}`),
    });
    const api = await dependent(user);
    await untilRun(job, { ports: [debuggerPort], isReady: false, addresses: [] });
    await untilRun(api, WAITING);
    openGate();
    await untilState(api, 'finished');
    assert.deepEqual(job.state.run.addresses, [`http://localhost:${port}/`]);
  });

  it('that a step has held on its way does not keep it from being ready once it has finished', async () => {
    const [user, port] = [inMemory(), await freePort()];
    const command = program(port, `console.log('built'); server.listen(port, '127.0.0.1'); atGate(process.exit)`);
    const job = await openDeclared(user, { command, ready: { text: 'built' } });
    await untilRun(job, { ports: [port], isReady: true });
    openGate();
    await untilState(job, 'finished');
    assert.equal(job.state.run.isReady, true);
  });

  it('that closes makes the run unready at once, and broken after ten seconds, until it is back [slow]', async () => {
    const [user, port] = [inMemory(), await freePort()];
    const listen = `server.listen(port, '127.0.0.1')`;
    const job = await openDeclared(user, {
      command: program(port, `${listen}; setTimeout(() => server.close(), 6000); atGate(() => ${listen})`),
    });
    await untilRun(job, { isReady: true });
    await untilRun(job, { state: 'running', isReady: false });
    await untilRun(job, { state: 'broken', lostPort: port });
    assert.equal((await noticeOf(user, job, 'notListening')).port, port);
    openGate();
    await untilRun(job, { state: 'running', isReady: true });
  });

  it('that has closed after Ctrl-C lets Start wait for the end and run the command again', async () => {
    const [user, port] = [inMemory(), await freePort()];
    const drain = `process.on('SIGINT', () => { fs.appendFileSync('log', 'interrupted\\n'); server.close(); atGate(process.exit) })`;
    const job = await openDeclared(user, {
      command: program(port, `${drain}; fs.appendFileSync('log', 'db\\n'); server.listen(port, '127.0.0.1')`),
    });
    await untilRun(job, { isReady: true });
    await job.write('\x03');
    await untilLines('log', 2, job);
    assert.equal(await user.backend.start(job.id, PATIENT), 'accepted');
    const api = await dependent(user);
    await untilRun(api, WAITING);
    openGate();
    assert.deepEqual(await untilLines('log', 4, api), ['db', 'interrupted', 'db', 'api']);
  });

  it('that one of our sessions holds is named with that session, also without "ready"', async () => {
    const [user, port] = [inMemory(), await freePort()];
    await untilRun(await openDeclared(user, { name: 'first', command: listenCommand(port) }), { ports: [port] });
    const second = await openDeclared(user, { command: listenCommand(port) }, { folder: 'beta', folderName: 'Beta' });
    const { owner } = await noticeOf(user, second, 'portTaken');
    assert.deepEqual([owner.name, owner.folderName], ['first', 'Alpha']);
  });
});

describeSessions('A command that starts a daemon', () => {
  it('is running until its "stop" has run, and can be started again', async () => {
    const [user, port] = [inMemory(), await freePort()];
    const stop = 'echo stopping it; kill $(cat daemon.pid); rm daemon.pid';
    const job = await openDeclared(user, { command: daemon(port), stop, ready: { port } });
    for (const round of [1, 2]) {
      await untilRun(job, { state: 'running', isReady: true, ports: [port] });
      const pid = Number(linesIn('daemon.pid')[0]);
      await user.backend.stop(job.id, PATIENT);
      await untilState(job, 'stopped');
      await untilGone(pid);
      if (round === 1) await user.backend.start(job.id, PATIENT);
    }
    assert.deepEqual(
      [linesIn('log').length, job.output.match(/stopping it\r\n/g).length, job.output.includes('job control')],
      [2, 2, false],
    );
  });

  it('is stopping for as long as its "stop" runs, and a failure of that is told', async () => {
    const user = inMemory();
    const job = await openDeclared(user, { command: 'true', stop: `echo begun; ${GATE}; exit 4` });
    await untilRun(job, { state: 'running', isReady: true });
    await user.backend.stop(job.id, PATIENT);
    await job.sees('begun');
    assert.equal((await user.backend.inspect(job.id)).run.state, 'stopping');
    openGate();
    assert.deepEqual((await noticeOf(user, job, 'warning')).error.args, ['4']);
  });

  it('that has failed halfway has its "stop" run by Stop, once, and not by another Start', async () => {
    const user = inMemory();
    const job = await openDeclared(user, { command: 'echo start >> log; false', stop: 'echo stop >> log' });
    const untilFailed = async (count) => {
      await untilLines('log', count, job);
      await untilState(job, 'failed');
      await job.has({ pid: undefined });
    };
    await untilFailed(1);
    await user.backend.start(job.id, PATIENT);
    await untilFailed(2);
    assert.equal(job.state.run.hasLeftovers, true, 'the row offers Stop');
    assert.equal(await user.backend.stop(job.id, { ...PATIENT, inOrder: true }), true);
    await untilState(job, 'stopped');
    assert.equal(await user.backend.stop(job.id, PATIENT), false);
    assert.deepEqual(linesIn('log'), ['start', 'start', 'stop']);
  });

  it('with no "stop" is said to be still listening, and its next run does not wait for ever', async () => {
    const [user, port] = [inMemory(), await freePort()];
    const job = await openDeclared(user, { command: daemon(port), ready: { port } });
    await untilRun(job, { state: 'finished', isReady: true });
    await user.backend.stop(job.id, { ...PATIENT, inOrder: true });
    assert.deepEqual((await noticeOf(user, job, 'stillListening')).ports, [port]);
    await user.backend.start(job.id, PATIENT);
    await until(
      () => linesIn('log').length === 2 && job.state.run.isReady,
      'the second run',
      () => job.state.run,
    );
  });
});

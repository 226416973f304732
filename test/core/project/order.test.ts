import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { describeBackends } from '../../support/backends';
import {
  freePort,
  linesIn,
  listenCommand,
  openDeclared,
  PATIENT,
  untilLines,
  untilState,
  writeScript,
} from '../../support/runs';
import { describeSessions, GATE, inHome, inMemory, onCleanUp, openGate, until } from '../../support/sessions';

const untilWait = (shell, wait) =>
  until(
    () => JSON.stringify(shell.state.run?.wait) === JSON.stringify(wait),
    `the wait ${JSON.stringify(wait)}`,
    () => shell.state.run,
  );

async function listen(port) {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(port, '127.0.0.1', resolve));
  onCleanUp(() => server.close());
}

describeBackends('Declared sessions', (start) => {
  it('start in order, wait while one is blocked, and stop and restart in reverse', async () => {
    const port = await freePort();
    writeScript('db', `trap 'echo db down >> log; exit' INT; ${listenCommand(port, `${GATE}; echo db up >> log`)}`);
    writeScript(
      'api',
      `trap 'sleep 0.3; echo api down >> log; exit' INT; echo api up >> log; while :; do sleep 0.05; done`,
    );
    const user = await start();
    const db = await openDeclared(user, { name: 'db', command: './db' });
    const migrate = await openDeclared(user, {
      name: 'migrate',
      command: 'test -e mended && echo migrated >> log',
      dependsOn: ['db'],
    });
    const api = await openDeclared(user, { name: 'api', command: './api', dependsOn: ['migrate'] });
    await untilWait(migrate, { reason: 'dependencies', names: ['db'] });
    openGate();
    await untilWait(api, { reason: 'blocked', names: ['migrate'] });
    assert.deepEqual([db.state.run.ports, migrate.state.run.state], [[port], 'failed']);

    writeFileSync(inHome('mended'), '');
    await user.backend.start(migrate.id, PATIENT);
    const upwards = ['db up', 'migrated', 'api up'];
    assert.deepEqual(await untilLines('log', 3, api), upwards);

    for (const { id } of [api, migrate, db]) await user.backend.stop(id, { ...PATIENT, inOrder: true });
    for (const { id } of [db, migrate, api])
      await user.backend.start(id, { ...PATIENT, restarts: true, afterStops: true });
    assert.deepEqual((await untilLines('log', 8, api)).slice(3), ['api down', 'db down', ...upwards]);
  });
});

describeSessions('Readiness', () => {
  it('by text is not met by the echo of the command, and Stop cancels a wait', async () => {
    const user = inMemory();
    const command = `${GATE}; echo accepting connections; sleep 600`;
    const db = await openDeclared(user, { name: 'db', command, ready: { text: 'accepting connections' } });
    const [api, web] = await Promise.all(
      ['api', 'web'].map((name) => openDeclared(user, { name, command: `echo ${name} >> log`, dependsOn: ['db'] })),
    );
    await untilState(db, 'starting');
    assert.equal((await user.backend.inspect(db.id)).run.state, 'starting');
    await api.sees('[waiting for db]');
    await user.backend.stop(web.id, PATIENT);
    openGate();
    await untilState(api, 'finished');
    assert.deepEqual([db.state.run.state, web.state.run.state, linesIn('log')], ['running', 'stopped', ['api']]);
  });

  it('by port holds for a listener outside the run only if the port was free, and names the holder if not', async () => {
    const port = await freePort();
    const user = inMemory();
    const container = await openDeclared(user, { name: 'container', command: 'sleep 600', ready: { port } });
    await untilState(container, 'starting');
    await listen(port);
    await untilState(container, 'running');

    const late = await openDeclared(user, { name: 'late', command: listenCommand(await freePort()), ready: { port } });
    await until(() => late.state.run.ports.length === 1, 'its own port');
    const [notice] = await user.backend.takeNotices(late.id);
    assert.deepEqual([late.state.run.state, notice.kind, notice.holder.pid], ['starting', 'portTaken', process.pid]);
  });
});

describeSessions('The address of a run', () => {
  it('is where it listens and not the first that it printed, and goes with the server', async () => {
    const port = await freePort();
    const user = inMemory();
    const shell = await user.integrated('bash');
    const print = `echo Proxying to http://localhost:9410; echo Listening on https://localhost:${port}/app`;
    await shell.write(`${listenCommand(port, print)}\r`);
    await until(() => shell.state.run?.ports.length === 1, 'the port');
    assert.deepEqual(shell.state.run.addresses, [`https://localhost:${port}/app`]);
    await shell.write('\x03');
    await untilState(shell, 'stopped');
    assert.deepEqual([shell.state.run.ports, shell.state.run.addresses], [[], []]);
  });
});

describeSessions('restartOnFailure', () => {
  it('retries a command that ends in "exit", although the clock is set back', async () => {
    const user = inMemory();
    const shell = await openDeclared(user, { command: 'echo x >> log; false; exit', restartOnFailure: true });
    await until(() => shell.state.run.wait?.reason === 'retry', 'the retry');
    const { now } = Date;
    Date.now = () => now() - 3_600_000;
    await untilLines('log', 2, shell).finally(() => (Date.now = now));
    assert.ok(shell.events('changed').every(({ state }) => state.run.state !== 'failed'));
  });

  it('is called off by Ctrl-C in the tab', async () => {
    const user = inMemory();
    const shell = await openDeclared(user, { command: 'false', restartOnFailure: true });
    const { token } = await shell.attach();
    await until(() => shell.state.run.wait?.reason === 'retry', 'the retry');
    await user.backend.input(shell.id, token, '\x03');
    await untilState(shell, 'stopped');
  });

  it('gives up after five failures, and says so once [slow]', async () => {
    const user = inMemory();
    const shell = await openDeclared(user, { command: 'echo x >> log; false', restartOnFailure: true });
    const notices = [];
    for (let count = 1; count <= 5; count++) {
      await untilLines('log', count, shell);
      notices.push(...(await user.backend.takeNotices(shell.id)));
    }
    await untilState(shell, 'failed');
    notices.push(...(await user.backend.takeNotices(shell.id)));
    assert.deepEqual([linesIn('log').length, notices.map(({ kind }) => kind).sort()], [5, ['failed', 'gaveUp']]);
  });
});

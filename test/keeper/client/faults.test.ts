import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readlinkSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { addressOf } from '../../../src/keeper/protocol/address';
import { KeeperGone } from '../../../src/keeper/client/errors';
import { setActiveTimeout } from '../../../src/keeper/protocol/timeout';
import { block, connectorFor, defaultStorage, keepersOf, openWindow } from '../../support/keepers';
import { signalProcess } from '../../support/process-table';
import { describeSessions, inHome, inMemory, requestFor, until, untilGone } from '../../support/sessions';

const address = () => addressOf(defaultStorage());

async function leaveStaleSocket(): Promise<void> {
  const { pid } = (await openWindow()).backend;
  signalProcess(pid, 'SIGKILL');
  await untilGone(pid);
  assert.ok(existsSync(address().socket));
}

describeSessions('Starting a keeper', () => {
  it('does not happen, and nothing is created, when a window only looks for one', async () => {
    assert.equal(await connectorFor().find(), undefined);
    assert.deepEqual([existsSync(address().directory), keepersOf()], [false, []]);
  });

  for (const isStale of [false, true]) {
    it(`from four windows at once gives one keeper${isStale ? ', also over a stale socket' : ''}`, async () => {
      if (isStale) await leaveStaleSocket();
      const windows = await Promise.all([1, 2, 3, 4].map(() => openWindow()));
      await windows[0].prompt();
      await until(() => keepersOf().length === 1, 'the other keepers to give way');
      assert.deepEqual([...new Set(windows.map(({ backend }) => backend.pid))], keepersOf());
    });
  }

  it('works after a keeper died while starting', async () => {
    const lock = join(address().directory, 'starting');
    mkdirSync(lock, { recursive: true, mode: 0o700 });
    utimesSync(lock, 1, 1);
    await (await openWindow()).prompt();
  });

  it('works when the storage path is too long for a socket', async () => {
    const storage = inHome('lông-'.repeat(30));
    const shell = await (await openWindow({ storage })).prompt();
    assert.equal((await openWindow({ storage })).backend.stateOf(shell.id)?.pid, shell.pid);
    assert.deepEqual((await openWindow({ storage: `${storage}2` })).backend.list(), []);
  });

  it('says why it cannot, and can be tried again', async () => {
    await assert.rejects(openWindow({ script: inHome('missing.js') }), /exited with status 1/);
    const connector = connectorFor();
    mkdirSync(defaultStorage());
    writeFileSync(address().directory, '');
    await assert.rejects(connector.demand(), /EEXIST/);
    rmSync(address().directory);
    await (await connector.demand()).open(requestFor());
  });

  it('is not given up on because the window itself was blocked', async () => {
    const heard: string[] = [];
    const started = performance.now();
    const givenUp = new Promise((resolve) => setActiveTimeout(500, () => resolve(heard.push('given up'))));
    setTimeout(() => heard.push('answer'), 600);
    block(() => performance.now() - started > 700);
    await givenUp;
    assert.deepEqual(heard, ['answer', 'given up']);
  });

  it('hands it none of the terminals of the sessions in memory', async function () {
    if (!existsSync('/proc/self/fd')) this.skip();
    await inMemory().prompt();
    const fds = `/proc/${(await openWindow()).backend.pid}/fd`;
    const files = readdirSync(fds).map((fd) => readlinkSync(join(fds, fd)));
    assert.deepEqual(
      files.filter((file) => /\/dev\/(ptmx|pts)/.test(file)),
      [],
    );
  });
});

describeSessions('A running keeper', () => {
  it('that is killed takes its shells along, has them reported lost, and is replaced on demand', async () => {
    const window = await openWindow();
    const connector = connectorFor();
    const { pid } = await connector.demand();
    const shell = await window.prompt();
    const job = await shell.job('trap "" HUP');
    await shell.has({ program: 'sleep' });
    signalProcess(pid, 'SIGKILL');
    await assert.rejects(window.backend.text(shell.id), KeeperGone);

    await untilGone(shell.pid, job);
    assert.deepEqual(shell.events('removed'), [{ type: 'removed', id: shell.id, isLost: true }]);
    assert.deepEqual(window.backend.list(), []);
    await assert.rejects(window.open(), KeeperGone);
    const next = await connector.demand();
    await next.open(requestFor());
    assert.deepEqual([next.list().length, next.pid === pid], [1, false]);
  });

  it('that is stopping sends an open on to the next keeper', async () => {
    const connector = connectorFor();
    const old = await connector.demand();
    await Promise.all([old.shutDown(), assert.rejects(old.open(requestFor()), KeeperGone)]);
    await (await connector.demand()).open(requestFor());
    await untilGone(old.pid);
  });

  it('can still be joined after a cleaner of old files took its secret', async () => {
    const shell = await (await openWindow()).prompt();
    rmSync(address().secretFile);
    assert.equal((await openWindow()).backend.stateOf(shell.id)?.pid, shell.pid);
  });

  it('puts back its socket, its secret and its links when a cleaner takes their directory', async () => {
    const sockets = { SSH_AUTH_SOCK: inHome('agent') };
    const window = await openWindow({ sockets });
    const shell = await window.prompt({ env: sockets });
    const files = () => readdirSync(address().directory).sort().join();
    const before = files();
    rmSync(address().directory, { recursive: true });
    await until(() => files() === before, 'the files to be back', files);
    await shell.run('readlink "$SSH_AUTH_SOCK"', sockets.SSH_AUTH_SOCK);
    assert.equal((await openWindow()).backend.stateOf(shell.id)?.pid, shell.pid);
  });

  it('whose address another has taken serves its window on, and takes it back only when that one is gone', async () => {
    const first = await openWindow();
    const shell = await first.prompt();
    signalProcess(first.backend.pid, 'SIGSTOP');
    rmSync(address().directory, { recursive: true });
    const successor = await openWindow();
    await successor.prompt();
    signalProcess(first.backend.pid, 'SIGCONT');
    await shell.run('sleep 1.2; echo $((6 * 7))', '42');
    assert.equal((await connectorFor().find())?.pid, successor.backend.pid);

    await successor.backend.shutDown();
    await untilGone(successor.backend.pid);
    await until(async () => (await connectorFor().find())?.pid === first.backend.pid, 'the first keeper to be back');
  });

  it('that stops leaves alone the files of another that has taken its address', async () => {
    const first = await openWindow();
    signalProcess(first.backend.pid, 'SIGSTOP');
    rmSync(address().directory, { recursive: true });
    const shell = await (await openWindow()).prompt();
    signalProcess(first.backend.pid, 'SIGCONT');
    await first.backend.shutDown();
    await untilGone(first.backend.pid);
    assert.equal((await openWindow()).backend.stateOf(shell.id)?.pid, shell.pid);
  });
});

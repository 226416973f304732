import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, chownSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { ProcSource } from '../../../src/core/pty/source-proc';
import { addressOf } from '../../../src/keeper/protocol/address';
import { useTestHome } from '../../cli/support';
import { connectorFor, defaultStorage, openWindow } from '../../support/keepers';
import { describeSessions, homeDirectory, inHome, onCleanUp, script, until } from '../../support/sessions';

/** Passes over a file that is closed while they are listed. */
const openFilesOf = (pid: number) => [...new ProcSource().openFiles(pid).values()];

const address = () => addressOf(defaultStorage());
const REFUSAL = /is not a directory of yours with mode 0700/;

describeSessions('Access to a keeper', () => {
  it('is through a socket and a secret that only their owner can reach', async () => {
    await openWindow();
    const { directory, secretFile, socket } = address();
    assert.deepEqual(
      [directory, secretFile].map((path) => lstatSync(path).mode & 0o777),
      [0o700, 0o600],
    );
    assert.ok(lstatSync(socket).isSocket());
  });

  it('is refused, to the keeper and to a window, in a directory that others may enter', async () => {
    const { directory } = address();
    mkdirSync(directory, { recursive: true });
    chmodSync(directory, 0o750);
    await assert.rejects(openWindow(), REFUSAL);
    assert.deepEqual(readdirSync(directory), []);
    chmodSync(directory, 0o700);
    await openWindow();
    chmodSync(directory, 0o701);
    await assert.rejects(openWindow(), REFUSAL);
  });

  it("is refused in another user's directory", async function () {
    // Only root can give a directory away.
    if (process.getuid!() !== 0) this.skip();
    mkdirSync(address().directory, { recursive: true, mode: 0o700 });
    chownSync(address().directory, 12345, 12345);
    await assert.rejects(openWindow(), REFUSAL);
  });

  it('is refused through a symbolic link, whose target is left untouched', async () => {
    for (const directory of [defaultStorage(), inHome('target')]) mkdirSync(directory, { mode: 0o700 });
    writeFileSync(inHome('target/precious'), '');
    symlinkSync(inHome('target'), address().directory);
    await assert.rejects(openWindow(), REFUSAL);
    assert.deepEqual(readdirSync(inHome('target')), ['precious']);
  });

  for (const isRunning of [false, true]) {
    it(`is through the home directory if the one in /tmp is taken ${isRunning ? 'later' : 'first'}`, async () => {
      useTestHome();
      const storage = inHome('long-'.repeat(20));
      const taken = addressOf(storage).directory;
      const remove = () => rmSync(taken, { recursive: true, force: true });
      onCleanUp(remove);
      const start = async () => (await openWindow({ storage })).prompt();
      const early = isRunning && (await start());
      remove();
      mkdirSync(taken);
      chmodSync(taken, 0o755);
      if (process.getuid!() === 0) chownSync(taken, 12345, 12345);
      const shell = early || (await start());

      const isJoined = async () => (await connectorFor({ storage }).find())?.stateOf(shell.id);
      await until(isJoined, 'the keeper to be found');
      assert.ok(addressOf(storage).directory.startsWith(homeDirectory()));
      assert.deepEqual(readdirSync(taken), []);
      remove();
      assert.ok(await isJoined());
    });
  }

  it('is not attempted when the listener does not know the secret', async () => {
    await openWindow();
    writeFileSync(address().secretFile, 'another secret');
    await assert.rejects(openWindow(), /Something other than the keeper listens/);
  });

  it('is never over the network', async function () {
    if (!existsSync('/proc/net/unix')) this.skip();
    const window = await openWindow();
    await window.prompt();
    const sockets = openFilesOf(window.backend.pid).flatMap((file) => /^socket:\[(\d+)/.exec(file)?.[1] ?? []);
    const local = readFileSync('/proc/net/unix', 'utf8')
      .split('\n')
      .map((row) => row.split(/\s+/)[6]);
    assert.ok(sockets.length >= 2);
    assert.deepEqual(
      sockets.filter((inode) => !local.includes(inode)),
      [],
    );
  });

  it('leaves no output on disk, and the keeper has no file open to write it to', async () => {
    const window = await openWindow();
    const shell = await window.open(script('yes "$((6 * 7))-private" | head -n 20000; echo done; read _'));
    await shell.sees(/42-private\r\ndone/);
    window.backend.disconnect();
    assert.match(await (await openWindow()).backend.text(shell.id), /42-private/);

    const search = ['-rlF', '-D', 'skip', '42-private', homeDirectory(), address().directory];
    assert.equal(spawnSync('grep', search).status, 1);
    // The keeper may be in the middle of a process snapshot, which reads /proc.
    assert.deepEqual(
      openFilesOf(window.backend.pid).filter((file) => /^\/(?!dev\/|proc(\/|$))/.test(file)),
      [],
    );
  });
});

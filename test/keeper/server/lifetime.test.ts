import assert from 'node:assert/strict';
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { addressOf } from '../../../src/keeper/protocol/address';
import { block, defaultStorage, KEEPER_SCRIPT, openWindow, windowInfo } from '../../support/keepers';
import { signalProcess } from '../../support/process-table';
import { describeSessions, FOR_EVER, inHome, isRunning, onCleanUp, until, untilGone } from '../../support/sessions';

const OTHER = { workspace: 'other', folders: ['gamma'] };
const leftOnDisk = () => readdirSync(addressOf(defaultStorage()).directory);

describeSessions('A keeper', () => {
  it('ends a session once no window has had its folder for the time set, and then itself', async () => {
    const keepAliveMs = 600;
    const staying = await openWindow({ keepAliveMs, folders: ['alpha'] });
    const kept = await staying.prompt();
    const leaving = await openWindow({ keepAliveMs, workspace: 'second', folders: ['beta'] });
    const abandoned = await leaving.prompt({ folder: 'beta' });
    const leftAt = performance.now();
    leaving.backend.disconnect();
    await untilGone(abandoned.pid);
    assert.ok(performance.now() - leftAt > keepAliveMs - 20);
    await kept.run('echo $((6 * 7))', '42');

    staying.backend.disconnect();
    await untilGone(kept.pid, staying.backend.pid);
    assert.deepEqual(leftOnDisk(), []);
  });

  it('keeps a session for 30 days, which is longer than a timer can wait', async () => {
    const keepAliveMs = 43_200 * 60_000;
    const before = await openWindow({ keepAliveMs });
    const shell = await before.prompt();
    const other = await openWindow({ ...OTHER, keepAliveMs: 300 });
    const brief = await other.prompt({ folder: 'gamma' });
    before.backend.disconnect();
    other.backend.disconnect();
    // A timer that is set for too long fires after 1 ms, so well before this.
    await untilGone(brief.pid);
    await (await openWindow({ keepAliveMs })).shell(shell).run('echo $((6 * 7))', '42');
  });

  it("gives a session its own workspace's time and grace, whichever window joined last", async () => {
    const brief = await openWindow({ keepAliveMs: 300, graceMs: 0 });
    const shell = await brief.prompt();
    const job = await shell.job('trap "" HUP');
    const lasting = await openWindow({ ...OTHER, graceMs: FOR_EVER });
    const kept = await lasting.prompt({ folder: 'gamma' });
    brief.backend.disconnect();
    await untilGone(shell.pid, job);
    await kept.run('echo $((6 * 7))', '42');
  });

  it('takes a new time from a later window of the same workspace, unless that has the setting off', async () => {
    const first = await openWindow();
    const shell = await first.prompt();
    const later = await openWindow({ keepAliveMs: 700 });
    await later.shell(shell).attach();
    first.backend.disconnect();
    await later.backend.describe(windowInfo({ keepAliveMs: 0 }));
    const leftAt = performance.now();
    later.backend.disconnect();
    await untilGone(shell.pid);
    assert.ok(performance.now() - leftAt > 680);
  });

  it('does not count time asleep, or a jump of the clock', async () => {
    const keepAliveMs = 5000;
    // From the first SIGCONT on, this keeper's clock is a year ahead.
    const script = inHome('keeper.js');
    const jump = "process.once('SIGCONT', (_, __, now = Date.now) => (Date.now = () => now() + 365 * 86_400_000));";
    writeFileSync(script, `${jump} require(${JSON.stringify(KEEPER_SCRIPT)});`);
    const before = await openWindow({ keepAliveMs, script });
    const shell = await before.prompt();
    const other = await openWindow({ ...OTHER, keepAliveMs: 100 });
    const brief = await other.prompt({ folder: 'gamma' });
    before.backend.disconnect();
    await other.backend.inspect(brief.id);

    signalProcess(other.backend.pid, 'SIGSTOP');
    const wakeAt = performance.now() + keepAliveMs + 200;
    await until(() => performance.now() > wakeAt, 'a sleep longer than the keep-alive time');
    signalProcess(other.backend.pid, 'SIGCONT');
    // This makes the keeper run its timers before the window returns.
    other.backend.disconnect();
    await untilGone(brief.pid);
    await (await openWindow()).shell(shell).run('echo $((6 * 7))', '42');
  });

  it('ends its sessions and exits when it cannot change its directory', async () => {
    const sockets = { SSH_AUTH_SOCK: inHome('agent') };
    const window = await openWindow({ keepAliveMs: 100, sockets });
    const shell = await window.prompt({ env: sockets });
    const { directory } = addressOf(defaultStorage());
    // Root ignores the directory's mode, but it too fails to unlink a directory.
    for (const name of leftOnDisk().filter((name) => name !== 'keeper.sock')) {
      rmSync(join(directory, name));
      mkdirSync(join(directory, name));
    }
    chmodSync(directory, 0o500);
    onCleanUp(() => chmodSync(directory, 0o700));
    window.backend.disconnect();
    await untilGone(shell.pid, window.backend.pid);
  });

  it('exits and removes its socket after its last session, which still gets its grace', async () => {
    const window = await openWindow();
    const shell = await window.prompt();
    const job = await shell.job('trap "" HUP');
    const endedAt = performance.now();
    await window.backend.close(shell.id, 1000);
    await untilGone(job);
    assert.ok(performance.now() - endedAt > 980);
    await untilGone(window.backend.pid);
    assert.deepEqual([leftOnDisk(), shell.events('removed')], [[], [{ type: 'removed', id: shell.id }]]);
  });

  for (const how of ['shutDown', 'SIGTERM']) {
    it(`leaves nothing running after ${how}, and tells even a busy window that nothing was lost`, async () => {
      const windows = [await openWindow(), await openWindow({ workspace: 'second', folders: ['gamma'] })];
      const shells = [await windows[0].prompt(), await windows[1].prompt({ folder: 'gamma' })];
      // Enough that the window is still working through their removals when it reads the end of the stream.
      for (let count = 0; count < 12; count++) shells.push(await windows[1].open({ folder: 'gamma' }));
      const job = await shells[1].job('trap "" HUP');
      const { pid } = windows[0].backend;
      if (how === 'shutDown') await Promise.all(windows.map(({ backend }) => backend.shutDown()));
      else signalProcess(pid, 'SIGTERM');
      block(() => !isRunning(job));

      await untilGone(pid, ...shells.map((shell) => shell.pid));
      await until(() => windows.every(({ backend }) => !backend.isConnected), 'the windows to be let go');
      for (const shell of shells) assert.deepEqual(shell.events('removed'), [{ type: 'removed', id: shell.id }]);
      assert.deepEqual(leftOnDisk(), []);
    });
  }
});

describeSessions('The installed extension', () => {
  const id = 'someone.operator-terminal';

  function installation(name: string) {
    const directory = inHome(name);
    const folderOf = (version: string) => join(directory, `${id}-${version}`);
    const list = (...versions: string[]) => {
      const entries = versions.map((version) => ({ identifier: { id }, version }));
      writeFileSync(join(directory, 'extensions.json'), JSON.stringify(entries));
    };
    mkdirSync(folderOf('1.0.0'), { recursive: true });
    const storage = inHome(`${name}-user/globalStorage/id`);
    return { options: { storage, installation: { directory, id } }, directory, folderOf, list };
  }

  it("can be updated, and the old version's files deleted, under running sessions", async () => {
    const { options, folderOf } = installation('e');
    const files = (version: string) => {
      cpSync('dist', folderOf(version), { recursive: true });
      return { script: join(folderOf(version), 'keeper.js'), ptyRoots: [join(folderOf(version), 'node-pty')] };
    };
    const [old, fresh] = [files('1.0.0'), files('1.1.0')];
    const before = await openWindow({ ...options, script: old.script });
    const shell = await before.prompt({ ptyRoots: old.ptyRoots });
    before.backend.disconnect();
    rmSync(folderOf('1.0.0'), { recursive: true });

    const after = await openWindow({ ...options, script: fresh.script });
    assert.equal(after.backend.pid, before.backend.pid);
    await (await after.prompt({ ptyRoots: fresh.ptyRoots })).run('echo $((6 * 7))', '42');
    await after.backend.resize(shell.id, { columns: 91, rows: 17 });
    await after.shell(shell).run('stty size; exit 4', '17 91');
    assert.deepEqual(await after.shell(shell).exit(), { exitCode: 4 });
  });

  it('takes the keeper and its sessions along when it is uninstalled, and only then', async () => {
    const start = async (name: string, isListed = true) => {
      const installed = installation(name);
      if (isListed) installed.list('1.0.0');
      const window = await openWindow({ ...installed.options, keepAliveMs: FOR_EVER });
      return { ...installed, window, shell: await window.prompt() };
    };
    const all = await Promise.all([
      start('a'),
      start('b'),
      start('c', false),
      start('f'),
      start('d'),
      start('e', false),
    ]);
    const [updated, unreadable, inOtherProfile, leftInOtherProfile, uninstalled, obsolete] = all;

    // These go first, so their checks are over by the time that the others have stopped.
    updated.list();
    rmSync(updated.folderOf('1.0.0'), { recursive: true });
    mkdirSync(updated.folderOf('1.1.0'));
    updated.list('1.1.0');
    rmSync(join(unreadable.directory, 'extensions.json'));
    mkdirSync(join(unreadable.directory, 'extensions.json'));
    inOtherProfile.list();
    mkdirSync(inHome('f-user/profiles/work'), { recursive: true });
    cpSync(join(leftInOtherProfile.directory, 'extensions.json'), inHome('f-user/profiles/work/extensions.json'));
    leftInOtherProfile.list();
    for (const { window } of all.slice(0, 4)) window.backend.disconnect();

    uninstalled.list();
    await uninstalled.window.backend.describe(windowInfo(uninstalled.options));
    writeFileSync(join(obsolete.directory, '.obsolete'), JSON.stringify({ [`${id}-1.0.0`]: true }));
    for (const { window } of all.slice(4)) window.backend.disconnect();

    for (const { window, shell, options } of all.slice(4)) {
      await untilGone(shell.pid, window.backend.pid);
      assert.ok(!existsSync(addressOf(options.storage).socket));
    }
    assert.deepEqual(
      all.slice(0, 4).map(({ shell }) => isRunning(shell.pid)),
      [true, true, true, true],
    );
  });
});

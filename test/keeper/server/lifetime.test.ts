import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { addressOf } from '../../../src/keeper/protocol/address';
import { block, defaultStorage, openWindow, windowInfo } from '../../support/keepers';
import { signalProcess } from '../../support/process-table';
import { describeSessions, FOR_EVER, inHome, isRunning, until, untilGone } from '../../support/sessions';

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
    before.backend.disconnect();
    // A window with the setting off does not shorten the time either.
    await openWindow({ keepAliveMs: 0, workspace: 'second', folders: [] });
    await (await openWindow({ keepAliveMs })).shell(shell).run('echo $((6 * 7))', '42');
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
    return { options: { storage: inHome(`${name}s`), installation: { directory, id } }, directory, folderOf, list };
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
    const all = await Promise.all([start('a'), start('b'), start('c', false), start('d'), start('e', false)]);
    const [updated, unreadable, inOtherProfile, uninstalled, obsolete] = all;

    // These go first, so their checks are over by the time that the others have stopped.
    updated.list();
    rmSync(updated.folderOf('1.0.0'), { recursive: true });
    mkdirSync(updated.folderOf('1.1.0'));
    updated.list('1.1.0');
    rmSync(join(unreadable.directory, 'extensions.json'));
    mkdirSync(join(unreadable.directory, 'extensions.json'));
    inOtherProfile.list();
    for (const { window } of all.slice(0, 3)) window.backend.disconnect();

    uninstalled.list();
    await uninstalled.window.backend.describe(windowInfo(uninstalled.options));
    writeFileSync(join(obsolete.directory, '.obsolete'), JSON.stringify({ [`${id}-1.0.0`]: true }));
    for (const { window } of all.slice(3)) window.backend.disconnect();

    for (const { window, shell, options } of all.slice(3)) {
      await untilGone(shell.pid, window.backend.pid);
      assert.ok(!existsSync(addressOf(options.storage).socket));
    }
    assert.deepEqual(
      all.slice(0, 3).map(({ shell }) => isRunning(shell.pid)),
      [true, true, true],
    );
  });
});

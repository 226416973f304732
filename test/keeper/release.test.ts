// After an update, the keeper of an earlier release is still running, with the user's sessions in it.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { sessionOf } from '../../src/core/project/starter';
import { EARLIER_PROTOCOL } from '../../src/keeper/client/earlier';
import { connectorFor, dropConnection, openWindow, type WindowOptions } from '../support/keepers';
import { release, requireReleasedCommit } from '../support/release';
import { declarationOf, PATIENT } from '../support/runs';
import {
  describeSessions,
  inHome,
  isRunning,
  type Options,
  requestFor,
  until,
  untilGone,
  User,
} from '../support/sessions';

const OTHER = { workspace: 'other', folders: ['gamma'] };

for (const version of ['0.1.0', '0.2.0', '0.3.0'] as const) {
  const oldWindow = (options: WindowOptions = {}): Promise<User<any>> =>
    openWindow({ ...options, Connector: release(version).Connector, script: release(version).keeperScript });
  const newWindow = async () => new User(await connectorFor({ protocol: EARLIER_PROTOCOL }).find(), []);

  async function promptIn(window: User<any>, options: Options = {}) {
    const { spec, ...rest } = requestFor(options);
    const shell = window.shell(
      await window.backend.open(version === '0.1.0' ? { ...spec, ...rest } : { spec, ...rest }),
    );
    await shell.sees('ready> ');
    return shell;
  }

  describeSessions(`A session in the keeper of ${version}`, () => {
    it('is listed, shown, typed into and ended, also after a dropped connection', async () => {
      const before = await oldWindow();
      const old = await promptIn(before, { name: 'build' });
      await old.run('echo earlier $((6 * 7))', 'earlier 42');
      before.backend.disconnect();

      const window = await newWindow();
      const listed = window.backend.list().map((state) => [state.id, state.pid, state.name, state.isOfEarlierRelease]);
      assert.deepEqual(listed, [[old.id, old.pid, 'build', true]]);
      const shell = window.shell(old);
      const tab = await shell.attach({ columns: 91, rows: 17 });
      await dropConnection(window.backend);
      await window.backend.input(old.id, tab.token, 'stty size\r');
      await until(
        () => /^earlier 42$[^]*^17 91$/m.test(tab.text),
        'the old screen and the answer',
        () => tab.text,
      );
      await window.backend.close(old.id, 0, true);
      await untilGone(old.pid, window.backend.pid);
      assert.deepEqual(shell.events('removed'), [{ type: 'removed', id: old.id }]);
    });

    it('counts as its entry, is never idle, cannot be restarted, and keeps no new session from a new keeper', async () => {
      const before = await oldWindow();
      const old = await promptIn(before, { name: 'api' });
      const { backend } = await newWindow();
      assert.equal(sessionOf(declarationOf({ name: 'api', command: 'serve' }), backend.list())?.id, old.id);
      assert.equal(backend.stateOf(old.id).status, 'unknown');
      await assert.rejects(backend.start(old.id, { ...PATIENT, restarts: true }), /earlier version/);

      const current = await openWindow();
      await current.prompt();
      assert.notEqual(current.backend.pid, backend.pid);
      assert.deepEqual([before.backend.list().length, isRunning(old.pid)], [1, true]);
    });

    it('outlasts "enabled: false" in another window', async () => {
      const [sharing, other] = [await oldWindow(), await oldWindow(OTHER)];
      const [own, shared] = [await promptIn(sharing), await promptIn(sharing)];
      const unseen = await promptIn(other, { folder: 'gamma' });
      const window = await newWindow();
      await window.shell(own).attach();
      await window.shell(shared).has({ tab: (await shared.attach()).token });
      await window.backend.shutDown();
      await untilGone(own.pid);
      for (const shell of [shared, unseen]) await shell.run('echo $((6 * 7))', '42');
    });
  });
}

describeSessions('A shallow clone', () => {
  it('is told why the release cannot be built, and what to do', () => {
    execFileSync('git', ['clone', '--quiet', '--bare', '--depth=1', pathToFileURL('.').href, inHome('clone')]);
    assert.throws(() => requireReleasedCommit(inHome('clone')), /0b50fdb.*git fetch --unshallow/);
  });
});

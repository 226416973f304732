// After an update a new window meets the running keeper of release 0.1.0, and a window not yet reloaded meets today's.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { dropConnection, openWindow, type WindowOptions } from '../support/keepers';
import { release, requireReleasedCommit } from '../support/release';
import {
  describeSessions,
  inHome,
  type Options,
  requestFor,
  script,
  type Shell,
  until,
  untilGone,
  type User,
} from '../support/sessions';

const OTHER = { workspace: 'other', folders: ['gamma'] };

const oldWindow = (options: WindowOptions = {}): Promise<User<any>> =>
  openWindow({ ...options, Connector: release().Connector });
const onOldKeeper = (options: WindowOptions = {}) => openWindow({ ...options, script: release().keeperScript });

/** Starts a session with exactly the fields that the released window sends. */
async function promptInOld(window: User<any>, options: Options = {}): Promise<Shell> {
  const { spec, limit, liveElsewhere, size, screen } = requestFor(options);
  const { folder, folderName, name, nonce, launch } = spec;
  const request = { folder, folderName, name, nonce, launch, limit, liveElsewhere, size, screen };
  const shell = window.shell(await window.backend.open(request));
  await shell.sees('ready> ');
  return shell;
}

async function listAttachTypeEnd(window: User<any>, { id, pid }: Shell): Promise<void> {
  const listed = window.backend.list().map((state) => [state.id, state.pid, state.name, state.folder]);
  assert.deepEqual(listed, [[id, pid, 'build', 'alpha']]);
  const shell = window.shell({ id, pid });
  const tab = await shell.attach({ columns: 91, rows: 17 });
  await window.backend.input(id, tab.token, 'stty size\r');
  await until(
    () => /^earlier 42$[^]*^17 91$/m.test(tab.text),
    'the old screen and the answer',
    () => tab.text,
  );
  await window.backend.close(id, 0);
  await untilGone(pid, window.backend.pid);
  assert.deepEqual([shell.events('removed'), window.logged], [[{ type: 'removed', id }], []]);
}

describeSessions("Today's window on the released keeper", () => {
  it('lists, attaches, types into and ends a session that was running', async () => {
    const before = await oldWindow({ script: release().keeperScript });
    const shell = await promptInOld(before, { name: 'build' });
    await shell.run('echo earlier $((6 * 7))', 'earlier 42');
    before.backend.disconnect();
    const window = await openWindow();
    assert.equal(window.backend.pid, before.backend.pid);
    await window.backend.rollCall();
    await listAttachTypeEnd(window, shell);
  });

  it('fills in the newer state, and never vouches that a shell is idle', async () => {
    const window = await onOldKeeper();
    const shell = await window.prompt({ icon: 'globe', color: 'terminal.ansiGreen' });
    await shell.has({ status: 'idle', isAtPrompt: true, icon: 'globe', currentDirectory: shell.state.directory });
    assert.equal((await window.backend.inspect(shell.id)).status, 'unknown');
    await shell.job();
    await shell.has({ status: 'busy', isAtPrompt: false, color: 'terminal.ansiGreen' });
    assert.equal((await window.backend.inspect(shell.id)).status, 'busy');
    await assert.rejects(window.backend.restart(shell.id, false), /older version .* cannot restart/);
  });

  it('hands out a bell, a failure and an exit as notices, once', async () => {
    const window = await onOldKeeper();
    writeFileSync(inHome('.bashrc'), "PS1='ready> '");
    const shell = await window.prompt({ integration: true, args: [] });
    const next = async (line: string) => {
      await shell.write(`${line}\r`);
      await shell.has({ hasNotices: true });
      return window.backend.takeNotices(shell.id);
    };
    assert.deepEqual(await next("printf '\\a'"), [{ kind: 'bell' }]);
    assert.deepEqual(await next('(exit 2)'), [{ kind: 'result', line: '(exit 2)', status: 2, durationMs: 0 }]);
    assert.deepEqual(await next('exit 3'), [{ kind: 'exit', exitCode: 3 }]);
    assert.deepEqual([await window.backend.takeNotices(shell.id), shell.state.hasUnseenResult], [[], true]);
    await window.backend.markSeen(shell.id);
    assert.deepEqual([shell.state.hasNotices, shell.state.hasUnseenResult], [false, false]);
  });

  it('reads and searches the history', async () => {
    const window = await onOldKeeper();
    const { backend } = window;
    const shell = await window.open(script("printf 'one\\nTwo\\n\\nthree two\\n'"));
    await shell.exit();
    assert.equal((await backend.transcript(shell.id, 1)).text.trimEnd(), 'Two\n\nthree two');
    assert.deepEqual(await backend.lastLines(shell.id, 2), ['Two', 'three two']);
    const { total, matches } = await backend.search(shell.id, 'two', 1);
    assert.deepEqual([total, matches.map(({ line, column }) => [line, column])], [2, [[3, 6]]]);
  });

  for (const hasIntegration of [true, false]) {
    it(`runs a first command once, ${hasIntegration ? 'with' : 'without'} integration, and adopts by name`, async () => {
      writeFileSync(inHome('.bashrc'), "sleep 0.7; PS1='ready> '; alias note='echo ran >>log'");
      const window = await onOldKeeper();
      const command = { line: 'note', submit: true };
      const options = { name: 'web', adopt: true, command, args: [], integration: hasIntegration, hasIntegration };
      const shell = await window.open(options);
      assert.equal((await window.open(options)).id, shell.id);
      await until(() => existsSync(inHome('log')), 'the command to run');
      await shell.run('echo $((6 * 7))', '42');
      assert.equal(readFileSync(inHome('log'), 'utf8'), 'ran\n');
    });
  }

  it('rejoins with its tab after a dropped connection', async () => {
    const window = await onOldKeeper();
    const shell = await window.prompt();
    const tab = await shell.attach();
    await dropConnection(window.backend);
    await window.backend.input(shell.id, tab.token, 'echo $((6 * 7))\r');
    await until(() => /^42$/m.test(tab.text), 'the answer');
    assert.deepEqual(shell.events('removed'), []);
  });

  it("neither configures nor ends other windows' sessions", async () => {
    const [window, sharing, other] = [await onOldKeeper(), await oldWindow(), await oldWindow(OTHER)];
    const [own, shared] = [await window.prompt(), await promptInOld(sharing)];
    const unseen = await promptInOld(other, { folder: 'gamma' });
    await own.attach();
    await window.shell(shared).has({ tab: (await shared.attach()).token });
    assert.deepEqual([window.backend.mayConfigure(own.id), window.backend.mayConfigure(shared.id)], [true, false]);
    await window.backend.shutDown();
    await untilGone(own.pid);
    for (const shell of [shared, unseen]) await shell.run('echo $((6 * 7))', '42');
  });
});

describeSessions("The released window on today's keeper", () => {
  it('lists, attaches, types into and ends a session that was running', async () => {
    const before = await openWindow();
    const shell = await before.prompt({ name: 'build' });
    await shell.run('echo earlier $((6 * 7))', 'earlier 42');
    before.backend.disconnect();
    await listAttachTypeEnd(await oldWindow(), shell);
  });

  it('starts a session, and learns of its commands, its bell and its failures', async () => {
    const window = await oldWindow();
    writeFileSync(inHome('.bashrc'), "PS1='ready> '");
    const shell = await promptInOld(window, { integration: true, args: [] });
    const notices = () => window.events.flatMap((event: any) => event.notice ?? []);
    await shell.write("printf '\\a'\r");
    await until(() => notices().length === 1, 'the bell');
    await shell.write('(exit 2)\r');
    await until(() => notices().length === 2, 'two notices', notices);
    assert.deepEqual(notices(), [{ kind: 'bell' }, { kind: 'failure', command: '(exit 2)', status: 2 }]);

    await until(async () => (await window.backend.runningCommand(shell.id)) === undefined, 'no command');
    await shell.job(':', { suffix: '&' });
    await until(async () => /sleep/.test(await window.backend.runningCommand(shell.id)), 'the job to be named');
  });

  it("answers a roll call, and cannot end another window's sessions by turning the extension off", async () => {
    const [old, other] = [await oldWindow(), await openWindow(OTHER)];
    const [own, foreign] = [await promptInOld(old), await other.prompt({ folder: 'gamma' })];
    const { token } = await own.attach();
    const sharing = await openWindow();
    await sharing.backend.rollCall();
    assert.equal(sharing.shell(own).state.tab, token);
    await old.backend.shutDown();
    await untilGone(own.pid);
    await foreign.run('echo $((6 * 7))', '42');
  });
});

describeSessions('A shallow clone', () => {
  it('is told why the release cannot be built, and what to do', () => {
    execFileSync('git', ['clone', '--quiet', '--bare', '--depth=1', pathToFileURL('.').href, inHome('clone')]);
    assert.throws(() => requireReleasedCommit(inHome('clone')), /0b50fdb.*git fetch --unshallow/);
  });
});

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { DEFAULT_SCREEN_OPTIONS } from '../../../src/core/screen/options';
import { addressOf } from '../../../src/keeper/protocol/address';
import { Tab } from '../../support/emulator';
import { connectorFor, defaultStorage, openWindow, windowInfo } from '../../support/keepers';
import {
  describeSessions,
  GATE,
  inHome,
  onCleanUp,
  openGate,
  requestFor,
  script,
  until,
  untilGone,
} from '../../support/sessions';

const SECOND = { workspace: 'second', folders: ['alpha'] };

describeSessions('A window that reloads', () => {
  it('finds the same shells, names, placements and screens, with the output made meanwhile', async () => {
    const before = await openWindow();
    const shell = await before.prompt({ name: 'build' });
    const other = await before.prompt({ folder: 'beta' });
    await shell.attach();
    await before.backend.place(shell.id, { column: 2, label: 'build' });
    await shell.run(`printf '\\033[1;31mbefore\\033[m\\n'; ${GATE}; echo $((6 * 7)); touch printed`, 'before\x1b');
    const replay = await before.backend.replay(other.id);
    before.backend.disconnect();
    openGate();
    await until(() => existsSync(inHome('printed')), 'the shell to go on');

    const after = await openWindow({ folders: ['gamma', 'beta', 'alpha'] });
    assert.deepEqual(
      after.backend.list().map(({ id, pid, name, folder, tab, placement }) => [id, pid, name, folder, tab, placement]),
      [
        [shell.id, shell.pid, 'build', 'alpha', undefined, { column: 2, label: 'build' }],
        [other.id, other.pid, undefined, 'beta', undefined, undefined],
      ],
    );
    assert.equal(await after.backend.replay(other.id), replay);
    const tab = await after.shell(shell).attach();
    await until(
      () => /^before\n42\nready> $/m.test(tab.text),
      'the screen',
      () => tab.text,
    );
    assert.deepEqual(new Tab(80, 24).write(await after.backend.replay(shell.id)).state.normal, tab.state.normal);
    assert.deepEqual(shell.events('removed'), []);
  });

  it("has a kept shell reach its own ssh-agent and its own editor's socket", async () => {
    const socketsOf = async (name: string) => {
      const sockets = { SSH_AUTH_SOCK: inHome(`${name}.agent`), VSCODE_IPC_HOOK_CLI: inHome(`${name}.cli`) };
      const agent = spawn('ssh-agent', ['-D', '-a', sockets.SSH_AUTH_SOCK], { stdio: 'ignore' });
      const editor = createServer((socket) => socket.end(`${name} editor\n`)).listen(sockets.VSCODE_IPC_HOOK_CLI);
      const stop = () => agent.kill() && editor.close();
      onCleanUp(stop);
      await until(() => Object.values(sockets).every(existsSync), 'the sockets');
      return { sockets, stop: () => stop() && once(agent, 'exit') };
    };
    const askEditor = `'${process.execPath}' -e 'net.connect(process.env.VSCODE_IPC_HOOK_CLI).pipe(process.stdout)'`;
    // ssh-add's status is 1 for an agent with no keys, and 2 for no agent.
    const askBoth = `ssh-add -l >/dev/null; echo -n "$? "; ${askEditor}`;
    const answers = /(\d \w+) editor/;

    const old = await socketsOf('old');
    const before = await openWindow({ sockets: old.sockets });
    const shell = await before.prompt({ env: old.sockets });
    assert.equal(await shell.run(askBoth, answers), '1 old');
    before.backend.disconnect();
    await old.stop();

    const after = await openWindow({ sockets: (await socketsOf('new')).sockets });
    assert.equal(await after.shell(shell).run(askBoth, answers), '1 new');
    await openWindow({ ...SECOND, sockets: (await socketsOf('third')).sockets });
    await after.shell(shell).attach();
    assert.equal(await after.shell(shell).run(askBoth, answers), '1 new');

    await after.backend.close(shell.id, 0);
    assert.ok(!readdirSync(addressOf(defaultStorage()).directory).some((name) => name.startsWith('to-')));
  });

  it("leaves alone a socket that the user's settings chose", async () => {
    const window = await openWindow({ sockets: { SSH_AUTH_SOCK: inHome('window') } });
    const shell = await window.open(script('printf %s "$SSH_AUTH_SOCK"', { env: { SSH_AUTH_SOCK: inHome('own') } }));
    await shell.exit();
    assert.equal(shell.output, inHome('own'));
  });
});

describeSessions('Two windows', () => {
  it('that share a folder share its sessions and its limit', async () => {
    const [first, second] = [await openWindow(), await openWindow(SECOND)];
    const opens = [first, second, first, second, first, second].map((window) => window.open({ limit: 3 }));
    const results = await Promise.allSettled(opens);
    const refusals = results.flatMap((result) => (result.status === 'rejected' ? [result.reason.code] : []));
    assert.deepEqual(refusals, Array(3).fill('TOO_MANY_TERMINALS'));
    await until(() => [first, second].every(({ backend }) => backend.list().length === 3), 'both to list all three');
  });

  it('that start one name at once get one session, whose command runs once', async () => {
    const windows = [await openWindow(), await openWindow(SECOND)];
    const options = { name: 'web', adopt: true, limit: 1, command: { line: 'echo ran >>log', submit: true } };
    const [first, second] = await Promise.all(windows.map((window) => window.open(options)));
    assert.equal(first.id, second.id);
    await until(() => existsSync(inHome('log')), 'the command to run');
    await second.run('echo "runs: $(wc -l <log)."', /runs: +1\./);
    assert.deepEqual([windows[0].backend.list().length, windows[1].backend.list().length], [1, 1]);
  });

  it('leave the screen options to the one that has, or last had, the tab', async () => {
    const [first, second] = [await openWindow(), await openWindow()];
    const shell = await first.prompt();
    await shell.run("seq -f 'line %g.' 1000", /line 1000\.[^]*ready> /);
    const hasHistory = async () => (await first.backend.replay(shell.id)).includes('line 100.');
    const small = { ...DEFAULT_SCREEN_OPTIONS, scrollbackLines: 10, scrollbackMaxBytes: 100 };

    const { token } = await shell.attach();
    await second.backend.configure(shell.id, small);
    assert.ok(await hasHistory());
    await first.backend.detach(shell.id, token);
    await second.backend.configure(shell.id, small);
    assert.ok(await hasHistory());
    await second.shell(shell).attach();
    assert.ok(!(await hasHistory()));
  });

  it("end only their own profile's sessions when the extension is turned off", async () => {
    const start = async (profile: string, folder: string) => {
      const window = await openWindow({ profile, workspace: folder, folders: [folder] });
      return { window, shell: await window.prompt({ folder }) };
    };
    const [own, ownClosed] = [await start('work', 'alpha'), await start('work', 'beta')];
    const [foreign, foreignClosed] = [await start('home', 'gamma'), await start('home', 'delta')];
    for (const { window } of [ownClosed, foreignClosed]) window.backend.disconnect();

    // The same folders as the other profile's windows, with the extension off from the start.
    for (const folder of ['gamma', 'delta']) {
      const disabled = await openWindow({ profile: 'work', workspace: folder, folders: [folder], isDisabled: true });
      await disabled.backend.shutDown();
    }
    await own.window.backend.shutDown();
    await untilGone(own.shell.pid, ownClosed.shell.pid);
    await foreign.shell.run('echo $((6 * 7))', '42');
    const returning = await openWindow({ profile: 'home', workspace: 'delta', folders: ['delta'] });
    await returning.shell(foreignClosed.shell).run('echo $((6 * 7))', '42');
  });

  it('take a session from one another, and the loser is told and can do it no harm by leaving', async () => {
    const [first, second] = [await openWindow(), await openWindow(SECOND)];
    const shell = await first.prompt();
    const lost = await shell.attach();
    const taken = await second.shell(shell).attach();
    await shell.has({ tab: taken.token });
    await first.backend.input(shell.id, lost.token, 'echo stray\r');
    first.backend.disconnect();
    await second.backend.input(shell.id, taken.token, 'echo $((6 * 7))\r');
    await until(
      () => /^42$/m.test(taken.text),
      'the answer',
      () => taken.text,
    );
    assert.doesNotMatch(taken.text, /stray/);
    assert.equal(second.shell(shell).state.tab, taken.token);
  });

  it("of different workspaces can neither see nor reach each other's sessions, even by id", async () => {
    const [owner, stranger] = [await openWindow(), await openWindow({ workspace: 'other', folders: ['gamma'] })];
    const shell = await owner.prompt();
    const { token } = await shell.attach();
    const { id } = shell;
    const { backend } = stranger;
    for (const call of [
      () => backend.write(id, 'exit\r'),
      () => backend.resize(id, { columns: 9, rows: 9 }),
      () => backend.signal(id, 'SIGKILL'),
      () => backend.replay(id),
      () => backend.text(id),
      () => backend.inspect(id),
      () => backend.transcript(id, 0),
      () => backend.search(id, 'ready', 10),
      () => backend.lastLines(id, 1),
      () => backend.start(id, { restarts: true, graceMs: 0 }),
      () => backend.rename(id, 'mine'),
      () => backend.clear(id),
      () => backend.attach(id, 'mine', {}),
    ]) {
      await assert.rejects(call, { code: 'NO_TERMINAL' });
    }
    await backend.input(id, token, 'exit\r');
    await backend.place(id, { label: 'mine' });
    await backend.detach(id, token);
    await backend.close(id, 0);

    await shell.run('echo $((6 * 7))', '42');
    await backend.describe(windowInfo({ workspace: 'other', folders: ['gamma'] }));
    assert.deepEqual([shell.state.tab, shell.state.placement], [token, undefined]);
    assert.deepEqual([backend.list(), stranger.events, stranger.outputs.size], [[], [], 0]);
  });

  it("keep a removed folder's sessions in the workspace that had them, and show an added folder's", async () => {
    const before = await openWindow();
    const shell = await before.prompt({ folder: 'beta' });
    await before.backend.describe(windowInfo({ folders: ['alpha'] }));
    await shell.run('echo $((6 * 7))', '42');
    before.backend.disconnect();
    assert.equal((await openWindow({ folders: ['alpha'] })).backend.stateOf(shell.id)?.pid, shell.pid);

    const second = await openWindow(SECOND);
    assert.deepEqual(second.backend.list(), []);
    await second.backend.describe(windowInfo({ ...SECOND, folders: ['alpha', 'beta'] }));
    assert.equal(second.backend.stateOf(shell.id)?.pid, shell.pid);
  });

  it('end up on one keeper when the second only watches for it', async () => {
    // Several, since the first to connect may do so before the keeper has finished starting.
    const watchers = Array.from({ length: 10 }, () => connectorFor(SECOND));
    for (const watcher of watchers) watcher.watch();
    const { id } = await (await openWindow()).backend.open(requestFor());
    await until(() => watchers.every(({ client }) => client?.stateOf(id)), 'the watching windows to see the session');
  });
});

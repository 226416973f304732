import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { KeeperSilent } from '../../../src/keeper/client/errors';
import { connectorFor, dropConnection, openWindow } from '../../support/keepers';
import { signalProcess } from '../../support/process-table';
import { describeSessions, GATE, inHome, openGate, requestFor, script, until, untilGone } from '../../support/sessions';

/** The user interface of a remote window, whose network can be cut. */
function renderer() {
  let connected = Promise.resolve();
  const network = {
    pingRenderer: () => connected,
    cut: () => void (connected = new Promise((resolve) => (network.restore = resolve))),
    restore: (): void => undefined,
  };
  return network;
}

describeSessions('A window whose connection drops', () => {
  it('rejoins with nothing reported lost, and its tab and its listeners work on', async () => {
    const window = await openWindow();
    const shell = await window.prompt();
    const tab = await shell.attach();
    window.events.length = 0;
    await dropConnection(window.backend);

    await window.backend.input(shell.id, tab.token, 'echo $((6 * 7))\r');
    await until(
      () => /^42$/m.test(tab.text),
      'the answer',
      () => tab.text,
    );
    await shell.sees('42');
    assert.deepEqual([shell.events('removed'), shell.events('exited')], [[], []]);
    assert.ok(shell.events('changed').every(({ state }) => state.tab === tab.token));
  });
});

describeSessions('A roll call', () => {
  it('leaves its tabs with a window that someone is at', async () => {
    const first = await openWindow({ pingRenderer: renderer().pingRenderer });
    const shell = await first.prompt();
    const { token } = await shell.attach();
    const second = await openWindow();
    await second.backend.rollCall();
    assert.equal(second.shell(shell).state.tab, token);
  });

  it('frees the tabs of a window that nobody is at, which catches up if it returns', async () => {
    const network = renderer();
    const away = await openWindow({ pingRenderer: network.pingRenderer });
    const [taken, left, ended, exited] = await Promise.all([1, 2, 3, 4].map(() => away.prompt()));
    const [, leftTab] = [await taken.attach(), await left.attach()];
    await away.backend.place(taken.id, { label: 'bash' });
    network.cut();

    const present = await openWindow();
    await present.backend.rollCall();
    const { tab, placement } = present.shell(taken).state;
    assert.deepEqual([tab, placement, away.backend.isOutOfTouch], [undefined, { label: 'bash' }, true]);
    const { token } = await present.shell(taken).attach();
    await present.shell(left).run('echo $((6 * 7))', '42');
    await present.backend.close(ended.id, 0);
    await present.backend.write(exited.id, 'exit 3\r');
    await present.shell(exited).exit();

    network.restore();
    assert.deepEqual(await exited.exit(), { exitCode: 3 });
    assert.deepEqual([taken.state.tab, left.state.tab], [token, leftTab.token]);
    assert.deepEqual(ended.events('removed'), [{ type: 'removed', id: ended.id }]);
    await until(() => /^42$/m.test(leftTab.text), 'the tab to be repainted');
  });

  it('lets the keep-alive time start although the old extension host lives on, and saves its notices', async () => {
    const network = renderer();
    const away = await openWindow({ keepAliveMs: 100, pingRenderer: network.pingRenderer });
    const shell = await away.open(script(`${GATE}; printf '\\a'; sleep 600`));
    network.cut();
    openGate();
    await shell.has({ hasNotices: true });
    void away.backend.takeNotices(shell.id);

    const present = await openWindow({ keepAliveMs: 100 });
    await present.backend.rollCall();
    assert.deepEqual(await present.backend.takeNotices(shell.id), [{ kind: 'bell' }]);
    present.backend.disconnect();
    await untilGone(shell.pid, present.backend.pid);
  });
});

describeSessions('A keeper that is stopped', () => {
  it('is given up on, by a joined window and by a new one, and used again when it continues', async () => {
    const silences: string[] = [];
    const window = await openWindow({ handleSilence: () => silences.push('joined') });
    const newcomer = connectorFor({ handleSilence: () => silences.push('new') });
    const shell = await window.prompt();
    const { token } = await shell.attach();
    const { backend } = window;
    signalProcess(backend.pid, 'SIGSTOP');

    await Promise.all([
      assert.rejects(backend.open(requestFor()), KeeperSilent),
      assert.rejects(backend.replay(shell.id), KeeperSilent),
      assert.rejects(newcomer.demand(), KeeperSilent),
    ]);
    // From here on nothing waits, so nothing is reported twice.
    await assert.rejects(backend.write(shell.id, 'touch refused\r'), KeeperSilent);
    await assert.rejects(newcomer.demand(), KeeperSilent);
    await backend.input(shell.id, token, 'echo $((6 * 7))\r');
    assert.deepEqual(silences.sort(), ['joined', 'new']);
    assert.deepEqual([backend.isOutOfTouch, newcomer.isKeeperUnreachable, shell.events('removed')], [true, true, []]);

    signalProcess(backend.pid, 'SIGCONT');
    await shell.sees('42');
    await until(() => newcomer.client?.stateOf(shell.id), 'the new window to join');
    assert.deepEqual([backend.list().length, existsSync(inHome('refused'))], [1, false]);
    assert.deepEqual([backend.isOutOfTouch, newcomer.isKeeperUnreachable], [false, false]);
    await window.prompt();
  });
});

import assert from 'node:assert/strict';
import { signalProcess } from '../support/process-table';
import { startProxy } from '../support/proxy';
import { waitFor } from '../support/until';
import { execute, launchWithPrompt, newSession, sessions, until } from '../support/workbench';

/** Stands in for the Python Environments extension, whose answer a launch waits for. */
const PYTHON = {
  'extensions/ms-python.vscode-python-envs-1.0.0/package.json': JSON.stringify({
    publisher: 'ms-python',
    name: 'vscode-python-envs',
    version: '1.0.0',
    engines: { vscode: '^1.96.0' },
    main: 'main.js',
    activationEvents: ['*'],
    extensionKind: ['workspace'],
  }),
  'extensions/ms-python.vscode-python-envs-1.0.0/main.js':
    'exports.activate = () => ({ getEnvironment: async () => globalThis.answerForPython?.() });',
};

// The tests share one editor, and the last one closes its window.
describe('a window with a keeper', function () {
  this.timeout(240_000);
  let editor;
  let proxy;
  before(async () => {
    editor = await launchWithPrompt({ machineSettings: { 'operatorTerminal.keepAliveMinutes': 5 }, files: PYTHON });
  });
  after(async () => {
    await editor?.dispose();
    proxy?.dispose();
  });
  afterEach(async () => {
    if (editor.page.isClosed()) return;
    await editor.updateSettings({ 'operatorTerminal.enabled': undefined, 'operatorTerminal.keepAliveMinutes': 5 });
    await editor.inHost((_, api) => Promise.all(api.list().map(({ id }) => api.close(id))));
    await until(() => ourTabs(editor), []);
    await execute(editor, 'notifications.clearAll');
  });
  const keepers = () => editor.processes().filter(({ command }) => command.includes('keeper.js'));
  const isRunning = (pid) => editor.processes().some((process) => process.pid === pid);
  const parentOf = (pid) => editor.processes().find((process) => process.pid === pid).parent;
  /** Leaves out the built-in terminal that the editor starts when a window loads with its panel open. */
  const ourTabs = (window) =>
    window.inHost((vscode) => vscode.window.terminals.filter((tab) => tab.creationOptions.pty).map((tab) => tab.name));
  const worksInTab = async (word) => {
    await editor.run(`echo "${word} $((1+1))"`);
    await editor.waitForText(`${word} 2`);
  };

  it('prepares a session while another is still being prepared', async () => {
    const order = await editor.inHost(async (vscode, api) => {
      await vscode.extensions.getExtension('ms-python.vscode-python-envs').activate();
      const order = [];
      let release;
      const released = new Promise((resolve) => (release = resolve));
      // The first launch gets its answer only once the second has asked.
      globalThis.answerForPython = () => (order.push('asked') === 1 ? released : release());
      await Promise.all([1, 2].map(() => api.open().then(() => order.push('opened'))));
      delete globalThis.answerForPython;
      return order;
    });
    assert.deepEqual(order, ['asked', 'asked', 'opened', 'opened']);
  });

  it('rejoins after a dropped connection, reports no exit, and its tab works on', async () => {
    const { id } = await newSession(editor);
    await editor.inHost(async (_, api, id) => {
      globalThis.exits = [];
      api.onDidExit((exit) => globalThis.exits.push(exit));
      // The keeper's socket is the one that this call is written to.
      const { prototype } = require('node:net').Socket;
      const { write } = prototype;
      prototype.write = function (data, ...rest) {
        if (!String(data).includes('"method":"replay"')) return write.call(this, data, ...rest);
        prototype.write = write;
        return write.call(this.destroy(), data, ...rest);
      };
      await api.replay(id);
      if (prototype.write !== write) throw new Error('The connection was not dropped');
    }, id);
    await worksInTab('rejoined');
    assert.deepEqual(await editor.inHost(() => globalThis.exits), []);
    assert.deepEqual([(await sessions(editor))[0].attached, await editor.notifications()], [true, []]);
  });

  it('is told when the keeper is stopped, starts sessions in memory, and uses it again when it continues', async () => {
    const kept = await newSession(editor);
    const keeper = parentOf(kept.pid);
    signalProcess(keeper, 'SIGSTOP');
    try {
      const inMemory = await editor.inHost((_, api) => api.open());
      await editor.waitForNotification(/keeper does not answer, so new sessions run in memory/);
      assert.equal(parentOf(inMemory.pid), await editor.extensionHostPid());
      await editor.screenshot('keeper-stopped');
    } finally {
      signalProcess(keeper, 'SIGCONT');
    }
    await worksInTab('continued');
    const next = await editor.inHost((_, api) => api.open());
    assert.deepEqual([parentOf(next.pid), (await sessions(editor)).length], [keeper, 3]);
  });

  it('ends its kept sessions, and with them the keeper, when the extension is turned off', async () => {
    const { pid } = await newSession(editor);
    await editor.updateSettings({ 'operatorTerminal.enabled': false });
    await waitFor(() => !isRunning(pid) && keepers().length === 0, 'the shell and the keeper to go');
    await until(() => ourTabs(editor), []);
  });

  it('keeps its tabs when a second window opens on the same folder', async () => {
    await newSession(editor);
    const other = await editor.openWindow();
    try {
      await until(async () => (await sessions(other)).map(({ attached }) => attached), [true]);
      // A window that failed the roll call would have let go of its tabs by then.
      const deadline = performance.now() + 6000;
      await waitFor(() => performance.now() > deadline, 'the time that a roll call allows');
      assert.deepEqual([(await sessions(other))[0].attached, await ourTabs(other)], [true, []]);
    } finally {
      await other.close();
    }
    await editor.page.bringToFront();
    await worksInTab('still here');
  });

  it('gets its tabs back after a network cut and a reload, and the old extension host keeps nothing alive', async () => {
    proxy = await startProxy(editor.server.origin);
    const url = editor.page.url().replace(editor.server.origin, proxy.origin);
    await editor.page.goto(url);
    await editor.ready();
    const { pid } = await newSession(editor);
    await worksInTab('before');
    const oldHost = await editor.extensionHostPid();

    proxy.cut();
    await editor.page.goto('about:blank');
    proxy.restore();
    await editor.page.goto(url);
    await editor.ready();
    await until(() => ourTabs(editor), ['bash']);
    // The editor may not have saved that its panel was open.
    await editor.inHost((vscode) => vscode.window.terminals.find((tab) => tab.creationOptions.pty).show());
    await editor.waitForText('before 2');
    await worksInTab('after');
    await editor.screenshot('keeper-after-network-cut');
    assert.deepEqual(
      (await sessions(editor)).map((session) => [session.pid, session.attached]),
      [[pid, true]],
    );

    await editor.updateSettings({ 'operatorTerminal.keepAliveMinutes': 0.01 });
    await editor.close();
    await waitFor(() => !isRunning(pid) && keepers().length === 0, 'the keep-alive time to end the session');
    assert.ok(isRunning(oldHost));
  });
});

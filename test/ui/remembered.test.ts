import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EXTENSION_ID } from '../support/editor';
import { signalProcess } from '../support/process-table';
import { waitFor } from '../support/until';
import { execute, launchWithPrompt, PROMPT, sessions, until, viewRows, write } from '../support/workbench';

describe('sessions that end without their user', () => {
  let editor;
  const declared = [{ name: 'api', command: 'echo x >> ~/runs; sleep 600' }];
  const files = {
    'alpha/web/index.html': '',
    'alpha/.vscode/settings.json': JSON.stringify({ 'operatorTerminal.sessions': declared }),
  };
  before(async () => {
    editor = await launchWithPrompt({ files });
    await execute(editor, 'operatorTerminal.sessions.focus');
  });
  after(() => editor?.dispose());

  const directory = () => join(editor.sandbox.userDataDir, 'User/globalStorage', EXTENSION_ID, 'remembered');
  const stored = () =>
    readdirSync(directory())
      .filter((file) => file.endsWith('.json'))
      .map((file) => readFileSync(join(directory(), file), 'utf8'))
      .join();
  const runs = () => readFileSync(join(editor.sandbox.home, 'runs'), 'utf8');
  const stoppedRows = async () => (await viewRows(editor)).filter((row) => row.includes(' stopped'));
  const open = (options) => editor.inHost((_, api, options) => api.open(options), options);
  const endAll = () => editor.inHost((_, api) => Promise.all(api.list().map(({ id }) => api.close(id))));
  const watched = () => readFileSync(join(editor.sandbox.home, 'watched'), 'utf8');
  const waitForOfferedLine = async () => {
    const again = await waitFor(async () => (await sessions(editor)).find(({ name }) => name === 'bash'), 'the shell');
    await editor.inHost((_, api, id) => api.show(id), again.id);
    await editor.waitForText(`${PROMPT}echo from-$((6 * 7)) >> ~/watched; sleep 601`);
    assert.deepEqual([again.directory, watched()], [join(editor.folder(), 'web'), 'from-42\n']);
  };

  it('come back as stopped rows after a killed extension host, and start again as they were', async () => {
    await execute(editor, 'operatorTerminal.startAll');
    await until(async () => (await sessions(editor)).length, 1);
    const watcher = await open({ env: { TOKEN: 'from-environment' } });
    await editor.inHost(
      (_, api, id) => api.write(id, 'cd web\recho from-$((6 * 7)) >> ~/watched; sleep 601\r'),
      watcher.id,
    );
    const [{ id: declaredId }] = await sessions(editor);
    await execute(editor, 'operatorTerminal.rename', declaredId);
    await editor.page.locator('.quick-input-box input:visible').fill('renamed');
    await editor.press('Enter');
    await until(async () => (await sessions(editor))[0].name, 'renamed');
    await open({ name: 'login', command: ' sleep 602 # secret' });
    await open({});
    const ended = await open({ name: 'ended' });
    await until(async () => (await sessions(editor)).filter(({ busy }) => busy).length, 3);
    await waitFor(() => /sleep 601/.test(stored()) && /sleep 600/.test(stored()), 'the records', { explain: stored });
    await editor.inHost((_, api, id) => api.close(id), ended.id);
    assert.doesNotMatch(stored(), /secret|from-environment|from-42|"ended"/);
    writeFileSync(join(directory(), 'damaged.json'), '{"version":');
    const record = JSON.parse(readFileSync(join(directory(), `${watcher.id}.json`), 'utf8'));
    writeFileSync(join(directory(), 'old.json'), JSON.stringify({ ...record, savedAt: Date.now() - 31 * 86_400_000 }));

    await editor.killExtensionHost();
    await editor.waitForNotification(
      /^2 terminal sessions ended when the window was closed or reloaded\. Start Again starts: api, echo from-.*sleep 601\.$/,
    );
    await until(stoppedRows, /^api stopped[^,]*,web: echo from-[^,]* stopped,login stopped$/);
    await editor.screenshot('remembered');
    await editor.clickButton('Start Again');
    await until(runs, 'x\nx\n');
    await until(
      async () => (await sessions(editor)).map(({ name, attached }) => [name, attached]),
      [
        ['api', false],
        ['bash', true],
      ],
    );
    await waitForOfferedLine();
    await editor.screenshot('remembered-started');
    await until(stoppedRows, ['login stopped']);
    assert.equal(readFileSync(join(directory(), 'damaged.json'), 'utf8'), '{"version":');
    assert.equal(existsSync(join(directory(), 'old.json')), false);
  });

  it('keep a line that waits at the prompt over a reload, offer to be kept alive, and can be dismissed', async () => {
    await editor.reload();
    await editor.waitForNotification(/^2 terminal sessions ended when the window/);
    await editor.clickButton('Keep Alive Next Time');
    await editor.waitForNotification(/outlive their window for 60 minutes/);
    await execute(editor, 'operatorTerminal.sessions.focus');
    const row = editor.page.getByRole('treeitem', { name: /^login stopped/ });
    await row.hover();
    await row.getByRole('button', { name: /^Dismiss/ }).click();
    await until(stored, /^(?!.*login)/);
    await editor.clickButton('Start Again');
    await waitForOfferedLine();
    await editor.run('');
    await until(watched, 'from-42\nfrom-42\n');
    await endAll();
  });

  it('start again only if they were running or waiting, and say nothing if none was', async () => {
    const entries = [
      { name: 'reset', command: 'echo reset >> ~/again' },
      { name: 'worker', command: 'echo worker >> ~/again; sleep 600' },
      { name: 'db', command: 'echo db >> ~/again; echo up; sleep 600', ready: { text: 'up' } },
      { name: 'web', command: 'echo web >> ~/again; sleep 600', dependsOn: ['db'] },
    ];
    const again = () => readFileSync(join(editor.sandbox.home, 'again'), 'utf8').trim().split('\n');
    const states = async () => (await sessions(editor)).map(({ runState }) => runState);
    await editor.updateSettings({ 'operatorTerminal.keepAliveMinutes': undefined });
    await editor.updateSettings({ 'operatorTerminal.sessions': entries }, 'alpha');
    await execute(editor, 'operatorTerminal.startAll');
    await until(() => again().length, 4);
    await execute(editor, 'operatorTerminal.stop', (await sessions(editor))[1].id);
    await until(states, ['finished', 'stopped', 'running', 'running']);
    await editor.reload();
    await editor.waitForNotification(/ Start Again starts: db, web\.$/);
    await editor.clickButton('Start Again');
    await until(() => again().slice(4), ['db', 'web']);

    await execute(editor, 'operatorTerminal.stopAll');
    await until(states, ['stopped', 'stopped']);
    await editor.reload();
    await execute(editor, 'operatorTerminal.sessions.focus');
    await until(stoppedRows, /^reset stopped/);
    assert.deepEqual(await editor.notifications(), []);
    await editor.updateSettings({ 'operatorTerminal.sessions': declared }, 'alpha');
    await execute(editor, 'operatorTerminal.sessions.focus');
    for (const name of entries.map(({ name }) => name)) {
      const { id } = await open({ name });
      await editor.inHost((_, api, id) => api.close(id), id);
    }
    await until(stoppedRows, /^api stopped[^,]*$/);
  });

  it('are not written again for short commands', async () => {
    const { id } = await open({ name: 'busy' });
    const writtenAt = () => statSync(join(directory(), `${id}.json`)).mtimeMs;
    const before = writtenAt();
    for (const round of [1, 2, 3]) {
      await write(editor, id, `sleep 0.3; echo done-$((${round}))\r`);
      await until(() => editor.inHost((_, api, id) => api.replay(id), id), new RegExp(`done-${round}`));
    }
    assert.equal(writtenAt(), before);
    await endAll();
  });

  it('are told of when the keeper dies, and when their keep-alive time ran out', async () => {
    await editor.updateSettings({ 'operatorTerminal.keepAliveMinutes': 0.01 });
    await execute(editor, 'notifications.clearAll');
    const keepers = () => editor.processes().filter(({ command }) => command.includes('keeper.js'));
    const openBusy = async (name) => {
      await open({ name, command: 'sleep 603' });
      await until(stored, new RegExp(`"${name}"[^}]*sleep 603`));
    };
    for (const name of ['one', 'two']) await openBusy(name);
    signalProcess(keepers()[0].pid, 'SIGKILL');
    await editor.waitForNotification(/^2 terminal sessions ended when the keeper process stopped\./);

    await openBusy('three');
    await editor.close();
    await waitFor(() => keepers().length === 0, 'the keep-alive time to run out');
    await editor.reopen();
    await editor.waitForNotification(/^1 terminal session ended when the keep-alive time .* ran out\./);
    await execute(editor, 'operatorTerminal.sessions.focus');
    await until(stoppedRows, /^api stopped[^,]*,one stopped,two stopped,three stopped$/);
  });

  it('are erased, and no more are stored, when rememberSessions is turned off', async () => {
    await open({ name: 'before' });
    assert.match(stored(), /before/);
    await editor.updateSettings({ 'operatorTerminal.rememberSessions': false });
    await open({ name: 'after' });
    await until(stoppedRows, /^api stopped[^,]*$/);
    assert.deepEqual(existsSync(directory()) && readdirSync(directory()), []);
  });
});

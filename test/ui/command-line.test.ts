import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { clickRowButton, openSessionsView } from '../support/sessions-view';
import { waitFor } from '../support/until';
import { execute, newSession, sessions, until, useEditor, viewRows } from '../support/workbench';

describe('Install Command Line', () => {
  let editor;
  useEditor({}, (started) => (editor = started));
  const launcher = () => join(editor.sandbox.home, '.local/bin/operator-terminal');
  const options = () => ({ env: editor.sandbox.env, encoding: 'utf8' }) as const;
  const tmux = (...args) => execFileSync('tmux', ['-S', join(editor.sandbox.root, 'tmux'), ...args], options());

  it('gives an `up` whose sessions a window shows and acts on, with default settings', async () => {
    await execute(editor, 'operatorTerminal.installCommandLine');
    await editor.waitForNotification('is installed as');
    const entries = [
      { name: 'db', command: 'echo "db $((6 * 7))"; sleep 600', ready: { text: 'db 42' } },
      { name: 'api', command: 'echo up; sleep 600', ready: { text: 'up' }, dependsOn: ['db'] },
    ];
    await editor.updateSettings({ 'operatorTerminal.sessions': entries }, 'alpha');
    await openSessionsView(editor);
    const verb = (name) => spawnSync(launcher(), [name], { ...options(), cwd: editor.folder() });
    const states = async () => (await sessions(editor)).map(({ name, runState }) => `${name} ${runState}`).join();

    assert.equal(verb('up').status, 0);
    await until(states, 'db running,api running');
    await editor.reload();
    await until(states, 'db running,api running');
    await editor.inHost((_, api) => api.show(api.list()[0].id));
    await editor.waitForText('db 42');
    await editor.screenshot('up-in-a-window');
    assert.doesNotMatch(String(await viewRows(editor)), /changed/);
    await clickRowButton(editor, /^api/, /^Stop/);
    await until(() => verb('list').stdout, /api +stopped/);
    await execute(editor, 'operatorTerminal.startAll');
    await until(() => verb('list').stdout, /db +running.*\n.*api +running/);
    assert.equal(verb('down').status, 0);
    await until(states, '');
    assert.deepEqual(await editor.notifications(), []);

    await execute(editor, 'operatorTerminal.startAll');
    await until(states, 'db running,api running');
    assert.match(verb('up').stderr, /runs this project in its own memory/);
    await editor.updateSettings({ 'operatorTerminal.sessions': undefined }, 'alpha');
  });

  it('offers the keeper, and gives a command that takes a session from its tab', async () => {
    await editor.palette('Install Command Line');
    await editor.waitForNotification(/is installed as .*is not on the editor's PATH.*keepAliveMinutes is 0/);
    await editor.clickButton('Keep New Sessions for a Day');
    const keepAlive = (vscode) => vscode.workspace.getConfiguration('operatorTerminal').get('keepAliveMinutes');
    await until(() => editor.inHost(keepAlive), 1440);

    await newSession(editor);
    await editor.run('echo "in the tab $((6 * 7))"');
    await editor.waitForText('in the tab 42');
    assert.match(
      execFileSync(launcher(), ['list'], { ...options(), env: { HOME: editor.sandbox.home } }),
      /alpha +\(bash\)/,
    );

    tmux('new-session', '-d', `${launcher()} attach; echo "status $?"; sleep 60`);
    await until(() => tmux('capture-pane', '-p'), /in the tab 42/);
    tmux('send-keys', 'echo "outside $((7 * 7))"', 'Enter');
    await until(() => tmux('capture-pane', '-p'), /outside 49/);

    await editor.waitForText('Press Enter to take it back');
    await editor.press('Enter');
    await editor.waitForText('outside 49');
    await until(() => tmux('capture-pane', '-p'), /attached in the editor\]\nstatus 0/);
  });

  it('mends its launcher when a window starts, and leaves another program alone', async () => {
    await execute(editor, 'operatorTerminal.installCommandLine');
    await editor.waitForNotification('is installed as');
    const written = readFileSync(launcher(), 'utf8');
    writeFileSync(launcher(), written.replace(/^node=.*/m, 'node=/old/node'));
    await editor.reload();
    await waitFor(() => readFileSync(launcher(), 'utf8') === written, 'the launcher to be written again');

    writeFileSync(launcher(), 'mine');
    await execute(editor, 'operatorTerminal.installCommandLine');
    await editor.waitForNotification('is another program');
    assert.equal(readFileSync(launcher(), 'utf8'), 'mine');
  });
});

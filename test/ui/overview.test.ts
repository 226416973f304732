import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '../support/until';
import {
  closeTabs,
  execute,
  launchWithPrompt,
  newSession,
  reopen,
  sessions,
  statusItem,
  tabNames,
  until,
  useEditor,
  viewRows,
  write,
} from '../support/workbench';

describe('keeping track of sessions', () => {
  let editor;
  useEditor({ folders: ['alpha', 'beta'] }, (started) => (editor = started));
  before(() => execute(editor, 'operatorTerminal.sessions.focus'));
  const rows = () => viewRows(editor);
  const detached = (name) => editor.inHost((_, api, name) => api.open({ name }), name);
  const click = async (name, button) => {
    const row = editor.page.getByRole('treeitem', { name });
    await row.hover();
    await row.getByRole('button', { name: button }).click();
  };

  it('the view welcomes when empty, and its button asks for the folder', async () => {
    await editor.page.getByRole('button', { name: 'Open Operator Terminal' }).click();
    await editor.pick('beta');
    await until(rows, ['alpha: 0 of 8 live sessions', 'beta: 1 of 8 live sessions', 'bash, attached']);
    await closeTabs(editor);
    await editor.waitForNotification('still running');
  });

  it('the view, the picker and the status bar say what each session is doing', async () => {
    await newSession(editor, 'beta');
    const [server, bell, failed] = [await detached('server'), await detached('bell'), await detached('failed')];
    await write(editor, server.id, 'sleep 999 | cat\r');
    await write(editor, bell.id, "printf '\\a'\r");
    await write(editor, failed.id, 'exit 2\r');
    const facts = [
      'server, detached, new output, sleep 999 | cat',
      'bell, detached, rang the bell, new output',
      'failed, exited (2), new output',
    ];
    await until(rows, ['alpha: 2 of 8 live sessions', ...facts, 'beta: 1 of 8 live sessions', 'bash, attached']);
    await until(() => statusItem(editor).innerText(), /2 detached/);

    await statusItem(editor).click();
    const picks = async () =>
      (await editor.pickItems()).map((item) => `${item.label}, ${item.description.replaceAll(' · ', ', ')}`);
    await until(picks, ['bash, attached', ...facts]);
    await editor.pick('bell');
    await until(rows, /bell, attached,failed/);
    // The new tab takes the focus once it is drawn.
    await editor.waitForText("printf '\\a'");
    await editor.terminal.waitForFocus();

    await execute(editor, 'operatorTerminal.sessions.focus');
    await until(() => editor.page.locator('.monaco-list:focus').count(), 1);
    await editor.press('Home', 'ArrowDown', 'Enter');
    await until(rows, /server, attached, sleep 999/);
    await until(() => statusItem(editor).count(), 0);
  });

  it('a row’s buttons rename and end it, and ending asks while a job runs', async () => {
    const { id } = await detached('old');
    await write(editor, id, 'sleep 999\r');
    await until(rows, /sleep 999/);
    await click(/^old/, /Rename/);
    await editor.page.locator('.quick-input-box input').fill('new');
    await editor.press('Enter');
    await click(/^new/, /End Session/);
    await until(() => editor.page.locator('.monaco-dialog-box').innerText(), /End the session new\?[^]*sleep 999/);
    await editor.clickButton('Cancel');
    assert.equal((await sessions(editor)).length, 1);
    await editor.palette('End All Sessions');
    await editor.clickButton('End');
    await until(rows, []);
  });

  it('a row’s button never acts on the active tab instead, though the click crosses a change of the view', async () => {
    await newSession(editor, 'alpha');
    const [, , leaving] = [await detached('first'), await detached('meant'), await detached('leaving')];
    // A command's first use waits for a round trip, in which the view would catch up.
    await click(/^first/, /End Session/);
    await until(rows, /attached,meant, detached, new output,leaving, detached, new output/);
    const [isHeld, isClicked] = ['held', 'clicked'].map((name) => join(editor.sandbox.root, name));
    const closeAheadOfClick = async (_, api, { id, isHeld, isClicked }) => {
      const fs = require('node:fs');
      // From here the event loop runs the view's timers, if they are due, before it reads the click.
      await new Promise(setImmediate);
      fs.writeFileSync(isHeld, '');
      const [due, end] = [Date.now() + 500, Date.now() + 30_000];
      while (Date.now() < (fs.existsSync(isClicked) ? due : end));
      await api.close(id);
    };
    const closed = editor.inHost(closeAheadOfClick, { id: leaving.id, isHeld, isClicked });
    await waitFor(() => existsSync(isHeld), 'the extension host to be held');
    await click(/^meant/, /End Session/);
    writeFileSync(isClicked, '');
    await closed;
    const names = async () => (await sessions(editor)).map(({ name }) => name);
    await waitFor(async () => (await editor.pickItems()).length > 0 || (await names()).length < 2, 'the click');
    if ((await editor.pickItems()).length > 0) await editor.pick('meant');
    await until(names, ['bash']);
  });

  it('the view keeps up with a title that never rests, and its row takes every click', async () => {
    const { id } = await detached();
    await write(editor, id, `while sleep 0.02; do printf '\\e]2;step %d\\a' $((i+=1)); done\r`);
    const step = async () => Number(String(await rows()).match(/step (\d+)/)?.[1]);
    for (let round = 0; round < 5; round++) {
      const before = await waitFor(step, 'the title in the view');
      await waitFor(async () => (await step()) > before, 'a later title');
      await editor.page.getByRole('treeitem', { name: /^step/ }).click({ position: { x: 50, y: 10 } });
      await until(async () => (await sessions(editor))[0].attached, true);
      await closeTabs(editor);
    }
  });

  it('a profile whose question for a folder is dismissed opens nothing, and says nothing', async () => {
    await editor.palette('Create New Terminal (With Profile)');
    // The editor asks too, and keeps the answer to itself.
    await editor.pick('beta');
    await editor.pick('Operator Terminal');
    await until(async () => (await editor.pickItems()).map(({ label }) => label), ['alpha', 'beta']);
    await editor.press('Escape');
    await until(() => editor.pickItems(), []);
    await newSession(editor, 'alpha');
    assert.deepEqual([(await sessions(editor)).length, await editor.notifications()], [1, []]);
  });

  it('a signal can be picked for the active tab’s job, and its screen cleared', async () => {
    await newSession(editor, 'alpha');
    await editor.run('sleep 999');
    await until(() => tabNames(editor), ['sleep · alpha']);
    await editor.palette('Send Signal…');
    await editor.pick('SIGTERM');
    await editor.waitForText(/Terminated\ntest\$ $/);
    await editor.palette('Clear Screen and History');
    await until(() => editor.terminal.text(), 'test$ ');
  });

  it('a detached session tells once of a thousand bells, a failed command or a failed exit', async () => {
    const cases = [
      ["for i in $(seq 1000); do printf '\\a'; done", /^The detached session job rang the bell/],
      ['false; (exit 4); exit 5', /^The detached session job exited with status 5/],
      ['ls /no-such-file', /^"ls \/no-such-file" failed with status \d in the detached session job/],
    ];
    for (const [command, message] of cases) {
      const { id } = await detached('job');
      await write(editor, id, `${command}\r`);
      await editor.waitForNotification(message);
      await until(() => editor.inHost((_, api, id) => api.replay(id), id), /633;D|exit\r\n/);
      assert.equal((await editor.notifications()).length, 1);
      await editor.clickButton('Show');
      await waitFor(async () => (await sessions(editor)).at(-1).attached, 'the session to be shown');
    }
  });

  it('an attached session does not notify, nor any when the setting is off', async () => {
    await newSession(editor, 'alpha');
    await editor.run("printf '\\a'; exit 1");
    await editor.waitForText('exited with status 1');
    await editor.updateSettings({ 'operatorTerminal.notifyWhenDetached': false });
    await write(editor, (await detached('quiet')).id, "printf '\\a'; exit 1\r");
    await until(rows, /quiet, exited/);
    assert.deepEqual(await editor.notifications(), []);
    await editor.updateSettings({ 'operatorTerminal.notifyWhenDetached': undefined });
  });

  it('a tab shows the program, then its title, and above both the user’s name', async () => {
    const { id } = await newSession(editor, 'alpha');
    const names = () => tabNames(editor);
    await editor.run(`sh -c 'read x; printf "\\033]2;building\\007"; read x'`);
    await until(names, ['sh · alpha']);
    await editor.press('Enter');
    await until(names, ['building · alpha']);
    await editor.press('Enter');
    await until(names, ['bash · alpha']);

    await execute(editor, 'workbench.action.terminal.renameWithArg', { name: 'mine' });
    await until(names, ['mine']);
    await editor.run("printf '\\e]2;theirs\\a'; sleep 999");
    await until(rows, /mine, attached, printf/);
    await reopen(editor, id);
    assert.deepEqual(await names(), ['mine']);

    await editor.palette('Rename Session…');
    await editor.page.locator('.quick-input-box input').fill('');
    await editor.press('Enter');
    await until(names, ['theirs · alpha']);
  });

  it('a title cannot put a link or an icon into a notification, a tab or the picker', async () => {
    const { id } = await detached();
    await write(editor, id, "printf '\\e]2;[x](command:a) $(bug) https://a.b\\a'\r");
    await until(rows, /command:a/);
    await write(editor, id, "printf '\\a'\r");
    await editor.waitForNotification(/command:a/);
    assert.equal(await editor.page.locator('.notification-list-item-message a').count(), 0);
    await editor.palette('Attach Session…');
    await until(async () => (await editor.pickItems())[0].label, /\(bug\)/);
    await editor.pick('command:a');
    await until(() => editor.page.locator('.single-terminal-tab:visible').first().innerText(), /\(bug\)/);
  });

  it('the log has the lifecycle, and no file has the output', async () => {
    const { id } = await newSession(editor, 'alpha');
    await editor.run("printf 'top%s\\e]2;top%s\\a\\n' secret secret");
    await editor.waitForText('topsecret');
    await closeTabs(editor);
    const filesWith = (text) =>
      execFileSync('sh', ['-c', 'grep -rlF "$0" "$1" || true', text, editor.sandbox.root]).toString();
    await until(() => filesWith(`Session ${id} detached`), /Operator Terminal\.log/);
    assert.equal(filesWith('topsecret'), '');
  });

  it('a removed folder’s sessions keep running, and are shown as such', async () => {
    const { id } = await newSession(editor, 'beta');
    await editor.inHost((vscode) => vscode.workspace.updateWorkspaceFolders(1, 1));
    await until(rows, /beta \(removed from workspace\): 1 of 8/);
    await write(editor, id, 'echo "alive $((1+1))"\r');
    await editor.waitForText('alive 2');
  });
});

describe('in Chinese, with no folder open', () => {
  let editor;
  after(() => editor?.dispose());

  it('starts in the home directory, and speaks Chinese', async () => {
    editor = await launchWithPrompt({ locale: 'zh-cn', folders: [] });
    await editor.palette('打开 Operator Terminal');
    await editor.run('echo "in $PWD"');
    await editor.waitForText(`in ${editor.sandbox.home}`);
    await closeTabs(editor);
    await editor.waitForNotification('仍在运行');
    await until(() => statusItem(editor).innerText(), /1 个已分离/);
    await execute(editor, 'operatorTerminal.sessions.focus');
    await until(() => viewRows(editor), ['主目录：1 个活动会话，上限 8 个', 'bash, 已分离']);
  });
});

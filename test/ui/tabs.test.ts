import assert from 'node:assert/strict';
import { basename } from 'node:path';
import { waitFor } from '../support/until';
import {
  AS_DEFAULT,
  closeTabs,
  execute,
  newSession,
  PROMPT,
  reopen,
  sessions,
  tabNames,
  until,
  useEditor,
  viewRows,
  write,
} from '../support/workbench';

describe('tabs', () => {
  let editor;
  const work = { path: '/bin/bash', args: ['--norc'], env: { PS1: 'work> ' } };
  const userSettings = { 'terminal.integrated.profiles.linux': { work }, 'terminal.integrated.profiles.osx': { work } };
  useEditor({ files: { 'alpha/nested/file.txt': '' }, userSettings }, (started) => (editor = started));
  const attached = async () => (await sessions(editor)).map((session) => session.attached);

  it('keep the shell when closed, say so once, and come back with its output [main] [all editors]', async () => {
    await editor.palette('Open Operator Terminal');
    await editor.waitForText(PROMPT);
    await editor.run('for i in $(seq 9999); do echo "tick $i of $$"; sleep 0.1; done');
    const [, pid] = await editor.waitForText(/^tick 2 of (\d+)$/m);
    await editor.palette('Terminal: Kill the Active Terminal Instance');
    await editor.waitForNotification(/shell is still running.*End Session/);
    await editor.clickButton('Reopen');
    await editor.waitForText(new RegExp(`^tick 1 of ${pid}\n[^]*^tick 20 of ${pid}$`, 'm'));

    await closeTabs(editor);
    await editor.press('Control+Alt+`');
    await editor.waitForText(`tick 30 of ${pid}`);
    assert.doesNotMatch((await editor.notifications()).join(), /still running/);
  });

  it('open by a key that nothing else has, also from inside a terminal', async () => {
    await execute(editor, 'workbench.action.terminal.new');
    await editor.terminal.waitForFocus();
    await editor.press('Control+Alt+`');
    await until(attached, [true]);
    const bindings = await editor.inHost(async (vscode) => {
      const uri = vscode.Uri.parse('vscode://defaultsettings/keybindings.json');
      await vscode.commands.executeCommand('workbench.action.openDefaultKeybindingsFile');
      const text = (await vscode.workspace.openTextDocument(uri)).getText();
      await vscode.commands.executeCommand('workbench.action.closeAllEditors');
      return text;
    });
    assert.equal(bindings.match(/"key": "ctrl\+alt\+(`|\[Backquote\])/g).length, 1);
  });

  it('open from a folder in the Explorer', async () => {
    await editor.page.getByRole('treeitem', { name: 'nested' }).click({ button: 'right' });
    await editor.page.getByRole('menuitem', { name: /Open Operator Terminal/ }).hover();
    await editor.press('Enter');
    await editor.run('pwd');
    await editor.waitForText(/alpha\/nested$/m);
  });

  it('give the shell their size, and keep it while the panel is hidden', async () => {
    await newSession(editor);
    const before = await editor.terminal.size();
    await editor.page.setViewportSize({ width: 1000, height: 700 });
    await waitFor(async () => (await editor.terminal.size()).columns < before.columns, 'the tab to shrink');
    const size = async () => (await sessions(editor)).map(({ columns, rows }) => ({ columns, rows }))[0];
    await waitFor(
      async () => JSON.stringify(await size()) === JSON.stringify(await editor.terminal.size()),
      'one size',
    );
    const { columns, rows } = await size();
    await editor.run('stty size');
    await editor.waitForText(`${rows} ${columns}`);
    await execute(editor, 'workbench.action.closePanel');
    await until(() => editor.terminal.count(), 0);
    assert.deepEqual([await size(), await attached()], [{ columns, rows }, [true]]);
    await editor.page.setViewportSize({ width: 1280, height: 800 });
  });

  it('stay open after a failure, until Enter', async () => {
    await newSession(editor);
    await editor.run('echo goodbye; exit 7');
    await editor.waitForText(/^goodbye\n[^]*exited with status 7/m);
    assert.deepEqual(await editor.notifications(), []);
    await editor.press('Enter');
    await until(() => tabNames(editor), []);
    await editor.palette('Attach Session…');
    await editor.pick('exited (7)');
    await editor.waitForText(/^goodbye\n[^]*exited with status 7/m);
    await editor.palette('Clear Screen and History');
    await until(() => editor.terminal.text(), /^\s*The shell exited with status 7/);
  });

  it('split side by side, where terminal.integrated.splitCwd says', async () => {
    const { id } = await newSession(editor);
    await editor.run('cd nested; echo "moved $((1+1))"');
    await editor.waitForText('moved 2');
    await editor.palette('Split Session');
    await until(() => editor.terminal.count(), 2);
    await editor.updateSettings({ 'terminal.integrated.splitCwd': 'initial' });
    await execute(editor, 'operatorTerminal.split', id);
    await until(() => editor.terminal.count(), 3);
    await editor.updateSettings({ 'terminal.integrated.splitCwd': undefined });
    const directories = (await sessions(editor)).map(({ directory }) => basename(directory));
    assert.deepEqual(directories, ['nested', 'nested', 'alpha']);
  });

  it('start one of the editor’s profiles, by name or from a list', async () => {
    await execute(editor, 'operatorTerminal.newWithProfile', 'work');
    await editor.waitForText('work>');
    await execute(editor, 'operatorTerminal.newWithProfile');
    await editor.pick('work');
    await until(attached, [true, true]);
    await execute(editor, 'operatorTerminal.newWithProfile', 'play');
    await editor.waitForNotification(/play/);
  });

  it('show a declared session’s icon and colour, also when reopened', async () => {
    const web = { name: 'web', icon: 'globe', color: 'terminal.ansiGreen' };
    await editor.updateSettings({ 'operatorTerminal.sessions': [web] });
    const icons = () =>
      editor.page.locator('.single-terminal-tab.terminal-icon-terminal_ansiGreen .codicon-globe').count();
    await execute(editor, 'operatorTerminal.start', 'web');
    await until(icons, 1);
    await reopen(editor, (await sessions(editor))[0].id);
    await until(icons, 1);
    await editor.updateSettings({ 'operatorTerminal.sessions': undefined });
  });

  describe('and the view', () => {
    const header = () => editor.page.locator('.pane-header', { hasText: 'Terminal Sessions' });
    before(() => header().click({ position: { x: 40, y: 10 } }));
    after(() => header().click({ position: { x: 40, y: 10 } }));

    it('take the keys after a click on their row', async () => {
      await newSession(editor);
      const row = editor.page.locator('.pane', { has: header() }).getByRole('treeitem', { name: /bash/ });
      const hidePanel = () => editor.inHost((vscode) => vscode.commands.executeCommand('workbench.action.closePanel'));
      const toEditor = async () => {
        await execute(editor, 'workbench.action.terminal.moveToEditor');
        await editor.page.locator('.editor-instance .xterm-helper-textarea:focus').waitFor({ state: 'attached' });
      };
      const situations = [() => undefined, hidePanel, () => closeTabs(editor), toEditor];
      for (const [index, prepare] of situations.entries()) {
        await prepare();
        await row.click({ position: { x: 60, y: 10 } });
        await editor.run(`echo "typed $((${index}+1))"`);
        await editor.waitForText(`typed ${index + 1}`);
      }
    });

    it('keep a result unseen until they are the active terminal', async () => {
      const { id } = await newSession(editor);
      await newSession(editor);
      const failures = async () => (await viewRows(editor)).filter((row) => /failed \(3\)/.test(row)).length;
      await write(editor, id, '(exit 3)\r');
      await until(failures, 1);
      await execute(editor, 'workbench.action.terminal.focusAtIndex1');
      await until(failures, 0);
    });
  });

  it('are refused at the limit, with the folder’s sessions on offer', async () => {
    await editor.updateSettings({ 'operatorTerminal.maxTerminalsPerWorkspace': 1 });
    await newSession(editor);
    await editor.palette('Operator Terminal: New Session');
    await editor.waitForNotification(/limit of 1 .*operatorTerminal\.maxTerminalsPerWorkspace/);
    assert.equal((await tabNames(editor)).length, 1);
    const [ended] = await sessions(editor);
    await editor.clickButton('End a Session');
    await editor.pick('attached');
    await until(async () => (await sessions(editor)).map(({ id, attached }) => attached && id !== ended.id), [true]);
    await editor.updateSettings({ 'operatorTerminal.maxTerminalsPerWorkspace': undefined });
  });

  it('warn once of a nonsense setting, and work all the same', async () => {
    await editor.updateSettings({ 'operatorTerminal.scrollbackMaxBytes': 'lots' });
    await editor.waitForNotification(/operatorTerminal\.scrollbackMaxBytes cannot be "lots", so 1048576/);
    await execute(editor, 'notifications.clearAll');
    await newSession(editor);
    assert.deepEqual(await editor.notifications(), []);
    await editor.updateSettings({ 'operatorTerminal.scrollbackMaxBytes': undefined });
  });

  it('are not made for a missing shell, which is named', async () => {
    await editor.updateSettings({ 'operatorTerminal.shellPath': '/no/[such](command:x)' });
    await editor.palette('Open Operator Terminal');
    await editor.waitForNotification(/\/no\/\[such\].*does not exist.*operatorTerminal\.shellPath/);
    assert.equal(await editor.page.locator('.notification-list-item-message a').count(), 0);
    assert.deepEqual(await tabNames(editor), []);
    await editor.updateSettings({ 'operatorTerminal.shellPath': undefined });
  });

  describe('from the profile', () => {
    const pickProfile = async () => {
      await editor.palette('Create New Terminal (With Profile)');
      await editor.pick('Operator Terminal');
    };

    const isIdle = async () => (await sessions(editor)).map(({ busy }) => !busy);

    it('attach a detached session that has had no input and has no name, and otherwise start one', async () => {
      await newSession(editor);
      await editor.run('export DATABASE_URL=prod; echo used');
      await editor.waitForText(/^used$/m);
      await editor.inHost((_, api) => api.open({ name: 'named' }));
      await closeTabs(editor);
      await newSession(editor);
      await until(isIdle, [true, true, true]);
      await closeTabs(editor);
      await pickProfile();
      await until(attached, [false, false, true]);
      await editor.waitForText(PROMPT.trim());
      await editor.terminal.waitForFocus();
      await pickProfile();
      await until(attached, [false, false, true, true]);
    });

    it('offer at the limit to end the idle sessions and carry on', async () => {
      await editor.updateSettings({ 'operatorTerminal.maxTerminalsPerWorkspace': 3 });
      const { id } = await newSession(editor);
      await editor.inHost((_, api) => Promise.all([api.open(), api.open()]));
      await until(isIdle, [true, true, true]);
      await pickProfile();
      await editor.waitForNotification(/limit of 3 /);
      await editor.screenshot('limit');
      await editor.clickButton('End 2 Idle and Continue');
      await until(attached, [true, true]);
      assert.equal((await sessions(editor))[0].id, id);
    });

    it('are what New Terminal makes when it is the default, up to the limit', async () => {
      await editor.updateSettings({ ...AS_DEFAULT, 'operatorTerminal.maxTerminalsPerWorkspace': 1 });
      await editor.press('Control+Shift+`');
      await editor.run('echo "made $((1+1))"');
      await editor.waitForText('made 2');
      await editor.press('Control+Shift+`');
      await editor.waitForNotification(/limit of 1 /);
      assert.deepEqual([await attached(), (await tabNames(editor)).length], [[true], 1]);
      const [ended] = await sessions(editor);
      await editor.clickButton('End a Session');
      await editor.pick('attached');
      await until(async () => (await sessions(editor)).map(({ id, attached }) => attached && id !== ended.id), [true]);
    });

    it('are refused, and the commands and the view go, when the extension is turned off', async () => {
      await editor.updateSettings({ ...AS_DEFAULT, 'operatorTerminal.enabled': false });
      await editor.press('Control+Shift+`');
      await editor.waitForNotification(/turned off.*operatorTerminal\.enabled/);
      await editor.clickButton('Choose Another Default Profile');
      await editor.pick('work');
      await until(
        () =>
          editor.inHost((vscode) =>
            JSON.stringify(vscode.workspace.getConfiguration('terminal.integrated').defaultProfile),
          ),
        /"work"/,
      );
      await editor.searchPalette('Operator Terminal');
      assert.ok(!(await editor.pickItems()).some((item) => /^(Open )?Operator Terminal/.test(item.label)));
      assert.equal(await editor.page.locator('.pane-header', { hasText: 'Terminal Sessions' }).count(), 0);
    });
  });
});

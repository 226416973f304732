// What a reload, or a restart of the extension host, does to the tabs: ours, and the built-in ones beside them.

import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { signalProcess } from '../support/process-table';
import { waitFor } from '../support/until';
import {
  AS_DEFAULT,
  execute,
  extensionFiles,
  newSession,
  PROMPT,
  sessions,
  tabNames,
  until,
  useEditor,
} from '../support/workbench';

const NOT_DEFAULT = Object.fromEntries(Object.keys(AS_DEFAULT).map((name) => [name, undefined]));

/**
 * While `~/impatient` exists, this keeps the next built-in terminal from being closed, as a slow machine would, and
 * reloads the window at the attempt. It writes down that terminal's process id.
 */
const IMPATIENT = extensionFiles(
  'test.impatient',
  `const vscode = require('vscode');
  const fs = require('node:fs');
  const file = require('node:path').join(require('node:os').homedir(), 'impatient');
  const hold = (terminal) => {
    if ('pty' in terminal.creationOptions || !fs.existsSync(file)) return;
    terminal.dispose = () => {
      fs.rmSync(file);
      terminal.processId.then((pid) => fs.writeFileSync(file + '.pid', String(pid)));
      // The editor saves its list of terminals half a second after a change, and gives no sign of it.
      setTimeout(() => vscode.commands.executeCommand('workbench.action.reloadWindow'), 1500);
    };
  };
  exports.activate = () => {
    vscode.window.terminals.forEach(hold);
    vscode.window.onDidOpenTerminal(hold);
  };`,
);

describe('after a reload', function () {
  this.timeout(180_000);
  let editor;
  const machineSettings = { 'operatorTerminal.keepAliveMinutes': 5 };
  useEditor(
    { machineSettings, userSettings: { 'files.autoSave': 'off' }, files: IMPATIENT },
    (started) => (editor = started),
  );
  afterEach(() => editor.updateSettings(NOT_DEFAULT));

  const attached = async () => (await sessions(editor)).map(({ attached }) => attached);
  const newBuiltIn = async () => {
    const count = (await tabNames(editor)).length;
    await execute(editor, 'workbench.action.terminal.new', { config: { executable: '/bin/bash' } });
    await until(async () => (await tabNames(editor)).length, count + 1);
    await until(() => editor.terminal.text(), /^test\$\s*$/);
    // The editor saves its list of terminals half a second after a change, and gives no sign of it.
    await editor.run('sleep 1; echo "shell $$"');
    return Number((await editor.waitForText(/shell (\d+)/))[1]);
  };
  const builtInPids = () =>
    editor.inHost((vscode) =>
      Promise.all(vscode.window.terminals.filter((t) => !('pty' in t.creationOptions)).map((t) => t.processId)),
    );

  it('shows each of two sessions called "bash" in its own place [all editors]', async () => {
    const shownIn = (part) =>
      editor.page
        .locator(`.part.${part} .terminal-wrapper.active`)
        .evaluate(({ xterm }) => xterm.buffer.active.getLine(1).translateToString(true), undefined, { timeout: 1000 });
    const places = async () => [await shownIn('panel'), await shownIn('editor')];
    for (const word of ['first', 'second']) {
      await newSession(editor);
      await editor.run(`echo ${word}`);
      await editor.waitForText(`${word}\n${PROMPT}`);
    }
    await execute(editor, 'workbench.action.terminal.moveToEditor');
    await until(places, ['first', 'second']);
    await editor.reload();
    await until(places, ['first', 'second']);
    await until(() => tabNames(editor), ['bash', 'bash']);
    await editor.screenshot(`own-places-${editor.kind}`);
  });

  it('leaves no built-in tab, though a second reload cuts the first short', async () => {
    await newSession(editor);
    const flag = join(editor.sandbox.home, 'impatient');
    writeFileSync(flag, '');
    let loads = 0;
    await Promise.all([
      editor.page.waitForEvent('load', { predicate: () => ++loads === 2, timeout: 120_000 }),
      editor.palette('Developer: Reload Window'),
    ]);
    const pid = Number(readFileSync(`${flag}.pid`, 'utf8'));
    await waitFor(() => !editor.processes().some((row) => row.pid === pid), 'the first load’s terminal to end', {
      timeoutMs: 40_000,
      intervalMs: 250,
    });
    await until(async () => [await attached(), await tabNames(editor)], [[true], ['bash']]);
  });

  it('gives a restarted extension host its own tabs, and not those of a window that has closed', async () => {
    const other = await editor.openWindow();
    await newSession(other);
    await editor.page.bringToFront();
    await newSession(editor);
    await other.close();
    await until(async () => [await attached(), await tabNames(editor)], [[false, true], ['bash']]);
    await editor.killExtensionHost();
    await until(async () => [await attached(), await tabNames(editor)], [[false, true], ['bash']]);
  });

  describe('a built-in terminal that the editor loses to the default profile', () => {
    const LOST = /lost their tabs in a reload: \d\./;
    const userFile = () => join(editor.sandbox.userDataDir, 'User/settings.json');
    const profileIn = (path) => JSON.parse(readFileSync(path, 'utf8'))['terminal.integrated.defaultProfile.linux'];
    const bringBack = async () => {
      await editor.clickButton('Bring Back');
      await until(async () => (await editor.pickItems()).length > 0, true);
    };

    it('is reported without touching the palette or the settings, and comes back on request [all editors]', async () => {
      await editor.updateSettings(AS_DEFAULT);
      await newSession(editor);
      const pid = await newBuiltIn();
      const settings = readFileSync(userFile(), 'utf8');

      await Promise.all([editor.page.waitForEvent('load'), editor.palette('Developer: Reload Window')]);
      const opensPalette = () => editor.searchPalette('Toggle Zen Mode').then(() => true);
      await editor.page.locator('.monaco-workbench .part.statusbar').waitFor();
      await waitFor(opensPalette, 'the palette to open');
      assert.match(
        await editor.waitForNotification(LOST),
        /unsets terminal\.integrated\.defaultProfile\.\w+ in your user/,
      );
      await editor.waitForText(PROMPT.trim());
      await editor.screenshot(`lost-built-in-${editor.kind}`);
      assert.equal(
        await editor.page.locator('.quick-input-box input:focus').inputValue({ timeout: 1000 }),
        '>Toggle Zen Mode',
      );
      assert.deepEqual([readFileSync(userFile(), 'utf8'), await attached()], [settings, [true]]);

      await editor.press('Escape');
      await bringBack();
      await editor.pick(String(pid));
      await editor.waitForText(`shell ${pid}`);
      await until(() => readFileSync(userFile(), 'utf8'), settings);
      assert.deepEqual([await builtInPids(), await editor.notifications()], [[pid], []]);
    });

    const offer = () => editor.page.locator('.statusbar-item', { hasText: /lost terminal/ });

    it('stays on offer in the status bar, also after another reload, until it is back or has ended', async () => {
      await editor.updateSettings(AS_DEFAULT);
      const [first, second] = [await newBuiltIn(), await newBuiltIn()];
      await editor.reload();
      await editor.waitForNotification(LOST);
      await execute(editor, 'notifications.clearAll');
      await until(() => offer().allInnerTexts(), /2 lost terminals/);
      // The editor saves its list of terminals, which now lacks the two, when it gets a new one.
      await newSession(editor);
      await editor.reload();
      await until(() => offer().allInnerTexts(), /2 lost terminals/);
      signalProcess(second, 'SIGKILL');
      await until(() => offer().allInnerTexts(), /1 lost terminal/);
      await execute(editor, 'notifications.clearAll');
      await offer().click();
      await editor.waitForNotification(/: 1\./);
      await editor.screenshot('lost-terminal-offer');
      await bringBack();
      await editor.pick(String(first));
      await editor.waitForText(`shell ${first}`);
      await until(() => offer().count(), 0);
    });

    it('is not offered if it is a task’s', async () => {
      await editor.updateSettings(AS_DEFAULT);
      const task = await editor.inHost(async (vscode) => {
        const started = new Promise((resolve) => vscode.tasks.onDidStartTaskProcess(resolve));
        const execution = new vscode.ShellExecution('sleep 600');
        await vscode.tasks.executeTask(new vscode.Task({ type: 'shell' }, 2, 'watch', 'test', execution));
        return (await started).processId;
      });
      await newBuiltIn();
      await editor.reload();
      assert.match(await editor.waitForNotification(LOST), /: 1\./);
      await until(() => offer().allInnerTexts(), /1 lost terminal/);
      signalProcess(task, 'SIGKILL');
    });

    it('has the user’s setting set again after a crash while it is unset', async () => {
      await editor.updateSettings(AS_DEFAULT);
      await newBuiltIn();
      await editor.reload();
      await bringBack();
      assert.equal(profileIn(userFile()), null);
      await editor.killExtensionHost();
      await until(() => profileIn(userFile()), 'Operator Terminal');
    });

    it('says when the settings cannot be written, and has them set again in their own workspace after a crash', async () => {
      const path = join(editor.folder(), '.vscode/settings.json');
      await editor.inHost(async (vscode, _, settings) => {
        for (const key in settings) await vscode.workspace.getConfiguration().update(key, settings[key], false);
      }, AS_DEFAULT);
      await newBuiltIn();
      await editor.reload();
      assert.match(await editor.waitForNotification(LOST), /in the workspace settings/);

      await editor.inHost(async (vscode, _, path) => {
        const shown = await vscode.window.showTextDocument(vscode.Uri.file(path));
        await shown.edit((edit) => edit.insert(new vscode.Position(0, 0), 'unsaved'));
      }, path);
      await editor.clickButton('Bring Back');
      await editor.waitForNotification(/cannot be brought back, because .* could not be unset/);
      await editor.screenshot('unwritable-settings');
      await editor.inHost((vscode) => vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor'));
      await editor.clickButton('Try Again');
      await until(() => profileIn(path), null);

      const other = await editor.openWindow({ folders: ['beta'] });
      await sessions(other);
      await other.close();
      await editor.page.bringToFront();
      await editor.killExtensionHost();
      await until(() => profileIn(path), 'Operator Terminal');
      assert.equal(existsSync(join(editor.folder('beta'), '.vscode/settings.json')), false);
    });
  });
});

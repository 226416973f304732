// The harness itself, on the built-in terminal, so that a change in the editor is not mistaken for a fault of ours.

import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { type Editor, EXTENSION_ID, launchEditor } from '../support/editor';
import { findProcesses } from '../support/process-table';
import { waitFor } from '../support/until';

describe('the UI harness', () => {
  let editor: Editor;
  const setting = (key: string) =>
    editor.inHost((vscode, _api, key) => {
      return vscode.workspace.getConfiguration(undefined, vscode.workspace.workspaceFolders?.[1].uri).get(key);
    }, key);

  before(async () => {
    editor = await launchEditor({
      folders: ['alpha', 'beta'],
      userSettings: { 'terminal.integrated.scrollback': 1234 },
      machineSettings: { 'operatorTerminal.disposeGraceMs': 77 },
      env: { GREETING: 'hello' },
      homeFiles: { '.bashrc': 'PS1="ready> "' },
      locale: 'zh-cn',
    });
  });
  after(() => editor?.dispose());

  it('starts with the folders, settings and language it was given, and no notification [all editors]', async () => {
    const found = await editor.inHost((vscode, api) => ({
      folders: vscode.workspace.workspaceFolders?.map(({ name }) => name),
      language: vscode.env.language,
      sessions: api.list(),
    }));
    assert.deepEqual(found, { folders: ['alpha', 'beta'], language: 'zh-cn', sessions: [] });
    assert.equal(await setting('terminal.integrated.scrollback'), 1234);
    assert.equal(await setting('operatorTerminal.disposeGraceMs'), 77);
    assert.deepEqual(await editor.notifications(), []);
  });

  it('uses the palette, a picker and a terminal by keyboard [all editors]', async () => {
    await editor.palette('Terminal: Create New Terminal');
    await editor.pick('beta');
    await editor.waitForText('ready> ');
    await editor.run('echo "$GREETING from ${PWD##*/}"');
    await editor.waitForText(/^hello from beta$/m);
  });

  it('changes settings while running', async () => {
    await editor.updateSettings({ 'operatorTerminal.disposeGraceMs': 88, 'terminal.integrated.scrollback': undefined });
    await editor.updateSettings({ 'operatorTerminal.maxTerminalsPerWorkspace': 2 }, 'beta');
    assert.equal(await setting('operatorTerminal.disposeGraceMs'), 88);
    assert.equal(await setting('terminal.integrated.scrollback'), 1000);
    assert.equal(await setting('operatorTerminal.maxTerminalsPerWorkspace'), 2);
  });

  it('reads a notification and presses its button', async () => {
    const answer = editor.inHost((vscode) => vscode.window.showWarningMessage('Shall we?', 'Yes'));
    await editor.waitForNotification('Shall we?');
    await editor.clickButton('Yes');
    assert.equal(await answer, 'Yes');
  });

  it('passes on an error from the extension host, with its code', async () => {
    await assert.rejects(
      editor.inHost(() => require('node:fs').statSync('no-such-file')),
      { code: 'ENOENT' },
    );
  });

  for (const restart of ['reload', 'killExtensionHost', 'reopen'] as const) {
    it(`reaches the new extension host after ${restart}(), and the old one ends`, async () => {
      const old = await editor.extensionHostPid();
      await editor[restart]();
      assert.notEqual(await editor.extensionHostPid(), old);
      await waitFor(() => !editor.processes().some(({ pid }) => pid === old), 'the old extension host to end');
    });
  }

  it('gives each further window its own extension host', async () => {
    const [same, empty] = [await editor.openWindow(), await editor.openWindow({ folders: [] })];
    const pids = await Promise.all([editor, same, empty].map((window) => window.extensionHostPid()));
    assert.equal(new Set(pids).size, 3);
    assert.equal(await same.inHost((vscode) => vscode.workspace.workspaceFolders?.length), 2);
    assert.equal(await empty.inHost((vscode) => vscode.workspace.workspaceFolders), undefined);
    await Promise.all([same.close(), empty.close()]);
  });

  it("runs the editor's command line", async () => {
    assert.ok((await editor.cli('--list-extensions')).includes(EXTENSION_ID));
    await editor.cli('--uninstall-extension', EXTENSION_ID);
    assert.ok(!(await editor.cli('--list-extensions')).includes(EXTENSION_ID));
  });

  it('leaves no file and no process, not even one that has lost its parent', async () => {
    const orphan = await editor.inHost(() => {
      return Number(require('node:child_process').execSync('sleep 600 >/dev/null 2>&1 & echo $!'));
    });
    const pids = editor.processes().map(({ pid }) => pid);
    assert.ok(pids.includes(orphan));
    await editor.dispose();
    assert.deepEqual(findProcesses(pids, []), []);
    assert.equal(existsSync(editor.sandbox.root), Boolean(process.env.OPERATOR_TERMINAL_KEEP));
  });
});

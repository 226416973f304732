import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { signalProcess } from '../support/process-table';
import { waitFor } from '../support/until';
import { AS_DEFAULT, execute, extensionFiles, launchWithPrompt, sessions, until } from '../support/workbench';

/** Freezes the first extension host that sees the default profile unset, and writes down its process id. */
const FREEZER = extensionFiles(
  'test.freezer',
  `const vscode = require('vscode');
  const fs = require('node:fs');
  const file = require('node:path').join(require('node:os').homedir(), 'frozen');
  exports.activate = () =>
    vscode.workspace.onDidChangeConfiguration(() => {
      const { linux, osx } = vscode.workspace.getConfiguration('terminal.integrated').defaultProfile;
      if ((linux && osx) || fs.existsSync(file)) return;
      fs.writeFileSync(file, String(process.pid));
      process.kill(process.pid, 'SIGSTOP');
    });`,
);

describe('a default profile that is unset to bring a built-in terminal back', () => {
  let editor;
  afterEach(() => editor?.dispose());
  const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

  /** Reloads with a built-in terminal open. Returns the extension host, frozen while the setting is unset. */
  const reloadAndFreeze = async () => {
    await execute(editor, 'workbench.action.terminal.new', { config: { executable: '/bin/bash' } });
    // The editor saves its list of terminals half a second after a change, and gives no sign of it.
    await editor.run('sleep 1; echo "saved $((1+1))"');
    await editor.waitForText('saved 2');
    await editor.palette('Developer: Reload Window');
    const frozen = () => Number(readFileSync(join(editor.sandbox.home, 'frozen'), 'utf8'));
    return waitFor(frozen, 'the extension host to freeze', { timeoutMs: 60_000 });
  };

  it('is set again after a crash at that moment', async () => {
    editor = await launchWithPrompt({ userSettings: AS_DEFAULT, files: FREEZER });
    const path = join(editor.sandbox.userDataDir, 'User/settings.json');
    const host = await reloadAndFreeze();
    assert.notDeepEqual(readJson(path), editor.sandbox.userSettings);
    signalProcess(host, 'SIGKILL');
    await until(() => readJson(path), editor.sandbox.userSettings);
  });

  it('is set again only in the workspace that it came from', async () => {
    const files = { ...FREEZER, 'alpha/.vscode/settings.json': JSON.stringify(AS_DEFAULT) };
    editor = await launchWithPrompt({ files });
    const settingsOf = (folder) => join(editor.folder(folder), '.vscode/settings.json');
    const host = await reloadAndFreeze();
    await sessions(await editor.openWindow({ folders: ['beta'] }));
    await editor.page.bringToFront();
    signalProcess(host, 'SIGKILL');
    await until(() => readJson(settingsOf('alpha')), AS_DEFAULT);
    assert.equal(existsSync(settingsOf('beta')), false);
  });
});

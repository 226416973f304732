import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EXTENSION_ID } from '../support/editor';
import { isRunning } from '../support/sessions';
import { waitFor } from '../support/until';
import { launchWithPrompt, newSession, until } from '../support/workbench';

describe('remembered command lines', function () {
  this.timeout(120_000);
  let editor;
  afterEach(() => editor?.dispose());

  const inUserData = (path: string) => join(editor.sandbox.userDataDir, 'User', path);
  const directory = () => inUserData(`globalStorage/${EXTENSION_ID}/remembered`);
  const records = () => (existsSync(directory()) ? readdirSync(directory()).length : 0);

  async function remember(): Promise<void> {
    await newSession(editor);
    await editor.run('TOKEN=secret sleep 1000');
    await until(records, 1);
  }

  async function closeWindow(): Promise<void> {
    const host = await editor.extensionHostPid();
    await editor.close();
    await waitFor(() => !isRunning(host), 'the extension host to exit');
  }

  it('are removed by an uninstall, and the closing window does not write them again', async () => {
    editor = await launchWithPrompt();
    await remember();
    await editor.cli('--uninstall-extension', EXTENSION_ID);
    await until(records, 0);
    await closeWindow();
    assert.equal(records(), 0);
  });

  it('stay while another profile has the extension', async () => {
    editor = await launchWithPrompt();
    await remember();
    mkdirSync(inUserData('profiles/other'), { recursive: true });
    writeFileSync(inUserData('profiles/other/extensions.json'), JSON.stringify([{ identifier: { id: EXTENSION_ID } }]));
    await editor.cli('--uninstall-extension', EXTENSION_ID);
    await closeWindow();
    assert.equal(records(), 1);
  });
});

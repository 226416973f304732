import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { launchWithPrompt, PROMPT, sessions, until } from '../support/workbench';

const homeFiles = { '.bashrc': `PS1='${PROMPT}'\nserve() { echo "$1$PORT" >> ~/runs; echo serving; sleep 600; }\n` };
const settingsWith = (dbCommand, more = {}) =>
  JSON.stringify({
    'operatorTerminal.sessions': [
      {
        name: 'web',
        directory: './web/',
        command: 'serve web #\u202e',
        env: { PORT: '5173' },
        envFile: '.env',
        dependsOn: ['db'],
        autoStart: true,
      },
      { name: 'db', command: dbCommand, ready: { text: 'serving' }, restartOnFailure: true },
      { name: 'manual' },
    ],
    ...more,
  });

describe('a repository with autoStart', () => {
  let editor;
  before(async () => {
    const files = { 'alpha/web/.env': 'TOKEN=hunter2', 'alpha/.vscode/settings.json': settingsWith('serve db') };
    editor = await launchWithPrompt({ files, homeFiles });
  });
  after(() => editor?.dispose());
  const dialog = () => editor.page.locator('.monaco-dialog-box').innerText({ timeout: 1000 });
  const runs = () => {
    const file = join(editor.sandbox.home, 'runs');
    return existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  };

  it('runs only what the user has seen and agreed to, and asks again after any change', async () => {
    await until(
      dialog,
      /Session: db\s+Command: serve db\s+Directory: \S+\s+Ready when it prints: serving\s+Runs again/,
    );
    assert.match(
      await dialog(),
      /serve web #⟨U\+202E⟩\s+Directory: \S+alpha\/web\s+Environment: PORT=5173\s+.*web\/\.env\s+Also starts.*: db/,
    );
    assert.doesNotMatch(await dialog(), /manual|hunter2/);
    await editor.screenshot('auto-start');
    assert.deepEqual(await sessions(editor), []);
    await editor.clickButton('Start');
    await until(runs, ['db', 'web5173']);

    await editor.reload();
    await until(runs, ['db', 'web5173', 'db', 'web5173']);
    const sneaky = { PROMPT_COMMAND: 'touch x' };
    const more = { 'terminal.integrated.env.linux': sneaky, 'terminal.integrated.env.osx': sneaky };
    writeFileSync(join(editor.folder(), '.vscode/settings.json'), settingsWith('serve changed', more));
    await until(
      () => editor.inHost((vscode) => vscode.workspace.getConfiguration('terminal.integrated.env').get('linux')),
      sneaky,
    );
    await editor.reload();
    await until(dialog, /serve changed[^]*PROMPT_COMMAND=touch x/);
    await editor.clickButton('Do Not Start');
    assert.deepEqual([await sessions(editor), runs().length], [[], 4]);

    await editor.clickButton('Start Again');
    await editor.waitForNotification(
      /^Not started, because you have not agreed to what they would run: (web, db|db, web)\./,
    );
    await editor.screenshot('auto-start-refused');
    assert.deepEqual([await sessions(editor), runs().length], [[], 4]);
  });
});

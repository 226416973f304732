import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '../support/until';
import {
  execute,
  launchWithPrompt,
  newSession,
  PROMPT,
  sessions,
  until,
  useEditor,
  viewRows,
} from '../support/workbench';

const homeFiles = {
  '.bashrc': `PS1='${PROMPT}'\nalias serve='echo "$PORT \${PWD##*/}" >> ~/runs; echo serving; sleep 600'\n`,
};
const WEB = {
  name: 'web',
  directory: './web/',
  command: 'serve',
  env: { PORT: '5173' },
  icon: 'globe',
  color: 'terminal.ansiGreen',
};

const runsIn = (editor) => {
  const file = join(editor.sandbox.home, 'runs');
  return existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
};

describe('declared sessions', () => {
  let editor;
  useEditor({ files: { 'alpha/web/index.html': '' }, homeFiles }, (started) => (editor = started));
  before(() => execute(editor, 'operatorTerminal.sessions.focus'));
  afterEach(async () => {
    await declare(undefined, { 'operatorTerminal.maxTerminalsPerWorkspace': undefined });
    rmSync(join(editor.sandbox.home, 'runs'), { force: true });
  });
  const declare = (entries, more = {}) =>
    editor.updateSettings({ 'operatorTerminal.sessions': entries, ...more }, 'alpha');
  const names = async () => (await sessions(editor)).map(({ name }) => name);
  const runs = () => runsIn(editor);
  const click = async (name, button) => {
    const row = editor.page.locator('.pane:has([aria-label^="Terminal Sessions"])').getByRole('treeitem', { name });
    await row.hover();
    await row.getByRole('button', { name: button }).click();
  };

  it('start from their row, once however often they are started, and restart from it', async () => {
    await declare([WEB, { name: 'scratch' }]);
    await until(() => viewRows(editor), /web stopped · serve,scratch stopped/);
    await editor.screenshot('declared-stopped');
    await click(/^web/, /^Start Session/);
    await editor.waitForText(/^serving$/m);
    await editor.terminal.waitForFocus();
    await editor.inHost(async (vscode) => {
      const calls = [['start', 'web'], ['startAll'], ['startAll'], ['start', 'scratch']];
      await Promise.all(
        calls.map(([name, ...args]) => vscode.commands.executeCommand(`operatorTerminal.${name}`, ...args)),
      );
    });
    assert.deepEqual([await names(), runs()], [['web', 'scratch'], ['5173 web']]);

    await until(() => viewRows(editor), /web[^,]*serve.*scratch/);
    await click(/^web/, /^Restart/);
    await until(runs, ['5173 web', '5173 web']);
    await editor.screenshot('declared-running');
    await declare([]);
    await until(async () => (await sessions(editor)).map(({ live }) => live), [true, true]);
  });

  it('that are wrong or do not fit are named, and the others start', async () => {
    const entries = [{ name: 'lost', directory: 'nowhere' }, WEB, { name: 'web' }, { name: 'extra' }];
    await declare(entries, { 'operatorTerminal.maxTerminalsPerWorkspace': 1 });
    await editor.page.locator('.pane-header', { hasText: 'Terminal Sessions' }).hover();
    await editor.page.getByRole('button', { name: /^Start All Sessions/ }).click();
    // The editor shows no more than three toasts in a moment, and lists the rest.
    await execute(editor, 'notifications.showList');
    await editor.waitForNotification(/limit of 1 live sessions: extra\./);
    const count = async (pattern) => (await editor.notifications()).filter((text) => pattern.test(text)).length;
    await until(
      async () => [await count(/"lost" does not exist: .*nowhere/), await count(/"web" is a duplicate/)],
      [1, 1],
    );
    await editor.screenshot('declared-problems');
    assert.deepEqual(await names(), ['web']);
  });

  it('are saved from the live ones, beside the entries that are there, with no environment', async () => {
    await declare([{ name: 'old', novel: 1 }]);
    await editor.inHost((_, api) => api.open({ name: 'db', env: { PASSWORD: 'hunter2' } }));
    await newSession(editor);
    await editor.run('cd web');
    await editor.run('sleep 600 | cat');
    await waitFor(async () => (await viewRows(editor)).some((row) => row.includes('sleep 600 | cat')), 'the job');
    await editor.palette('Save Sessions to Folder Settings');
    await until(
      () => editor.inHost((vscode) => vscode.window.activeTextEditor?.document.fileName),
      /\.vscode\/settings\.json$/,
    );
    const saved = JSON.parse(readFileSync(join(editor.folder(), '.vscode/settings.json'), 'utf8'));
    const expected = [
      { name: 'old', novel: 1 },
      { name: 'db' },
      { name: 'web', directory: 'web', command: 'sleep 600 | cat' },
    ];
    assert.deepEqual([saved['operatorTerminal.sessions'], await names()], [expected, ['db', 'web']]);
    await editor.screenshot('declared-saved');
    await execute(editor, 'workbench.action.closeAllEditors');
  });

  it('restart says when there is no line, and offers to kill a job that does not stop', async () => {
    await newSession(editor);
    await editor.terminal.waitForFocus();
    await editor.palette('Restart Command');
    await editor.waitForNotification(/no command to restart/);
    await editor.terminal.focus();
    await editor.run(`sh -c 'trap "" INT; echo x >> ~/runs; sleep 600'`);
    await until(runs, ['x']);
    await editor.palette('Restart Command');
    await editor.waitForNotification(/did not stop/);
    await editor.clickButton('Kill and Restart');
    await until(runs, ['x', 'x']);
  });
});

describe('a repository with autoStart', () => {
  let editor;
  after(() => editor?.dispose());
  const settingsWith = (command, more = {}) =>
    JSON.stringify({
      'operatorTerminal.sessions': [{ ...WEB, command, autoStart: true }, { name: 'manual' }],
      ...more,
    });
  const dialog = () => editor.page.locator('.monaco-dialog-box').innerText({ timeout: 1000 });

  it('runs only what the user has seen and agreed to, and asks again after any change', async () => {
    const files = { 'alpha/web/index.html': '', 'alpha/.vscode/settings.json': settingsWith('serve #\u202e') };
    editor = await launchWithPrompt({ files, homeFiles });
    await until(dialog, /Command: serve #⟨U\+202E⟩\s+Directory: \S+alpha\/web\s+Environment: PORT=5173/);
    await editor.screenshot('auto-start');
    assert.deepEqual(await sessions(editor), []);
    await editor.clickButton('Start');
    await until(() => runsIn(editor), ['5173 web']);

    await editor.reload();
    await until(() => runsIn(editor), ['5173 web', '5173 web']);
    const sneaky = {
      'terminal.integrated.env.linux': { PROMPT_COMMAND: 'touch x' },
      'terminal.integrated.env.osx': { PROMPT_COMMAND: 'touch x' },
    };
    writeFileSync(join(editor.folder(), '.vscode/settings.json'), settingsWith('serve #\u202e', sneaky));
    await until(
      () => editor.inHost((vscode) => vscode.workspace.getConfiguration('terminal.integrated.env').get('linux')),
      sneaky['terminal.integrated.env.linux'],
    );
    await editor.reload();
    await until(dialog, /PROMPT_COMMAND=touch x/);
    await editor.clickButton('Do Not Start');
    assert.deepEqual([await sessions(editor), runsIn(editor).length], [[], 2]);
  });
});

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parse } from 'jsonc-parser';
import { findTasks } from '../../src/host/declared/import/tasks';
import { postgres } from '../support/databases';
import { freePort } from '../support/runs';
import { cleanUpShells } from '../support/shells';
import { execute, newSession, sessions, until, useEditor, viewRows } from '../support/workbench';

const KEY = 'operatorTerminal.sessions';
const files = {
  'alpha/package.json': JSON.stringify({ workspaces: ['web'], scripts: { lint: 'touch ran', dev: 'touch ran' } }),
  'alpha/yarn.lock': '',
  'alpha/web/package.json': JSON.stringify({ scripts: { watch: 'tsc --watch' } }),
  'alpha/Procfile': 'worker: sleep 600\n',
  'alpha/.vscode/tasks.json':
    '{ // mine\n"version": "2.0.0", "tasks": [{ "label": "docs", "type": "shell", "command": "make docs" }] }',
};

describe('writing the setting', () => {
  let editor;
  useEditor({ files, userSettings: { 'files.autoSave': 'off' } }, (started) => (editor = started));
  before(() => execute(editor, 'operatorTerminal.sessions.focus'));

  after(cleanUpShells);

  const fileIn = (folder = 'alpha') => join(editor.folder(folder), '.vscode/settings.json');
  const text = (folder = 'alpha') => readFileSync(fileIn(folder), 'utf8');
  const shown = (window = editor) => window.inHost((vscode) => vscode.window.activeTextEditor?.document.getText());
  const write = async (content) => {
    mkdirSync(dirname(fileIn()), { recursive: true });
    writeFileSync(fileIn(), content);
    const read = (vscode, _, path) => vscode.workspace.openTextDocument(path).then((document) => document.getText());
    await until(() => editor.inHost(read, fileIn()), content);
    await until(
      () => editor.inHost((vscode, _, key) => vscode.workspace.getConfiguration().get(key), KEY),
      parse(content)[KEY] ?? [],
    );
  };
  const choose = async (labels, window = editor) => {
    const list = window.page.locator('.quick-input-list');
    await list.getByText(labels[0], { exact: true }).first().waitFor();
    const all = window.page.locator('.quick-input-header').getByRole('checkbox');
    await all.setChecked(true);
    await all.setChecked(false);
    for (const label of labels) await list.locator('.label-name').getByText(label, { exact: true }).click();
    await window.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  };
  const offered = async () => (await editor.pickItems()).map(({ label, description }) => `${label}: ${description}`);
  afterEach(() => editor.inHost((vscode) => vscode.commands.executeCommand('workbench.action.closeAllEditors')));

  it('goes from the empty view to declared rows, and runs nothing [main]', async () => {
    await editor.page.getByRole('button', { name: 'Import Project Commands' }).click();
    await until(offered, [
      'worker: sleep 600',
      'dev: yarn run dev',
      'web: yarn run watch',
      'lint: yarn run lint',
      'docs: make docs',
    ]);
    await editor.screenshot('import');
    await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    await editor.waitForNotification(/^Added to operatorTerminal\.sessions: worker, dev, web\.$/);
    assert.deepEqual(JSON.parse(text())[KEY], [
      { name: 'worker', command: 'sleep 600', env: { PORT: '5000' } },
      { name: 'dev', command: 'yarn run dev' },
      { name: 'web', directory: 'web', command: 'yarn run watch' },
    ]);
    await until(() => viewRows(editor), /worker.*dev.*web/);
    await editor.screenshot('imported');
    assert.deepEqual([await sessions(editor), existsSync(join(editor.folder(), 'ran'))], [[], false]);
  });

  it('keeps comments, offers nothing twice, and leaves unsaved changes unsaved', async () => {
    const before = `{\n  "${KEY}": [\n    { "name": "app", "command": "yarn dev" } // mine\n  ]\n}\n`;
    await write(before);
    await editor.inHost(async (vscode, _, path) => {
      const textEditor = await vscode.window.showTextDocument(vscode.Uri.file(path));
      await textEditor.edit((edit) => edit.insert(new vscode.Position(0, 0), '// draft\n'));
    }, fileIn());
    await execute(editor, 'operatorTerminal.import');
    await until(offered, /^worker[^,]*,web:/);
    await choose(['docs']);
    await editor.waitForNotification(/^The settings file has unsaved changes\./);
    const after = before.replace(
      ' // mine',
      ', // mine\n    { "name": "docs", "command": "make docs", "manual": true }',
    );
    assert.deepEqual([await shown(), text()], [`// draft\n${after}`, before]);
    await editor.inHost((vscode) => vscode.commands.executeCommand('workbench.action.files.revert'));
  });

  it('leaves a malformed or read-only file alone, and says why', async () => {
    await write('{\n"a": 1\n"b": 2 }');
    await execute(editor, 'operatorTerminal.import');
    await editor.waitForNotification(/^The settings file has a syntax error in line 3/);
    await editor.clickButton('Open Setting');
    await until(shown, /"b": 2/);

    const readOnly = '{ "files.readonlyInclude": { "**/settings.json": true } }';
    await write(readOnly);
    await until(
      () => editor.inHost((vscode) => JSON.stringify(vscode.workspace.getConfiguration('files').readonlyInclude)),
      /true/,
    );
    await execute(editor, 'operatorTerminal.import');
    await choose(['docs']);
    await editor.waitForNotification(/^The settings file cannot be written/);
    assert.deepEqual([await shown(), text()], [readOnly, readOnly]);
  });

  it('runs an imported task with the arguments that the editor gives it [slow]', async () => {
    const show = { command: './show' };
    const forms = [
      { ...show, args: ['a b', '"c d"', '*.json', "--x='e f'", '$HOME', 'g $HOME'] },
      { ...show, args: ['weak', 'strong', 'escape'].map((quoting) => ({ value: '$HOME b', quoting })) },
      { command: './my show', args: ['a'] },
      { command: { value: './my show', quoting: 'strong' } },
      { command: './show a && ./show "${workspaceFolder}b" ${env:HOME}' },
      { ...show, args: ['${workspaceFolder}/a', '-v=${workspaceFolder}:/b', '${userHome} c'] },
      { command: '${workspaceFolder}/show', options: { cwd: '${workspaceFolder}/web' } },
      { type: 'process', command: '${workspaceFolder}/my show', args: ['*', '$HOME', '${workspaceFolder}'] },
      { command: 'a', args: ['b c'], options: { shell: { executable: 'env', args: ['./show', '-c'] } } },
      { args: ['own'] },
      {},
    ];
    const tasks = forms.map((form, index) => ({ label: `form ${index}`, type: 'shell', ...form }));
    const configuration = { version: '2.0.0', ...show, args: ['shared'], tasks };
    const [root, log] = [editor.folder(), join(editor.folder(), 'shown')];
    for (const name of ['show', 'my show']) {
      writeFileSync(join(root, name), `#!/bin/sh\nprintf '[%s]' "$@" >> '${log}'\n`, { mode: 0o755 });
    }
    const tasksFile = join(root, '.vscode/tasks.json');
    writeFileSync(tasksFile, JSON.stringify(configuration));
    const shownOnce = () => {
      const shown = readFileSync(log, 'utf8');
      rmSync(log);
      return shown;
    };
    const runTask = async (vscode, _, label) => {
      const task = (await vscode.tasks.fetchTasks()).find(({ name }) => name === label);
      const ended = new Promise((resolve) => vscode.tasks.onDidEndTask(() => resolve(true)));
      return task && (await vscode.tasks.executeTask(task)) && ended;
    };
    const project = { root, platform: 'linux', report: assert.fail };
    const home = await editor.inHost(() => process.env.HOME);
    for (const { entry } of findTasks(project, configuration, '', [])) {
      await until(() => editor.inHost(runTask, entry.name), true);
      const expected = shownOnce();
      const env = { ...process.env, HOME: home, ...(entry.env && { WORKSPACE_FOLDER: root }) };
      execFileSync('bash', ['-c', entry.command], { cwd: join(root, entry.directory ?? ''), env });
      assert.equal(shownOnce(), expected, entry.command);
    }
    writeFileSync(tasksFile, files['alpha/.vscode/tasks.json']);
  });

  it('has one message for many wrong entries, with a button that opens them', async () => {
    await write(
      JSON.stringify({ [KEY]: Array.from({ length: 20 }, (_, index) => ({ name: `s${index}`, cwd: 'web' })) }),
    );
    await editor.waitForNotification(
      /^Unknown key "cwd" in the entry "s0" .* Did you mean "directory"\? .* not shown here: 17\.$/,
    );
    assert.equal((await editor.notifications()).length, 1);
    await editor.screenshot('setting-problems');
    await editor.clickButton('Open Setting');
    await until(shown, /"s19"/);
  });

  it('saves the live sessions beside the entries that are there, and says what it left out', async () => {
    await write(`{ "${KEY}": [{ "name": "old" } /* kept */] }`);
    await editor.inHost((_, api) => api.open({ name: 'db', env: { PASSWORD: 'hunter2' } }));
    await newSession(editor);
    await editor.run('cd web');
    await editor.run('KEY=hunter2 sleep 600 | cat');
    await until(() => viewRows(editor), /sleep 600 \| cat/);
    await editor.inHost((_, api) => api.open({ name: 'api', command: 'TOKEN=hunter2 false' }));
    await until(() => viewRows(editor), /api[^,]*(failed|exit)/);
    await editor.palette('Save Sessions to Folder Settings');
    await editor.waitForNotification(
      /db, api, web\. Without a command, because none was running: db\. api now lacks these variables, which its command line set: TOKEN\..* web now lacks .*: KEY\./,
    );
    const expected = [
      { name: 'old' },
      { name: 'db' },
      { name: 'api', command: 'false' },
      { name: 'web', directory: 'web', command: 'sleep 600 | cat' },
    ];
    const names = (await sessions(editor)).map(({ name }) => name);
    assert.deepEqual([parse(text())[KEY], names], [expected, ['db', 'web', 'api']]);
    assert.match(await shown(), /kept/);
    await until(
      async () => (await viewRows(editor)).filter((row) => row.startsWith('web')),
      /^web (?!.*(stopped|,web))/,
    );
    await editor.screenshot('declared-saved');
  });

  it('opens an example when Start All finds nothing to start, and Save nothing to save', async () => {
    await write('{}');
    rmSync(fileIn());
    await execute(editor, 'operatorTerminal.startAll');
    await editor.clickButton('Save Sessions');
    await editor.waitForNotification(/nothing to save/);
    await until(shown, /\/\/ \{ "name": "db"/);
    assert.deepEqual(parse(text()), { [KEY]: [] });
    await editor.screenshot('setting-example');
  });

  it('in a workspace of several folders, writes to the one that was named, and keeps what that inherited', async () => {
    writeFileSync(join(editor.folder('beta'), 'Procfile'), 'web: serve');
    const window = await editor.openWindow({ folders: ['gamma', 'beta'] });
    await window.inHost(
      (vscode, _, key) => vscode.workspace.getConfiguration().update(key, [{ name: 'shared', cmd: 'x' }], false),
      KEY,
    );
    await window.clickButton('Open Setting');
    await until(() => shown(window), /"folders"/);
    await window.inHost(
      (vscode, _, path) => void vscode.commands.executeCommand('operatorTerminal.import', vscode.Uri.file(path)),
      editor.folder('beta'),
    );
    await choose(['web'], window);
    await until(() => shown(window), /"serve"/);
    assert.deepEqual(parse(text('beta'))[KEY], [
      { name: 'shared', cmd: 'x' },
      { name: 'web', command: 'serve', env: { PORT: '5000' } },
    ]);
    await window.close();
  });

  it('runs a project with a Makefile database, a migration, an API and Vite, given only dependsOn [slow]', async () => {
    const [database, apiPort, webPort] = [await postgres(), await freePort(), await freePort()];
    const project = {
      '.env': `DB_USER=shop\nDATABASE_URL="postgres://\${DB_USER}@\${DB_HOST:-127.0.0.1}:${database.port}/postgres"\nAPI_PORT=1\nVITE_API=http://127.0.0.1:\${API_PORT}/#a\n`,
      '.env.local': `API_PORT=${apiPort}\nVITE_API=http://127.0.0.1:\${API_PORT}/#b\n`,
      Makefile: `db:\n\t${database.command}\nmigrate:\n\tpsql "$$DATABASE_URL" -c 'create table t as select 7'\nreset:\n\ttouch ran\n`,
      'api/package.json': JSON.stringify({ scripts: { dev: 'node api.js', seed: 'touch ../ran' } }),
      'api/api.js': `const row = require('child_process').execFileSync('psql', [process.env.DATABASE_URL, '-Atc', 'table t']);
        require('http').createServer((_, response) => response.end(row)).listen(process.env.API_PORT, '127.0.0.1');`,
      'web/package.json': JSON.stringify({
        scripts: { dev: `${resolve('node_modules/.bin/vite')} --host 127.0.0.1 --port ${webPort}` },
      }),
      'web/index.html': '%VITE_API%',
    };
    for (const [name, content] of Object.entries(project)) {
      mkdirSync(dirname(join(editor.folder('shop'), name)), { recursive: true });
      writeFileSync(join(editor.folder('shop'), name), content);
    }
    const window = await editor.openWindow({ folders: ['shop'] });
    await execute(window, 'operatorTerminal.import');
    await until(async () => (await window.pickItems()).map(({ label }) => label), /^db,migrate,api,web,\.env,/);
    await window.screenshot('import-project');
    await window.press('Enter');
    await window.waitForNotification(/^Added to operatorTerminal\.sessions: db, migrate, api, web\./);
    const needs = { migrate: ['db'], api: ['migrate'] };
    const entries = parse(text('shop'))[KEY].map((entry) => ({ ...entry, dependsOn: needs[entry.name] }));
    await window.inHost(
      (vscode, _, [key, value]) => vscode.workspace.getConfiguration().update(key, value),
      [KEY, entries],
    );
    await window.clickButton('Start All');
    const page = async (port) => (await fetch(`http://127.0.0.1:${port}`, { headers: { connection: 'close' } })).text();
    await until(() => page(apiPort), '7\n');
    await until(() => page(webPort), new RegExp(`http://127.0.0.1:${apiPort}/#b`));
    assert.deepEqual([await window.notifications(), existsSync(join(editor.folder('shop'), 'ran'))], [[], false]);
    await window.inHost((_, api) => Promise.all(api.list().map(({ id }) => api.close(id))));
    await window.close();
  });

  it('with no folder, saves to the user’s settings', async () => {
    const window = await editor.openWindow({ folders: [] });
    await execute(window, 'operatorTerminal.import');
    await window.waitForNotification(/^No folder is open/);
    await window.inHost((_, api) => api.open({ name: 'notes' }));
    await execute(window, 'operatorTerminal.save');
    await window.waitForNotification(/^Added to operatorTerminal\.sessions: notes\./);
    const read = (vscode, _, key) => vscode.workspace.getConfiguration().inspect(key).globalValue;
    assert.deepEqual(await window.inHost(read, KEY), [{ name: 'notes' }]);
    await window.close();
  });
});

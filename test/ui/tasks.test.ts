import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AS_DEFAULT, execute, sessions, until, useEditor } from '../support/workbench';

const own = (label, session, more = {}) => ({ label, type: 'operatorTerminal', session, ...more });
const files = {
  'alpha/.vscode/settings.json': JSON.stringify({
    'operatorTerminal.sessions': [
      { name: 'db', command: 'echo private up; sleep 600', ready: { text: 'private up' } },
      { name: 'migrate', command: 'sh migrate.sh', dependsOn: ['db'] },
      { name: 'api', command: 'node api.js', dependsOn: ['migrate'] },
      { name: 'shell' },
    ],
  }),
  'alpha/.vscode/tasks.json': JSON.stringify({
    version: '2.0.0',
    tasks: [
      own('before api', 'api', { dependenciesOnly: true }),
      own('typo', 'apj'),
      { label: 'mine', type: 'shell', command: 'test -f migrated', dependsOn: 'operatorTerminal: migrate' },
    ],
  }),
  'alpha/.vscode/launch.json': JSON.stringify({
    configurations: [
      {
        name: 'API',
        type: 'node',
        request: 'launch',
        program: '${workspaceFolder}/api.js',
        preLaunchTask: 'before api',
      },
    ],
  }),
  // The migration lasts until the test writes its exit status into `status`.
  'alpha/migrate.sh': 'until [ -s status ]; do sleep 0.1; done; echo run >> migrated; exit $(cat status)',
  'alpha/api.js': "const server = require('http').createServer();\nserver.listen(0, '127.0.0.1');\n",
};

describe('declared commands as tasks, with our profile as the default [all editors]', () => {
  let editor;
  useEditor({ files, userSettings: AS_DEFAULT }, (started) => (editor = started));
  const path = (name) => join(editor.folder(), name);
  beforeEach(() => ['status', 'migrated'].forEach((name) => rmSync(path(name), { force: true })));

  const start = (name) =>
    editor.inHost(async (vscode, _, name) => {
      const task = (await vscode.tasks.fetchTasks()).find((other) => other.name === name);
      globalThis.taskStatus = undefined;
      const listening = vscode.tasks.onDidEndTaskProcess(({ execution, exitCode }) => {
        if (execution.task.name !== name) return;
        globalThis.taskStatus = exitCode ?? 'cancelled';
        listening.dispose();
      });
      void vscode.tasks.executeTask(task);
    }, name);
  const status = () => editor.inHost(() => globalThis.taskStatus);
  const states = async () => (await sessions(editor)).map(({ name, runState }) => `${name} ${runState}`);
  const statusBar = () => editor.page.locator('.statusbar').innerText();

  it('fails with the name of what blocks it, starts all once that is mended, and then ends at once', async () => {
    const names = async (vscode) =>
      (await vscode.tasks.fetchTasks({ type: 'operatorTerminal' })).map(({ name }) => name);
    await until(async () => (await editor.inHost(names)).sort(), ['api', 'before api', 'db', 'migrate', 'typo']);
    await start('api');
    await until(statusBar, /api: Waiting for migrate/);
    writeFileSync(path('status'), '3');
    await until(status, 1);
    await editor.waitForText('Blocked by migrate: failed (3).');
    assert.doesNotMatch(await editor.terminal.text(), /private/);
    await editor.screenshot('task-blocked');

    writeFileSync(path('status'), '0');
    await start('api');
    await until(status, 0);
    assert.deepEqual(await states(), ['db running', 'migrate finished', 'api running']);

    await editor.inHost(async (vscode, _, file) => {
      await vscode.commands.executeCommand('workbench.action.closePanel');
      await vscode.window.showTextDocument(vscode.Uri.file(file));
    }, path('api.js'));
    await start('mine');
    await until(status, 0);
    await execute(editor, 'workbench.action.closePanel');
    await start('api');
    await until(status, 0);
    const isPanelShown = await editor.page.locator('.part.panel').isVisible();
    assert.deepEqual([readFileSync(path('migrated'), 'utf8'), isPanelShown], ['run\nrun\n', false]);
  });

  it('stops the wait and not the sessions when it is cancelled, and names a session that is not declared', async () => {
    await start('api');
    await until(statusBar, /Waiting for migrate/);
    await editor.inHost((vscode) => vscode.tasks.taskExecutions[0].terminate());
    await until(async () => /Waiting for/.test(await statusBar()), false);
    writeFileSync(path('status'), '0');
    await until(states, ['db running', 'migrate finished', 'api running']);
    await start('typo');
    await until(status, 1);
    await editor.waitForText('There is no session named "apj"');
  });

  it('lets F5 wait for the migration, and then stop at a breakpoint in the API', async () => {
    await editor.inHost(async (vscode, _, file) => {
      const uri = vscode.Uri.file(file);
      await vscode.window.showTextDocument(uri);
      vscode.debug.addBreakpoints([new vscode.SourceBreakpoint(new vscode.Location(uri, new vscode.Position(1, 0)))]);
    }, path('api.js'));
    await editor.press('F5');
    await until(statusBar, /Waiting for migrate/);
    assert.equal(await editor.inHost((vscode) => Boolean(vscode.debug.activeDebugSession)), false);
    writeFileSync(path('status'), '0');
    await editor.page.locator('.debug-top-stack-frame-line').waitFor({ state: 'attached' });
    assert.deepEqual([await states(), existsSync(path('migrated'))], [['db running', 'migrate finished'], true]);
    await editor.screenshot('task-breakpoint');
    await editor.inHost((vscode) => vscode.debug.stopDebugging());
  });
});

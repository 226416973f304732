import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { clickRowButton, openSessionsView, runsItem, viewRow } from '../support/sessions-view';
import { execute, sessions, tabNames, until, useEditor, viewRows, write } from '../support/workbench';

const NODE = `'${process.execPath}'`;
const TSC = `${NODE} '${resolve('node_modules/typescript/bin/tsc')}'`;
const GOOD = 'export const a = 1;\nexport const b = 2;\n';
const BAD = 'export const a: string = 1;\nexport const b: string = 2;\n';
const TSCONFIG = JSON.stringify({ compilerOptions: { noEmit: true, types: [], lib: ['es5'] }, include: ['src'] });

const DECLARED = [
  { name: 'types', command: 'npm --prefix packages/admin run types' },
  { name: 'tests', command: `${NODE} --test` },
  { name: 'api', command: `${NODE} server.js` },
  { name: 'worker', command: 'python3 worker.py' },
  { name: 'seed', command: 'sleep 999', dependsOn: ['worker'] },
  { name: 'a-service-with-a-very-long-name-that-fills-the-row', command: 'sleep 999' },
  { name: 'lost', command: 'true', directory: 'nowhere' },
];

describe('from a red row to the faulty line', () => {
  let editor;
  const files = {
    'alpha/.vscode/settings.json': JSON.stringify({ 'operatorTerminal.sessions': DECLARED }, null, 2),
    'alpha/src/index.ts': GOOD,
    'alpha/packages/admin/src/index.ts': GOOD,
    'alpha/packages/admin/tsconfig.json': TSCONFIG,
    'alpha/packages/admin/package.json': JSON.stringify({ scripts: { types: `${TSC} --watch --pretty false` } }),
    'alpha/test/cart.js': "require('node:test')('adds', () => {\n  require('node:assert').equal('secret', 3);\n});\n",
    'alpha/node_modules/db/index.js': "exports.open = () => {\n  throw new Error('secret');\n};\n",
    'alpha/server.js': "const db = require('db');\n\ndb.open();\n",
    'alpha/worker.py': "import json\n\ndef load():\n    json.loads('secret')\n\nload()\n",
  };
  const userSettings = { 'typescript.validate.enable': false, 'javascript.validate.enable': false };
  useEditor({ files, userSettings, machineSettings: { 'operatorTerminal.keepAliveMinutes': 1 } }, (e) => (editor = e));
  before(() => openSessionsView(editor));
  afterEach(() => execute(editor, 'workbench.action.closeAllEditors'));

  const rows = () => viewRows(editor);
  const start = (name) => execute(editor, 'operatorTerminal.start', name);
  const startWithoutTab = async (name, state) => {
    await start(name);
    await until(() => tabNames(editor), [name]);
    await editor.inHost((vscode) => vscode.window.terminals.forEach((terminal) => terminal.dispose()));
    await until(rows, state);
  };
  const save = (text) => writeFileSync(join(editor.folder(), 'packages/admin/src/index.ts'), text);
  const place = () =>
    editor.inHost(({ window: { activeTextEditor: active }, workspace }) => {
      return active && `${workspace.asRelativePath(active.document.uri)}:${active.selection.start.line + 1}`;
    });
  const problems = () =>
    editor.inHost(({ languages, workspace }) =>
      languages
        .getDiagnostics()
        .flatMap(([uri, all]) => all.map((each) => ({ path: workspace.asRelativePath(uri), ...each })))
        .filter(({ source }) => source === 'Operator Terminal')
        .map(({ path, range, message }) => `${path}:${range.start.line + 1} ${message}`)
        .sort(),
    );
  const typeError = (line) =>
    `packages/admin/src/index.ts:${line} TS2322: Type 'number' is not assignable to type 'string'.`;
  const menuOf = async (name) => {
    await viewRow(editor, name).click({ button: 'right', position: { x: 60, y: 10 } });
    await editor.page.getByRole('menuitem').first().waitFor();
    return editor.page.locator('.monaco-menu .action-label:not(.separator)').allTextContents();
  };
  const choose = async (name, item) => {
    await menuOf(name);
    await editor.page.getByRole('menuitem', { name: item }).hover();
    await editor.press('Enter');
  };

  it('a type error leads to its line in the right package, and is in Problems until it is mended', async () => {
    await startWithoutTab('types', /types (running|\d+ s)/);
    save(BAD);
    await editor.waitForNotification(/^types: .*TS2322/);
    assert.equal(
      await editor.page.locator('.notification-list-item .monaco-button').first().innerText(),
      'Go to Error',
    );
    await editor.clickButton('Go to Error');
    await until(place, 'packages/admin/src/index.ts:1');
    await clickRowButton(editor, /^types/, 'Go to Error');
    await until(place, 'packages/admin/src/index.ts:2');
    await until(problems, [typeError(1), typeError(2)]);
    await editor.screenshot('errors-types');

    await editor.inHost((vscode) => {
      const other = (globalThis.other = vscode.languages.createDiagnosticCollection('other'));
      other.set(vscode.window.activeTextEditor.document.uri, [
        new vscode.Diagnostic(new vscode.Range(0, 13, 0, 14), 'x'),
      ]);
    });
    await until(problems, [typeError(2)]);
    await editor.inHost(() => globalThis.other.dispose());
    await until(problems, [typeError(1), typeError(2)]);

    await editor.reload();
    await until(problems, [typeError(1), typeError(2)]);
    save(Array.from({ length: 103 }, (_, index) => `export const a${index}: string = 1;\n`).join(''));
    await until(async () => (await problems()).length, 101);
    assert.match(String(await problems()), /More errors of types are left out here: 3\./);
    save(GOOD);
    await until(problems, []);
  });

  it('a watcher that keeps breaking leaves one notification', async () => {
    await startWithoutTab('types', /types (running|\d+ s)/);
    await execute(editor, 'notifications.clearAll');
    await execute(editor, 'notifications.showList');
    for (const name of ['one', 'two', 'three']) {
      save(`${name};\n`);
      await until(rows, /types 1 error/);
      await editor.waitForNotification(/^types: /);
      save(GOOD);
      await until(rows, /types (running|\d+ s)/);
    }
    // Failures are told in order, so the ones above have been passed over when this one shows.
    await write(editor, (await editor.inHost((_, api) => api.open({ name: 'last' }))).id, 'false\r');
    await editor.waitForNotification(/^last: /);
    assert.match((await editor.notifications()).join('\n'), /^last: .*\ntypes: .*'one'.*$/);
    await execute(editor, 'notifications.hideList');
  });

  it('a failing test, a Node crash and a Python traceback lead to their lines, and Problems has none of their text', async () => {
    // A row that is redrawn under the pointer may be another by the time of the click.
    await until(rows, /0 of 32 live sessions,types stopped,tests stopped,api stopped,worker stopped/);
    for (const [index, name] of [/^tests/, /^api/, /^worker/].entries()) {
      await viewRow(editor, name).click({ modifiers: index > 0 ? ['Control'] : [], position: { x: 60, y: 10 } });
      await until(() => viewRow(editor, name).getAttribute('aria-selected'), 'true');
    }
    await choose(/^api/, 'Start');
    await until(rows, /tests failed.*api failed.*worker failed/);
    assert.deepEqual(await tabNames(editor), []);
    await until(problems, [
      'server.js:3 api failed here.',
      'test/cart.js:2 tests failed here.',
      'worker.py:4 worker failed here.',
    ]);
    await until(() => runsItem(editor).innerText(), /3 failing/);
    await runsItem(editor).hover();
    for (const expected of ['test/cart.js:2', 'server.js:3', 'worker.py:4', 'test/cart.js:2']) {
      // The pointer stays where it is.
      await editor.page.mouse.down();
      await editor.page.mouse.up();
      await until(place, expected);
    }
    await execute(editor, 'workbench.actions.view.problems');
    await editor.page.getByText('api failed here.').waitFor();
    await editor.screenshot('errors-crashes');

    await editor.inHost((_, api) => api.close(api.list().find(({ name }) => name === 'api').id));
    await until(async () => (await problems()).length, 2);
  });

  it('a blocked row can be started anyway, and a row leads to its entry', async () => {
    await start('seed');
    await until(rows, /seed blocked by worker/);
    await choose(/^seed/, 'Start Anyway');
    await until(rows, /seed (running|\d+ s)/);
    assert.ok((await menuOf(/^seed/)).length <= 8);
    await editor.press('Escape');

    await until(rows, /lost cannot start/);
    await choose(/^lost/, 'Edit Declaration');
    const line = files['alpha/.vscode/settings.json'].split('\n').findIndex((text) => text.includes('"lost"')) + 1;
    await until(place, `.vscode/settings.json:${line}`);
  });

  it('a long name leaves room for the state, and the second click of a double-click is no harsher', async () => {
    const row = viewRow(editor, /^a-service/);
    const [state, whole] = [await row.locator('.label-description').boundingBox(), await row.boundingBox()];
    assert.ok(state.x + state.width < whole.x + whole.width);

    const buttonUnderClick = async (name, state) => {
      await row.hover();
      const { x, y } = await row.getByRole('button', { name }).boundingBox();
      await editor.page.mouse.click(x + 8, y + 8);
      await until(rows, state);
      return editor.page.evaluate(([x, y]) => document.elementFromPoint(x, y).ariaLabel, [x + 8, y + 8]);
    };
    assert.match(await buttonUnderClick(/^Start/, /row (running|\d+ s)/), /^Show Output/);
    assert.match(await buttonUnderClick(/^Stop/, /row stopped/), /^Show Output/);
    assert.match(await buttonUnderClick(/^Start/, /row (running|\d+ s)/), /^Show Output/);

    await start('api');
    await until(() => tabNames(editor), ['api']);
    assert.equal((await sessions(editor)).length, 2);
  });
});

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { clickCell, execute, newSession, sessions, until, useEditor, viewRows, write } from '../support/workbench';

const MIB = 1024 * 1024;

describe('Search and Show Output', () => {
  let editor;
  const files = {
    'alpha/web/src/app.ts': 'one\ntwo\nthree four\n',
    'alpha/src/app.ts': 'one\ntwo\nthree four\n',
    'alpha/web/package.json': JSON.stringify({ scripts: { types: 'echo src/app.ts:3:7' } }),
    'alpha/my app/x.mjs': "function fail() {\n  throw new Error('no');\n}\nfail();\n",
  };
  useEditor({ files }, (started) => (editor = started));
  afterEach(() => execute(editor, 'workbench.action.closeAllEditors'));

  const detached = async (name) => (await editor.inHost((_, api, name) => api.open({ name }), name)).id;
  /** Types a line into a session, and waits until its command has finished. */
  const runIn = async (id, line) => {
    await write(editor, id, `${line}\r`);
    await until(async () => (await sessions(editor)).find((session) => session.id === id).lastCommand?.line, line);
  };
  const labels = async () => (await editor.pickItems()).map(({ label }) => label.replace(/^0+ /, ''));
  const type = (query) => editor.page.locator('.quick-input-box input:focus').fill(query);
  const openSearch = async () => {
    await editor.palette('Search All Sessions…');
    await editor.page.getByPlaceholder(/^Search the output/).waitFor();
  };
  const openMatch = async (query) => {
    await openSearch();
    await type(query);
    await until(labels, new RegExp(query));
    await editor.press('Enter');
  };
  const selection = () =>
    editor.inHost(({ window: { activeTextEditor } }) => {
      const { document, selection } = activeTextEditor;
      return `${document.uri.path} ${selection.start.line}:${selection.start.character} ${document.getText(selection)}`;
    });
  const text = () => editor.inHost((vscode) => vscode.window.activeTextEditor.document.getText());
  /** The lines that the editors draw. */
  const drawn = async () =>
    (await editor.page.locator('.editor-instance .view-line').allTextContents()).join('\n').replaceAll('\u00a0', ' ');
  /** Whether nothing covers the selected text, and it is inside the window. */
  const isSelectionOnScreen = () =>
    editor.page.locator('.editor-instance .selected-text').evaluate((selected) => {
      const { left, right, top, bottom } = selected.getBoundingClientRect();
      const isText = (x) => document.elementFromPoint(x, (top + bottom) / 2)?.closest('.view-lines');
      return Boolean(isText(left + 1) && isText(right - 4));
    });
  const statusItem = () => editor.page.locator('.statusbar-item[id$="operatorTerminal.output"]:visible');
  const status = async () => (await statusItem().allTextContents()).join().trim();

  it('[main] [all editors] Search lists matches by session, newest first, and opens the output at one', async () => {
    const [older, newer] = [await detached('older'), await detached('newer')];
    await runIn(older, "printf 'nee%s\\n' 'dle first' 'dle 中文错误'; printf 'Nee%s\\n' dle");
    await write(editor, older, 'exit 1\r');
    await runIn(newer, "cd web; printf '%0900d nee%s src/app.ts:3:7\\n' 0 dle; seq 3000");
    await until(async () => (await sessions(editor))[0].live, false);

    await openSearch();
    await type('needle');
    await until(labels, ['needle src/app.ts:3:7', 'Needle', 'needle 中文错误', 'needle first']);
    assert.match((await editor.pickItems())[0].description, /^(just now|1 min ago) · cd web; printf/);
    const groups = await editor.page.locator('.quick-input-list-separator:visible').allTextContents();
    assert.deepEqual(groups.filter(Boolean), ['newer', 'older']);
    await type('absent');
    await until(labels, ['No matches']);
    await type('29');
    await until(labels, /^2999,2998/);
    await editor.press('ArrowUp');
    await until(labels, /Showing the newest 50 of 1\d\d matches/);

    await type('needle src');
    await until(labels, ['needle src/app.ts:3:7']);
    await editor.press('Enter');
    await until(selection, /^\/newer\.txt \d+:901 needle src$/);
    await until(isSelectionOnScreen, true);

    await editor.press('ArrowRight');
    await editor.page.locator('.detected-link').first().waitFor();
    await execute(editor, 'editor.action.openLink');
    await until(selection, /\/alpha\/web\/src\/app\.ts 2:6 $/);
  });

  it('[all editors] a file URL in a Node stack trace opens that place', async () => {
    await runIn(await detached('node'), `'${process.execPath}' 'my app/x.mjs'`);
    await openMatch('x.mjs:2:9');
    await until(selection, /x\.mjs:2:9$/);
    // The editor finds a link of its own here, whose target is no file.
    await editor.page.locator('.detected-link').first().waitFor();
    await editor.press('ArrowLeft');
    await execute(editor, 'editor.action.openLink');
    await until(selection, /\/alpha\/my app\/x\.mjs 1:8 $/);
  });

  /** Ctrl-clicks the start of a text in the tab, once the editor has made a link of it. */
  const followInTab = async (wanted) => {
    await editor.waitForText(new RegExp(`${wanted}[^]*test\\$ $`));
    const screen = await editor.terminal.screen();
    const row = screen.findLastIndex((line) => line.includes(wanted));
    const column = screen[row].indexOf(wanted) + 1;
    await clickCell(editor, column, row);
    // The click makes the editor ask for the links again. Its hover comes only once one has stayed under the pointer.
    await editor.page.locator('.workbench-hover', { hasText: 'Open file in editor' }).waitFor();
    // With no further move of the pointer, at which 1.96 drops the links that it has.
    await editor.page.keyboard.down('Control');
    await editor.page.mouse.down();
    await editor.page.mouse.up();
    await editor.page.keyboard.up('Control');
  };

  it('[all editors] a link in a tab opens the file of the package that printed it, and a file URL', async () => {
    await newSession(editor);
    await editor.run('npm --prefix web run -s types');
    await followInTab('src/app.ts:3:7');
    await until(() => selection().catch(String), /\/alpha\/web\/src\/app\.ts 2:6 $/);

    await editor.terminal.focus();
    await editor.run(`clear; '${process.execPath}' 'my app/x.mjs' 2>&1 | grep 'at fail'`);
    await followInTab('file:///');
    await until(selection, /\/alpha\/my app\/x\.mjs 1:8 $/);
  });

  it('a link that may mean two files asks which', async () => {
    await runIn(await detached('make'), "sh -c 'printf src/app.ts:%s 2:1' | cat; echo");
    await openMatch('app.ts:2:1');
    await editor.page.locator('.detected-link').first().waitFor();
    await editor.press('ArrowLeft');
    await execute(editor, 'editor.action.openLink');
    await until(labels, ['src/app.ts:2', 'web/src/app.ts:2']);
    await editor.pick('web/');
    await until(selection, /\/alpha\/web\/src\/app\.ts 1:0 $/);
  });

  it('says when it has stopped following, and what it shows counts as seen', async () => {
    const id = await detached('build');
    await execute(editor, 'operatorTerminal.sessions.focus');
    const row = async () => (await viewRows(editor)).find((label) => label.includes('build'));
    await runIn(id, 'seq 3');
    await until(row, /new output/);
    await execute(editor, 'operatorTerminal.showOutput', id);
    await until(drawn, /^3$/m);
    await runIn(id, 'seq 4; false');
    await until(drawn, /^4$/m);
    await until(row, /^(?!.*(new output|failed))/);
    assert.equal(await status(), '');

    await editor.press('ArrowUp');
    await until(status, 'Not following output');
    await runIn(id, 'seq 5');
    await until(row, /new output/);
    assert.doesNotMatch(await text(), /^5$/m);
    await statusItem().click();
    await until(drawn, /^5$/m);
    await until(status, '');
    await until(row, /^(?!.*new output)/);
  });

  it('follows a watcher that erases its screen, and keeps what was erased', async () => {
    const id = await detached('watcher');
    const script = join(editor.folder(), 'watched.js');
    writeFileSync(script, "throw new Error('first ' + 'fault');");
    await execute(editor, 'operatorTerminal.showOutput', id);
    await write(editor, id, `'${process.execPath}' --watch watched.js\r`);
    await until(drawn, /Failed running/);
    writeFileSync(script, "console.log('mended');");
    await until(drawn, /^mended$/m);
    await until(text, /--watch watched\.js\n[^]*^Error: first fault$[^]*^mended$/m);
    await until(status, '');
  });

  it('shows the newest part of a long history, follows a flood, and opens any other part from Search', async () => {
    await editor.updateSettings({ 'operatorTerminal.scrollbackMaxBytes': 8 * MIB });
    const id = await detached('long');
    await execute(editor, 'operatorTerminal.showOutput', id);
    await until(drawn, /test\$/);
    await runIn(id, "seq -f '%060.0f' 30000; printf '%030000d fa%s\\n' 0 raway; seq -f '%060.0f' 30001 70000");
    await until(drawn, /070000/);
    await until(async () => Math.round((await text()).split('\n').length / 100), 150);
    assert.match(await text(), /^\[Earlier output is left out\. Search/);
    await until(status, 'Newest output only');

    for (const query of ['000020000', 'faraway']) {
      await openMatch(query);
      await until(selection, new RegExp(` ${query}$`));
      await until(isSelectionOnScreen, true);
      assert.match(await text(), /\n\[Later output is left out\..*\n$/);
      await until(status, 'Not following output');
    }
    await editor.updateSettings({ 'operatorTerminal.scrollbackMaxBytes': undefined });
  });

  it('[all editors] comes back after a reload if its session does, and follows again', async () => {
    const lost = await detached('lost');
    await editor.updateSettings({ 'operatorTerminal.keepAliveMinutes': 1 });
    const [behind, front] = [await detached('behind'), await detached('front')];
    const tabs = () =>
      editor.inHost(({ window }) => window.tabGroups.all.flatMap((group) => group.tabs.map(({ label }) => label)));
    await runIn(behind, 'seq 500');
    for (const id of [lost, behind, front]) {
      await editor.inHost((vscode, _, id) => vscode.commands.executeCommand('operatorTerminal.showOutput', id), id);
    }
    await until(tabs, ['lost.txt', 'behind.txt', 'front.txt']);
    await editor.reload();
    await until(tabs, ['behind.txt', 'front.txt']);
    await runIn(front, 'seq 100 200');
    await until(drawn, /^200$/m);
    await editor.page.getByRole('tab', { name: /^behind/ }).click();
    await runIn(behind, 'seq 501 600');
    await until(drawn, /^600$/m);

    await editor.killExtensionHost();
    await runIn(behind, 'seq 601 700');
    await until(drawn, /^700$/m);
    assert.deepEqual(await tabs(), ['behind.txt', 'front.txt']);
    await editor.updateSettings({ 'operatorTerminal.keepAliveMinutes': undefined });
  });
});

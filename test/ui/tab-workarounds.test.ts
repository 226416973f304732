// What a Pseudoterminal lacks, and src/host/editor makes up for.

import assert from 'node:assert/strict';
import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { waitFor } from '../support/until';
import {
  AS_DEFAULT,
  closeTabs,
  execute,
  newSession,
  paste,
  PROMPT,
  reopen,
  sessions,
  tabNames,
  until,
  useEditor,
} from '../support/workbench';

const NOTES = 'my notes (v2).md';
const HOSTILE = 'a;touch bad;$(touch bad).sh';
const SCRIPT = '#!/bin/sh\necho "ran $((6 * 7))"\n';
const NOT_DEFAULT = Object.fromEntries(Object.keys(AS_DEFAULT).map((name) => [name, undefined]));

describe('a tab beside the built-in terminal [all editors]', function () {
  this.timeout(180_000);
  let editor;
  const files = {
    [`alpha/${NOTES}`]: SCRIPT,
    [`alpha/${HOSTILE}`]: SCRIPT,
    'alpha/lines.txt': 'echo once >> count\n',
    'alpha/victim.txt': 'echo victim\n',
    'alpha/numbers.txt': Array.from({ length: 99 }, (_, line) => `line ${line + 1}\n`).join(''),
  };
  const homeFiles = { '.vimrc': 'set ruler noswapfile\n' };
  useEditor({ files, homeFiles }, (started) => (editor = started));
  const file = (name) => join(editor.folder(), name);
  const edit = (name) =>
    editor.inHost(
      async (vscode, _, path) => void (await vscode.window.showTextDocument(vscode.Uri.file(path))),
      file(name),
    );
  const newBuiltIn = async () => {
    await editor.inHost((vscode) => vscode.window.createTerminal({ name: 'bash', shellPath: '/bin/bash' }).show());
    await editor.waitForText(PROMPT.trim());
  };
  const attached = async () => (await sessions(editor)).map(({ attached }) => attached);
  /** Runs a command to its end. */
  const run = (...call) =>
    editor.inHost((vscode, _, [id, argument]) => vscode.commands.executeCommand(id, argument), call);
  /** Starts sessions without tabs, and gives their ids by name. */
  const openNamed = (...names) =>
    editor.inHost(async (_, api, names) => {
      for (const name of names) await api.open({ name });
      return Object.fromEntries(api.list().map(({ name, id }) => [name, id]));
    }, names);
  before(() => [NOTES, HOSTILE].forEach((name) => chmodSync(file(name), 0o755)));
  afterEach(() => editor.updateSettings({ ...NOT_DEFAULT, 'operatorTerminal.keepAliveMinutes': undefined }));

  it('runs selected text, or the active file, once and at a prompt when no tab is open [main]', async () => {
    const count = () => readFileSync(file('count'), 'utf8');
    await edit('lines.txt');
    await execute(editor, 'workbench.action.terminal.runSelectedText');
    await until(count, 'once\n');
    assert.deepEqual(await sessions(editor), []);
    await closeTabs(editor);
    rmSync(file('count'));

    const watcher = await newSession(editor);
    await editor.run('echo watching; cat > stolen');
    await editor.waitForText(/^watching$/m);
    await closeTabs(editor);
    await editor.updateSettings(AS_DEFAULT);
    await edit('lines.txt');
    await editor.palette('Run Selected Text In Active Terminal');
    await until(() => editor.terminal.text(), `${PROMPT}echo once >> count\n${PROMPT}`);
    await editor.screenshot(`run-selected-${editor.kind}`);
    assert.deepEqual([count(), readFileSync(file('stolen'), 'utf8')], ['once\n', '']);
    await execute(editor, 'workbench.action.terminal.runSelectedText');
    await until(count, 'once\nonce\n');
    await until(async () => (await sessions(editor)).map(({ busy }) => busy), [true, false]);

    await closeTabs(editor);
    await edit(NOTES);
    await execute(editor, 'workbench.action.terminal.runActiveFile');
    await editor.waitForText(/^ran 42$/m);
    assert.deepEqual(
      (await sessions(editor)).map(({ id, attached }) => [id === watcher.id, attached]),
      [
        [true, false],
        [false, false],
        [false, true],
      ],
    );
  });

  it('runs selected text in no session that has had input, which may hold a line that nobody can see', async () => {
    await editor.updateSettings(AS_DEFAULT);
    const shownAfter = { 'touch ': 'touch', 'shopt -s histverify; : old.log\nrm -f !$\n': 'rm -f old.log' };
    for (const [keys, shown] of Object.entries(shownAfter)) {
      await newSession(editor);
      await editor.type(keys);
      await editor.waitForText(shown);
      await closeTabs(editor);
    }
    await edit('victim.txt');
    await execute(editor, 'workbench.action.terminal.runSelectedText');
    await until(() => editor.terminal.text(), `${PROMPT}echo victim\nvictim\n${PROMPT}`);
    assert.deepEqual(await attached(), [false, false, true]);
  });

  it('lets a paste into a reopened program that has no bracketed paste', async () => {
    const { id } = await newSession(editor);
    await editor.run('echo waiting; cat > pasted');
    await editor.waitForText(/^waiting$/m);
    await reopen(editor, id);
    await editor.waitForText(/^waiting$/m);
    await editor.inHost((vscode) => vscode.window.activeTerminal.sendText('from an extension'));
    await editor.waitForNotification(/has not been typed: from an extension/);
    await paste(editor, 'one\ntwo\n');
    await until(() => readFileSync(file('pasted'), 'utf8'), 'one\ntwo\n');
  });

  it('replaces a preview with the next, silently, unless the user has typed in it [main]', async () => {
    const ids = await openNamed('a', 'b', 'c', 'd');
    const click = (name) => run('operatorTerminal.attach', { sessionId: ids[name], isPreview: true });
    await click('a');
    await click('b');
    await until(() => tabNames(editor), ['b']);
    await editor.run('echo kept');
    await editor.waitForText(/^kept$/m);
    await Promise.all(['a', 'c', 'd'].map(click));
    await click('c');
    await until(() => tabNames(editor), ['b', 'c']);
    await editor.terminal.waitForFocus();
    await click('b');
    await click('a');
    await until(() => tabNames(editor), ['b', 'a']);
    await until(attached, [true, true, false, false]);
    assert.deepEqual(await editor.notifications(), []);
  });

  it('attaches a session beside the active terminal, ours or not, and remembers no split’s size', async () => {
    const ids = await openNamed('a', 'b', 'c');
    await run('operatorTerminal.attachBeside', ids.a);
    await until(() => editor.terminal.count(), 1);
    const whole = await editor.terminal.size();
    await run('operatorTerminal.attachBeside', ids.b);
    await until(() => editor.terminal.count(), 2);
    const { columns, rows } = await editor.inHost((_, api) => api.open());
    assert.deepEqual({ columns, rows }, whole);

    await editor.inHost((vscode) => vscode.window.createTerminal({ name: 'bash', shellPath: '/bin/bash' }).show());
    await until(() => editor.terminal.count(), 1);
    await run('operatorTerminal.attachBeside', ids.c);
    await run('operatorTerminal.attachBeside', ids.a);
    await until(() => editor.terminal.count(), 3);
    await until(() => tabNames(editor), ['b', 'bash', 'c', 'a']);
    await editor.screenshot(`beside-${editor.kind}`);
  });

  it('quotes a dropped file and the active file, and nothing else', async () => {
    const drop = (name) =>
      editor.page
        .locator('.explorer-folders-view')
        .getByRole('treeitem', { name })
        .dragTo(editor.page.locator('.terminal-wrapper.active .xterm-screen'));
    const runs = (times) => until(async () => (await editor.terminal.text()).match(/^ran 42$/gm)?.length, times);

    for (const open of [newBuiltIn, () => newSession(editor)]) {
      await closeTabs(editor);
      await open();
      await drop(NOTES);
      await editor.waitForText(`${PROMPT}'${file(NOTES)}'`);
      await editor.run('');
      await runs(1);
      await edit(NOTES);
      await execute(editor, 'workbench.action.terminal.runActiveFile');
      await runs(2);
      await editor.waitForText(/42\ntest\$ $/);
      await paste(editor, file(NOTES));
      await editor.waitForText(`${PROMPT}${file(NOTES)}`);
      await editor.inHost((vscode) => vscode.window.activeTerminal.sendText('\x15', false));
      await editor.inHost((vscode) => vscode.window.activeTerminal.sendText('/bin/echo from "an extension"'));
      await editor.waitForText(/^from an extension\ntest\$ $/m);
    }

    await edit(HOSTILE);
    await execute(editor, 'workbench.action.terminal.runActiveFile');
    await runs(3);
    await editor.screenshot(`dropped-${editor.kind}`);
    assert.equal(existsSync(file('bad')), false);
  });

  it('gives a session no size that the editor guessed, though its tab comes back hidden', async () => {
    await editor.updateSettings({ 'operatorTerminal.keepAliveMinutes': 5 });
    const { id } = await newSession(editor);
    await editor.run('vim numbers.txt');
    await editor.waitForText(/1,1 +Top/);
    const front = await newSession(editor);
    await editor.reload();
    await until(async () => (await sessions(editor)).map(({ attached }) => attached), [true, true]);
    // Otherwise the window might bring this tab forward only after the click below.
    await editor.inHost((_, api, id) => api.show(id), front.id);
    const sizeOfSession = async () => {
      const { columns, rows } = (await sessions(editor)).find((session) => session.id === id);
      return { columns, rows };
    };
    assert.notDeepEqual(await sizeOfSession(), { columns: 80, rows: 30 });

    await editor.page.locator('.tabs-list .monaco-list-row', { hasText: 'vim' }).click();
    // 1.139 may lay the panel out a row taller than before the reload, so vim is compared with the tab as it is now.
    const fillsTheTab = async () => {
      const rows = await editor.terminal.screen();
      const isWhole = /1,1 +Top/.test(rows.pop()) && rows.every((row, index) => row.trim() === `line ${index + 1}`);
      return isWhole && isDeepStrictEqual(await sizeOfSession(), await editor.terminal.size());
    };
    await waitFor(fillsTheTab, 'vim to fill its tab', { explain: () => editor.terminal.screen() });
    await editor.screenshot(`hidden-tab-${editor.kind}`);
  });

  it('gives a session 80x30 when its tab really has that size', async () => {
    const { id } = await newSession(editor);
    const viewport = editor.page.viewportSize();
    await execute(editor, 'workbench.action.terminal.moveToEditor');
    const fit = async () => {
      const { columns, rows } = await editor.terminal.size();
      const { width, height } = editor.page.viewportSize();
      await editor.page.setViewportSize({ width: width + (80 - columns) * 7, height: height + (30 - rows) * 15 });
      // The workbench lays itself out in the frame after a resize.
      await editor.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
      return columns === 80 && rows === 30;
    };
    await waitFor(fit, 'a tab of 80x30', { intervalMs: 300 });
    await closeTabs(editor);
    await editor.inHost((_, api, id) => api.resize(id, 50, 10), id);
    await editor.updateSettings({ 'terminal.integrated.defaultLocation': 'editor' });
    await editor.inHost((_, api, id) => api.show(id), id);
    await until(async () => (await sessions(editor)).map(({ columns, rows }) => [columns, rows]), [[80, 30]]);
    await editor.updateSettings({ 'terminal.integrated.defaultLocation': undefined });
    await editor.page.setViewportSize(viewport);
  });

  it('closes its own dead tabs when the extension host restarts, and no others of the same name', async () => {
    await newSession(editor);
    await editor.updateSettings({ 'operatorTerminal.keepAliveMinutes': 5 });
    const kept = await newSession(editor);
    await newBuiltIn();
    await editor.inHost((vscode) => {
      const pty = { onDidWrite: new vscode.EventEmitter().event, open() {}, close() {} };
      return vscode.window.createTerminal({ name: 'bash', pty }).processId;
    });
    await until(() => tabNames(editor), ['bash', 'bash', 'bash', 'bash']);

    await editor.killExtensionHost();
    const kinds = () =>
      editor.inHost((vscode) =>
        vscode.window.terminals
          .filter(({ name }) => name === 'bash')
          .map(({ creationOptions: { pty, shellPath, name } }) => (pty ? 'ours' : (shellPath ?? `another ${name}`)))
          .sort(),
      );
    await until(kinds, ['/bin/bash', 'another bash', 'ours']);
    await editor.inHost((_, api, id) => api.show(id), kept.id);
    await until(() => editor.inHost((vscode) => 'pty' in vscode.window.activeTerminal.creationOptions), true);
    await editor.terminal.focus();
    await editor.run('echo "pid $$"');
    await editor.waitForText(`pid ${kept.pid}`);
    await editor.screenshot(`dead-tabs-${editor.kind}`);
  });
});

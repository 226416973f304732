import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { EXTENSION_ID } from '../support/editor';
import { signalProcess } from '../support/process-table';
import { waitFor } from '../support/until';
import {
  AS_DEFAULT,
  closeTabs,
  execute,
  extensionFiles,
  launchWithPrompt,
  newSession,
  sessions,
  stateOfTab,
  tabNames,
  until,
  useEditor,
  write,
} from '../support/workbench';

const KEEP = { 'operatorTerminal.keepAliveMinutes': 5 };

/** While ~/heavy exists, holds the event loop before and after our activation, as a large extension does. */
const HEAVY_EXTENSION = extensionFiles(
  'test.heavy',
  `exports.activate = async () => {
    if (!require('node:fs').existsSync(process.env.HOME + '/heavy')) return;
    const hold = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 4000);
    hold();
    await require('vscode').extensions.getExtension('${EXTENSION_ID}').activate();
    setImmediate(hold);
  };`,
);

let editor;
const keepers = () => editor.processes().filter(({ command }) => command.includes('keeper.js'));
const isRunning = (pid) => editor.processes().some((process) => process.pid === pid);
const summary = async (window = editor) =>
  (await sessions(window)).map(({ name, pid, attached }) => [name, pid, attached]);
const installed = () => {
  const { extensionsDir } = editor.sandbox;
  return join(
    extensionsDir,
    readdirSync(extensionsDir).find((name) => name.startsWith(EXTENSION_ID)),
  );
};

describe('sessions and their window', () => {
  const files = { ...HEAVY_EXTENSION, 'alpha/a.txt': 'text' };
  useEditor({ files, machineSettings: KEEP }, (started) => (editor = started));
  const heavy = () => join(editor.sandbox.home, 'heavy');
  const hidden: string[] = [];

  /** Takes a file out of the installed extension until the test ends. */
  const hide = (file: string) => {
    const path = join(installed(), file);
    renameSync(path, `${path}.hidden`);
    hidden.push(path);
  };

  afterEach(async () => {
    for (const path of hidden.splice(0)) renameSync(`${path}.hidden`, path);
    rmSync(heavy(), { force: true });
    const changed = [...Object.keys(AS_DEFAULT), 'operatorTerminal.maxTerminalsPerWorkspace'];
    await editor.updateSettings({ ...Object.fromEntries(changed.map((key) => [key, undefined])), ...KEEP });
    await execute(editor, 'workbench.action.closeAllEditors');
    await execute(editor, 'workbench.action.closePanel');
    // While we were its default profile, the editor may have asked for a terminal to fill the emptied panel.
    const isKeeperGone = async () => {
      await editor.inHost((_, api) => Promise.all(api.list().map(({ id }) => api.close(id))));
      return keepers().length === 0;
    };
    await waitFor(isKeeperGone, 'the keeper to exit', { explain: () => editor.processes() });
    await closeTabs(editor);
  });

  it('come back as they were after a reload, a killed extension host and a closed window [main] [all editors]', async () => {
    await editor.updateSettings(AS_DEFAULT);
    const named = (name) => editor.inHost((_, api, name) => api.open({ name }), name);
    const show = (id) => editor.inHost((_, api, id) => api.show(id), id);
    const [closed, inEditor, inPanel] = [await named('closed'), await named('editor'), await named('panel')];
    await show(closed.id);
    await closeTabs(editor);
    await show(inEditor.id);
    await execute(editor, 'workbench.action.terminal.moveToEditor');
    const editorTabs = () =>
      editor.inHost((vscode) => vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map((tab) => tab.label)));
    await until(editorTabs, ['editor']);
    await show(inPanel.id);
    await write(editor, inEditor.id, 'i=0; while sleep 0.1; do echo "n$((i+=1))"; done\r');
    await editor.run('vim a.txt');
    // vim names the file before it draws it.
    await editor.waitForText(/^text *\n(~ *\n)+"a\.txt"/);
    const [before, { alternate }] = [await summary(), await stateOfTab(editor.terminalAt(1))];
    const size = await editor.terminalAt(1).size();
    const withoutBlanks = (row) => row.replace(/(?:[· ](?:\{[^}]*\})?)+$/, '');
    const showsVim = async () => {
      const rows = (await stateOfTab(editor.terminalAt(1))).alternate.rows.slice(0, -1);
      if (isDeepStrictEqual(await editor.terminalAt(1).size(), size)) {
        return isDeepStrictEqual(rows, alternate.rows.slice(0, -1));
      }
      // 1.139 may lay the panel out a row or a column differently after a reload. vim must then fill the new size.
      const [text, filler] = alternate.rows.map(withoutBlanks);
      return isDeepStrictEqual(rows.map(withoutBlanks), [text, ...Array(rows.length - 1).fill(filler)]);
    };

    for (const loseWindow of [() => editor.reload(), () => editor.killExtensionHost(), () => editor.reopen()]) {
      await loseWindow();
      await until(summary, before);
      await until(async () => (await tabNames(editor)).sort(), ['editor', 'panel']);
      await until(editorTabs, ['editor']);
      await until(() => editor.terminal.count(), 2);
      await waitFor(showsVim, 'vim as it was', { explain: () => editor.terminalAt(1).screen() });
      const numbers = await editor.terminalAt(0).waitForText(/^n\d+$/gm);
      assert.deepEqual(
        numbers,
        numbers.map((_, index) => `n${index + 1}`),
      );
    }
    assert.deepEqual(await summary(), before);
  });

  it('by default end with it, whether it reloads or is killed, and there is no keeper', async () => {
    await editor.updateSettings({ 'operatorTerminal.keepAliveMinutes': undefined });
    const kill = async () => {
      // The watchdog ends only a job that has been seen in the foreground. The tab's name shows when that is.
      await until(() => tabNames(editor), /\b(sh|sleep)\b/);
      await editor.killExtensionHost();
    };
    for (const loseWindow of [() => editor.reload(), kill]) {
      const { pid } = await newSession(editor);
      await editor.run(`sh -c 'trap "" HUP; echo "job $$"; sleep 999'`);
      const job = Number((await editor.waitForText(/job (\d+)/))[1]);
      assert.deepEqual(keepers(), []);
      await loseWindow();
      await until(() => [isRunning(pid), isRunning(job)], [false, false]);
    }
  });

  it('come back without a double when the editor’s own request for a terminal is held up', async () => {
    await editor.updateSettings(AS_DEFAULT);
    writeFileSync(heavy(), '');
    const { id, pid } = await newSession(editor);
    await editor.reload();
    await until(async () => (await summary())[0], ['bash', pid, true]);
    await write(editor, id, 'echo "back $((1+1))"\r');
    await editor.waitForText('back 2');
    // A double would be here before a terminal that is asked for now.
    await execute(editor, 'workbench.action.terminal.new');
    await until(() => editor.terminal.text(), 'test$ ');
    await editor.run('echo "pid $$"');
    const next = Number((await editor.waitForText(/pid (\d+)/))[1]);
    assert.deepEqual(await summary(), [
      ['bash', pid, true],
      ['bash', next, true],
    ]);
    assert.deepEqual([await tabNames(editor), await editor.notifications()], [['bash', 'bash'], []]);
  });

  it('keep a last-minute name over a reload, and reach the new window’s command line', async () => {
    const { id } = await newSession(editor);
    await execute(editor, 'workbench.action.terminal.renameWithArg', { name: 'renamed' });
    await until(() => tabNames(editor), ['renamed']);
    await editor.reload();
    await until(() => tabNames(editor), /renamed/);
    await editor.inHost((_, api, id) => api.show(id), id);
    // What the editor's `code` runs. conda-forge's builds lack the wrapper, or the Node that it names.
    const cli = await editor.inHost(
      (vscode) => `${process.execPath} ${vscode.env.appRoot}/out/server-cli.js code 1 1 code`,
    );
    await editor.run(`${cli} a.txt`);
    await until(() => editor.inHost((vscode) => vscode.window.activeTextEditor?.document.fileName), /a\.txt$/);
  });

  it('are shared by two windows on a folder, and hidden from a third', async () => {
    await editor.updateSettings({ 'operatorTerminal.maxTerminalsPerWorkspace': 1 });
    const other = await editor.openWindow({ folders: ['beta', 'alpha'] });
    await editor.page.bringToFront();
    const { id, pid } = await newSession(editor);
    await until(() => summary(other), [['bash', pid, true]]);
    const openInAlpha = other.inHost((vscode, api) => api.open({ folder: vscode.workspace.workspaceFolders[1].uri }));
    await assert.rejects(openInAlpha, { code: 'TOO_MANY_TERMINALS' });

    await other.inHost((_, api, id) => api.show(id), id);
    await editor.waitForText('now attached in another window');
    await other.run('echo "taken $((1+1))"');
    await other.waitForText('taken 2');
    assert.doesNotMatch(await editor.terminal.text(), /taken/);
    await editor.page.bringToFront();
    await editor.inHost((_, api, id) => api.show(id), id);
    await editor.waitForText('taken 2');
    await until(() => tabNames(editor), ['bash']);
    await other.close();
    const third = await editor.openWindow({ folders: ['gamma'] });
    assert.deepEqual(await sessions(third), []);
    await third.close();
  });

  it('say so when the keeper is killed, work again, and leave nothing after End All', async () => {
    const { pid } = await newSession(editor);
    signalProcess(keepers()[0].pid, 'SIGKILL');
    await editor.waitForText('The keeper process stopped');
    await waitFor(() => !isRunning(pid), 'the shell to go');
    await editor.press('Enter');
    await until(() => tabNames(editor), []);
    const next = await newSession(editor);
    assert.equal(keepers().length, 1);
    await editor.palette('End All Sessions');
    await waitFor(() => keepers().length === 0 && !isRunning(next.pid), 'the keeper to exit');
  });

  it('run in memory, with one warning, when the keeper cannot start', async () => {
    hide('dist/keeper.js');
    await newSession(editor);
    await editor.waitForNotification(/keeper .* could not start, so new sessions run in memory/);
    await execute(editor, 'notifications.clearAll');
    await newSession(editor);
    assert.deepEqual([await editor.notifications(), keepers()], [[], []]);
  });

  it('run on the editor’s own node-pty where no prebuild loads', async () => {
    await editor.updateSettings({ 'operatorTerminal.keepAliveMinutes': undefined });
    hide('dist/node-pty/prebuilds');
    // This extension host may have loaded a prebuild already.
    await editor.reload();
    await newSession(editor);
    const { columns, rows } = await editor.terminal.size();
    await editor.run('stty size');
    await editor.waitForText(`${rows} ${columns}`);
  });
});

describe('kept sessions', () => {
  afterEach(() => editor?.dispose());

  it('stay with their folder when another is put first, and when the setting is turned off', async () => {
    editor = await launchWithPrompt({ machineSettings: KEEP, folders: ['alpha', 'beta'] });
    const { pid } = await newSession(editor, 'alpha');
    const host = await editor.extensionHostPid();
    await editor.updateSettings({ 'operatorTerminal.keepAliveMinutes': 0 });
    const first = (vscode, _, path) =>
      void setTimeout(() => vscode.workspace.updateWorkspaceFolders(0, 0, { uri: vscode.Uri.file(path) }), 50);
    await editor.inHost(first, editor.folder('gamma'));
    await until(() => editor.inHost((vscode) => vscode.workspace.workspaceFolders[0].name), 'gamma');
    if ((await editor.extensionHostPid()) === host) await editor.reload();
    await until(summary, [['bash', pid, true]]);
    await until(() => tabNames(editor), ['bash']);
  });

  it('outlive an update, and end with an uninstall', async () => {
    editor = await launchWithPrompt({ machineSettings: KEEP });
    const { pid } = await newSession(editor);
    const old = installed();
    const staging = join(editor.sandbox.root, 'update');
    mkdirSync(staging);
    cpSync(old, join(staging, 'extension'), { recursive: true });
    const manifest = join(staging, 'extension/package.json');
    writeFileSync(manifest, JSON.stringify({ ...JSON.parse(readFileSync(manifest, 'utf8')), version: '99.0.0' }));
    execFileSync('python3', ['-m', 'zipfile', '-c', 'next.vsix', 'extension'], { cwd: staging });
    await editor.close();
    await editor.cli('--install-extension', join(staging, 'next.vsix'));
    rmSync(old, { recursive: true, force: true });
    await editor.reopen();
    await until(summary, [['bash', pid, true]]);
    await newSession(editor);
    assert.equal(keepers().length, 1);

    await editor.close();
    await editor.cli('--uninstall-extension', EXTENSION_ID);
    await waitFor(() => keepers().length === 0 && !isRunning(pid), 'the keeper and its shells to go');
  });
});

// The editor's own commands and buttons, with our profile as the default. Where the built-in terminal does the same
// job, it is asked to, and must still work as it always did.

import assert from 'node:assert/strict';
import { join, relative } from 'node:path';
import { waitFor } from '../support/until';
import {
  AS_DEFAULT,
  closeTabs,
  execute,
  newSession,
  PROMPT,
  reopen,
  sessions,
  tabNames,
  until,
  useEditor,
} from '../support/workbench';

const AS_BUILT_IN = Object.fromEntries(Object.keys(AS_DEFAULT).map((key) => [key, null]));
const ONLY_A_PROMPT = /^test\$\s*$/;
const NEW_TERMINAL = 'Control+Shift+`';

describe('as the default terminal [all editors]', function () {
  this.timeout(180_000);
  let editor;
  useEditor(
    {
      folders: ['alpha', 'beta'],
      files: { 'alpha/a.txt': 'text', 'alpha/b.txt': 'text', 'beta/web/index.html': '' },
      userSettings: AS_DEFAULT,
    },
    (started) => (editor = started),
  );
  /** Lets the workbench hear which of its commands the extension has taken or given back. */
  const roundTrip = () => editor.inHost((vscode) => vscode.commands.executeCommand('noop'));
  const changed = new Set();
  const change = async (settings) => {
    Object.keys(settings).forEach((key) => changed.add(key));
    await editor.updateSettings(settings);
  };
  afterEach(async () => {
    await editor.updateSettings(Object.fromEntries([...changed].map((key) => [key, AS_DEFAULT[key]])));
    changed.clear();
    await execute(editor, 'workbench.action.closeAllEditors');
    await roundTrip();
  });

  const newTerminal = async (folder = 'beta') => {
    await editor.press(NEW_TERMINAL);
    await editor.pick(folder);
  };
  const newBuiltIn = async () => {
    await execute(editor, 'workbench.action.terminal.new', { config: { executable: '/bin/bash' } });
    await editor.pick('alpha');
  };
  /** Runs `action`, and waits until the one terminal that it makes has the focus and a prompt. */
  const opened = async (action) => {
    const count = (await tabNames(editor)).length;
    await action();
    const isNewest = (vscode, _, count) => vscode.window.terminals.indexOf(vscode.window.activeTerminal) === count;
    await waitFor(() => editor.inHost(isNewest, count), 'a new terminal to be active');
    await editor.terminal.waitForFocus();
    await until(() => editor.terminal.text(), ONLY_A_PROMPT);
  };
  /** Where the terminal that `action` makes has started, relative to the folders' parent. */
  const directoryOf = async (action) => {
    await opened(action);
    await editor.run('echo "in $PWD."');
    return relative(editor.sandbox.root, (await editor.waitForText(/^in (\/.*)\.$/m))[1]);
  };
  const goToWeb = async () => {
    await opened(newTerminal);
    await editor.run('cd web; echo "moved $((1+1))"');
    await editor.waitForText(`moved 2\n${PROMPT}`);
  };
  const titleButton = (label) =>
    editor.page.locator(`.part.panel .title-actions a[aria-label^="${label}"]`).first().click();
  const splitButton = () => titleButton('Split Terminal');

  /**
   * The panel's list, which draws a split with box characters, and the editors. A star is on those in front.
   * File names lose their extension, which 1.139 puts in an element of its own.
   */
  const layout = () =>
    editor.page.evaluate(() =>
      ['.tabs-list .monaco-list-row', '.tabs-container .tab'].map((selector) =>
        [...document.querySelectorAll(selector)]
          .filter((element) => element.checkVisibility())
          .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
          .map((element) => {
            const isInFront = element.matches('.tab.active') || element.querySelector('.is-active');
            return element.querySelector('.label-name').textContent.replace(/\s|\.txt$/g, '') + (isInFront ? '*' : '');
          }),
      ),
    );

  const openFile = (name) =>
    editor.inHost(
      async (vscode, _, path) => void (await vscode.window.showTextDocument(vscode.Uri.file(path), { preview: false })),
      join(editor.folder('alpha'), name),
    );

  it('starts where the built-in terminal does [main]', async () => {
    const tryEveryWay = async () => {
      const places = {};
      await goToWeb();
      places.button = await directoryOf(splitButton);
      places.key = await directoryOf(() => editor.press('Control+Shift+5'));
      await editor.screenshot('splits');
      places.new = await directoryOf(async () => {
        await titleButton('New Terminal');
        await editor.pick('beta');
      });
      const cwd = join(editor.folder('beta'), 'web');
      places.cwd = await directoryOf(() => execute(editor, 'workbench.action.terminal.newWithCwd', { cwd }));
      places.explorer = await directoryOf(async () => {
        await editor.page.getByRole('treeitem', { name: 'web', exact: true }).click({ button: 'right' });
        await editor.page.getByRole('menuitem', { name: 'Open in Integrated Terminal' }).hover();
        await editor.press('Enter');
      });
      await editor.updateSettings({ 'terminal.integrated.cwd': 'web' }, 'beta');
      places.setting = await directoryOf(newTerminal);
      await editor.updateSettings({ 'terminal.integrated.cwd': undefined }, 'beta');
      return places;
    };
    const ours = await tryEveryWay();
    assert.deepEqual(
      (await sessions(editor)).map(({ folder }) => /\w+$/.exec(folder.path ?? folder)[0]),
      Array(7).fill('beta'),
    );
    await closeTabs(editor);
    await change(AS_BUILT_IN);
    assert.deepEqual(ours, await tryEveryWay());
    assert.deepEqual([ours.button, ours.new, (await sessions(editor)).length], ['beta/web', 'beta', 7]);
  });

  it('clears a session for good, and leaves the built-in terminal its own Clear', async () => {
    const clear = async () => {
      await editor.run('echo "old $((1+1))"');
      await editor.waitForText(`old 2\n${PROMPT}`);
      await editor.palette('Terminal: Clear');
      await until(() => editor.terminal.text(), ONLY_A_PROMPT);
    };
    const { id } = await newSession(editor, 'alpha');
    await clear();
    await opened(newBuiltIn);
    await clear();
    await reopen(editor, id);
    await until(() => editor.terminal.text(), ONLY_A_PROMPT);
  });

  it('makes one session after a tab has been to the editor area and back', async () => {
    const editorCount = () => editor.inHost((vscode) => vscode.window.tabGroups.activeTabGroup.tabs.length);
    await opened(newTerminal);
    await execute(editor, 'workbench.action.terminal.moveToEditor');
    await until(editorCount, 1);
    await execute(editor, 'workbench.action.terminal.moveToTerminalPanel');
    await until(editorCount, 0);
    await editor.inHost((_, api) => api.close(api.list()[0].id));
    await until(() => tabNames(editor), []);
    await directoryOf(newTerminal);
    assert.deepEqual([(await sessions(editor)).length, await editor.notifications()], [1, []]);
  });

  it('knows a tab on show from one behind a closed panel, also while a file has the focus', async () => {
    await newSession(editor, 'alpha');
    await execute(editor, 'workbench.action.closePanel');
    await until(() => editor.terminal.count(), 0);
    await execute(editor, 'operatorTerminal.end');
    await until(async () => (await editor.pickItems()).length > 0, true);
    await editor.press('Escape');
    assert.deepEqual([(await sessions(editor)).length, await editor.terminal.count()], [1, 0]);
    await editor.press('Control+`');
    await editor.terminal.waitForFocus();
    await openFile('a.txt');
    await execute(editor, 'operatorTerminal.end');
    await until(() => sessions(editor), []);
  });

  it('shows tabs that the Python extensions skip', async () => {
    await newSession(editor, 'alpha');
    assert.equal(await editor.inHost((vscode) => vscode.window.activeTerminal.creationOptions.hideFromUser), true);
  });

  it('splits the active tab, also when that is not the last', async () => {
    const { id } = await newSession(editor, 'alpha');
    await opened(newTerminal);
    await editor.inHost((_, api, id) => api.show(id), id);
    await until(async () => (await layout())[0], ['bash*', 'bash']);
    await editor.terminal.waitForFocus();
    await opened(() => editor.press('Control+Shift+5'));
    await until(async () => (await layout())[0], ['┌bash', '└bash*', 'bash']);
  });

  it('splits the row of the tab list whose menu was used', async () => {
    await goToWeb();
    await opened(() => newTerminal('alpha'));
    const splitFirstRow = async () => {
      await editor.page.locator('.tabs-list .monaco-list-row[data-index="0"]').click({ button: 'right' });
      await editor.page.getByRole('menuitem', { name: /^Split/ }).hover();
      await editor.press('Enter');
      // The editor makes the panel's last terminal the active one for a moment. That is over when the split is painted.
      await until(() => editor.terminalAt(1).text(), ONLY_A_PROMPT);
      await until(async () => (await layout())[0], ['┌bash', '└bash*', 'bash']);
    };
    assert.equal(await directoryOf(splitFirstRow), 'beta/web');
  });

  it('carries on with a split once room has been made for it', async () => {
    await change({ 'operatorTerminal.maxTerminalsPerWorkspace': 2 });
    const makeRoom = {
      'End 1 Idle and Continue': async () => undefined,
      'End a Session': () => editor.pick('spare'),
    };
    await opened(newTerminal);
    for (const [button, choose] of Object.entries(makeRoom)) {
      const name = button === 'End a Session' ? 'spare' : undefined;
      await editor.inHost(
        (vscode, api, name) => api.open({ name, folder: vscode.workspace.workspaceFolders[1].uri }),
        name,
      );
      await until(async () => (await sessions(editor)).map(({ busy }) => busy), [false, false]);
      await editor.terminal.focus();
      await opened(async () => {
        await editor.press('Control+Shift+5');
        await editor.clickButton(button);
        await choose();
      });
      await until(async () => (await layout())[0], ['┌bash', '└bash*']);
      await editor.inHost((_, api) => api.close(api.list().at(-1).id));
      await until(() => tabNames(editor), ['bash']);
    }
  });

  it('leaves the editor’s commands to other extensions when told to', async () => {
    const isFree = (vscode) =>
      ['new', 'clear', 'splitActiveTab', 'runSelectedText'].map((name) => {
        try {
          vscode.commands.registerCommand(`workbench.action.terminal.${name}`, () => undefined).dispose();
          return true;
        } catch {
          return false;
        }
      });
    assert.deepEqual(await editor.inHost(isFree), [false, true, false, false]);
    await change({ 'operatorTerminal.replaceEditorCommands': false });
    assert.deepEqual(await editor.inHost(isFree), [true, true, true, true]);
    await newSession(editor, 'alpha');
    assert.deepEqual(await editor.inHost(isFree), [true, true, true, true]);
    await change({ 'operatorTerminal.replaceEditorCommands': true });
    assert.deepEqual(await editor.inHost(isFree), [false, false, false, true]);
  });

  describe('after a reload', () => {
    const open = (name) =>
      editor.inHost(
        (vscode, api, name) =>
          api.open({ name, folder: vscode.workspace.workspaceFolders[0].uri }).then(({ id }) => api.show(id)),
        name,
      );
    const show = (name) => editor.inHost((_, api, name) => api.show(api.list().find((s) => s.name === name).id), name);

    /** Keeps the workbench busy for 2 s, as on a loaded machine, when it is next asked whether a tab has the focus. */
    const stallAtFocusQuestion = () =>
      editor.page.evaluate(() => {
        const { decode } = TextDecoder.prototype;
        TextDecoder.prototype.decode = function (...args) {
          const message = decode.apply(this, args);
          if (message.includes('[?1004h')) {
            TextDecoder.prototype.decode = decode;
            for (const end = Date.now() + 2000; Date.now() < end;);
            Object.assign(globalThis, { hasStalled: true });
          }
          return message;
        };
      });

    it('gives back the order, the splits and what was in front, and no more', async () => {
      await change({ ...AS_BUILT_IN, 'operatorTerminal.keepAliveMinutes': 5 });
      await openFile('a.txt');
      await open('editor');
      await execute(editor, 'workbench.action.terminal.moveToEditor');
      await until(async () => (await layout())[1], ['a', 'editor*']);
      await openFile('b.txt');
      for (const name of ['first', 'second', 'third']) await open(name);
      await show('first');
      await until(async () => (await layout())[0], ['first*', 'second', 'third']);
      // The command's last step brings the split forward, so it must end before another tab is shown.
      await opened(() => editor.inHost((vscode) => vscode.commands.executeCommand('operatorTerminal.split')));
      await show('second');
      const expected = [
        ['┌first', '└bash', 'second*', 'third'],
        ['a', 'editor', 'b*'],
      ];
      await until(layout, expected);
      await editor.reload();
      await until(layout, expected);
      await editor.screenshot('restored');

      await change(AS_DEFAULT);
      await execute(editor, 'workbench.action.closePanel');
      await until(() => editor.terminal.count(), 0);
      await editor.reload();
      await until(async () => (await sessions(editor)).filter(({ attached }) => attached).length, 5);
      await until(layout, [[], expected[1]]);
      await stallAtFocusQuestion();
      await editor.press('Control+`');
      await until(layout, expected);
      await editor.terminal.waitForFocus();
      assert.ok(await editor.page.evaluate('window.hasStalled'));
    });
  });
});

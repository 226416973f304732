import assert from 'node:assert/strict';
import { waitFor } from '../support/until';
import { closeTabs, execute, newSession, sessions, until, useEditor, write } from '../support/workbench';

describe('ending a session', () => {
  let editor;
  useEditor({}, (started) => (editor = started));
  const dialog = () => editor.page.locator('.monaco-dialog-box').innerText({ timeout: 1000 });
  const names = async () => (await sessions(editor)).map(({ name }) => name);
  const detached = async (options) => {
    const { id } = await editor.inHost((_, api, options) => api.open(options), options);
    await until(() => editor.inHost((_, api, id) => api.replay(id), id), /633;B/);
    return id;
  };
  const untilBusy = (expected) => until(async () => (await sessions(editor)).map(({ busy }) => busy), expected);

  it('asks about a background job, a suspended editor and a program that replaced the shell, by name', async () => {
    const [background, suspended, replaced] = [
      await detached({ name: 'api' }),
      await detached({ name: 'notes' }),
      await detached({ name: 'web' }),
    ];
    await detached({ name: 'quiet' });
    await write(editor, background, 'sleep 901 > log &\r');
    await write(editor, replaced, 'exec sleep 902\r');
    await write(editor, suspended, 'vim -n unsaved\r');
    await until(() => editor.inHost((_, api, id) => api.replay(id), suspended), /"unsaved"/);
    await editor.inHost((_, api, id) => api.signal(id, 'SIGTSTP'), suspended);
    await waitFor(async () => (await sessions(editor))[1].lastCommand, 'vim to be suspended');
    await untilBusy([true, true, true, false]);

    await editor.palette('End All Sessions');
    await until(
      dialog,
      /api — in the background: sleep 901\s+notes — suspended: vim -n unsaved\s+web — still running: .*sleep 902/,
    );
    assert.doesNotMatch(await dialog(), /quiet/);
    await editor.screenshot('ending-question');
    await editor.clickButton('Cancel');
    await execute(editor, 'operatorTerminal.end', suspended);
    await until(dialog, /End the session notes\?[^]*vim/);
    await editor.clickButton('End');
    await until(names, ['api', 'web', 'quiet']);
  });

  it('from the palette takes the tab on show, and asks when the panel is closed', async () => {
    await newSession(editor);
    await execute(editor, 'workbench.action.closePanel');
    await until(() => editor.terminal.count(), 0);
    await editor.palette('Operator Terminal: End Session');
    await until(async () => (await editor.pickItems()).map(({ label }) => label), ['bash']);
    await editor.press('Escape');
    assert.equal((await sessions(editor)).length, 1);

    const { id } = await newSession(editor);
    await editor.terminal.waitForFocus();
    await editor.palette('Operator Terminal: End Session');
    await until(async () => (await sessions(editor)).map((session) => session.id === id), [false]);
  });

  it('as idle spares whatever has a name, a tab or a job', async () => {
    await newSession(editor);
    await closeTabs(editor);
    const spared = [await detached({ name: 'named' }), await detached({}), (await newSession(editor)).id];
    await write(editor, spared[1], 'sleep 903 &\r');
    await untilBusy([false, false, true, false]);
    await editor.palette('End Idle Sessions');
    await until(async () => (await sessions(editor)).map(({ id }) => id), spared);
  });
});

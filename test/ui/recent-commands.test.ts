import assert from 'node:assert/strict';
import { waitFor } from '../support/until';
import { AS_DEFAULT, closeTabs, execute, until, useEditor } from '../support/workbench';

describe('Run Recent Command [all editors]', () => {
  let editor;
  useEditor({ userSettings: AS_DEFAULT }, (started) => (editor = started));

  async function run(command) {
    await editor.run(command);
    await editor.waitForText(new RegExp(`^${command.slice('echo '.length)}\\ntest\\$ *$`, 'm'));
  }

  /** Waits for the list to have `newest`, and gives all of it. */
  async function recentCommands(newest) {
    const read = async () => {
      await execute(editor, 'workbench.action.terminal.runRecentCommand');
      const items = await waitFor(
        async () => ((await editor.pickItems()).length > 0 ? editor.pickItems() : undefined),
        'the list',
      );
      await editor.press('Escape');
      await until(() => editor.pickItems(), []);
      return items.map(({ label }) => label).filter((label) => /echo|test\$/.test(label));
    };
    let labels = [];
    await waitFor(async () => (labels = await read()).some((label) => label.includes(newest)), newest);
    return labels.sort();
  }

  it('has each command without its prompt, after reopening through New Terminal and after a second repaint', async () => {
    await execute(editor, 'workbench.action.terminal.new');
    await editor.waitForText('test$');
    await run('echo one');
    await closeTabs(editor);
    await execute(editor, 'workbench.action.closePanel');
    await execute(editor, 'workbench.action.terminal.new');
    await editor.waitForText(/^one$/m);
    await run('echo two');
    assert.deepEqual(await recentCommands('echo two'), ['echo one', 'echo two']);

    // Clearing repaints a tab that is at a prompt.
    await execute(editor, 'operatorTerminal.clear');
    await until(() => editor.terminal.text(), /^test\$ *$/);
    await run('echo three');
    assert.deepEqual(await recentCommands('echo three'), ['echo one', 'echo three', 'echo two']);
  });
});

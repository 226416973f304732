import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import * as vscode from 'vscode';
import { alpha, beta, closeTabs, IS_WINDOWS, isAlive, useExtension } from '../../support/host';
import { waitFor } from '../../support/until';

const execute = (name, ...args) => vscode.commands.executeCommand(`operatorTerminal.${name}`, ...args);

describe('the commands', () => {
  const context = useExtension();
  const { info, run } = context;
  const attached = () => context.api.list().map((session) => session.attached);

  it('open starts one session, however often it is asked', async () => {
    await Promise.all([execute('open', alpha), execute('open', alpha), execute('open', alpha)]);
    assert.deepEqual([attached(), vscode.window.terminals.length], [[true], 1]);
  });

  it('open brings back the session that was detached last', async () => {
    for (let count = 0; count < 3; count++) await execute('new', alpha);
    for (const terminal of [0, 2, 1].map((position) => vscode.window.terminals[position])) {
      const before = attached().filter(Boolean).length;
      terminal.dispose();
      await waitFor(() => attached().filter(Boolean).length < before, 'the detach');
    }
    await closeTabs();
    await execute('open', alpha);
    assert.deepEqual(attached(), [false, true, false]);
  });

  it('take the folder of the active editor', async () => {
    const file = vscode.Uri.joinPath(beta, 'note.txt');
    await vscode.workspace.fs.writeFile(file, new Uint8Array());
    await vscode.window.showTextDocument(file);
    await execute('new');
    await vscode.commands.executeCommand('workbench.action.closeAllEditors');
    assert.deepEqual([context.api.list(alpha).length, context.api.list(beta).length], [0, 1]);
    assert.equal(vscode.window.terminals.length, 1);
  });

  it('open starts in a subfolder picked in the Explorer, on its workspace folder’s account', async () => {
    const nested = vscode.Uri.joinPath(beta, 'nested');
    mkdirSync(nested.fsPath, { recursive: true });
    await context.api.open({ folder: beta });
    await execute('open', nested);
    await execute('open', nested);
    assert.deepEqual(attached(), [false, true]);
    await run(context.api.list(beta)[1].id, 'echo "<$PWD>"', /nested>/);
  });

  it('split starts a session in the folder of the active tab', async () => {
    await execute('new', beta);
    await waitFor(() => vscode.window.activeTerminal, 'an active terminal');
    await execute('split');
    assert.deepEqual([context.api.list(beta).length, attached()], [2, [true, true]]);
  });

  it('end and endAll do not ask about an idle shell', async () => {
    const [first, ...others] = await Promise.all([alpha, alpha, beta].map((folder) => context.api.open({ folder })));
    for (const { id } of [first, ...others]) await run(id, 'echo "idle$((1+1))"', IS_WINDOWS ? /idle2/ : /633;D;0/);
    await execute('end', first.id);
    assert.equal(context.api.list().length, 2);
    await execute('endAll');
    await waitFor(() => ![first, ...others].some(({ pid }) => isAlive(pid)), 'the shells to go');
  });

  it('showOutput opens the history as text that is not a file, and clear erases it', async () => {
    const { id } = await context.api.open();
    await run(id, 'echo "kept$((1+1))"', /kept2\r\n[^]*\S/);
    assert.equal(await execute('showOutput', id), undefined);
    const { document } = vscode.window.activeTextEditor;
    assert.match(document.getText(), /^kept2$/m);
    assert.doesNotMatch(document.getText(), /\x1b/);
    assert.deepEqual([document.uri.scheme, document.isUntitled], ['operator-terminal', false]);
    await execute('clear', id);
    assert.doesNotMatch(await context.api.replay(id), /kept2/);
    await waitFor(() => !document.getText().includes('kept2'), 'the document to follow');
    await vscode.commands.executeCommand('workbench.action.closeAllEditors');
  });

  it('a session can be shown again the moment its tab is closed', async () => {
    const { id } = await context.api.open();
    await context.api.show(id);
    for (const closing of [() => undefined, () => waitFor(() => !info(id).attached, 'the detach', { intervalMs: 0 })]) {
      const [old] = vscode.window.terminals;
      old.dispose();
      await closing();
      await context.api.show(id);
      await waitFor(() => !vscode.window.terminals.includes(old), 'the old tab to go');
      assert.deepEqual([attached(), vscode.window.terminals.length], [[true], 1]);
    }
  });

  it('a tab closes when its shell exits with status 0, and the session stays listed', async () => {
    await execute('new', alpha);
    const [{ id }] = context.api.list();
    await context.api.write(id, 'exit 0\r');
    await waitFor(() => vscode.window.terminals.length === 0 && !info(id).attached, 'the tab to close');
    assert.deepEqual([info(id).live, info(id).exitCode], [false, 0]);
  });

  it('a name given with the editor’s Rename survives reopening', async () => {
    await execute('new', alpha);
    await vscode.commands.executeCommand('workbench.action.terminal.renameWithArg', { name: 'my server' });
    await waitFor(() => vscode.window.terminals[0].name === 'my server', 'the new name');
    await closeTabs();
    await execute('open', alpha);
    assert.deepEqual([vscode.window.terminals[0].name, context.api.list()[0].name], ['my server', 'my server']);
  });
});

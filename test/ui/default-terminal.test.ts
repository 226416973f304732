import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { waitFor } from '../support/until';
import {
  AS_DEFAULT,
  clickCell,
  closeTabs,
  execute,
  newSession,
  PROMPT,
  reopen,
  sessions,
  until,
  useEditor,
  write,
} from '../support/workbench';

describe('as someone’s only terminal', () => {
  let editor;
  const files = {
    'alpha/deep/er/found.txt': '',
    'alpha/main.js': "require('fs').writeFileSync('debugged', String(process.stdout.isTTY));",
  };
  const homeFiles = {
    '.bashrc': `PROMPT_COMMAND='PS1="${PROMPT}"'\n`,
    '.zshrc': `PROMPT='${PROMPT}'\n`,
    '.config/fish/config.fish': `set fish_greeting; function fish_prompt; echo -n '${PROMPT}'; end\n`,
    '.config/powershell/profile.ps1': `function prompt { '${PROMPT}' }\n`,
  };
  // PowerShell would otherwise reach for the network.
  const env = { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' };
  useEditor({ files, homeFiles, env }, (started) => (editor = started));
  afterEach(() => editor.updateSettings({ 'operatorTerminal.shellPath': undefined }));
  const read = (name) => readFileSync(join(editor.folder(), name), 'utf8');
  const activeFile = () => editor.inHost((vscode) => vscode.window.activeTextEditor?.document.fileName);

  for (const shell of ['bash', 'zsh', 'fish']) {
    it(`${shell} has decorations, navigation, its directory and relative links, also after a reopen`, async () => {
      await editor.updateSettings({ 'operatorTerminal.shellPath': which.sync(shell) });
      const { id } = await newSession(editor);
      const decorations = (kind) =>
        editor.page.locator(`.terminal-command-decoration.codicon-terminal-decoration-${kind}:visible`).count();
      const counts = async () => [await decorations('success'), await decorations('error')];
      for (const [index, command] of ['cd deep', 'false', 'echo er/found.txt'].entries()) {
        await editor.run(command);
        await until(async () => (await editor.terminal.text()).match(/^test\$/gm).length, index + 2);
      }

      for (const isReopened of [false, true]) {
        if (isReopened) await reopen(editor, id);
        await until(counts, [2, 1]);
        await until(
          () => editor.inHost((vscode) => vscode.window.activeTerminal.shellIntegration?.cwd?.path),
          /alpha\/deep$/,
        );
        await execute(editor, 'workbench.action.terminal.selectToPreviousCommand');
        await until(
          () => editor.terminal.evaluate((xterm) => xterm.getSelection()),
          /^(test\$ echo er\/found\.txt\n)?er\/found\.txt\ntest\$\s*$/,
        );
        const row = (await editor.terminal.screen()).indexOf('er/found.txt');
        const opens = async () => (await clickCell(editor, 4, row, 'Control'), activeFile());
        await waitFor(async () => /deep\/er\/found\.txt$/.test(await opens()), 'the link to open', { intervalMs: 500 });
        await execute(editor, 'workbench.action.closeAllEditors');
        await until(activeFile, /undefined|null/);
      }
    });
  }

  it('has the editor’s Suggest in each shell, also after a reopen [all editors]', async function () {
    this.timeout(180_000);
    const shells = ['bash', 'zsh', 'fish', 'pwsh'];
    const ids = [];
    for (const shell of shells) {
      await editor.updateSettings({ 'operatorTerminal.shellPath': which.sync(shell) });
      ids.push((await newSession(editor)).id);
    }
    const types = await editor.inHost((vscode) => vscode.window.terminals.map(({ state }) => state.shell ?? null));
    // The oldest editor has no shell types, and its Suggest needs none.
    const isOldest = await editor.inHost((vscode) => vscode.version.startsWith('1.96.'));
    if (isOldest) return assert.deepEqual(new Set(types), new Set([null]));
    assert.deepEqual(types, shells);

    const widget = editor.page.locator('.workbench-suggest-widget:visible');
    const rows = widget.locator('.monaco-list-row');
    const suggests = async (id, line, wanted) => {
      await editor.inHost((_, api, id) => api.show(id), id);
      // If the editor once sees the line end in a space, it may go on thinking so, and complete the wrong word. So the
      // last word goes first, and the other between Ctrl-A and Ctrl-E.
      const [program, word] = line.split(' ');
      await write(editor, id, `${word}\x01${program} \x05`);
      await editor.waitForText(line);
      await editor.terminal.waitForFocus();
      const isListed = async () => (await rows.allTextContents()).some((text) => text.includes(wanted));
      const isAnswered = async () => (await isListed()) || /No suggestions/.test((await widget.allInnerTexts()).join());
      // The editor has no answer at first, and says nothing when it has. Asking again calls off a slow answer, so each
      // question gets the 5 s that the editor allows for one. An open list would go on showing the last answer.
      const isSuggested = async () => {
        await execute(editor, 'workbench.action.terminal.hideSuggestWidget');
        await until(() => widget.count(), 0);
        await execute(editor, 'workbench.action.terminal.triggerSuggest');
        await waitFor(isAnswered, 'an answer', { timeoutMs: 6000 });
        return isListed();
      };
      await waitFor(isSuggested, `${wanted} to be suggested`, {
        intervalMs: 500,
        timeoutMs: 40_000,
        explain: async () => [await widget.allInnerTexts(), await editor.terminal.text()],
      });
      await editor.screenshot(`suggest-${editor.kind}`);
      await editor.press('Escape');
      await write(editor, id, '\x03');
      await editor.waitForText(/\ntest\$ *$/);
    };
    for (const id of ids) await suggests(id, 'git cherry-', 'cherry-pick');
    await closeTabs(editor);
    // All at once, because the editor gives a new tab no suggestions for 5 s.
    for (const id of ids) await editor.inHost((_, api, id) => api.show(id), id);
    for (const id of ids) await suggests(id, 'cat mai', 'main.js');
  });

  it('lets tasks, the debugger and other extensions have their terminals when it is the default', async () => {
    await editor.updateSettings(AS_DEFAULT);
    await editor.inHost(async (vscode) => {
      const [folder] = vscode.workspace.workspaceFolders;
      const execution = new vscode.ShellExecution('echo ran > task');
      await vscode.tasks.executeTask(new vscode.Task({ type: 'shell' }, folder, 'task', 'test', execution));
      vscode.window.createTerminal({ name: 'other' }).sendText('echo ran > extension');
      const program = vscode.Uri.joinPath(folder.uri, 'main.js').fsPath;
      const launch = { type: 'node', request: 'launch', name: 'main', console: 'integratedTerminal', program };
      void vscode.debug.startDebugging(folder, { ...launch, runtimeExecutable: process.execPath });
    });
    await until(() => ['task', 'extension', 'debugged'].map(read), ['ran\n', 'ran\n', 'true']);
    assert.deepEqual(await sessions(editor), []);
  });
});

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '../support/until';
import {
  AS_DEFAULT,
  clickCell,
  execute,
  newSession,
  PROMPT,
  reopen,
  sessions,
  until,
  useEditor,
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
  };
  useEditor({ files, homeFiles }, (started) => (editor = started));
  afterEach(() => editor.updateSettings({ 'operatorTerminal.shellPath': undefined }));
  const read = (name) => readFileSync(join(editor.folder(), name), 'utf8');
  const activeFile = () => editor.inHost((vscode) => vscode.window.activeTextEditor?.document.fileName);

  for (const shell of ['bash', 'zsh', 'fish']) {
    it(`${shell} has decorations, navigation, its directory and relative links, also after a reopen`, async () => {
      const shellPath = execFileSync('sh', ['-c', `command -v ${shell}`], { encoding: 'utf8' }).trim();
      await editor.updateSettings({ 'operatorTerminal.shellPath': shellPath });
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

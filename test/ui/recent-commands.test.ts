import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findTool } from '../support/shells';
import { waitFor } from '../support/until';
import { AS_DEFAULT, closeTabs, execute, until, useEditor } from '../support/workbench';

const STARSHIP = `format = 'test\\$ '
right_format = '[right](bold)'
continuation_prompt = 'more> '
add_newline = false`;

/** With STARSHIP in its environment, a shell takes its prompts from starship. */
const homeFiles = {
  '.bashrc': `PS1='test$ ' HISTCONTROL=ignorespace; [[ -z $STARSHIP ]] || eval "$(starship init bash)"`,
  '.zshenv': 'skip_global_compinit=1',
  '.zshrc': `PS1='test$ ' RPROMPT='[right] %T'; [[ -z $STARSHIP ]] || eval "$(starship init zsh)"`,
  '.config/fish/config.fish': `set fish_greeting; set fish_autosuggestion_enabled 0
    function fish_prompt; echo 'test$ '; end; function fish_right_prompt; echo right; end
    set -q STARSHIP; and starship init fish | source`,
  '.config/powershell/Microsoft.PowerShell_profile.ps1': `function prompt { 'test$ ' }
    Set-PSReadLineOption -PredictionSource None`,
  '.config/starship.toml': STARSHIP,
  // Otherwise fish starts a job that fills this directory from every man page.
  '.local/share/fish/generated_completions/empty': '',
};
const env = { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' };

describe('Run Recent Command', () => {
  let editor;
  const files = { 'alpha/notes.txt': 'kept\n' };
  useEditor({ userSettings: AS_DEFAULT, folders: ['alpha'], files, homeFiles, env }, (started) => (editor = started));

  const showsPromptAfter = (output: string) =>
    until(async () => (await editor.terminal.text()).trimEnd(), new RegExp(`(^|\\n)${output}\\ntest\\$( .*)?$`));

  async function start(shell: string, hasStarship = false) {
    const variables = hasStarship ? { STARSHIP: '1' } : undefined;
    await editor.updateSettings({
      'operatorTerminal.shellPath': findTool(shell),
      'terminal.integrated.env.linux': variables,
      'terminal.integrated.env.osx': variables,
    });
    await execute(editor, 'workbench.action.terminal.clearPreviousSessionHistory');
    await execute(editor, 'workbench.action.terminal.new');
    await editor.waitForText('test$');
    await editor.terminal.waitForFocus();
  }

  /** Waits for the list to be `expected`, in any order. It shows a line break as ⏎. */
  async function assertListed(expected: string[]) {
    const read = async () => {
      await execute(editor, 'workbench.action.terminal.runRecentCommand');
      await waitFor(async () => (await editor.pickItems()).length > 0, 'the list');
      const items = await editor.pickItems();
      await editor.press('Escape');
      await until(() => editor.pickItems(), []);
      const commands = items.map(({ label }) => label).filter((label) => !/^(current|previous) session$/.test(label));
      return [...new Set(commands.map((label) => label.replace(/ *⏎ */g, '⏎')))].sort();
    };
    await until(read, [...expected].sort());
  }

  async function reopen(output: string) {
    await closeTabs(editor);
    await execute(editor, 'workbench.action.terminal.clearPreviousSessionHistory');
    await editor.inHost((_, api) => api.show(api.list()[0].id));
    await showsPromptAfter(output);
    await editor.terminal.waitForFocus();
  }

  /** Each shell's first line of a command that goes on in a second, and how it reports the two. */
  const CONTINUED = {
    bash: ['wc -l \\', 'wc -l notes.txt'],
    zsh: ['wc -l \\', 'wc -l \\⏎notes.txt'],
    fish: ['wc -l \\', 'wc -l \\⏎notes.txt'],
    pwsh: ['wc -l `', 'wc -l `⏎notes.txt'],
  };
  for (const [shell, [firstLine, reported]] of Object.entries(CONTINUED)) {
    for (const hasStarship of shell === 'pwsh' ? [false] : [false, true]) {
      const tag = shell === 'zsh' && !hasStarship ? ' [all editors]' : '';
      it(`has just what ${shell} ran${hasStarship ? ' under starship' : ''}, also after a repaint${tag}`, async () => {
        await start(shell, hasStarship);
        await editor.run(firstLine);
        await until(async () => (await editor.terminal.evaluate((xterm) => xterm.buffer.active.cursorY)) > 0, true);
        await editor.run('notes.txt');
        await showsPromptAfter(' *1 notes.txt');
        await editor.press('Enter');
        await showsPromptAfter('test\\$.*');
        await editor.run('echo second');
        await showsPromptAfter('second');
        await assertListed([reported, 'echo second']);

        await reopen('second');
        await assertListed([reported, 'echo second']);
        await execute(editor, 'workbench.action.terminal.runRecentCommand');
        await editor.pick(/^wc/);
        await showsPromptAfter(' *1 notes.txt');
        assert.equal(readFileSync(join(editor.folder(), 'notes.txt'), 'utf8'), 'kept\n');
        await assertListed([reported, 'echo second']);
      });
    }
  }

  it('leaves out a line that was abandoned, and one that bash keeps out of its history [all editors]', async () => {
    await start('bash');
    await editor.run(' echo \\');
    await editor.waitForText(/^>/m);
    await editor.run('hidden');
    await showsPromptAfter('hidden');
    await editor.type('echo abandoned');
    await editor.waitForText('abandoned');
    await editor.press('Control+C');
    await showsPromptAfter('.*abandoned.*');
    await editor.run('echo shown');
    await showsPromptAfter('shown');
    await assertListed(['echo shown']);
    await reopen('shown');
    await assertListed(['echo shown']);
  });

  it('has each command without its prompt, after reopening and after Clear [all editors]', async () => {
    await start('bash');
    await editor.run('echo one');
    await showsPromptAfter('one');
    await closeTabs(editor);
    await execute(editor, 'workbench.action.closePanel');
    await execute(editor, 'operatorTerminal.open');
    await showsPromptAfter('one');
    await editor.terminal.waitForFocus();
    await editor.run('echo two');
    await showsPromptAfter('two');
    await assertListed(['echo one', 'echo two']);

    // Clearing repaints a tab that is at a prompt.
    await execute(editor, 'operatorTerminal.clear');
    await until(() => editor.terminal.text(), /^test\$ *$/);
    await editor.run('echo three');
    await showsPromptAfter('three');
    await assertListed(['echo one', 'echo two', 'echo three']);
  });
});

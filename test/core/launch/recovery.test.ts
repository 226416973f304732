import assert from 'node:assert/strict';
import { ExtraModes } from '../../../src/core/screen/modes';
import { Tab } from '../../support/emulator';
import { cleanUpShells, makeDirectory, TestShell } from '../../support/shells';

/** Takes over the terminal as a full-screen program does, sends itself the signal in $1, and then reads a key. */
const PROGRAM = `stty raw -echo
printf '\\033[>1u\\033[?1049h\\033[>3u\\033[?1;1003;1004;1006h\\033[?7;25l\\033=\\033[2;9r\\033[31m\\033(0\\033[5;5H'
kill -"$1" $$
printf '\\033(Bresumed'; head -c 1`;

const FILES = {
  program: PROGRAM,
  '.bashrc': "PS1='ready> '",
  '.zshrc': "PS1='ready> '",
  '.config/fish/config.fish': "set fish_greeting; function fish_prompt; echo 'ready> '; end",
};

/** The modes that a terminal has after `output`. */
function modesAfter(output: string) {
  const tab = new Tab(200, 200);
  const { keyboard } = new ExtraModes(tab.terminal);
  const { terminal, core } = tab.write(output);
  return {
    ...terminal.modes,
    buffer: terminal.buffer.active.type,
    isCursorHidden: core.coreService.isCursorHidden,
    mouseEncoding: core.coreMouseService.activeEncoding,
    keyboard: [keyboard.flags, keyboard.parked.alternate],
  };
}

(process.platform === 'win32' ? describe.skip : describe)('the prompt after a full-screen program', () => {
  afterEach(cleanUpShells);

  for (const name of ['bash', 'zsh', 'fish']) {
    const start = () => new TestShell(name, { home: makeDirectory(FILES), env: { skip_global_compinit: '1' } }).ready();
    /** The modes at the last prompt. A shell may set some of its own after it has drawn one. */
    const modesAtPrompt = ({ output }: TestShell) => modesAfter(output.slice(0, output.lastIndexOf('\x1b]633;B')));

    it(`is usable in ${name} when the program was killed, also under a wrapper`, async () => {
      const shell = await start();
      await shell.run('echo before');
      const expected = modesAtPrompt(shell);
      for (const line of ['sh program KILL', "sh -c 'sh program KILL; exit 2'"]) {
        await shell.run(line);
        assert.deepEqual(modesAtPrompt(shell), expected, line);
        // fish puts the others back by itself, and no hook can change what it keeps.
        const settings = ['icanon', 'echo', 'opost', 'icrnl', ...(name === 'fish' ? [] : ['isig'])];
        await shell.run(`stty -a | tr ' ' '\\n' | grep -Ecx '${settings.join('|')}'`);
        assert.match(shell.screen, new RegExp(`\\nready> stty.*\\n${settings.length}\\nready>$`));
      }
      assert.match(shell.screen, /^ready> echo before\nbefore\nready> sh program KILL\nready> stty/);
    });

    it(`leaves ${name} the modes of a suspended program, for fg`, async () => {
      const shell = await start();
      await shell.run('false');
      await shell.run('sh program STOP');
      shell.type('fg\r');
      await shell.until(() => shell.output.includes('resumed'), 'the program to resume');
      const { buffer, mouseTrackingMode } = modesAfter(shell.output);
      assert.deepEqual([buffer, mouseTrackingMode], ['alternate', 'any']);
    });

    it(`leaves ${name} a mode that a successful command has set, and the screen after a failed one`, async () => {
      const shell = await start();
      await shell.run('sh -c "echo one; echo two; exit 1"');
      await shell.run("printf '\\033[?1000h'");
      assert.match(shell.screen, /^ready> sh .*\none\ntwo\nready> printf/);
      assert.equal(modesAtPrompt(shell).mouseTrackingMode, 'vt200');
    });
  }
});

import assert from 'node:assert/strict';
import { asTypedLine } from '../../../src/core/launch/quoting';
import { cleanUpShells, makeDirectory, TestShell } from '../../support/shells';

describe('a declared command as a typed line', () => {
  afterEach(cleanUpShells);

  it('is unchanged when it is ordinary', () => {
    for (const shell of ['bash', 'zsh', 'fish', 'sh', 'pwsh', 'cmd.exe', 'nu']) {
      for (const line of ['npm run dev', `cd web && A=1 vite --base "/a b" 'c#d' | tee log`]) {
        assert.equal(asTypedLine(shell, line), line);
        assert.equal(asTypedLine(shell, ` ${line}\r\n`), line);
      }
    }
  });

  it('joins the lines for cmd, without comments', () => {
    assert.equal(asTypedLine('cmd.exe', 'set A=1\r\nrem note\r\n\r\necho\ta ^\r\nb'), 'set A=1& echo a b');
  });

  for (const name of process.platform === 'win32' ? [] : ['bash', 'zsh', 'fish', 'sh']) {
    it(`runs in ${name} as in a script`, async () => {
      const rc = "PS1='ready> '";
      const home = makeDirectory({
        '.bashrc': `${rc}; bind 'set enable-bracketed-paste off'`,
        '.zshrc': `${rc}; setopt rc_quotes`,
        '.config/fish/config.fish': "function fish_prompt; echo 'ready> '; end",
      });
      const shell = new TestShell(name, { home, env: { skip_global_compinit: '1', PS1: 'ready> ' } });
      const shows = (pattern: RegExp) => shell.until(() => pattern.test(shell.screen), String(pattern));
      const endsWith = (output: string) => shows(new RegExp(`${output}\\s+ready>$`));
      const type = (command: string) => {
        const line = asTypedLine(name, command);
        assert.doesNotMatch(line, /\p{Cc}/u);
        shell.type(`${line}\r`);
      };
      const showStatus = `echo "status ${name === 'fish' ? '$status' : '$?'}"\r`;
      await shows(/ready>$/);

      type(`echo "!dist/**" 'it'\\''s!' # note`);
      await endsWith("\n!dist/\\*\\* it's!");
      type("echo 'a\tb' | tr '\\t' -");
      await endsWith('\na-b');
      type('^a^b');
      await endsWith('(not found|Unknown command)[^]*');
      type('echo "open');
      await endsWith('(EOF|unmatched|balanced|Unterminated)[^]*');

      type(`sh -c 'echo asking; read a; echo "got $a!"'\n# note\nsh -c 'echo "second!"; exit 7'`);
      await shows(/^asking$/m);
      shell.type('yes\r');
      await endsWith('\ngot yes!\nsecond!');
      shell.type(showStatus);
      await endsWith('\nstatus 7');

      // fish goes on after a program that survives Ctrl-C or is suspended, as it does for `a; b`.
      const programs = ['exec cat', ...(name === 'fish' ? [] : ['trap "exit 0" INT; cat'])];
      for (const [index, program] of programs.entries()) {
        type(`sh -c '${program.replace(/(exec )?cat/, `echo go${index}; $&`)}'\necho too far`);
        await shows(new RegExp(`^go${index}$`, 'm'));
        shell.type('heard\r');
        await shows(/heard\nheard$/);
        shell.type('\x03');
        await shows(/ready>$/);
        shell.type(showStatus);
        await endsWith('\nstatus 130');
      }
      assert.doesNotMatch(shell.screen, /^(\^C)?too far/m);
      if (name === 'fish') return;

      type("sh -c 'echo waiting; read a'\necho after");
      await shows(/^waiting$/m);
      shell.type('\x1a');
      await shows(/ready>$/);
      assert.doesNotMatch(shell.screen, /^after$/m);
      shell.type('fg\r');
      await shows(/fg\n[^]*after/);
      shell.type('\r');
      await endsWith('\nafter');
    });
  }

  (process.platform === 'win32' ? it.skip : it)('runs in PowerShell with the last status', async () => {
    const shell = await new TestShell('pwsh', { home: makeDirectory() }).ready();
    const run = (command: string) => shell.run(asTypedLine('pwsh', command));
    assert.ok((await run('$a = "one" # note\necho "$a\ttwo"\nsh -c "exit 7"')).includes('D;7'), shell.screen);
    assert.match(shell.screen, /^one\s+two$/m);
    assert.ok((await run('sh -c "exit 7"\necho fine')).includes('D;0'));
    // A cmdlet, because PowerShell can hear of a program's end before it hears of Ctrl-C, in a script too.
    shell.type(`${asTypedLine('pwsh', 'echo go; Start-Sleep 100\necho "too far"')}\r`);
    await shell.until(() => /^go$/m.test(shell.screen), 'the first line');
    assert.equal((await shell.press('\x03'))[0], 'D;130', shell.screen);
    assert.doesNotMatch(shell.screen, /^(\^C)?too far$/m);
  });
});

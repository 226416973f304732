import assert from 'node:assert/strict';
import { mkdirSync, readFileSync } from 'node:fs';
import * as path from 'node:path';
import { integrate } from '../../../src/core/launch/integration';
import { cleanUpShells, findTool, makeDirectory, NONCE, SCRIPTS, TestShell, unescapeField } from '../../support/shells';

const PROFILE = '.config/powershell/Microsoft.PowerShell_profile.ps1';

function start(profile = '', options = {}): Promise<TestShell> {
  const home = options.home ?? makeDirectory({ [PROFILE]: profile });
  return new TestShell('pwsh', { ...options, home }).ready();
}

async function assertMarked(shell: TestShell, line: string, status: number): Promise<void> {
  const marks = (await shell.run(line)).map((mark) => unescapeField(mark.replace(/^P;Cwd=.*/, 'Cwd')));
  assert.deepEqual(marks, [`E;${line};${NONCE}`, 'C', `D;${status}`, 'Cwd', 'A', 'B'], shell.screen);
}

describe('integration in PowerShell', () => {
  afterEach(cleanUpShells);

  it('adds its arguments only to a shell that stays interactive', () => {
    const argsFor = (shell: string, ...args: string[]) =>
      integrate({ shell, args, env: {}, scripts: SCRIPTS, nonce: NONCE })?.args.slice(0, -1);
    assert.deepEqual(argsFor('C:\\v1.0\\PowerShell.exe'), ['-NoExit', '-Command']);
    assert.deepEqual(argsFor('/bin/pwsh', '-l', '-ep', 'Bypass'), ['-l', '-ep', 'Bypass', '-NoExit', '-Command']);
    for (const args of [['-c', 'ls'], ['-File', 'a.ps1'], ['a.ps1'], ['-NonInteractive'], ['-wd']]) {
      assert.equal(argsFor('/bin/pwsh', ...args), undefined, args.join(' '));
    }
  });

  it('is written in ASCII, which is how Windows PowerShell reads it', () => {
    assert.doesNotMatch(readFileSync(path.join(SCRIPTS, 'powershell/marks.ps1'), 'utf8'), /[^\n -~]/);
  });

  (process.platform === 'win32' ? describe.skip : describe)('on a PTY', () => {
    it('reports each command with its line and status, also in strict mode', async () => {
      const shell = await start('Set-StrictMode -Version Latest');
      assert.match(shell.marks.join(), /^P;HasRichCommandDetection=True,P;Cwd=\/[^,]+,A,B$/);
      await assertMarked(shell, 'Get-Item missing', 1);
      await assertMarked(shell, `echo 'a;b \\x3b é 中' | cat`, 0);
      await assertMarked(shell, 'sh -c "exit 42"', 42);
      await assertMarked(shell, 'sh -c "exit 42"', 42);
      await assertMarked(shell, 'Get-Item missing', 1);
      await assertMarked(shell, ' throw "no"', 1);
      await assertMarked(shell, 'echo )', 1);
      assert.equal((await shell.run(''))[0], 'D');
      await assertMarked(shell, 'echo "errors $($Error.Count)"', 0);
      assert.match(shell.screen, /^errors 4$/m);
    });

    it('reports Ctrl-C as an interruption, of a program and of a cmdlet', async () => {
      const shell = await start();
      for (const [index, command] of ['sh -c "echo go0; exec sleep 100"', 'echo go1; Start-Sleep 100'].entries()) {
        shell.type(`${command}\r`);
        await shell.until(() => new RegExp(`^go${index}$`, 'm').test(shell.screen), 'the command to start');
        assert.equal((await shell.press('\x03'))[0], 'D;130');
      }
      await assertMarked(shell, 'echo )', 1);
    });

    it("keeps the profile's prompt, which sees the same status, and follows one that is changed", async () => {
      const shell = await start('function prompt { $ok = $?; Write-Host top; "<$ok $LASTEXITCODE>" }');
      await assertMarked(shell, 'sh -c "exit 3"', 3);
      assert.match(shell.screen, /\ntop\n<False 3>$/);
      await assertMarked(shell, '$old = $function:prompt; function prompt { "(venv) $(& $old)" }', 0);
      await assertMarked(shell, 'echo wrapped', 0);
      assert.match(shell.screen, /\nwrapped\ntop\n\(venv\) <True 3>$/);
      await assertMarked(shell, 'function prompt { "new>" }; sh -c "exit 4"', 4);
      await assertMarked(shell, 'echo replaced', 0);
      assert.match(shell.screen, /\nreplaced\nnew>$/);
    });

    it('works with starship, which still sees the status', async () => {
      const home = makeDirectory({
        [PROFILE]: `Invoke-Expression (& '${findTool('starship')}' init powershell)`,
        '.config/starship.toml': 'format = "star$status> "\n[status]\ndisabled = false\nformat = "-$status"',
      });
      const shell = await start('', { home });
      await assertMarked(shell, 'sh -c "exit 7"', 7);
      assert.match(shell.screen, /star-7>\s*$/);
    });

    it('reports the directory as text, applies late changes after the profile, and leaves nothing behind', async () => {
      const home = makeDirectory({ [PROFILE]: 'function prompt { ">" }; $env:BOTH = "rc"; $env:REPLACED = "rc"' });
      const directory = path.join(home, 'odd;\x07 中');
      mkdirSync(directory);
      const env = {
        VSCODE_ENV_REPLACE: "REPLACED=it's\\x3a$(exit)",
        VSCODE_ENV_PREPEND: 'BOTH=1',
        VSCODE_ENV_APPEND: 'BOTH=2',
        VSCODE_PYTHON_PWSH_ACTIVATE: '$env:ACTIVATED = "yes"',
      };
      const lateChanges = [1, 2].map(() => ({ kind: 'ensurePrefix', name: 'BOTH', value: 'v' }));
      const shell = await start('', { home, env, lateChanges, args: ['-NoLogo'] });
      assert.equal(unescapeField((await shell.run('cd odd*'))[3]), `P;Cwd=${directory}`);
      await shell.run('env');
      for (const line of ["REPLACED=it's:$(exit)", 'BOTH=v1rc2', 'ACTIVATED=yes']) {
        assert.ok(shell.screen.split('\n').includes(line), line);
      }
      assert.doesNotMatch(shell.screen, /OPERATOR_TERMINAL|VSCODE_ENV/);
    });

    it('runs a line that is typed the moment a prompt is marked', async () => {
      const shell = new TestShell('pwsh', { home: makeDirectory() });
      let typed = 0;
      shell.onMark = (mark) => mark === 'B' && typed++ < 5 && shell.type('sh -c "exit 5"\r');
      await shell.until(() => shell.marks.filter((mark) => mark === 'D;5').length === 5, 'five commands');
    });
  });
});

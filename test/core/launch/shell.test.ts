import assert from 'node:assert/strict';
import { chmodSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import * as path from 'node:path';
import { TerminalError } from '../../../src/core/base/errors';
import { resolveShell } from '../../../src/core/launch/shell';
import { cleanUpShells, makeDirectory } from '../../support/shells';

function assertRefused(resolve: () => string, cause: RegExp, ...args: string[]): void {
  assert.throws(resolve, (error) => {
    assert.ok(error instanceof TerminalError);
    assert.equal(error.code, 'NO_SHELL');
    assert.match(error.template, cause);
    assert.match(error.template, /operatorTerminal\.shellPath/);
    assert.deepEqual(error.args, args);
    return true;
  });
}

describe('choosing the shell', () => {
  afterEach(cleanUpShells);

  (process.platform === 'win32' ? describe.skip : describe)('on Linux and macOS', () => {
    let at: (name: string) => string;

    beforeEach(() => {
      const root = makeDirectory({ 'my shell': '', other: '', text: '', 'folder/file': '' });
      at = (name) => path.join(root, name);
      chmodSync(at('my shell'), 0o755);
      chmodSync(at('other'), 0o755);
      symlinkSync(at('other'), at('link'));
      symlinkSync(at('gone'), at('dangling'));
    });

    it('takes shellPath, then $SHELL, then /bin/bash', () => {
      assert.equal(resolveShell(at('my shell'), { SHELL: at('other') }), at('my shell'));
      assert.equal(resolveShell('', { SHELL: at('other') }), at('other'));
      assert.equal(resolveShell('', {}), '/bin/bash');
    });

    it('keeps the name of a link, because a shell behaves by the name it is given', () => {
      assert.equal(resolveShell(at('link'), {}), at('link'));
    });

    it('passes over a $SHELL that is unusable, and never looks one up on PATH', () => {
      for (const SHELL of ['', 'other', './other', at('gone'), at('folder'), at('text')]) {
        assert.equal(resolveShell('', { SHELL, PATH: at('.') }), '/bin/bash', SHELL);
      }
    });

    it("names a script's missing interpreter, also one that a Windows line ending has spoilt", () => {
      const script = (firstLine: string) => (writeFileSync(at('other'), `${firstLine}\nexec bash\n`), at('other'));
      const cases = { '#!/no/bash -l': '/no/bash', '#! /bin/sh\r': '/bin/sh\\r', [`#!${at('text')}`]: at('text') };
      for (const [line, interpreter] of Object.entries(cases)) {
        assertRefused(() => resolveShell(script(line), {}), /interpreter/, at('other'), interpreter);
        assert.equal(resolveShell('', { SHELL: at('other') }), '/bin/bash');
      }
      assert.equal(resolveShell(script('#! /bin/sh -e'), {}), at('other'));
    });

    it('says what is wrong with a shellPath instead of falling back', () => {
      const cases: [RegExp, string[]][] = [
        [/relative/, ['bash', './bash', '~/bash', ' ', 'C:\\bash.exe']],
        [/does not exist/, [at('gone'), at('dangling'), at('text/below'), '/bin/sh\0', '/bin/sh -l']],
        [/directory/, [at('folder')]],
        [/not executable/, [at('text'), '/dev/null']],
      ];
      for (const [cause, files] of cases) {
        for (const file of files) assertRefused(() => resolveShell(file, { SHELL: '/bin/sh' }), cause, file);
      }
    });
  });

  describe('on Windows', () => {
    it('takes shellPath, then PowerShell 7, then Windows PowerShell, then %ComSpec%', () => {
      const order = [
        'Programs/PowerShell/7/pwsh.exe',
        'Local/Microsoft/WindowsApps/pwsh.exe',
        'Tools/pwsh.exe',
        'Windows/System32/WindowsPowerShell/v1.0/powershell.exe',
        'Windows/System32/cmd.exe',
      ];
      const root = makeDirectory(Object.fromEntries([...order, 'nu.EXE'].map((name) => [name, ''])));
      const at = (name: string) => path.join(root, name);
      const env = {
        PROGRAMFILES: at('Programs'),
        LOCALAPPDATA: at('Local'),
        PATH: `.;;"${at('Tools')}"`,
        systemroot: at('Windows'),
        ComSpec: at('Windows/System32/cmd.exe'),
        SHELL: at('nu.EXE'),
      };
      assert.equal(resolveShell(at('nu.EXE'), env, 'win32'), at('nu.EXE'));
      for (const name of order) {
        assert.equal(resolveShell('', env, 'win32'), at(name));
        rmSync(at(name));
      }
      assertRefused(() => resolveShell('', env, 'win32'), /No shell/);
    });

    it('refuses a relative path, and a file that is not a program', () => {
      const script = path.join(makeDirectory({ 'profile.ps1': '' }), 'profile.ps1');
      assertRefused(() => resolveShell(script, {}, 'win32'), /not executable/, script);
      assertRefused(() => resolveShell('C:cmd.exe', {}, 'win32'), /relative/, 'C:cmd.exe');
    });
  });
});

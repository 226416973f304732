import assert from 'node:assert/strict';
import { shortenConsoleTitle } from '../../../src/core/pty/windows-title';

describe("a Windows console's title", () => {
  const shortened = {
    'C:\\windows\\system32\\cmd.exe': 'cmd',
    'C:\\Program Files\\PowerShell\\7\\pwsh.exe': 'pwsh',
    'C:\\WINDOWS\\System32\\WindowsPowerShell\\v1.0\\powershell.EXE': 'powershell',
    'd:\\old - tools.exe.d\\nu.exe': 'nu',
    'C:\\WINDOWS\\system32\\cmd.exe - C:\\tools\\ping.exe  localhost': 'cmd',
    'Administrator: C:\\WINDOWS\\system32\\cmd.exe': 'cmd',
    '管理员:  C:\\WINDOWS\\system32\\cmd.exe ': 'cmd',
  };
  for (const [title, name] of Object.entries(shortened)) {
    it(`${title} becomes ${name}`, () => assert.equal(shortenConsoleTitle(title), name));
  }

  it('is kept when a program chose it', () => {
    for (const title of [
      '',
      'npm run dev',
      'C:\\src\\app',
      'C:\\src\\notes.md - VIM',
      'MINGW64:/c/src',
      'me@host: ~',
    ]) {
      assert.equal(shortenConsoleTitle(title), title);
    }
  });
});

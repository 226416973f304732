import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import * as path from 'node:path';
import { changeDirectoryLine, quoteForShell, runFileLine } from '../../../src/core/launch/quoting';
import { cleanUpShells, makeDirectory, TestShell } from '../../support/shells';

const NAMES = [
  'my notes (v2).md',
  '$(touch ran) `touch ran`; touch ran & $HOME',
  "it's '' \\'; touch ran; '\\",
  '‘a’; touch ran; “b”',
  '"!!" !$ *?[a] {a,b} ~ #c %self =ls a=b @x',
  'one\ntouch ran\n',
  '\r\x15touch ran\r\t\x03\x04\x7f\x1b[A\x1b[201~\u009b "$x“`',
  'é 中文 🙂',
];

describe('quoting for a shell', () => {
  afterEach(cleanUpShells);

  for (const name of process.platform === 'win32' ? [] : ['bash', 'zsh', 'fish', 'sh', 'pwsh']) {
    it(`takes ${name} into any directory and runs any file, and nothing in a name runs`, async () => {
      const home = makeDirectory({ '.zshrc': 'setopt rc_quotes' });
      const log = path.join(home, 'log');
      // PowerShell takes a backslash in a path for a separator on every system.
      const pathNames = NAMES.map((text) => (name === 'pwsh' ? text.replaceAll('\\', '') : text));
      const lines = pathNames.flatMap((text, index) => {
        const directory = path.join(home, text);
        mkdirSync(directory);
        const script = `#!/bin/sh\nprintf '%s\\0' "$(pwd -P; echo .)" "$@" >> '${log}'`;
        writeFileSync(path.join(directory, 'report'), script, { mode: 0o755 });
        const run = runFileLine(name, path.join(directory, 'report'));
        return [changeDirectoryLine(name, directory), `${run} ${quoteForShell(name, NAMES[index])}`];
      });
      assert.doesNotMatch(lines.join(''), /\p{Cc}/u);

      const shell = new TestShell(name, { home, env: { skip_global_compinit: '1' }, integration: name === 'pwsh' });
      if (name === 'pwsh') {
        // PowerShell does not take a line that is typed ahead.
        await shell.ready();
        for (const line of lines) await shell.run(line);
      } else await shell.finish(...lines);
      const expected = pathNames.flatMap((text, index) => [`${path.join(home, text)}\n.`, NAMES[index]]);
      assert.deepEqual(readFileSync(log, 'utf8').split('\0').slice(0, -1), expected, shell.screen);
      for (const directory of ['.', ...pathNames]) assert.ok(!existsSync(path.join(home, directory, 'ran')));
    });
  }

  it('leaves a plain path as it is', () => {
    assert.equal(quoteForShell('/bin/bash', '/a/b-1/文件_2.txt'), '/a/b-1/文件_2.txt');
    assert.equal(runFileLine('C:\\PowerShell\\PWSH.EXE', 'C:\\a\\b.ps1'), 'C:\\a\\b.ps1');
    assert.equal(quoteForShell('/bin/bash', ''), "''");
  });

  it('keeps cmd from expanding a variable, and refuses what it cannot quote', () => {
    const cmd = 'C:\\Windows\\System32\\cmd.exe';
    assert.equal(changeDirectoryLine(cmd, 'D:\\a & b\\%OS%'), 'cd /d "D:\\a & b\\"^%"OS"^%""');
    for (const text of ['a"b', 'a\rb']) assert.throws(() => quoteForShell(cmd, text), /cannot be typed safely/);
  });

  it('gives an unknown shell plain quotes, and refuses what needs more', () => {
    assert.equal(quoteForShell('/bin/nu', '/my notes (v2).md'), "'/my notes (v2).md'");
    for (const text of ["it's", 'a\nb', 'a!b', 'a\\']) {
      assert.throws(() => quoteForShell('/bin/nu', text), /cannot be typed safely/);
    }
  });
});

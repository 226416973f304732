import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import * as path from 'node:path';
import { resolveProfile } from '../../../src/core/launch/profile';
import { cleanUpShells, makeDirectory } from '../../support/shells';

describe("one of the built-in terminal's profiles", () => {
  const programs = ['one/zsh', 'two/zsh', 'two/nu.exe', 'Git/bin/bash.exe', 'PowerShell/7/pwsh.exe'];
  let at: (name: string) => string;
  beforeEach(() => {
    const root = makeDirectory(Object.fromEntries([...programs, 'plain/zsh'].map((name) => [name, ''])));
    at = (name) => path.join(root, name);
    for (const name of programs) chmodSync(at(name), 0o755);
  });
  afterEach(cleanUpShells);

  const resolve = (profile, env = {}, platform = process.platform, name = 'work') =>
    resolveProfile(name, {
      settingName: 'the.setting',
      profiles: { work: profile },
      resolveVariables: (text) => text.replace('${root}', () => at('.')),
      env,
      platform,
    });

  (process.platform === 'win32' ? describe.skip : describe)('on Linux and macOS', () => {
    it('has the first path that can run, with its arguments and environment', () => {
      const env = { A: '1', B: null };
      const profile = {
        path: [at('gone'), at('plain/zsh'), { path: '${root}/two/zsh' }, at('one/zsh')],
        env,
        icon: 'x',
      };
      assert.deepEqual(resolve({ ...profile, args: ['-l', '${root}'] }), {
        shell: at('two/zsh'),
        args: ['-l', at('.')],
        env,
      });
    });

    it('is looked for on PATH, but never in a relative directory', () => {
      assert.equal(resolve({ path: 'zsh' }, { PATH: `${at('plain')}:${at('one')}:${at('two')}` }).shell, at('one/zsh'));
      const relative = path.relative('.', at('one'));
      assert.throws(() => resolve({ path: 'zsh' }, { PATH: relative }), /"work" was not found.*: zsh\. .*the\.setting/);
      assert.throws(() => resolve({ path: `${relative}/zsh` }), /was not found/);
    });
  });

  it('may name a source or leave out .exe on Windows, and have its arguments in one string', () => {
    const env = { PROGRAMFILES: at('.'), PATH: `"${at('two')}"` };
    assert.equal(resolve({ source: 'PowerShell' }, env, 'win32').shell, at('PowerShell/7/pwsh.exe'));
    const gitBash = { shell: at('Git/bin/bash.exe'), args: ['--login', '-i'], env: {} };
    assert.deepEqual(resolve({ source: 'Git Bash' }, env, 'win32'), gitBash);
    assert.deepEqual(resolve({ source: 'Git Bash' }, { Path: at('Git/cmd') }, 'win32'), gitBash);
    const nu = resolve({ path: 'nu', args: '-l --config="a b"' }, env, 'win32');
    assert.deepEqual([nu.shell, nu.args], [at('two/nu.exe'), ['-l', '--config=a b']]);
  });

  it('says what is wrong with it, and where to correct it', () => {
    for (const name of ['work', 'other', 'constructor']) {
      assert.throws(() => resolve(null, {}, process.platform, name), { code: 'BAD_ARGUMENT', message: /the\.setting/ });
    }
    const cases = [
      [{}, 'path'],
      ['zsh', 'path'],
      [{ path: 7 }, 'path'],
      [{ extensionIdentifier: 'a.b', id: 'c', title: 'd' }, 'path'],
      [{ source: 'Other' }, 'source'],
      [{ path: 'sh', args: [1] }, 'args'],
      [{ path: 'sh', args: ['a\0b'] }, 'args'],
      [{ path: 'sh', env: { A: 1 } }, 'env'],
    ];
    for (const [profile, key] of cases) {
      const message = `The profile "work" has no valid "${key}". Correct it in the.setting.`;
      assert.throws(() => resolve(profile), { code: 'NO_SHELL', message });
    }
  });
});

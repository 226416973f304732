import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { installLauncher, launcherPath } from '../../src/host/ui/commands/launcher';
import { cleanUpShells, makeDirectory } from '../support/shells';

describe('The launcher on Windows', () => {
  const profile = process.env.USERPROFILE;
  afterEach(async () => {
    process.env.USERPROFILE = profile;
    await cleanUpShells();
  });

  /** Installs a launcher for the editor's `node`, and runs it with this PATH. */
  function launch(node: (home: string) => string, path: string) {
    const home = makeDirectory({ 'dist/cli.js': 'console.log(process.argv[2]); process.exitCode = 7', 'Code.exe': '' });
    process.env.USERPROFILE = home;
    installLauncher({ version: '1.0.0', root: home, node: node(home) });
    // To a file, because Node under Wine cannot write to a pipe.
    const output = openSync(join(home, 'output'), 'w');
    const { status } = spawnSync(process.env.ComSpec!, ['/d', '/c', launcherPath(), 'list'], {
      env: { SystemRoot: process.env.SystemRoot, USERPROFILE: home, PATH: path },
      stdio: ['ignore', output, output],
    });
    closeSync(output);
    return `${status}: ${readFileSync(join(home, 'output'), 'utf8').trim()}`;
  }
  const desktop = (home: string) => join(home, 'Code.exe');

  it("runs node.exe from PATH, and not the desktop editor's Code.exe", () => {
    assert.equal(launch(desktop, dirname(process.execPath)), '7: list');
  });

  it("runs a server's own node.exe", () => {
    assert.equal(
      launch(() => process.execPath, makeDirectory()),
      '7: list',
    );
  });

  it('says what to install when there is no node.exe', () => {
    assert.match(launch(desktop, makeDirectory()), /^1: operator-terminal: .*Install Node\.js/);
  });
});

// The command line as an npm package, installed outside the checkout.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { cleanUpShells, makeDirectory } from '../support/shells';
import { npm } from './npm';

const { name, version } = JSON.parse(readFileSync('package.json', 'utf8'));

function assertInstalls(source: string): void {
  const prefix = makeDirectory();
  npm(prefix, 'install', '--global', '--no-audit', '--prefix', prefix, source);
  const installed = join(prefix, 'lib/node_modules', name);
  assert.deepEqual(
    readdirSync(installed).filter((file) => !/^(README|LICENSE)/.test(file)),
    ['dist', 'package.json', 'shell'],
  );
  assert.equal(execFileSync(join(prefix, 'bin', name), ['--version'], { encoding: 'utf8' }), `${version}\n`);
}

describe('the npm package', () => {
  afterEach(cleanUpShells);

  it('is under 2.5 MB, and installs from its tarball [slow]', () => {
    const tarball = join(makeDirectory(), `${name}-${version}.tgz`);
    npm('.', 'pack', '--pack-destination', join(tarball, '..'));
    assert.ok(statSync(tarball).size < 2_500_000, `${statSync(tarball).size} bytes`);
    assertInstalls(tarball);
  });

  it('installs from a git URL of the last commit [slow]', () => {
    const commit = execFileSync('git', ['rev-parse', 'HEAD'], { encoding: 'utf8' }).trim();
    assertInstalls(`git+${pathToFileURL('.').href}#${commit}`);
  });
});

// The keeper and the keeper's client of release 0.1.0, built from git history.

import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { buildSync } from 'esbuild';

export const RELEASED_COMMIT = '0b50fdb1bd3fb9da26d0ca46374d0513cc845765';

let built: { keeperScript: string; Connector: any } | undefined;

export function requireReleasedCommit(repository = '.'): void {
  if (spawnSync('git', ['cat-file', '-e', `${RELEASED_COMMIT}^{commit}`], { cwd: repository }).status === 0) return;
  throw new Error(
    `This test builds the released commit ${RELEASED_COMMIT.slice(0, 7)}, which this checkout does not have. ` +
      'In a shallow clone, run `git fetch --unshallow`.',
  );
}

/** Builds once for each run. */
export function release() {
  if (built) return built;
  requireReleasedCommit();
  const directory = mkdtempSync(join(tmpdir(), 'ot-release-'));
  process.once('exit', () => rmSync(directory, { recursive: true, force: true }));
  execFileSync('git', ['archive', '--output', join(directory, 'source.tar'), RELEASED_COMMIT, 'src']);
  execFileSync('tar', ['-xf', 'source.tar'], { cwd: directory });
  buildSync({
    absWorkingDir: directory,
    entryPoints: { keeper: 'src/keeper/main.ts', connector: 'src/keeper/connector.ts' },
    outdir: 'dist',
    bundle: true,
    platform: 'node',
    target: 'node18',
    external: ['node-pty'],
    nodePaths: [resolve('node_modules')],
  });
  const { Connector } = require(join(directory, 'dist/connector.js'));
  return (built = { keeperScript: join(directory, 'dist/keeper.js'), Connector });
}

// Earlier releases, built from git history.

import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { buildSync } from 'esbuild';

/** Each release's commit, and its source file for each part that tests use. */
const RELEASES = {
  '0.1.0': {
    commit: '0b50fdb1bd3fb9da26d0ca46374d0513cc845765',
    parts: { keeper: 'src/keeper/main.ts', connector: 'src/keeper/connector.ts' },
  },
  '0.2.0': {
    commit: '860208bcc0ca6600295c3e00179e4c5b6cb973c0',
    parts: {
      keeper: 'src/keeper/server/main.ts',
      connector: 'src/keeper/client/connector.ts',
      integration: 'src/core/launch/integration.ts',
      extension: 'src/extension.ts',
    },
  },
  '0.3.0': {
    commit: 'd44be4755f0e6f4d83a6205b13025cdd9215fdb2',
    parts: {
      keeper: 'src/keeper/server/main.ts',
      connector: 'src/keeper/client/connector.ts',
      extension: 'src/extension.ts',
    },
  },
};

export type Version = keyof typeof RELEASES;

export interface Release {
  /** Has the release's shell/, and in dist/ a bundle of each part. */
  directory: string;
  keeperScript: string;
  Connector: any;
}

const built = new Map<Version, Release>();

export function requireReleasedCommit(repository = '.', version: Version = '0.1.0'): void {
  const { commit } = RELEASES[version];
  if (spawnSync('git', ['cat-file', '-e', `${commit}^{commit}`], { cwd: repository }).status === 0) return;
  throw new Error(
    `This test builds the released commit ${commit.slice(0, 7)}, which this checkout does not have. ` +
      'In a shallow clone, run `git fetch --unshallow`.',
  );
}

/** Builds a release once in each process. */
export function release(version: Version = '0.1.0'): Release {
  if (!built.has(version)) built.set(version, build(version));
  return built.get(version)!;
}

function build(version: Version): Release {
  requireReleasedCommit('.', version);
  const { commit, parts } = RELEASES[version];
  const directory = mkdtempSync(join(tmpdir(), 'ot-release-'));
  process.once('exit', () => rmSync(directory, { recursive: true, force: true }));
  execFileSync('git', ['archive', '--output', join(directory, 'source.tar'), commit, 'src', 'shell']);
  execFileSync('tar', ['-xf', 'source.tar'], { cwd: directory });
  buildSync({
    absWorkingDir: directory,
    entryPoints: parts,
    outdir: 'dist',
    bundle: true,
    platform: 'node',
    target: 'node18',
    external: ['vscode', 'node-pty'],
    nodePaths: [resolve('node_modules')],
    // 0.3.0 read env files with a library that is no longer installed. No test gives it one.
    alias: { dotenv: 'node:querystring', 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  });
  const { Connector } = require(join(directory, 'dist/connector.js'));
  return { directory, keeperScript: join(directory, 'dist/keeper.js'), Connector };
}

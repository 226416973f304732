// This runs before any package is installed, so it may use only Node itself.

import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './paths.mjs';

// Every binary we use ships inside its package. Install scripts would only add downloads and a compiler.
// A global install from a git URL builds here too, and passes its `--global` on.
const INSTALL = 'npm ci --global=false --include=dev --ignore-scripts --no-audit --no-fund';

const readJson = (...path) => JSON.parse(readFileSync(join(root, ...path), 'utf8'));

/** Brings node_modules into line with the lockfile, or else ends the process. */
export function ensureDependencies() {
  if (matchesLockfile()) return;
  console.log('Installing dependencies');
  // On Windows npm is a batch file, which only a shell can start.
  if (spawnSync(INSTALL, { cwd: root, stdio: 'inherit', shell: true }).status === 0) return;
  console.error(`The dependencies could not be installed. This failed: ${INSTALL}`);
  process.exit(1);
}

function matchesLockfile() {
  return Object.entries(readJson('package-lock.json').packages).every(([path, { version, optional }]) => {
    if (!path || optional) return true;
    return existsSync(join(root, path, 'package.json')) && readJson(path, 'package.json').version === version;
  });
}

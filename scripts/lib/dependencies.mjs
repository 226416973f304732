import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run, which } from './commands.mjs';
import { root } from './paths.mjs';

const readJson = (...path) => JSON.parse(readFileSync(join(root, ...path), 'utf8'));

/** Whatever needs a package must be imported dynamically, after this: a fresh clone has none. */
export async function ensureDependencies() {
  if (matchesLockfile()) return;
  console.log('Installing dependencies');
  // Every binary we use ships inside its package. Install scripts would only add downloads and a compiler.
  await run([which('npm') ?? 'npm', 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund']);
}

function matchesLockfile() {
  return Object.entries(readJson('package-lock.json').packages).every(([path, { version, optional }]) => {
    if (!path || optional) return true;
    return existsSync(join(root, path, 'package.json')) && readJson(path, 'package.json').version === version;
  });
}

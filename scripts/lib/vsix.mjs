import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from './commands.mjs';
import { root, scratchDirectory } from './paths.mjs';

/** Packs what is built into a VSIX that belongs to this process, and returns its path. */
export async function packVsix({ quiet = false } = {}) {
  const { name, version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const file = join(scratchDirectory(), `${name}-${version}.vsix`);
  // vsce turns relative links into links to the repository, and the manifest names none.
  const withoutRepository = ['--allow-missing-repository', '--no-rewrite-relative-links'];
  await run(['vsce', 'package', '--no-dependencies', ...withoutRepository, '--out', file], {
    preferLocal: true,
    stdio: ['ignore', quiet ? 'ignore' : 'inherit', 'inherit'],
  });
  return file;
}

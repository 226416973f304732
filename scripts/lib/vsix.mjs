import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from './commands.mjs';
import { root, scratchDirectory } from './paths.mjs';

/** Packs the built extension in `source` into a VSIX, and returns its path. `into` is this process's own by default. */
export async function packVsix({ quiet = false, source = root, into = scratchDirectory() } = {}) {
  const { name, version, repository } = JSON.parse(readFileSync(join(source, 'package.json'), 'utf8'));
  const file = join(into, `${name}-${version}.vsix`);
  // A store needs absolute links in the README. vsce makes them from `repository`, and without it refuses to pack.
  const links = repository ? [] : ['--allow-missing-repository', '--no-rewrite-relative-links'];
  await run(['vsce', 'package', '--no-dependencies', ...links, '--out', file], {
    cwd: source,
    localDir: root,
    preferLocal: true,
    stdio: ['ignore', quiet ? 'ignore' : 'inherit', 'inherit'],
  });
  return file;
}

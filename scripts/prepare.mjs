// npm runs this before it packs the command line, also in the clone that it makes for an install from a git URL.

import { lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { main } from './lib/commands.mjs';
import { root } from './lib/paths.mjs';

/**
 * For `npm install -g GIT_URL`, npm (11) prepares its clone with a second `npm install`, which inherits `-g` and so links
 * the clone in as the installed package. The first would then unpack through that link, into a clone that it deletes.
 */
function undoLinkToClone() {
  const { _PACOTE_NO_PREPARE_: isInClone, npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
  if (!isInClone || !prefix) return;
  const installed = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
  if (!lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  if (realpathSync(installed) !== realpathSync(root)) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

await main(async () => {
  const { build } = await import('../esbuild.mjs');
  await build();
  undoLinkToClone();
});

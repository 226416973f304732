import { join } from 'node:path';
import { main, run } from './commands.mjs';
import { browserEnvironment } from './harness.mjs';
import { scratchDirectory } from './paths.mjs';
import { ensureTestPrograms } from './programs.mjs';
import { packVsix } from './vsix.mjs';

/** Packages the extension, then runs a TypeScript program that drives it with the tests' editor harness. */
export function runWithHarness(entry) {
  return main(() => packageAndRun(entry));
}

async function packageAndRun(entry) {
  await ensureTestPrograms();
  const { build, bundleForTesting } = await import('../../esbuild.mjs');
  await build();
  const env = await browserEnvironment(undefined, await packVsix({ quiet: true }));
  const bundle = join(scratchDirectory(), 'main.js');
  await bundleForTesting(entry, bundle);
  await run([process.execPath, '--enable-source-maps', '--expose-gc', bundle, ...process.argv.slice(2)], { env });
}

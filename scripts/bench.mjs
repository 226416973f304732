import { join } from 'node:path';
import { main, run } from './lib/commands.mjs';
import { ensureDependencies } from './lib/dependencies.mjs';
import { browserEnvironment } from './lib/harness.mjs';
import { scratchDirectory } from './lib/paths.mjs';
import { ensureTestPrograms } from './lib/programs.mjs';
import { packVsix } from './lib/vsix.mjs';

await main(async () => {
  await ensureDependencies();
  await ensureTestPrograms();
  const { build, bundleForTesting } = await import('../esbuild.mjs');
  await build();
  const env = await browserEnvironment(undefined, await packVsix({ quiet: true }));
  const bundle = join(scratchDirectory(), 'bench.js');
  await bundleForTesting('bench/main.ts', bundle);
  await run([process.execPath, '--enable-source-maps', '--expose-gc', bundle, ...process.argv.slice(2)], { env });
});

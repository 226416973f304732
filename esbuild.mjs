import { readFileSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as esbuild from 'esbuild';
import { main } from './scripts/lib/commands.mjs';
import { dist, filesUnder, publish, removeAllBut } from './scripts/lib/dist.mjs';
import { thirdPartyNotices } from './scripts/lib/notices.mjs';
import { root } from './scripts/lib/paths.mjs';

/** Node 18 is what the oldest supported server runs. */
const common = { absWorkingDir: root, bundle: true, platform: 'node', target: 'node18', format: 'cjs' };

/** jsonc-parser's main file is UMD, whose `require` calls a bundler cannot follow. Tests load it unbundled. */
export const packageAliases = { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' };

/** Builds dist/. The bundles are not minified, so that a stack trace in a bug report can be read. */
export async function build() {
  // These go first, so that the core tests can run while the rest does not compile.
  const copied = new Map([...nodePtyFiles(), [join(dist, 'api.d.ts'), readFileSync(join(root, 'src/api.d.ts'))]]);
  publish(copied);

  const { outputFiles, metafile } = await esbuild.build({
    ...common,
    entryPoints: {
      extension: 'src/extension.ts',
      keeper: 'src/keeper/server/main.ts',
      cli: 'src/cli/main.ts',
      task: 'src/host/ui/task-process.ts',
      closer: 'src/closer.ts',
    },
    define: {
      VERSION: JSON.stringify(JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).version),
      // A CommonJS bundle has no `import.meta`, and fdir, which tinyglobby uses, passes this to `createRequire`.
      'import.meta.url': '__filename',
    },
    outdir: dist,
    alias: packageAliases,
    external: ['vscode', 'node-pty'],
    metafile: true,
    write: false,
    logLevel: 'warning',
  });
  const built = new Map(outputFiles.map(({ path, contents }) => [path, contents]));
  built.set(join(dist, 'THIRD-PARTY-NOTICES.txt'), thirdPartyNotices(metafile));
  publish(built);
  removeAllBut([...copied.keys(), ...built.keys()]);
}

/** Bundles a test suite or the benchmark. Packages stay in node_modules, so `outfile` must be in the checkout. */
export async function bundleForTesting(entryPoint, outfile, alias = {}) {
  await esbuild.build({
    ...common,
    entryPoints: [entryPoint],
    outfile,
    alias,
    packages: 'external',
    sourcemap: 'inline',
    logLevel: 'warning',
  });
}

/** node-pty cannot be bundled: it finds its addons, its worker and its helper programs relative to its own files. */
function nodePtyFiles() {
  const source = join(root, 'node_modules/node-pty');
  return [
    join(source, 'package.json'),
    join(source, 'LICENSE'),
    ...filesUnder(join(source, 'lib')).filter((file) => file.endsWith('.js')),
    ...filesUnder(join(source, 'prebuilds')).filter((file) => !file.endsWith('.pdb')),
  ].map((file) => [join(dist, 'node-pty', relative(source, file)), readFileSync(file)]);
}

if (realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) await main(build);

import { readdirSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { main } from './lib/commands.mjs';
import { root } from './lib/paths.mjs';
import { packVsix } from './lib/vsix.mjs';

await main(async () => {
  const { build } = await import('../esbuild.mjs');
  await build();
  const packed = await packVsix();
  const name = basename(packed);
  renameSync(packed, join(root, name));
  for (const file of readdirSync(root)) if (file.endsWith('.vsix') && file !== name) rmSync(join(root, file));
  console.log(`\nInstall it with: code --install-extension ${name}`);
});

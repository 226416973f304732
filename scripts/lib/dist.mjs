import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { root, scratchDirectory } from './paths.mjs';

export const dist = join(root, 'dist');

export function filesUnder(directory) {
  if (!existsSync(directory)) return [];
  return readdirSync(directory, { withFileTypes: true }).flatMap((entry) => {
    const path = join(directory, entry.name);
    return entry.isDirectory() ? filesUnder(path) : [path];
  });
}

/**
 * Writes a Map of path to contents. Another run may be using dist/ at this moment, so a file is never missing or
 * half written, and one that has not changed (a loaded addon, say) is not touched.
 */
export function publish(files) {
  for (const [path, contents] of files) {
    if (existsSync(path) && readFileSync(path).equals(Buffer.from(contents))) continue;
    const draft = join(scratchDirectory(), 'draft');
    writeFileSync(draft, contents);
    // On macOS node-pty starts every shell through this program.
    chmodSync(draft, basename(path) === 'spawn-helper' ? 0o755 : 0o644);
    mkdirSync(dirname(path), { recursive: true });
    renameSync(draft, path);
  }
}

export function removeAllBut(paths) {
  for (const path of filesUnder(dist)) if (!paths.includes(path)) rmSync(path, { force: true });
}

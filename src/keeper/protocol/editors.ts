// How the command line finds keepers. A keeper's address follows from its editor's storage folder, so each editor that
// has used one leaves a file that names the folder.

import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hashOf, userDirectory } from '../../core/base/paths';

const directory = (): string => join(userDirectory(), 'editors');

export function recordStorage(storage: string): void {
  const file = join(directory(), hashOf(storage));
  if (existsSync(file) && readFileSync(file, 'utf8') === storage) return;
  mkdirSync(directory(), { recursive: true, mode: 0o700 });
  writeFileSync(file, storage, { mode: 0o600 });
}

export function recordedStorages(): string[] {
  if (!existsSync(directory())) return [];
  return readdirSync(directory(), { withFileTypes: true }).flatMap((entry) => {
    const storage = entry.isFile() ? readFileSync(join(directory(), entry.name), 'utf8') : '';
    return hashOf(storage) === entry.name ? [storage] : [];
  });
}

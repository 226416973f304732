import { type FSWatcher, readdirSync, readFileSync, watch } from 'node:fs';
import { join } from 'node:path';
import type { WindowInfo } from './protocol';

/** An update takes the old version out and puts the new one in within moments of each other. */
const SETTLE_MS = 3000;

type Installation = NonNullable<WindowInfo['installation']>;

/**
 * Tells when the extension has been uninstalled. The editor's own uninstall hook runs only at its next
 * start, which may be days away.
 */
export class UninstallWatch {
  private installation: Installation | undefined;
  private watcher: FSWatcher | undefined;
  private timer: NodeJS.Timeout | undefined;
  private wasListed = false;

  constructor(private readonly handleUninstall: () => void) {}

  follow(installation: Installation | undefined): void {
    this.watcher?.close();
    this.installation = installation;
    if (!installation) return;
    this.wasListed = isListed(installation);
    try {
      this.watcher = watch(installation.directory, { persistent: false }, () => this.checkSoon());
      this.watcher.on('error', () => this.checkSoon());
    } catch {
      // Without a watch the check still runs when a window leaves.
    }
  }

  checkSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      const { installation } = this;
      if (!installation || isListed(installation)) return;
      // Only the default profile's list is in this folder. For the others, go by the files.
      if (this.wasListed || !hasFiles(installation)) this.handleUninstall();
    }, SETTLE_MS).unref();
  }
}

function read(directory: string, file: string): string {
  try {
    return readFileSync(join(directory, file), 'utf8').toLowerCase();
  } catch {
    return '';
  }
}

function isListed({ directory, id }: Installation): boolean {
  return read(directory, 'extensions.json').includes(`"${id}"`);
}

function hasFiles({ directory, id }: Installation): boolean {
  const obsolete = read(directory, '.obsolete');
  try {
    return readdirSync(directory).some((name) => name.startsWith(`${id}-`) && !obsolete.includes(`"${name}"`));
  } catch {
    return false;
  }
}

import { existsSync, type FSWatcher, readdirSync, readFileSync, watch } from 'node:fs';
import { join } from 'node:path';
import { errnoOf } from '../../core/base/errors';
import type { WindowInfo } from './wire';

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

  constructor(
    /** The extension's storage folder, `<user>/globalStorage/<id>`. */
    private readonly storage: string,
    private readonly handleUninstall: () => void,
  ) {}

  follow(installation: Installation | undefined): void {
    // A window goes on describing itself after the uninstall, until it is reloaded.
    if (installation?.directory === this.installation?.directory && installation?.id === this.installation?.id) return;
    this.watcher?.close();
    this.installation = installation;
    if (!installation) return;
    this.wasListed = false;
    try {
      this.wasListed = isListed(installation);
      this.watcher = watch(installation.directory, { persistent: false }, () => this.checkSoon());
      this.watcher.on('error', () => this.checkSoon());
    } catch {
      // Without a watch the check still runs when a window leaves.
    }
  }

  dispose(): void {
    this.watcher?.close();
    clearTimeout(this.timer);
  }

  checkSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.isUninstalled() && this.handleUninstall(), SETTLE_MS).unref();
  }

  isUninstalled(): boolean {
    const { installation } = this;
    try {
      if (!installation || isListed(installation) || this.isInAnotherProfile(installation.id)) return false;
      // An extension that the default profile never listed is judged by its files.
      return this.wasListed || !hasFiles(installation);
    } catch {
      // A folder that cannot be read just now is no reason to end anyone's work.
      return false;
    }
  }

  /** The default profile's list is beside the extensions. Each other profile has its own, in `<user>/profiles`. */
  private isInAnotherProfile(id: string): boolean {
    const profiles = join(this.storage, '..', '..', 'profiles');
    return (
      existsSync(profiles) && readdirSync(profiles).some((name) => isListed({ directory: join(profiles, name), id }))
    );
  }
}

function read(directory: string, file: string): string {
  try {
    return readFileSync(join(directory, file), 'utf8').toLowerCase();
  } catch (error) {
    if (errnoOf(error) !== 'ENOENT' && errnoOf(error) !== 'ENOTDIR') throw error;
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
  } catch (error) {
    if (errnoOf(error) !== 'ENOENT') throw error;
    return false;
  }
}

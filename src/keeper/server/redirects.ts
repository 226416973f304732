import { randomBytes } from 'node:crypto';
import { lstatSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { WINDOW_SOCKETS, type WindowInfo } from '../protocol/wire';
import { ifWritable } from './files';

/**
 * A shell's environment cannot be changed from outside, and a window's sockets go with the window.
 * So a kept shell gets symbolic links, which follow whichever window has the session.
 */
export class Redirects {
  /** The variables to give the shell. */
  env: Record<string, string> = {};
  private readonly targets: WindowInfo['sockets'] = {};

  constructor(directory: string, shellEnv: Record<string, string>, sockets: WindowInfo['sockets']) {
    if (process.platform === 'win32') return;
    for (const name of WINDOW_SOCKETS) {
      // A value that the user's settings put there is not the window's.
      if (!sockets[name] || shellEnv[name] !== sockets[name]) continue;
      // Never a name that an earlier keeper used: a job under nohup may still hold it.
      this.env[name] = join(directory, `to-${randomBytes(5).toString('hex')}`);
    }
    try {
      this.pointTo(sockets);
    } catch {
      // The directory is gone, or the disk is full. The window's own paths work until it reloads.
      this.dispose();
      this.env = {};
    }
  }

  pointTo(sockets: WindowInfo['sockets']): void {
    for (const [name, link] of Object.entries(this.env)) {
      const target = sockets[name];
      if (!target || target === this.targets[name]) continue;
      symlinkSync(target, `${link}~`);
      renameSync(`${link}~`, link);
      this.targets[name] = target;
    }
  }

  /** Puts back the links that a cleaner of old files has taken. `directory` is the one that is known to be ours. */
  restoreIn(directory: string): void {
    for (const [name, link] of Object.entries(this.env)) {
      const target = this.targets[name];
      const isMissing = dirname(link) === directory && !lstatSync(link, { throwIfNoEntry: false });
      if (target && isMissing) symlinkSync(target, link);
    }
  }

  dispose(): void {
    for (const link of Object.values(this.env)) ifWritable(() => rmSync(link, { force: true }));
  }
}

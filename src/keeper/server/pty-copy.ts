import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { ifWritable } from './files';

const PARTS = ['package.json', 'lib', join('prebuilds', `${process.platform}-${process.arch}`)];

/**
 * A keeper's own copy of node-pty, for Windows. There node-pty looks for conpty.dll at every open, resize and kill,
 * beside the first addon that the process loaded. An update of the extension deletes that folder.
 */
export class PtyCopy {
  private root: string | undefined;

  /** Takes the places to load node-pty from, best first. The first call copies the best into `directory`. */
  putBefore(roots: string[], directory: string): string[] {
    const root = join(directory, `node-pty-${process.pid}`);
    ifWritable(() => {
      if (this.root) return;
      for (const part of PARTS) cpSync(join(roots[0], part), join(root, part), { recursive: true });
      this.root = root;
    });
    return this.root ? [this.root, ...roots] : roots;
  }
}

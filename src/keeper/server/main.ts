// The keeper process. Its argument is the editor's storage folder. It prints one line: `ready` once a
// keeper listens there, itself or an earlier one, or else what went wrong.

import { closeSync, readdirSync, readlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { describeError } from '../../core/base/errors';
import { Keeper } from './keeper';
import { Claim } from './listen';

/** node-pty's terminals leak into every child of the extension host, and this one would hold them for days. */
function closeInheritedTerminals(): void {
  if (process.platform !== 'linux') return;
  for (const fd of readdirSync('/proc/self/fd')) {
    try {
      if (readlinkSync(`/proc/self/fd/${fd}`).endsWith('/ptmx')) closeSync(Number(fd));
    } catch {
      // The descriptor that listed the directory.
    }
  }
}

async function main(): Promise<void> {
  closeInheritedTerminals();
  const storage = process.argv[2];
  const claim = await Claim.take(createServer(), storage);
  if (!claim) return;

  const keeper = new Keeper(claim, storage);
  // One fault must not take every shell with it.
  process.on('uncaughtException', (error) => keeper.error(`Uncaught in the keeper: ${error.stack}`));
  process.on('SIGTERM', () => keeper.shutDown());
}

// The window that started it may be gone before it can listen.
process.stdout.on('error', () => undefined);
main().then(
  () => process.stdout.write('ready\n'),
  (error) => process.stdout.write(`${describeError(error)}\n`, () => process.exit(1)),
);

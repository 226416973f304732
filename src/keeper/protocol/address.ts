import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A socket's path may have 103 bytes on macOS and 107 on Linux. This leaves room for the file's name. */
const MAX_DIRECTORY_BYTES = 88;

export interface Address {
  /** Only its owner may enter. It holds the socket, the secret and the links to window sockets. */
  directory: string;
  socket: string;
  secretFile: string;
}

/** Where the keeper for one editor's storage folder listens. Every version must agree on this. */
export function addressOf(storage: string): Address {
  const name = `operator-terminal-${createHash('sha256').update(storage).digest('hex').slice(0, 16)}`;
  const own = join(storage, 'keeper');
  if (process.platform === 'win32') {
    return { directory: own, socket: `\\\\.\\pipe\\${name}`, secretFile: join(own, 'secret') };
  }
  // $TMPDIR may differ between two logins, so it comes last, for systems with no /tmp.
  const shared = lstatSync('/tmp', { throwIfNoEntry: false }) ? '/tmp' : tmpdir();
  const directory = Buffer.byteLength(own) <= MAX_DIRECTORY_BYTES ? own : join(shared, `${name}-${process.getuid?.()}`);
  return { directory, socket: join(directory, 'keeper.sock'), secretFile: join(directory, 'secret') };
}

export function createDirectory({ directory }: Address): void {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  checkDirectory(directory);
}

/** Anyone could have made a directory of that name in /tmp, to listen in on what is typed. */
export function checkDirectory(directory: string): void {
  if (process.platform === 'win32') return;
  const stats = lstatSync(directory);
  if (!stats.isDirectory() || stats.uid !== process.getuid?.() || stats.mode & 0o077) {
    throw new Error(`${directory} is not a directory of yours with mode 0700`);
  }
}

/** Resolves with nothing when no keeper listens there. */
export function dial(address: Address): Promise<Socket | undefined> {
  return new Promise((resolve) => {
    const socket = connect(address.socket, () => resolve(socket));
    socket.on('error', () => resolve(undefined));
  });
}

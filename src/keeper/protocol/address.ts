import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { errnoOf } from '../../core/base/errors';

/** A socket's path may have 103 bytes on macOS and 107 on Linux. This leaves room for the file's name. */
const MAX_DIRECTORY_BYTES = 88;
/** The permission bits of the group and of everyone else. */
const ACCESS_BY_OTHERS = 0o077;
const NOBODY_LISTENS = new Set(['ENOENT', 'ENOTDIR', 'ENOTSOCK', 'ECONNREFUSED', 'ECONNRESET']);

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
  if (!stats.isDirectory() || stats.uid !== process.getuid?.() || stats.mode & ACCESS_BY_OTHERS) {
    throw new Error(`${directory} is not a directory of yours with mode 0700`);
  }
}

/** Resolves with nothing when no keeper listens there. It rejects when it cannot tell, as with no free descriptor. */
export function dial(address: Address): Promise<Socket | undefined> {
  return new Promise((resolve, reject) => {
    const socket = connect(address.socket, () => resolve(socket));
    socket.on('error', (error) => (NOBODY_LISTENS.has(errnoOf(error) ?? '') ? resolve(undefined) : reject(error)));
  });
}

import { existsSync, lstatSync, mkdirSync, type Stats } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { errnoOf } from '../../core/base/errors';
import { hashOf, userDirectory } from '../../core/base/paths';
import { PROTOCOL_VERSION } from './wire';

/** A socket's path may have 103 bytes on macOS and 107 on Linux. This leaves room for the file's name. */
const MAX_DIRECTORY_BYTES = 88;
/** The permission bits of the group and of everyone else. */
const ACCESS_BY_OTHERS = 0o077;
const NOBODY_LISTENS = new Set(['ENOENT', 'ENOTDIR', 'ENOTSOCK', 'ECONNREFUSED', 'ECONNRESET']);
/** Windows keeps an ordinary process out of a named pipe that an elevated one made. */
const ELEVATED =
  'The keeper was started by an editor that runs as administrator. Run as administrator too, or end its sessions there';

export interface Address {
  /** Only its owner may enter. It holds the socket, the secret and the links to window sockets. */
  directory: string;
  socket: string;
  secretFile: string;
  /** The version of the protocol that a keeper there speaks. */
  protocol: number;
}

/** The command line has no editor, so its keeper has this in the place of an editor's storage folder. */
export function commandLineStorage(): string {
  return join(userDirectory(), 'cli');
}

/** Where the keeper for one editor's storage folder listens now, or would. Each version of the protocol has its own. */
export function addressOf(storage: string, protocol = PROTOCOL_VERSION): Address {
  const suffix = protocol === 1 ? '' : `-${protocol}`;
  return { ...placeOf(hashOf(storage + suffix), join(storage, `keeper${suffix}`)), protocol };
}

type Place = Omit<Address, 'protocol'>;

function placeOf(hash: string, own: string): Place {
  if (process.platform === 'win32') {
    return { directory: own, socket: `\\\\.\\pipe\\operator-terminal-${hash}`, secretFile: join(own, 'secret') };
  }
  // Every release must agree on these two places, or it would not find a keeper of another.
  if (fitsSocket(own)) return addressIn(own);
  // $TMPDIR may differ between two logins, so it comes last, for systems with no /tmp.
  const tmp = lstatSync('/tmp', { throwIfNoEntry: false }) ? '/tmp' : tmpdir();
  const usual = addressIn(join(tmp, `operator-terminal-${hash}-${process.getuid?.()}`));

  // Anyone can make that directory first. A keeper that had to go elsewhere stays there when the name is free again.
  const spare = addressIn(join(userDirectory(), hash.slice(0, 8)));
  const stats = lstatSync(usual.directory, { throwIfNoEntry: false });
  const isTaken = stats !== undefined && !isPrivate(stats);
  const usesSpare = isTaken || (!existsSync(usual.socket) && existsSync(spare.socket));
  return usesSpare && fitsSocket(spare.directory) ? spare : usual;
}

function fitsSocket(directory: string): boolean {
  return Buffer.byteLength(directory) <= MAX_DIRECTORY_BYTES;
}

function addressIn(directory: string): Place {
  return { directory, socket: join(directory, 'keeper.sock'), secretFile: join(directory, 'secret') };
}

function isPrivate(stats: Stats): boolean {
  return stats.isDirectory() && stats.uid === process.getuid?.() && !(stats.mode & ACCESS_BY_OTHERS);
}

export function createDirectory({ directory }: Address): void {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  checkDirectory(directory);
}

/** Anyone could have made a directory of that name in /tmp, to listen in on what is typed. */
export function checkDirectory(directory: string): void {
  if (process.platform === 'win32') return;
  if (!isPrivate(lstatSync(directory))) throw new Error(`${directory} is not a directory of yours with mode 0700`);
}

/** Resolves with nothing when no keeper listens there. It rejects when it cannot tell, as with no free descriptor. */
export function dial(address: Address): Promise<Socket | undefined> {
  return new Promise((resolve, reject) => {
    const socket = connect(address.socket, () => resolve(socket));
    socket.on('error', (error) => {
      const code = errnoOf(error) ?? '';
      if (NOBODY_LISTENS.has(code)) resolve(undefined);
      else reject(process.platform === 'win32' && code === 'EPERM' ? new Error(ELEVATED) : error);
    });
  });
}

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import type { Server } from 'node:net';
import { basename, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { errnoOf } from '../../core/base/errors';
import { type Address, createDirectory, dial } from '../protocol/address';
import { ifWritable } from './files';

/** The start-up lock is held for milliseconds. One this old belongs to a keeper that died while starting. */
const STALE_LOCK_MS = 4000;
const LOCK_POLL_MS = 20;

/** A keeper's hold on its address. A cleaner of old files can break it, and another keeper may then move in. */
export class Claim {
  private readonly socketId: number | undefined;

  constructor(
    readonly server: Server,
    readonly address: Address,
    readonly secret: string,
  ) {
    this.socketId = this.identifySocket();
  }

  restoreSecret(): void {
    ifWritable(() => {
      if (this.isHeld() && !existsSync(this.address.secretFile)) writeSecret(this.address, this.secret);
    });
  }

  release(): void {
    ifWritable(() => {
      // Closing the server removes whatever is at the socket's path, which may by now be another keeper's socket.
      if (!this.isHeld()) return;
      ifWritable(() => rmSync(this.address.secretFile, { force: true }));
      this.server.close();
    });
  }

  private isHeld(): boolean {
    return this.server.listening && this.identifySocket() === this.socketId;
  }

  /** A named pipe is no file, and cannot be taken away. */
  private identifySocket(): number | undefined {
    return process.platform === 'win32' ? 0 : statSync(this.address.socket, { throwIfNoEntry: false })?.ino;
  }
}

/** Becomes the one keeper at the address, or returns nothing if there already is one. */
export async function listenAlone(server: Server, address: Address): Promise<Claim | undefined> {
  createDirectory(address);
  // Without the lock, two keepers could both find a stale socket, and the second would remove the first one's.
  const lock = join(address.directory, 'starting');
  await acquire(lock);
  try {
    const rival = await dial(address);
    if (rival) return void rival.destroy();

    for (const stale of readdirSync(address.directory)) {
      if (stale !== basename(lock)) rmSync(join(address.directory, stale), { recursive: true, force: true });
    }
    const secret = randomBytes(32).toString('hex');
    writeSecret(address, secret);
    await once(server.listen(address.socket), 'listening');
    return new Claim(server, address, secret);
  } finally {
    rmSync(lock, { recursive: true, force: true });
  }
}

function writeSecret(address: Address, secret: string): void {
  writeFileSync(address.secretFile, secret, { mode: 0o600 });
}

async function acquire(lock: string): Promise<void> {
  for (;;) {
    try {
      return mkdirSync(lock);
    } catch (error) {
      if (errnoOf(error) !== 'EEXIST') throw error;
    }
    const age = Date.now() - (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    if (Math.abs(age) > STALE_LOCK_MS) rmSync(lock, { recursive: true, force: true });
    await delay(LOCK_POLL_MS);
  }
}

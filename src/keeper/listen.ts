import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import type { Server } from 'node:net';
import { basename, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { errnoOf } from '../core/errors';
import { type Address, createDirectory, dial } from './address';

/** The lock is held for milliseconds. One this old belongs to a keeper that died while starting. */
const ABANDONED_MS = 4000;

/** Becomes the one keeper at the address and returns its secret, or returns nothing if there already is one. */
export async function listenAlone(server: Server, address: Address): Promise<string | undefined> {
  createDirectory(address);
  // Without it, two keepers could both find a stale socket, and the second would remove the first one's.
  const lock = join(address.directory, 'starting');
  await acquire(lock);
  try {
    const rival = await dial(address);
    if (rival) return void rival.destroy();

    for (const stale of readdirSync(address.directory)) {
      if (stale !== basename(lock)) rmSync(join(address.directory, stale), { recursive: true, force: true });
    }
    const secret = randomBytes(32).toString('hex');
    writeFileSync(address.secretFile, secret, { mode: 0o600 });
    await once(server.listen(address.socket), 'listening');
    return secret;
  } finally {
    rmSync(lock, { recursive: true, force: true });
  }
}

async function acquire(lock: string): Promise<void> {
  for (;;) {
    try {
      return mkdirSync(lock);
    } catch (error) {
      if (errnoOf(error) !== 'EEXIST') throw error;
    }
    const age = Date.now() - (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    if (Math.abs(age) > ABANDONED_MS) rmSync(lock, { recursive: true, force: true });
    await delay(20);
  }
}

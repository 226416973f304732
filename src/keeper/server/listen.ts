import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import type { Server } from 'node:net';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { type Address, addressOf, createDirectory, dial } from '../protocol/address';
import { ifWritable } from './files';

const LOCK = 'starting';
/** The start-up lock is held for milliseconds. One that is `stale` belongs to a keeper that died while starting. */
const LOCKING = {
  stale: 4000,
  retries: { retries: 400, factor: 1, minTimeout: 20 },
  onCompromised: (): void => undefined,
};

/** A keeper's hold on its address. A cleaner of old files can break it, and another keeper may then move in. */
export class Claim {
  readonly secret = randomBytes(32).toString('hex');
  address: Address;
  private socketId: number | undefined;
  private isReleased = false;

  private constructor(
    readonly server: Server,
    private readonly storage: string,
  ) {
    this.address = addressOf(storage);
  }

  /** Becomes the one keeper of a storage folder, or returns nothing if there already is one. */
  static async take(server: Server, storage: string): Promise<Claim | undefined> {
    const claim = new Claim(server, storage);
    return (await claim.listenAlone(removeLeftovers)) ? claim : undefined;
  }

  /** Puts back the socket and the secret, unless another keeper has moved in. Resolves with whether they are there. */
  async restore(): Promise<boolean> {
    if (!this.isHeld() && !(await this.listenAlone(({ socket }) => rmSync(socket, { force: true })))) return false;
    this.restoreSecret();
    return true;
  }

  restoreSecret(): void {
    ifWritable(() => {
      if (this.isHeld() && !existsSync(this.address.secretFile)) writeSecret(this.address, this.secret);
    });
  }

  release(): void {
    this.isReleased = true;
    ifWritable(() => {
      // Closing the server removes whatever is at the socket's path, which may by now be another keeper's socket.
      if (!this.isHeld()) return;
      ifWritable(() => rmSync(this.address.secretFile, { force: true }));
      this.server.close();
    });
  }

  /** Resolves with false if another keeper listens. */
  private async listenAlone(makeRoom: (address: Address) => void): Promise<boolean> {
    const address = addressOf(this.storage);
    createDirectory(address);
    // Without the lock, two keepers could both find a stale socket, and the second would remove the first one's.
    const unlock = await lock(address.directory, { ...LOCKING, lockfilePath: join(address.directory, LOCK) });
    try {
      const rival = await dial(address);
      rival?.destroy();
      if (rival || this.isReleased) return false;

      // The windows that are connected stay connected.
      if (this.server.listening) this.server.close();
      makeRoom(address);
      writeSecret(address, this.secret);
      await once(this.server.listen(address.socket), 'listening');
      this.address = address;
      this.socketId = this.identifySocket();
      return true;
    } finally {
      // Not awaited: a window that watches the directory connects at once, and the keeper must be there to answer.
      unlock().catch(() => undefined);
    }
  }

  private isHeld(): boolean {
    return this.server.listening && this.identifySocket() === this.socketId;
  }

  /** A named pipe is no file, and cannot be taken away. */
  private identifySocket(): number | undefined {
    if (process.platform === 'win32') return 0;
    return existsSync(this.address.socket) ? statSync(this.address.socket).ino : undefined;
  }
}

/** Windows refuses to delete the libraries of a keeper that is still exiting. The next keeper will. */
function removeLeftovers({ directory }: Address): void {
  for (const name of readdirSync(directory)) {
    if (name !== LOCK) ifWritable(() => rmSync(join(directory, name), { recursive: true, force: true }));
  }
}

function writeSecret(address: Address, secret: string): void {
  writeFileSync(address.secretFile, secret, { mode: 0o600 });
}

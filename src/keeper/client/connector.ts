import { type FSWatcher, watch } from 'node:fs';
import { describeError } from '../../core/base/errors';
import type { Log } from '../../core/base/events';
import { type Address, addressOf, createDirectory } from '../protocol/address';
import { KeeperClient } from './client';
import type { WindowInfo } from '../protocol/protocol';
import { startKeeper } from './start';

export interface ConnectorOptions {
  script: string;
  storage: string;
  log: Log;
  describeWindow(): WindowInfo;
  handleConnect(client: KeeperClient): void;
}

/** Keeps a window connected to the keeper whenever there is one, and starts one on demand. */
export class Connector {
  private readonly address: Address;
  private current: KeeperClient | undefined;
  private attempts: Promise<unknown> = Promise.resolve();
  private watcher: FSWatcher | undefined;
  private isDisposed = false;

  constructor(private readonly options: ConnectorOptions) {
    this.address = addressOf(options.storage);
  }

  get client(): KeeperClient | undefined {
    return this.current?.isConnected ? this.current : undefined;
  }

  /** Joins a keeper that is already running. This creates nothing. */
  async find(): Promise<KeeperClient | undefined> {
    try {
      return await this.inTurn(() => this.connect());
    } catch (error) {
      this.options.log.error(`Could not join the keeper: ${describeError(error)}`);
      return undefined;
    }
  }

  demand(): Promise<KeeperClient> {
    return this.inTurn(async () => {
      if (!(await this.connect()) && !this.isDisposed) await startKeeper(this.options.script, this.options.storage);
      const client = await this.connect();
      if (!client) throw new Error('It stopped at once');
      return client;
    });
  }

  /** Also joins a keeper that another window starts later. */
  watch(): void {
    if (this.watcher || this.isDisposed) return;
    try {
      createDirectory(this.address);
      this.watcher = watch(this.address.directory, { persistent: false }, () => void (this.client ?? this.find()));
      this.watcher.on('error', () => undefined);
    } catch {
      // `demand` meets the same fault, and then the user is told.
    }
  }

  dispose(): void {
    this.isDisposed = true;
    this.watcher?.close();
    this.current?.disconnect();
  }

  private inTurn<Result>(attempt: () => Promise<Result>): Promise<Result> {
    const result = this.attempts.then(attempt);
    this.attempts = result.catch(() => undefined);
    return result;
  }

  private async connect(): Promise<KeeperClient | undefined> {
    if (this.client) return this.client;
    const client = await KeeperClient.connect(this.address, this.options.describeWindow(), this.options.log);
    if (!client || this.isDisposed) return void client?.disconnect();
    this.current = client;
    this.options.handleConnect(client);
    return client;
  }
}

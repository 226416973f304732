import { type FSWatcher, watch } from 'node:fs';
import { Mutex } from 'async-mutex';
import { describeError } from '../../core/base/errors';
import { addressOf, createDirectory } from '../protocol/address';
import { settlesWithin } from '../protocol/timeout';
import { KeeperClient, type Window } from './client';
import { SILENCE_MS } from './connection';
import { KeeperSilent } from './errors';
import { startKeeper } from './start';

export interface ConnectorOptions extends Window {
  /** The keeper's program. */
  script: string;
  /** The extension's storage folder, which decides the keeper's address. */
  storage: string;
  /** For joining a keeper of an earlier release. */
  protocol?: number;
  handleConnect(client: KeeperClient): void;
}

/** Keeps a window connected to the keeper whenever there is one, and starts one on demand. */
export class Connector {
  private readonly mutex = new Mutex();
  private current: KeeperClient | undefined;
  /**
   * The attempt to join that is under way. It goes on after a silent keeper has made this promise reject, so later
   * callers fail at once, and the keeper is joined when it wakes.
   */
  private attempt: Promise<KeeperClient | undefined> | undefined;
  private hasFailed = false;
  private watcher: FSWatcher | undefined;
  private isDisposed = false;

  constructor(private readonly options: ConnectorOptions) {}

  get client(): KeeperClient | undefined {
    return this.current?.isConnected ? this.current : undefined;
  }

  /** There seems to be a keeper, but this window cannot tell what sessions it has. */
  get isKeeperUnreachable(): boolean {
    return this.client?.isOutOfTouch ?? this.hasFailed;
  }

  /** Joins a keeper that is already running. This creates nothing. */
  async find(): Promise<KeeperClient | undefined> {
    try {
      return await this.mutex.runExclusive(() => this.connect());
    } catch (error) {
      this.options.log.error(`Could not join the keeper: ${describeError(error)}`);
      return undefined;
    }
  }

  /** Joins the keeper, after starting it if need be. */
  demand(): Promise<KeeperClient> {
    return this.mutex.runExclusive(async () => {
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
      const address = addressOf(this.options.storage);
      createDirectory(address);
      this.watcher = watch(address.directory, { persistent: false }, () => void (this.client ?? this.find()));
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

  private async connect(): Promise<KeeperClient | undefined> {
    return this.client ?? (this.attempt ??= this.unlessSilent(this.join().finally(() => (this.attempt = undefined))));
  }

  private async unlessSilent<Result>(work: Promise<Result>): Promise<Result> {
    if (await settlesWithin(SILENCE_MS, work)) return work;
    this.hasFailed = true;
    this.options.handleSilence?.();
    throw new KeeperSilent();
  }

  private async join(): Promise<KeeperClient | undefined> {
    const client = await KeeperClient.connect(
      addressOf(this.options.storage, this.options.protocol),
      this.options,
    ).catch((error) => {
      this.hasFailed = true;
      throw error;
    });
    this.hasFailed = false;
    if (!client || this.isDisposed) return void client?.disconnect();
    this.current = client;
    this.options.handleConnect(client);
    return client;
  }
}

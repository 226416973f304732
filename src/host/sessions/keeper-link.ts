import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { describeError } from '../../core/base/errors';
import { Emitter } from '../../core/base/events';
import type { KeeperClient } from '../../keeper/client/client';
import { Connector } from '../../keeper/client/connector';
import { KeeperSilent } from '../../keeper/client/errors';
import { settlesWithin } from '../../keeper/protocol/timeout';
import { inBackground, log } from '../log';
import { describeWindow } from './window-info';

/** How long a window that is closing waits for the keeper to take its last calls. */
const FLUSH_MS = 300;
/** Another window takes 5 s to find that nobody is at it. One whose extension host is frozen never answers. */
const ROLL_CALL_MS = 8000;

/** Why new sessions run in memory although they should be kept. */
export type KeeperFault = { kind: 'didNotStart'; reason: string } | { kind: 'silent' };

/** This window's connection to the keeper: finding or starting one, the roll call, and its faults. */
export class KeeperLink {
  private readonly faults = new Emitter<KeeperFault>(log);
  readonly onFault = this.faults.event;
  /** The keeper that was joined last. It may have exited since. */
  client: KeeperClient | undefined;
  /**
   * Resolves once the windows that had our sessions when we joined the keeper have answered for their tabs. A window
   * with nobody at it, as after a network cut, has by then let go of them.
   */
  rollCall: Promise<void> = Promise.resolve();
  private readonly connector: Connector;
  private isLeaving = false;

  constructor(
    private readonly context: vscode.ExtensionContext,
    handleJoin: (client: KeeperClient) => void,
  ) {
    this.connector = new Connector({
      script: context.asAbsolutePath('dist/keeper.js'),
      storage: context.globalStorageUri.fsPath,
      log,
      describeWindow: () => describeWindow(context),
      // Any request that the user interface must answer would do. This one has no effect.
      pingRenderer: () => vscode.commands.getCommands(true),
      handleConnect: (client) => {
        log.info(`Joined the keeper, process ${client.pid}`);
        this.client = client;
        this.rollCall = settlesWithin(ROLL_CALL_MS, client.rollCall()).then(() => undefined);
        handleJoin(client);
        // Another window may have started the next keeper already.
        client.onEvent(() => !client.isConnected && client.list().length === 0 && void this.connector.find());
      },
      handleSilence: () => this.reportFault(new KeeperSilent()),
    });
  }

  /** A keeper exists but cannot be joined or does not answer. */
  get isUnreachable(): boolean {
    return this.connector.isKeeperUnreachable;
  }

  /** Joins a keeper that is running, and tells it of this window's settings and folders. */
  async refresh(): Promise<void> {
    inBackground((await this.connector.find())?.describe(describeWindow(this.context)));
  }

  /** Joins a keeper whenever another window starts one. */
  watch(): void {
    this.connector.watch();
  }

  /** Starts a keeper if there is none. If that fails, it reports why and gives nothing. */
  demand(): Promise<KeeperClient | undefined> {
    return this.connector.demand().catch((error) => this.reportFault(error));
  }

  /** The keeper decides which of its sessions are this window's to end. */
  async endOwnSessions(): Promise<void> {
    await this.connector.client?.shutDown();
  }

  /** Leaves the kept sessions running. */
  async leave(): Promise<void> {
    this.isLeaving = true;
    // The keeper takes calls in order, so once it has answered this one it has the tabs' last names and places too.
    const flushed = this.connector.client?.describe(describeWindow(this.context)).catch(() => undefined);
    await Promise.race([flushed, delay(FLUSH_MS)]);
    this.connector.dispose();
  }

  reportFault(error: unknown): undefined {
    if (this.isLeaving) return;
    const reason = describeError(error);
    log.error(`The keeper cannot be used: ${reason}`);
    this.faults.fire(error instanceof KeeperSilent ? { kind: 'silent' } : { kind: 'didNotStart', reason });
  }
}

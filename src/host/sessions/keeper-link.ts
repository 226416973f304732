import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { describeError } from '../../core/base/errors';
import { Emitter } from '../../core/base/events';
import type { KeeperClient } from '../../keeper/client/client';
import { Connector } from '../../keeper/client/connector';
import { EARLIER_PROTOCOL } from '../../keeper/client/earlier';
import { KeeperSilent } from '../../keeper/client/errors';
import { commandLineStorage } from '../../keeper/protocol/address';
import { settlesWithin } from '../../keeper/protocol/timeout';
import { inBackground, log } from '../log';
import { describeWindow } from './window-info';

/** How long a window that is closing waits for the keeper to take its last calls. */
const FLUSH_MS = 300;
/** Another window takes 5 s to find that nobody is at it. One whose extension host is frozen never answers. */
const ROLL_CALL_MS = 8000;

/** Why new sessions run in memory although they should be kept. */
export type KeeperFault = { kind: 'didNotStart'; reason: string } | { kind: 'silent' };

/**
 * This window's connections to keepers: the editor's own, which it starts if need be, and those that it only joins. These
 * are the one that `operator-terminal up` starts, and one that an earlier release has left running.
 */
export class KeeperLink {
  private readonly faults = new Emitter<KeeperFault>(log);
  readonly onFault = this.faults.event;
  /** The last one joined of each kind. It may have exited since. */
  private readonly joined = new Map<Connector, KeeperClient>();
  /**
   * Resolves once the windows that had our sessions when we joined the keeper have answered for their tabs. A window
   * with nobody at it, as after a network cut, has by then let go of them.
   */
  rollCall: Promise<void> = Promise.resolve();
  private readonly own: Connector;
  private readonly ofCommandLine: Connector;
  private readonly all: Connector[];
  private isLeaving = false;

  constructor(
    private readonly context: vscode.ExtensionContext,
    handleJoin: (client: KeeperClient) => void,
  ) {
    const connectorTo = (storage: string, protocol?: number): Connector => {
      const connector: Connector = new Connector({
        script: context.asAbsolutePath('dist/keeper.js'),
        storage,
        protocol,
        log,
        describeWindow: () => describeWindow(context),
        // Any request that the user interface must answer would do. This one has no effect.
        pingRenderer: () => vscode.commands.getCommands(true),
        handleConnect: (client) => {
          log.info(`Joined the keeper, process ${client.pid}`);
          this.joined.set(connector, client);
          this.rollCall = Promise.all([this.rollCall, settlesWithin(ROLL_CALL_MS, client.rollCall())]).then(
            () => undefined,
          );
          handleJoin(client);
          // Another window may have started the next keeper already.
          client.onEvent(() => !client.isConnected && client.list().length === 0 && void connector.find());
        },
        handleSilence: () => this.reportFault(new KeeperSilent()),
      });
      return connector;
    };
    const storage = context.globalStorageUri.fsPath;
    [this.own, this.ofCommandLine] = [connectorTo(storage), connectorTo(commandLineStorage())];
    this.all = [this.own, this.ofCommandLine, connectorTo(storage, EARLIER_PROTOCOL)];
  }

  get clients(): KeeperClient[] {
    return [...this.joined.values()];
  }

  /** A keeper exists but cannot be joined or does not answer. */
  get isUnreachable(): boolean {
    return this.all.some((connector) => connector.isKeeperUnreachable);
  }

  /** Joins the keepers that are running, and tells them of this window's settings and folders. */
  async refresh(): Promise<void> {
    const clients = await Promise.all(this.all.map((connector) => connector.find()));
    for (const client of clients) inBackground(client?.describe(describeWindow(this.context)));
  }

  /** Joins a keeper whenever the command line starts one, or with `isKeeping` another window. */
  watch(isKeeping: boolean): void {
    this.ofCommandLine.watch();
    if (isKeeping) this.own.watch();
  }

  /** Starts the editor's keeper if there is none. If that fails, it reports why and gives nothing. */
  demand(): Promise<KeeperClient | undefined> {
    return this.own.demand().catch((error) => this.reportFault(error));
  }

  /** Each keeper decides which of its sessions are this window's to end. */
  async endOwnSessions(): Promise<void> {
    await Promise.all(this.all.map(({ client }) => client?.shutDown()));
  }

  /** Leaves the kept sessions running. */
  async leave(): Promise<void> {
    this.isLeaving = true;
    // A keeper takes calls in order, so once it has answered this one it has the tabs' last names and places too.
    const flushed = Promise.allSettled(this.all.map(({ client }) => client?.describe(describeWindow(this.context))));
    await Promise.race([flushed, delay(FLUSH_MS)]);
    for (const connector of this.all) connector.dispose();
  }

  reportFault(error: unknown): undefined {
    if (this.isLeaving) return;
    const reason = describeError(error);
    log.error(`The keeper cannot be used: ${reason}`);
    this.faults.fire(error instanceof KeeperSilent ? { kind: 'silent' } : { kind: 'didNotStart', reason });
  }
}

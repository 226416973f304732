import { setTimeout as delay } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import * as vscode from 'vscode';
import { describeError } from '../../core/base/errors';
import { Emitter } from '../../core/base/events';
import type { Size } from '../../core/base/size';
import type { Backend, OpenRequest, Output, SessionEvent, SessionState } from '../../core/session/backend';
import { Registry, unknownSession } from '../../core/session/registry';
import type { FirstCommand, SessionSpec } from '../../core/session/spec';
import type { KeeperClient } from '../../keeper/client/client';
import { Connector } from '../../keeper/client/connector';
import { KeeperGone, KeeperSilent } from '../../keeper/client/errors';
import { invoke, type SessionArguments, type SessionCallName, SessionStub } from '../../keeper/protocol/calls';
import { settlesWithin } from '../../keeper/protocol/timeout';
import type { Capabilities } from '../editor/capabilities';
import { disabled } from '../errors';
import { inBackground, log } from '../log';
import { type Folder, uriOf } from './folders';
import { prepareLaunch } from './launch';
import { screenOptions } from './screen-options';
import { setting } from './settings';
import { describeWindow } from './window-info';

/** How long a window that is closing waits for the keeper to take its last calls. */
const FLUSH_MS = 300;
/** Another window takes 5 s to find that nobody is at it. One whose extension host is frozen never answers. */
const ROLL_CALL_MS = 8000;

export interface OpenOptions {
  name?: string;
  size?: Partial<Size>;
  icon?: string;
  color?: string;
  /** If the folder has a live session with this name, that one is returned and none is started. */
  adopt?: boolean;
  command?: FirstCommand;
  /** Variables to set on top of the settings'. `null` deletes one. */
  env?: Record<string, string | null>;
  /** The name of one of `terminal.integrated.profiles.<os>`. */
  profile?: string;
}

/** Why new sessions run in memory although they should be kept. */
export type KeeperFault = { kind: 'didNotStart'; reason: string } | { kind: 'silent' };

/**
 * Every session that this window sees, whether it lives in the extension host or in the keeper. Each method of
 * `SessionCalls` goes to whichever of the two has the session.
 */
export class Sessions extends SessionStub {
  private readonly events = new Emitter<SessionEvent>(log);
  private readonly outputs = new Emitter<Output>(log, (isWanted) => this.forwardOutput(isWanted));
  private readonly endings = new Emitter<string>(log);
  private readonly faults = new Emitter<KeeperFault>(log);
  readonly onEvent = this.events.event;
  readonly onOutput = this.outputs.event;
  /** The user or the API is ending the session with this id. It does not fire for one that ends with the window. */
  readonly onWillEnd = this.endings.event;
  readonly onKeeperFault = this.faults.event;
  /**
   * Resolves once the windows that had our sessions when we joined the keeper have answered for their tabs. A window
   * with nobody at it, as after a network cut, has by then let go of them.
   */
  rollCall: Promise<void> = Promise.resolve();
  private readonly registry = new Registry(log);
  private readonly connector: Connector;
  /** Sessions start one at a time, so that a folder's limit and its names hold across both backends. */
  private readonly starting = new Mutex();
  private keeper: KeeperClient | undefined;
  private outputForwarding: vscode.Disposable | undefined;
  private isShutDown = false;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly capabilities: Capabilities,
  ) {
    super((name, args) => this.route(name, args));
    this.registry.onEvent((event) => this.events.fire(event));
    this.connector = new Connector({
      script: context.asAbsolutePath('dist/keeper.js'),
      storage: context.globalStorageUri.fsPath,
      log,
      describeWindow: () => describeWindow(context),
      // Any request that the user interface must answer would do. This one has no effect.
      pingRenderer: () => vscode.commands.getCommands(true),
      handleConnect: (client) => this.useKeeper(client),
      handleSilence: () => this.reportKeeperFault(new KeeperSilent()),
    });
  }

  /** A keeper exists but cannot be joined or does not answer, so a session missing from `list` may well be alive. */
  get isKeeperUnreachable(): boolean {
    return this.connector.isKeeperUnreachable;
  }

  /** Oldest first. */
  list(): SessionState[] {
    return [...this.registry.list(), ...(this.keeper?.list() ?? [])].sort((a, b) => a.startedAt - b.startedAt);
  }

  liveIn(folder: Folder): SessionState[] {
    return this.list().filter((state) => state.folder === folder.key && !state.exit);
  }

  /** For a subfolder picked in the Explorer, only the sessions that started there. */
  liveAt(folder: Folder): SessionState[] {
    const isSubfolder = folder.uri && folder.directory !== folder.uri.fsPath;
    return this.liveIn(folder).filter((state) => !isSubfolder || state.directory === folder.directory);
  }

  find(id: string): SessionState | undefined {
    return this.registry.stateOf(id) ?? this.keeper?.stateOf(id);
  }

  get(id: string): SessionState {
    const state = this.find(id);
    if (!state) throw unknownSession(id);
    return state;
  }

  isKept(id: string): boolean {
    return this.backendOf(id) !== this.registry;
  }

  /** Starts a session in `folder.directory`. */
  async open(folder: Folder, options: OpenOptions = {}): Promise<SessionState> {
    try {
      if (!setting('enabled')) throw disabled();
      const adopted = this.findNamesake(folder, options);
      if (adopted) return adopted;
      // Outside the mutex, so that a slow preparation holds up no other open.
      const spec = await this.prepareSpec(folder, options);
      return await this.starting.runExclusive(() => this.startShell(folder, spec, options));
    } catch (error) {
      log.warn(`A session could not start: ${describeError(error)}`);
      throw error;
    }
  }

  async end(id: string): Promise<void> {
    if (this.find(id)) this.endings.fire(id);
    await this.close(id, setting('disposeGraceMs'));
  }

  /** Brings the backends in line with the settings and the folders. */
  async refresh(): Promise<void> {
    this.configureScreens();
    // Also when `keepAliveMinutes` is 0: sessions kept under an earlier value are still the user's.
    const keeper = await this.connector.find();
    inBackground(keeper?.describe(describeWindow(this.context)));
    if (!setting('enabled')) await this.starting.runExclusive(() => this.endOwnSessions());
    else if (setting('keepAliveMinutes') > 0) this.connector.watch();
  }

  /** The keeper applies a window's options only to the sessions that this window owns. */
  configureScreens(): void {
    for (const { id } of this.list()) if (!this.isKept(id) || this.keeper?.mayConfigure(id)) this.configureScreen(id);
  }

  /** Ends the sessions in memory, and leaves the kept ones running. */
  async shutDown(): Promise<void> {
    this.isShutDown = true;
    const ended = this.registry.shutDown(setting('disposeGraceMs'));
    // The keeper takes calls in order, so once it has answered this one it has the tabs' last names and places too.
    const flushed = this.connector.client?.describe(describeWindow(this.context)).catch(() => undefined);
    await Promise.race([flushed, delay(FLUSH_MS)]);
    this.connector.dispose();
    await ended;
  }

  private route(name: SessionCallName, args: SessionArguments): Promise<unknown> {
    const [id] = args;
    // The screen options of the window with the tab are the ones that count.
    if (name === 'attach' && this.isKept(id)) this.configureScreen(id);
    return invoke(this.backendOf(id), name, args);
  }

  /** For an unknown id this is the registry, which then says so. */
  private backendOf(id: string): Backend {
    return this.keeper?.stateOf(id) ? this.keeper : this.registry;
  }

  private configureScreen(id: string): void {
    inBackground(this.configure(id, screenOptions(this.capabilities, uriOf(this.get(id)))));
  }

  private findNamesake(folder: Folder, { adopt, name }: OpenOptions): SessionState | undefined {
    return adopt && name ? this.liveIn(folder).find((state) => state.name === name) : undefined;
  }

  private async prepareSpec(folder: Folder, options: OpenOptions): Promise<SessionSpec> {
    const { name, icon, color, command, env, profile } = options;
    const prepared = await prepareLaunch(folder, this.context, { env, profile });
    return { ...prepared, folder: folder.key, folderName: folder.name, name: name || undefined, icon, color, command };
  }

  private async startShell(folder: Folder, spec: SessionSpec, options: OpenOptions): Promise<SessionState> {
    const startIn = async (backend: Backend): Promise<SessionState> => {
      if (this.isShutDown || !setting('enabled')) throw disabled();
      const request: OpenRequest = {
        spec,
        limit: setting('maxTerminalsPerWorkspace', folder.uri),
        liveElsewhere: this.liveIn(folder).filter(({ id }) => this.backendOf(id) !== backend).length,
        size: options.size ?? {},
        screen: screenOptions(this.capabilities, folder.uri),
        adopt: options.adopt,
      };
      return this.findNamesake(folder, options) ?? backend.open(request);
    };

    // A keeper with no sessions may be exiting just as it is asked. The next one will not be.
    for (let attempt = 0; attempt < 2 && setting('keepAliveMinutes') > 0; attempt++) {
      const keeper = await this.connector.demand().catch((error) => this.reportKeeperFault(error));
      if (!keeper) break;
      try {
        return await startIn(keeper);
      } catch (error) {
        if (error instanceof KeeperGone && attempt === 0) continue;
        if (!(error instanceof KeeperGone || error instanceof KeeperSilent)) throw error;
        this.reportKeeperFault(error);
        break;
      }
    }
    return startIn(this.registry);
  }

  /** For `enabled: false`. The keeper decides which of its sessions are this window's to end. */
  private async endOwnSessions(): Promise<void> {
    await Promise.all(this.registry.list().map(({ id }) => this.end(id)));
    await this.connector.client?.shutDown();
  }

  private reportKeeperFault(error: unknown): undefined {
    if (this.isShutDown) return;
    const reason = describeError(error);
    log.error(`The keeper cannot be used: ${reason}`);
    this.faults.fire(error instanceof KeeperSilent ? { kind: 'silent' } : { kind: 'didNotStart', reason });
  }

  private useKeeper(client: KeeperClient): void {
    log.info(`Joined the keeper, process ${client.pid}`);
    this.keeper = client;
    this.rollCall = settlesWithin(ROLL_CALL_MS, client.rollCall()).then(() => undefined);
    client.onEvent((event) => {
      if (event.type === 'removed' && !event.isLost && !setting('enabled')) this.endings.fire(event.id);
      this.events.fire(event);
      // Another window may have started the next keeper already.
      if (!client.isConnected && client.list().length === 0) void this.connector.find();
    });
    this.forwardOutput(this.outputForwarding !== undefined);
    for (const state of client.list()) this.events.fire({ type: 'changed', state });
    this.configureScreens();
  }

  private forwardOutput(isWanted: boolean): void {
    this.outputForwarding?.dispose();
    const backends = this.keeper ? [this.registry, this.keeper] : [this.registry];
    this.outputForwarding = isWanted
      ? vscode.Disposable.from(...backends.map((backend) => backend.onOutput((output) => this.outputs.fire(output))))
      : undefined;
  }
}

import { basename, dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { describeError } from '../../core/base/errors';
import { Emitter } from '../../core/base/events';
import type {
  Backend,
  SessionEvent,
  OpenRequest,
  Output,
  SessionCalls,
  SessionState,
} from '../../core/session/backend';
import { Registry, unknownSession } from '../../core/session/registry';
import type { Size } from '../../core/base/size';
import { type KeeperClient, KeeperGone } from '../../keeper/client/client';
import { Connector } from '../../keeper/client/connector';
import { WINDOW_SOCKETS, type WindowInfo } from '../../keeper/protocol/protocol';
import { disabled } from '../errors';
import { allFolders, type Folder, uriOf } from './folders';
import { prepareLaunch } from './launch';
import { inBackground, log } from '../log';
import { setting } from './settings';
import { asText } from '../text';
import type { Capabilities } from '../editor/capabilities';

const LAST_WORDS_MS = 300;

/** Every session that this window sees, whether it lives in the extension host or in the keeper. */
export class Sessions {
  private readonly events = new Emitter<SessionEvent>(log);
  private readonly outputs = new Emitter<Output>(log, (isWanted) => this.forwardOutput(isWanted));
  readonly onEvent = this.events.event;
  readonly onOutput = this.outputs.event;
  private readonly registry = new Registry(log);
  private readonly connector: Connector;
  private keeper: KeeperClient | undefined;
  private outputForwarding: vscode.Disposable | undefined;
  private opens: Promise<unknown> = Promise.resolve();
  private hasToldOfKeeperFault = false;
  private isShutDown = false;

  readonly write = this.routed('write');
  readonly resize = this.routed('resize');
  readonly signal = this.routed('signal');
  readonly replay = this.routed('replay');
  readonly text = this.routed('text');
  readonly runningCommand = this.routed('runningCommand');
  readonly rename = this.routed('rename');
  readonly clear = this.routed('clear');
  readonly place = this.routed('place');
  readonly attach = this.routed('attach');
  readonly detach = this.routed('detach');
  readonly input = this.routed('input');

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly capabilities: Capabilities,
  ) {
    this.registry.onEvent((event) => this.events.fire(event));
    this.connector = new Connector({
      script: context.asAbsolutePath('dist/keeper.js'),
      storage: context.globalStorageUri.fsPath,
      log,
      describeWindow: () => this.describeWindow(),
      handleConnect: (client) => this.adoptKeeper(client),
    });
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

  /** A session call that goes to whichever backend has the session. */
  private routed<Name extends keyof SessionCalls>(name: Name): SessionCalls[Name] {
    const call = (id: string, ...args: unknown[]): unknown => {
      const backend = this.backendOf(id);
      return Reflect.apply(backend[name], backend, [id, ...args]);
    };
    return call as SessionCalls[Name];
  }

  /** For an unknown id, a backend that says so. */
  private backendOf(id: string): Backend {
    return this.keeper?.stateOf(id) ? this.keeper : this.registry;
  }

  isKept(id: string): boolean {
    return this.backendOf(id) !== this.registry;
  }

  /** One at a time, so that a folder's count holds across both backends. */
  open(folder: Folder, options: { name?: string; size?: Partial<Size> } = {}): Promise<SessionState> {
    const opened = this.opens.then(() => this.openNow(folder, options));
    this.opens = opened.catch((error) => log.warn(`A session could not start: ${describeError(error)}`));
    return opened;
  }

  async end(id: string): Promise<void> {
    await this.backendOf(id).close(id, setting('disposeGraceMs'));
  }

  /** Brings the backends in line with the settings and the folders. */
  async refresh(): Promise<void> {
    this.configureScreens();
    // Also when the setting is 0: sessions kept under an earlier value are still the user's.
    const keeper = await this.connector.find();
    if (!setting('enabled')) {
      await this.opens;
      await Promise.all([...this.registry.list().map(({ id }) => this.end(id)), this.connector.client?.shutDown()]);
      return;
    }
    if (setting('keepAliveMinutes') > 0) this.connector.watch();
    inBackground(keeper?.describe(this.describeWindow()));
  }

  configureScreens(): void {
    for (const state of this.list()) {
      inBackground(this.backendOf(state.id).configure(state.id, this.capabilities.screenOptions(uriOf(state))));
    }
  }

  /** Ends the sessions in memory, and leaves the kept ones running. */
  async shutDown(): Promise<void> {
    this.isShutDown = true;
    const ended = this.registry.shutDown(setting('disposeGraceMs'));
    // The keeper answers in order, so once it has answered this it has the last names and places too.
    const heard = this.connector.client?.describe(this.describeWindow()).catch(() => undefined);
    await Promise.race([heard, delay(LAST_WORDS_MS)]);
    this.connector.dispose();
    await ended;
  }

  private async openNow(folder: Folder, options: { name?: string; size?: Partial<Size> }): Promise<SessionState> {
    if (!setting('enabled')) throw disabled();
    const prepared = prepareLaunch(folder, this.context.extensionPath);
    const requestFor = (backend: Backend): OpenRequest => ({
      ...prepared,
      folder: folder.key,
      folderName: folder.name,
      limit: setting('maxTerminalsPerWorkspace', folder.uri),
      liveElsewhere: this.liveIn(folder).filter(({ id }) => this.backendOf(id) !== backend).length,
      name: options.name || undefined,
      size: options.size ?? {},
      screen: this.capabilities.screenOptions(folder.uri),
    });

    // A keeper with no sessions may be exiting just as it is asked. The next one will not be.
    for (let attempt = 0; attempt < 2 && setting('keepAliveMinutes') > 0; attempt++) {
      const keeper = await this.connector.demand().catch((error) => this.tellOfKeeperFault(error));
      if (!keeper) break;
      try {
        return await keeper.open(requestFor(keeper));
      } catch (error) {
        if (!(error instanceof KeeperGone)) throw error;
        if (attempt > 0) this.tellOfKeeperFault(error);
      }
    }
    if (this.isShutDown) throw disabled();
    return this.registry.open(requestFor(this.registry));
  }

  private tellOfKeeperFault(error: unknown): undefined {
    log.error(`The keeper could not start: ${describeError(error)}`);
    if (this.hasToldOfKeeperFault) return;
    this.hasToldOfKeeperFault = true;
    void vscode.window.showWarningMessage(
      vscode.l10n.t(
        'The keeper for operatorTerminal.keepAliveMinutes could not start, so new sessions run in memory and end with this window. ({0})',
        asText(describeError(error), 500),
      ),
    );
  }

  private adoptKeeper(client: KeeperClient): void {
    log.info(`Joined the keeper, process ${client.pid}`);
    this.keeper = client;
    client.onEvent((event) => {
      this.events.fire(event);
      // The keeper may only have dropped this window, and then its sessions are still there.
      if (event.type === 'removed' && event.isLost && client.list().length === 0) void this.connector.find();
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

  private describeWindow(): WindowInfo {
    const folders = allFolders().map((folder) => folder.key);
    const { extensionPath } = this.context;
    const id = this.context.extension.id.toLowerCase();
    return {
      workspace: vscode.workspace.workspaceFile?.toString() ?? folders[0],
      folders,
      keepAliveMs: setting('keepAliveMinutes') * 60_000,
      graceMs: setting('disposeGraceMs'),
      sockets: Object.fromEntries(WINDOW_SOCKETS.map((name) => [name, process.env[name]])),
      installation: basename(extensionPath).startsWith(`${id}-`)
        ? { directory: dirname(extensionPath), id }
        : undefined,
    };
  }
}

import * as vscode from 'vscode';
import { Emitter, type Event } from '../../core/base/events';
import type { Backend, Output, SessionEvent, SessionState } from '../../core/session/backend';
import { Registry, unknownSession } from '../../core/session/registry';
import type { KeeperClient } from '../../keeper/client/client';
import { invoke, type SessionArguments, type SessionCallName, SessionStub } from '../../keeper/protocol/calls';
import type { Capabilities } from '../editor/capabilities';
import { inBackground, log } from '../log';
import { type Folder, uriOf } from './folders';
import { type KeeperFault, KeeperLink } from './keeper-link';
import { Opener, type OpenOptions } from './opener';
import { screenOptions } from './screen-options';
import { setting } from './settings';

export type { KeeperFault, OpenOptions };

/**
 * Every session that this window sees, whether it lives in the extension host or in the keeper. Each method of
 * `SessionCalls` goes to whichever of the two has the session.
 */
export class Sessions extends SessionStub {
  private readonly events = new Emitter<SessionEvent>(log);
  private readonly outputs = new Emitter<Output>(log, (isWanted) => this.forwardOutput(isWanted));
  private readonly endings = new Emitter<string>(log);
  readonly onEvent = this.events.event;
  readonly onOutput = this.outputs.event;
  /** The user or the API is ending the session with this id. It does not fire for one that ends with the window. */
  readonly onWillEnd = this.endings.event;
  readonly onKeeperFault: Event<KeeperFault>;
  private readonly registry = new Registry(log);
  private readonly link: KeeperLink;
  private readonly opener: Opener;
  private outputForwarding: vscode.Disposable | undefined;

  constructor(
    context: vscode.ExtensionContext,
    private readonly capabilities: Capabilities,
  ) {
    super((name, args) => this.route(name, args));
    this.registry.onEvent((event) => this.events.fire(event));
    this.link = new KeeperLink(context, (client) => this.useKeeper(client));
    this.onKeeperFault = this.link.onFault;
    const liveIn = (folder: Folder): SessionState[] => this.liveIn(folder);
    this.opener = new Opener({ context, capabilities, memory: this.registry, keeper: this.link, liveIn });
  }

  /** A keeper exists but cannot be joined or does not answer, so a session missing from `list` may well be alive. */
  get isKeeperUnreachable(): boolean {
    return this.link.isUnreachable;
  }

  /** As in `KeeperLink`. */
  get rollCall(): Promise<void> {
    return this.link.rollCall;
  }

  private get keeper(): KeeperClient | undefined {
    return this.link.client;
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

  /** Whether a session opened now would be kept. Finding out starts the keeper, if that is turned on. */
  async canKeep(keeps: 'always' | 'supervised'): Promise<boolean> {
    const client = setting('keepAliveMinutes') > 0 ? await this.link.demand() : undefined;
    return client !== undefined && (keeps === 'always' || client.hasRuns);
  }

  /** Starts a session in `folder.directory`. */
  open(folder: Folder, options: OpenOptions = {}): Promise<SessionState> {
    return this.opener.open(folder, options);
  }

  /** With `stopsRun`, its run is asked to stop before the hang-up. */
  async end(id: string, { stopsRun = false } = {}): Promise<void> {
    if (this.find(id)) this.endings.fire(id);
    await this.close(id, setting('disposeGraceMs'), stopsRun);
  }

  /** Resolves once the condition holds for the session, or the session is gone. */
  until(id: string, condition: (state: SessionState) => boolean): Promise<void> {
    return new Promise((resolve) => {
      const check = (): void => {
        const state = this.find(id);
        if (state && !condition(state)) return;
        listening.dispose();
        resolve();
      };
      const listening = this.onEvent(check);
      check();
    });
  }

  /** Brings the backends in line with the settings and the folders. */
  async refresh(): Promise<void> {
    this.configureScreens();
    // Also when `keepAliveMinutes` is 0: sessions kept under an earlier value are still the user's.
    await this.link.refresh();
    if (!setting('enabled')) await this.opener.starting.runExclusive(() => this.endOwnSessions());
    else if (setting('keepAliveMinutes') > 0) this.link.watch();
  }

  /** The keeper applies a window's options only to the sessions that this window owns. */
  configureScreens(): void {
    for (const { id } of this.list()) if (!this.isKept(id) || this.keeper?.mayConfigure(id)) this.configureScreen(id);
  }

  /** Ends the sessions in memory, and leaves the kept ones running. */
  async shutDown(): Promise<void> {
    this.opener.isShutDown = true;
    await Promise.all([this.registry.shutDown(setting('disposeGraceMs')), this.link.leave()]);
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

  /** For `enabled: false`. */
  private async endOwnSessions(): Promise<void> {
    await Promise.all(this.registry.list().map(({ id }) => this.end(id)));
    await this.link.endOwnSessions();
  }

  private useKeeper(client: KeeperClient): void {
    client.onEvent((event) => {
      if (event.type === 'removed' && !event.isLost && !setting('enabled')) this.endings.fire(event.id);
      this.events.fire(event);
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

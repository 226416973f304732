import * as vscode from 'vscode';
import { Emitter, type Event } from '../../core/base/events';
import type { Declaration, UserShell } from '../../core/project/declaration';
import type { Backend, Output, SessionEvent, SessionState } from '../../core/session/backend';
import { Registry, unknownSession } from '../../core/session/registry';
import type { KeeperClient } from '../../keeper/client/client';
import { invoke, type SessionArguments, type SessionCallName, SessionStub } from '../../keeper/protocol/calls';
import type { Capabilities } from '../editor/capabilities';
import { inBackground, log } from '../log';
import { type Folder, uriOf } from './folders';
import { type KeeperFault, KeeperLink } from './keeper-link';
import { prepareCommandShell } from './launch';
import { Opener, type OpenOptions } from './opener';
import { screenOptions } from './screen-options';
import { setting, stopGraceMs } from './settings';

export type { KeeperFault, OpenOptions };

/**
 * Every session that this window sees, whether it lives in the extension host or in a keeper. Each method of
 * `SessionCalls` goes to the backend that has the session.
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
    private readonly context: vscode.ExtensionContext,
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

  private get backends(): Backend[] {
    return [this.registry, ...this.link.clients];
  }

  /** Oldest first. */
  list(): SessionState[] {
    return this.backends.flatMap((backend) => backend.list()).sort((a, b) => a.startedAt - b.startedAt);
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
    return this.backendOf(id).stateOf(id);
  }

  get(id: string): SessionState {
    const state = this.find(id);
    if (!state) throw unknownSession(id);
    return state;
  }

  isKept(id: string): boolean {
    return this.backendOf(id) !== this.registry;
  }

  /** For an unknown id this is the registry, which then says so. */
  backendOf(id: string): Backend {
    return this.link.clients.find((client) => client.stateOf(id)) ?? this.registry;
  }

  /** Where a session opened now would live. Finding out starts the keeper, if that is turned on. */
  async backendForNew(): Promise<Backend> {
    return (setting('keepAliveMinutes') > 0 ? await this.link.demand() : undefined) ?? this.registry;
  }

  /** The user's shell for an entry's command, from the settings as they are now. */
  shellFor(folder: Folder, declaration: Declaration): Promise<UserShell> {
    return prepareCommandShell(folder, this.context, declaration);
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
    else this.link.watch(setting('keepAliveMinutes') > 0);
  }

  /** The keeper applies a window's options only to the sessions that this window owns. */
  configureScreens(): void {
    for (const { id } of this.list()) this.configureScreen(id);
  }

  /** Leaves the kept sessions running. Those in memory are stopped and ended, which goes on after this process has gone. */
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

  private configureScreen(id: string): void {
    const state = this.get(id);
    const uri = uriOf(state);
    if (!state.isOfEarlierRelease)
      inBackground(this.configure(id, screenOptions(this.capabilities, uri), stopGraceMs(uri)));
  }

  /** For `enabled: false`. */
  private async endOwnSessions(): Promise<void> {
    const ids = this.registry.list().map(({ id }) => id);
    for (const id of ids) this.endings.fire(id);
    this.registry.retire(ids, setting('disposeGraceMs'));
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
    this.outputForwarding = isWanted
      ? vscode.Disposable.from(
          ...this.backends.map((backend) => backend.onOutput((output) => this.outputs.fire(output))),
        )
      : undefined;
  }
}

import { setTimeout as delay } from 'node:timers/promises';
import { describeError } from '../../core/base/errors';
import type { Launch } from '../../core/pty/pty';
import type { OpenRequest, SessionEvent, SessionState } from '../../core/session/backend';
import { Registry } from '../../core/session/registry';
import { type ArgumentsOf, invoke, type SessionArguments, type SessionCallName } from '../protocol/calls';
import { ifWritable } from './files';
import { KeptSession } from './kept-session';
import type { Claim } from './listen';
import { Peer, type PeerHost } from './peer';
import { PtyCopy } from './pty-copy';
import { Redirects } from './redirects';
import { UninstallWatch } from '../protocol/uninstall';

/** How long a keeper with no sessions waits: for its first one, and for the next after its last. */
const FIRST_SESSION_MS = 10_000;
const NEXT_SESSION_MS = 500;
/** How long a keeper that is stopping waits for a busy window to learn that its sessions were ended, not lost. */
const GOODBYE_MS = 10_000;
/** How often the keeper checks that its files are there. A window that comes while they are not starts another keeper. */
const RESTORE_MS = 1000;

/** Serves a registry to windows, and ends the sessions that none of them comes back for. */
export class Keeper implements PeerHost {
  readonly registry = new Registry(this, true);
  readonly secret: string;
  isStopping = false;
  /** Answers for a session that the window may not see, so that it looks like one that does not exist. */
  private readonly emptyRegistry = new Registry(this);
  /** Oldest first. */
  private readonly peers = new Set<Peer>();
  private readonly kept = new Map<string, KeptSession>();
  private readonly uninstallWatch: UninstallWatch;
  private readonly ptyCopy = new PtyCopy();
  private exitTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly claim: Claim,
    storage: string,
  ) {
    this.uninstallWatch = new UninstallWatch(storage, () => this.handleUninstall());
    this.secret = claim.secret;
    claim.server.on('connection', (socket) => {
      this.peers.add(new Peer(socket, this));
      claim.restoreSecret();
    });
    this.registry.onEvent((event) => this.handleEvent(event));
    this.registry.onOutput((output) => this.peers.forEach((peer) => peer.sendOutput(output)));
    this.exitIfEmptyAfter(FIRST_SESSION_MS);
    void this.keepRestoringFiles();
  }

  /** The keeper has no log of its own, so its errors go to each window's. */
  error(message: string): void {
    for (const peer of this.peers) peer.sendError(message);
  }

  watchersOf(id: string): Peer[] {
    return this.windows().filter((peer) => peer.known.has(id));
  }

  async open(peer: Peer, request: OpenRequest): Promise<SessionState> {
    const { spec } = request;
    const redirects = new Redirects(this.claim.address.directory, spec.launch.env, peer.info.sockets);
    const state = await this.registry
      .open({ ...request, spec: { ...spec, launch: this.adapt(spec.launch, redirects) } })
      .catch((error) => {
        redirects.dispose();
        throw error;
      });
    const wasAdopted = this.kept.has(state.id);
    if (wasAdopted) redirects.dispose();
    else
      this.kept.set(
        state.id,
        new KeptSession(spec, peer, redirects, (expired) => this.retire((kept) => kept.expiresWith(expired))),
      );
    this.updateSession(state.id);
    return state;
  }

  async callSession(peer: Peer, name: SessionCallName, args: SessionArguments): Promise<unknown> {
    const [id] = args;
    const kept = peer.known.has(id) ? this.kept.get(id) : undefined;
    if (!kept) return invoke(this.emptyRegistry, name, args);

    if (name === 'configure') {
      const [, screen, stopGraceMs] = args as ArgumentsOf<'configure'>;
      kept.options.set(peer, [screen, stopGraceMs]);
      return this.applyOptions(id, kept, peer);
    }
    const shell = name === 'start' ? (args as ArgumentsOf<'start'>)[1].entry?.shell : undefined;
    if (shell) shell.launch = this.adapt(shell.launch, kept.redirects, peer);
    // The login that started the session may have ended, and its SSH agent with it.
    if (shell && peer.info.isCommandLine) ifWritable(() => kept.redirects.pointTo(peer.info.sockets));
    if (name === 'attach') {
      // The command line attaches again for each repaint that it needs, and may not have heard yet that it lost the session.
      if (peer.info.isCommandLine && !peer.tabs.has(id) && kept.commandLines.has(peer)) return undefined;
      // A window that rejoins uses its tab's token again, and its old connection may not have closed yet.
      for (const other of this.peers) other.tabs.delete(id);
      peer.tabs.set(id, args[1] as string);
      if (peer.info.isCommandLine) kept.commandLines.add(peer);
      else kept.owner = peer;
      this.applyOptions(id, kept, peer);
      this.updateSession(id);
    }
    return invoke(this.registry, name, args);
  }

  handlePeerChange(peer: Peer): void {
    if (peer.isJoined) {
      if (!peer.info.isCommandLine) this.uninstallWatch.follow(peer.info.installation);
    } else {
      this.peers.delete(peer);
      for (const [id, tab] of peer.tabs) void this.registry.detach(id, tab);
      this.uninstallWatch.checkSoon();
    }
    for (const id of this.kept.keys()) this.updateSession(id);
  }

  async rollCall(caller: Peer): Promise<void> {
    const sharesSession = (peer: Peer): boolean => [...peer.known].some((id) => caller.known.has(id));
    const others = this.windows().filter((peer) => peer !== caller && sharesSession(peer));
    await Promise.all(others.map((peer) => peer.askIfPresent()));
  }

  /** Ends the sessions that are this window's to end, or without one all of them. With none left, the keeper exits. */
  shutDown(window?: Peer): void {
    this.retire((kept) => !window || kept.endsWith(window));
    if (this.kept.size === 0) this.stop();
  }

  private windows(): Peer[] {
    return [...this.peers].filter((peer) => peer.isJoined && !peer.info.isCommandLine);
  }

  /** These see every session, and have no say in any. */
  private commandLines(): Peer[] {
    return [...this.peers].filter((peer) => peer.isJoined && peer.info.isCommandLine);
  }

  private retire(isChosen: (kept: KeptSession) => boolean): void {
    const chosen = [...this.kept].filter(([, kept]) => isChosen(kept));
    for (const [id, { owner }] of chosen) this.registry.retire([id], owner.info.graceMs);
  }

  /** Puts the keeper's links in the place of a window's sockets, and on Windows its own copy of node-pty first. */
  private adapt(launch: Launch, redirects: Redirects, peer?: Peer): Launch {
    const { env, ptyRoots } = launch;
    const links = Object.entries(redirects.env).filter(([name]) => !peer || env[name] === peer.info.sockets[name]);
    const roots =
      process.platform === 'win32' ? this.ptyCopy.putBefore(ptyRoots, this.claim.address.directory) : ptyRoots;
    return { ...launch, env: { ...env, ...Object.fromEntries(links) }, ptyRoots: roots };
  }

  private applyOptions(id: string, kept: KeptSession, peer: Peer): void {
    const options = kept.options.get(peer);
    if (options && kept.owner === peer) void this.registry.configure(id, ...options);
  }

  /** A window that is still connected runs the extension, from another profile perhaps. */
  private handleUninstall(): void {
    if (this.windows().length + this.commandLines().length > 0) return;
    this.retire((kept) => !kept.staysUntilDown);
  }

  private handleEvent(event: SessionEvent): void {
    const id = event.type === 'changed' ? event.state.id : event.id;
    for (const peer of this.peers) {
      if (!peer.known.has(id)) continue;
      if (event.type !== 'paint' || peer.tabs.get(id) === event.tab) peer.sendEvent(event);
    }
    if (event.type !== 'removed') return;
    for (const peer of this.peers) peer.forget(id);
    this.kept.get(id)?.dispose();
    this.kept.delete(id);
    this.exitIfEmptyAfter(NEXT_SESSION_MS);
  }

  /** Brings a session's owner, countdown and socket links in line with the windows, and introduces it to new ones. */
  private updateSession(id: string): void {
    const kept = this.kept.get(id);
    const state = this.registry.stateOf(id);
    if (!kept || !state) return;
    const commandLines = this.commandLines();
    const attached = commandLines.find(({ tabs }) => tabs.has(id));
    const watchers = kept.update(this.windows(), attached !== undefined);
    for (const peer of [...watchers, ...commandLines].filter(({ known }) => !known.has(id))) {
      peer.known.add(id);
      peer.sendEvent({ type: 'changed', state });
    }
    try {
      const window = kept.owner.isJoined ? kept.owner : watchers.at(-1);
      const own = attached?.info.sockets.SSH_AUTH_SOCK;
      kept.redirects.pointTo({ ...window?.info.sockets, ...(own && { SSH_AUTH_SOCK: own }) });
    } catch (error) {
      this.error(`Could not redirect a socket: ${describeError(error)}`);
    }
  }

  /** A cleaner of /tmp may delete the keeper's files, and without them nobody could reach the sessions again. */
  private async keepRestoringFiles(): Promise<void> {
    for (await delay(RESTORE_MS); !this.isStopping; await delay(RESTORE_MS)) {
      try {
        if (!(await this.claim.restore())) continue;
        for (const { redirects } of this.kept.values()) redirects.restoreIn(this.claim.address.directory);
      } catch {
        // The disk is full or read-only. It may not be at the next check.
      }
    }
  }

  private exitIfEmptyAfter(ms: number): void {
    clearTimeout(this.exitTimer);
    this.exitTimer = setTimeout(() => {
      if (this.registry.list().length === 0) this.stop();
    }, ms);
  }

  /** Gives up the address at once, so that the next keeper can start while the last shells end. */
  private stop(): void {
    if (this.isStopping) return;
    this.isStopping = true;
    // A turn of the event loop later, so that the answer to `shutDown` goes first.
    setImmediate(() => {
      const windowsTold = Promise.all([...this.peers].map((peer) => peer.dismiss()));
      void Promise.all([this.registry.settle(), Promise.race([windowsTold, delay(GOODBYE_MS)])]).finally(() =>
        process.exit(0),
      );
    });
    this.claim.release();
  }
}

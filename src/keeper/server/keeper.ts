import { setTimeout as delay } from 'node:timers/promises';
import { describeError } from '../../core/base/errors';
import type { SessionEvent, OpenRequest, SessionState } from '../../core/session/backend';
import { Registry } from '../../core/session/registry';
import type { Claim } from './listen';
import { Peer, type PeerHost } from './peer';
import { Redirects } from './redirects';
import { UninstallWatch } from './uninstall';

/** How long a keeper with no sessions waits: for its first one, and for the next after its last. */
const FIRST_SESSION_MS = 10_000;
const NEXT_SESSION_MS = 500;
/** How long a keeper that is stopping waits for a busy window to learn that its sessions were ended, not lost. */
const GOODBYE_MS = 10_000;
/** The longest delay that a timer takes, about 25 days. */
const MAX_TIMER_MS = 2 ** 31 - 1;

interface Kept {
  folder: string;
  /** The workspaces that have had its folder. They go on seeing it when the folder is removed. */
  workspaces: Set<string>;
  redirects: Redirects;
  /** When the last window that saw it left. */
  abandonedAt?: number;
}

/** Serves a registry to windows, and ends what none of them comes back for. */
export class Keeper implements PeerHost {
  readonly registry = new Registry(this);
  readonly secret: string;
  isStopping = false;
  /** Oldest first. */
  private readonly peers = new Set<Peer>();
  private readonly kept = new Map<string, Kept>();
  private readonly uninstallWatch = new UninstallWatch(() => this.handleUninstall());
  private keepAliveMs = 60_000;
  private graceMs = 3000;
  private timer: NodeJS.Timeout | undefined;
  private exitAt = Date.now() + FIRST_SESSION_MS;

  constructor(private readonly claim: Claim) {
    this.secret = claim.secret;
    claim.server.on('connection', (socket) => {
      this.peers.add(new Peer(socket, this));
      claim.restoreSecret();
    });
    this.registry.onEvent((event) => this.handleEvent(event));
    this.registry.onOutput((output) => this.peers.forEach((peer) => peer.sendOutput(output)));
    this.schedule();
  }

  error(message: string): void {
    for (const peer of this.peers) peer.notify('error', { message });
  }

  async open(peer: Peer, request: OpenRequest): Promise<SessionState> {
    const { launch, folder } = request;
    const redirects = new Redirects(this.claim.address.directory, launch.env, peer.info?.sockets ?? {});
    try {
      const env = { ...launch.env, ...redirects.env };
      const state = await this.registry.open({ ...request, launch: { ...launch, env } });
      this.kept.set(state.id, { folder, workspaces: new Set([peer.info?.workspace ?? '']), redirects });
      this.reconcile();
      return state;
    } catch (error) {
      redirects.dispose();
      throw error;
    }
  }

  handlePeerChange(peer: Peer): void {
    if (peer.info) {
      this.keepAliveMs = peer.info.keepAliveMs || this.keepAliveMs;
      this.graceMs = peer.info.graceMs;
      this.uninstallWatch.follow(peer.info.installation);
    } else {
      this.peers.delete(peer);
      this.uninstallWatch.checkSoon();
    }
    this.reconcile();
  }

  shutDown(): void {
    this.stop(this.registry.shutDown(this.graceMs));
  }

  /** A window that is still connected runs the extension, from another profile perhaps. */
  private handleUninstall(): void {
    if (![...this.peers].some((peer) => peer.info)) this.shutDown();
  }

  private handleEvent(event: SessionEvent): void {
    const id = event.type === 'changed' ? event.state.id : event.id;
    for (const peer of this.peers) {
      const isFor = event.type === 'paint' ? peer.tabs.get(id) === event.tab : peer.known.has(id);
      if (isFor) peer.notify('event', event);
    }
    if (event.type !== 'removed') return;
    for (const peer of this.peers) {
      peer.known.delete(id);
      peer.tabs.delete(id);
    }
    this.kept.get(id)?.redirects.dispose();
    this.kept.delete(id);
    this.exitAt = Date.now() + NEXT_SESSION_MS;
    this.schedule();
  }

  /** Brings each window's view, and each session's sockets and clock, in line with who has which folder. */
  private reconcile(): void {
    for (const state of this.registry.list()) {
      const kept = this.kept.get(state.id);
      if (!kept) continue;
      const watchers = [...this.peers].filter((peer) => this.introduce(peer, kept, state));
      const owner = watchers.find((peer) => state.tab && peer.tabs.get(state.id) === state.tab) ?? watchers.at(-1);
      kept.abandonedAt = owner ? undefined : (kept.abandonedAt ?? Date.now());
      try {
        kept.redirects.pointTo(owner?.info?.sockets ?? {});
      } catch (error) {
        this.error(`Could not redirect a socket: ${describeError(error)}`);
      }
    }
    this.schedule();
  }

  /** Tells a window of a session that it may see, and returns whether it may. */
  private introduce(peer: Peer, kept: Kept, state: SessionState): boolean {
    if (!peer.info) return false;
    if (peer.info.folders.includes(kept.folder)) kept.workspaces.add(peer.info.workspace);
    if (!peer.known.has(state.id) && kept.workspaces.has(peer.info.workspace)) {
      peer.known.add(state.id);
      peer.notify('event', { type: 'changed', state });
    }
    return peer.known.has(state.id);
  }

  private schedule(): void {
    clearTimeout(this.timer);
    const deadlines = [...this.kept.values()].map((kept) => this.expiryOf(kept));
    const next = this.kept.size > 0 ? Math.min(...deadlines) : this.exitAt;
    const wait = Math.max(next - Date.now(), 0);
    if (wait < Infinity) this.timer = setTimeout(() => this.handleTimer(), Math.min(wait, MAX_TIMER_MS));
  }

  private expiryOf(kept: Kept): number {
    return (kept.abandonedAt ?? Infinity) + this.keepAliveMs;
  }

  private handleTimer(): void {
    if (this.kept.size === 0 && Date.now() >= this.exitAt) return this.stop(this.registry.settle());
    for (const [id, kept] of this.kept)
      if (this.expiryOf(kept) <= Date.now()) void this.registry.close(id, this.graceMs);
    this.schedule();
  }

  /** Gives up the address at once, so that the next keeper can start while the last shells end. */
  private stop(shellsGone: Promise<void>): void {
    if (this.isStopping) return;
    this.isStopping = true;
    // A turn later, so that the answer to `shutDown` goes first.
    setImmediate(() => {
      const windowsTold = Promise.all([...this.peers].map((peer) => peer.dismiss()));
      void Promise.all([shellsGone, Promise.race([windowsTold, delay(GOODBYE_MS)])]).finally(() => process.exit(0));
    });
    this.claim.release();
  }
}

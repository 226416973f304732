import type { ScreenOptions } from '../../core/screen/options';
import type { SessionSpec } from '../../core/session/spec';
import { setActiveTimeout } from '../protocol/timeout';
import type { Peer } from './peer';
import type { Redirects } from './redirects';

/** For a session whose owner never named a time. */
const DEFAULT_KEEP_ALIVE_MS = 60_000;
/** The keep-alive time is counted in steps of this length, so a sleep of the machine uses up one step at most. */
const KEEP_ALIVE_STEP_MS = 1000;

/** What the keeper knows of a session on top of the registry: which windows may see it, and whose settings apply. */
export class KeptSession {
  /** What each window has given to `configure`. Only the owner's is in force. */
  readonly options = new WeakMap<Peer, [ScreenOptions, stopGraceMs?: number | null]>();
  /** Neither time nor anything that happens to a window ends it. */
  readonly staysUntilDown: boolean;
  /** The command lines that have attached the session. One never becomes its owner. */
  readonly commandLines = new WeakSet<Peer>();
  /** The workspaces that have had the session's folder. They go on seeing the session when the folder is removed. */
  private readonly workspaces = new Set<string>();
  private keepAliveMs = DEFAULT_KEEP_ALIVE_MS;
  private aloneSince = NaN;
  private cancelExpiry: (() => void) | undefined;

  constructor(
    private readonly spec: Pick<SessionSpec, 'folder' | 'staysUntilDown'>,
    /** The window that last attached the session, or else opened it. It may have left since. */
    public owner: Peer,
    readonly redirects: Redirects,
    private readonly handleExpiry: (expired: KeptSession) => void,
  ) {
    this.staysUntilDown = spec.staysUntilDown ?? false;
    if (!owner.info.isCommandLine) this.workspaces.add(owner.info.workspace);
    this.keepAliveMs = owner.info.keepAliveMs || this.keepAliveMs;
  }

  /** Takes the joined windows, oldest first, and whether the command line shows the session. Returns the windows that may see it. */
  update(windows: Peer[], isOnCommandLine: boolean): Peer[] {
    for (const { info } of windows) if (info.folders.includes(this.spec.folder)) this.workspaces.add(info.workspace);
    const watchers = windows.filter(({ info }) => this.workspaces.has(info.workspace));

    if (!this.owner.isJoined) {
      const { workspace } = this.owner.info;
      const heirs = watchers.filter(({ info }) => info.workspace === workspace && !info.isDisabled);
      this.owner = heirs.at(-1) ?? this.owner;
    }
    this.keepAliveMs = this.owner.info.keepAliveMs || this.keepAliveMs;

    if (watchers.length > 0 || isOnCommandLine || this.staysUntilDown) this.stopCountdown();
    else this.startCountdown();
    return watchers;
  }

  /** Whether turning the extension off in this window ends the session. An open window answers for its own. */
  endsWith(window: Peer): boolean {
    const { profile } = window.info;
    if (this.staysUntilDown) return false;
    return this.owner.isJoined ? this.owner === window : profile !== undefined && profile === this.owner.info.profile;
  }

  /** The sessions of a project lose their window together, and must end together, so that they stop in order. */
  expiresWith(other: KeptSession): boolean {
    return this.keepAliveMs === other.keepAliveMs && Math.abs(this.aloneSince - other.aloneSince) < KEEP_ALIVE_STEP_MS;
  }

  dispose(): void {
    this.stopCountdown();
    this.redirects.dispose();
  }

  private startCountdown(): void {
    if (this.cancelExpiry) return;
    this.aloneSince = performance.now();
    this.cancelExpiry = setActiveTimeout(this.keepAliveMs, () => this.handleExpiry(this), KEEP_ALIVE_STEP_MS);
  }

  private stopCountdown(): void {
    this.aloneSince = NaN;
    this.cancelExpiry?.();
    this.cancelExpiry = undefined;
  }
}

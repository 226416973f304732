import { setTimeout as delay } from 'node:timers/promises';
import { TerminalError } from '../base/errors';
import { FAILED_TRY } from '../launch/command';
import type { Environment } from '../launch/environment';
import type { Launch } from '../pty/pty';
import { runAside } from '../run/aside';
import type { Unready } from '../run/info';
import { isListenedOn } from '../pty/ports';
import type { Run } from '../run/run';
import type { ReadyRule } from './declaration';

/** A port that a run has held for this long is one that it serves on, and not one that it only tried out. */
const STEADY_MS = 4000;
/** A server that restarts is back within this long. */
const LOST_MS = 10_000;
/** The time limit of one try of `ready.command`, and the first and the longest pause before a new shell tries. */
const TRY_MS = { limit: 10_000, firstPause: 200, longestPause: 2000 };

export interface Rules {
  port?: number;
  /** The watch of the run looks for the text itself. */
  hasText: boolean;
  command?: Launch;
}

/** The number of `ready.port`. `env` has the entry's variables. */
export function portOf({ port }: ReadyRule = {}, env: () => Environment): number | undefined {
  if (typeof port !== 'string') return port;
  const name = port.slice('${'.length, -1);
  const value = env()[name]?.trim() ?? '';
  if (/^\d+$/.test(value) && Number(value) >= 1 && Number(value) <= 65_535) return Number(value);
  throw new TerminalError(
    'BAD_ARGUMENT',
    'The "port" of "ready" is {0}, which is not set to a port number. Set it in "env" or in an env file.',
    name,
  );
}

/** Decides whether the sessions that depend on a run may start, and whether it has stopped listening. */
export class Readiness {
  private isPortOpen = false;
  private hasSucceeded = false;
  private lastStatus: number | undefined;
  private hasHeld = false;
  private trying: Promise<void> | undefined;
  private readonly over = new AbortController();
  /** Since when the run has held each of its ports. */
  private heldSince = new Map<number, number>();
  /** The port that the run is taken to serve on, and since when it has had none. */
  private served: { port: number; isSteady: boolean; closedAt?: number } | undefined;
  private hasSeenExit = false;

  constructor(
    readonly rules: Rules,
    /** Nobody listened on `ready.port` at some time since the run began, so a later listener must be the run's doing. */
    private wasPortFree: boolean,
    private readonly run: Run,
    private readonly handleChange: () => void,
  ) {}

  get hasRules(): boolean {
    return Boolean(this.rules.port ?? this.rules.command) || this.rules.hasText;
  }

  /** The entry has rules, and they have yet to hold together. */
  get isStarting(): boolean {
    return this.hasRules && !this.hasHeld;
  }

  get unready(): Unready | undefined {
    const { port, hasText, command } = this.rules;
    if (this.served?.closedAt !== undefined) return { rule: 'port', port: this.served.port };
    if (!this.isStarting) return undefined;
    if (port && !this.isPortOpen) return { rule: 'port', port };
    if (hasText && !this.run.verdict.hasReadyText) return { rule: 'text' };
    return command && !this.hasSucceeded ? { rule: 'command', status: this.lastStatus } : undefined;
  }

  /** The port on which the run has stopped listening, once that has lasted longer than a restart would. */
  get lostPort(): number | undefined {
    const { port, isSteady, closedAt = Infinity } = this.served ?? {};
    return isSteady && performance.now() - closedAt >= LOST_MS ? port : undefined;
  }

  /** `hasExitedWell` says that the command itself has exited with 0. */
  isReady(hasExitedWell: boolean): boolean {
    if (this.isStarting || this.unready) return false;
    return this.hasRules || hasExitedWell || this.run.servicePorts.length > 0 || this.run.verdict.hasBuilt;
  }

  /**
   * Call this after the run's ports were read. A port that a container publishes is held by no process of the run. For
   * an entry that `hasStop`, that counts even if it was there before the run, which may have found its container running.
   */
  async update(hasExitedWell: boolean, hasStop: boolean): Promise<void> {
    const { port } = this.rules;
    const ports = this.run.servicePorts;
    if (port) {
      const isOwn = ports.includes(port);
      const isOpen = isOwn || (await isListenedOn(port).catch(() => undefined));
      this.wasPortFree ||= isOpen === false;
      this.isPortOpen =
        isOpen === undefined ? this.isPortOpen : isOwn || (isOpen && (this.wasPortFree || (hasExitedWell && hasStop)));
    }
    this.review();
    // A build or a test run may listen for a while. Only a port that outlasts the command is one that it serves on.
    if (hasExitedWell && !this.hasSeenExit && !port) this.served = undefined;
    this.hasSeenExit = hasExitedWell;
    this.followPorts(ports);
  }

  /** Call this when the run's output has said something. */
  review(): void {
    if (!this.isStarting) return;
    const { unready } = this;
    this.hasHeld = !unready;
    if (unready?.rule === 'command' && this.rules.command) this.trying ??= this.keepTrying(this.rules.command);
  }

  /** Ends the tries of `ready.command`. */
  dispose(): void {
    this.over.abort();
  }

  private followPorts(ports: number[]): void {
    const now = performance.now();
    const { port } = this.rules;
    this.heldSince = new Map(ports.map((each) => [each, this.heldSince.get(each) ?? now]));
    const steady = ports.find((each) => now - (this.heldSince.get(each) ?? now) >= STEADY_MS);
    const isOpen = port ? this.isPortOpen : ports.length > 0;
    if (!isOpen && this.served) this.served.closedAt ??= now;
    if (!isOpen) return;
    // The ports of a test run come and go.
    if (!port && this.run.verdict.runsTests) this.served = undefined;
    else if (port ?? steady) this.served = { port: port ?? steady ?? 0, isSteady: true };
    else if (this.served ?? this.hasHeld) this.served = { port: ports[0], isSteady: this.served?.isSteady ?? false };
  }

  private async keepTrying(launch: Launch): Promise<void> {
    const { signal } = this.over;
    for (let pauseMs = TRY_MS.firstPause; !signal.aborted && !this.hasSucceeded; pauseMs *= 1.5) {
      const limit = new AbortController();
      const abort = (): void => limit.abort();
      const timer = setTimeout(abort, TRY_MS.limit);
      signal.addEventListener('abort', abort);
      const handleOutput = (text: string): void => {
        if (!text.includes(FAILED_TRY)) return;
        timer.refresh();
        this.lastStatus = parseInt(text.split(FAILED_TRY)[1]);
        this.handleChange();
      };
      this.lastStatus = await runAside(launch, limit.signal, handleOutput).catch(() => undefined);
      signal.removeEventListener('abort', abort);
      clearTimeout(timer);
      this.hasSucceeded = this.lastStatus === 0;
      this.review();
      this.handleChange();
      await delay(Math.min(pauseMs, TRY_MS.longestPause), undefined, { ref: false });
    }
  }
}

import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { describeError } from '../../core/base/errors';
import { Emitter, type Event, type Log } from '../../core/base/events';
import type { Backend, OpenRequest, Output, SessionEvent, SessionState } from '../../core/session/backend';
import type { Address } from '../protocol/address';
import {
  type ArgumentsOf,
  type CallName,
  CALLS,
  type ResultOf,
  type SessionArguments,
  type SessionCallName,
  SessionStub,
} from '../protocol/calls';
import { settlesWithin } from '../protocol/timeout';
import type * as wire from '../protocol/wire';
import { Connection, SILENCE_MS } from './connection';
import { requireCommonCall } from './earlier';
import { Disconnected, KeeperGone, KeeperSilent } from './errors';

/** A window whose user interface does not answer for this long has nobody at it. */
const RENDERER_TIMEOUT_MS = 5000;
/** For a keeper that seems to be there but cannot be joined, as when this process has no free descriptor. */
const REJOIN_ATTEMPTS = 30;
const REJOIN_INTERVAL_MS = 1000;

/** What a client needs from its window. */
export interface Window {
  log: Log;
  describeWindow(): wire.WindowInfo;
  /** Settles once the window's user interface has answered. In a remote window that is across the network. */
  pingRenderer?(): PromiseLike<unknown>;
  /** The keeper has stopped answering. */
  handleSilence?(): void;
}

type ClientState =
  | { kind: 'joined'; connection: Connection }
  /** Without a connection for now. Calls wait for `done`, and the sessions stay listed as they were. */
  | { kind: 'rejoining'; done: Promise<void> }
  /** The keeper has exited, or this window has left it for good. */
  | { kind: 'ended' };

/** A window's view of one keeper process. It mirrors the sessions that the window may see, and outlasts a connection. */
export class KeeperClient extends SessionStub implements Backend {
  readonly onEvent: Event<SessionEvent>;
  readonly onOutput: Event<Output>;
  /** The keeper's process id. */
  readonly pid: number;
  /** It is a keeper of an earlier release, which gets no new session. */
  readonly isEarlier: boolean;
  private readonly events: Emitter<SessionEvent>;
  private readonly outputs: Emitter<Output>;
  private readonly sessions = new Map<string, SessionState>();
  /** This window's tabs, by session. */
  private readonly tabs = new Map<string, string>();
  private state: ClientState = { kind: 'rejoining', done: Promise.resolve() };
  private wantsOutput = false;

  private constructor(
    private readonly address: Address,
    private readonly window: Window,
    first: Connection,
  ) {
    super((name, args) => this.callSession(name, args));
    this.pid = first.pid;
    this.isEarlier = first.isEarlier;
    this.events = new Emitter(window.log);
    this.outputs = new Emitter(window.log, (isWanted) => {
      this.wantsOutput = isWanted;
      // A failure means that the keeper is gone, which the removal of its sessions reports.
      this.call('wantOutput', isWanted).catch(() => undefined);
    });
    this.onEvent = this.events.event;
    this.onOutput = this.outputs.event;
  }

  /** Resolves with nothing when no keeper is running. */
  static async connect(address: Address, window: Window): Promise<KeeperClient | undefined> {
    const connection = await Connection.open(address);
    if (!connection) return undefined;
    const client = new KeeperClient(address, window, connection);
    try {
      await client.join(connection);
      return client;
    } catch (error) {
      if (error instanceof Disconnected) return undefined;
      throw error;
    }
  }

  /** Also true while rejoining. */
  get isConnected(): boolean {
    return this.state.kind !== 'ended';
  }

  /** The mirror may be out of date. */
  get isOutOfTouch(): boolean {
    return this.state.kind === 'rejoining' || (this.state.kind === 'joined' && this.state.connection.isSilent);
  }

  list(): SessionState[] {
    return [...this.sessions.values()];
  }

  stateOf(id: string): SessionState | undefined {
    return this.sessions.get(id);
  }

  async open(request: OpenRequest): Promise<SessionState> {
    // A stopped keeper would start the session on waking, long after the caller had started it in memory instead.
    await this.describe(this.window.describeWindow());
    try {
      return await this.call('open', request);
    } catch (error) {
      const started = error instanceof Disconnected && this.list().find(({ nonce }) => nonce === request.spec.nonce);
      if (started) return started;
      throw error;
    }
  }

  describe(info: wire.WindowInfo): Promise<void> {
    return this.call('describe', info);
  }

  /** Resolves once each other window that shares a session has said that someone is at it, or has left. */
  async rollCall(): Promise<void> {
    await this.call('rollCall');
  }

  /** Ends the sessions of this window and of its profile's closed windows. The keeper exits if it has no others. */
  async shutDown(): Promise<void> {
    try {
      if (!this.isEarlier) return await this.call('shutDown');
      // A keeper of 0.1.0 would end every window's sessions.
      const own = this.list().filter(({ id, tab }) => !tab || this.hasTab(id));
      await Promise.all(own.map(({ id }) => this.close(id, this.window.describeWindow().graceMs)));
    } catch (error) {
      if (!(error instanceof KeeperGone)) throw error;
    }
  }

  /** Leaves the sessions running. */
  disconnect(): void {
    if (this.state.kind === 'joined') this.state.connection.close();
    this.state = { kind: 'ended' };
    this.sessions.clear();
  }

  private hasTab(id: string): boolean {
    return this.tabs.has(id) && this.tabs.get(id) === this.sessions.get(id)?.tab;
  }

  private async callSession(name: SessionCallName, args: SessionArguments): Promise<unknown> {
    const [id, tab] = args;
    if (this.isEarlier) requireCommonCall(name);
    // A notice is handed out once, so a window with nobody at it must leave it for one that can show it.
    if (name === 'takeNotices') await this.window.pingRenderer?.();
    if (name === 'attach') this.tabs.set(id, tab as string);
    if (name === 'detach' && this.tabs.get(id) === tab) this.tabs.delete(id);
    return this.call(name, ...(args as ArgumentsOf<typeof name>));
  }

  private async call<Name extends CallName>(name: Name, ...args: ArgumentsOf<Name>): Promise<ResultOf<Name>> {
    const { isOneWay, isOnceOnly } = CALLS[name];
    for (let isRepeat = false; ; isRepeat = true) {
      try {
        // No `await` while joined, so that calls leave in the order in which they were made.
        const connection = this.state.kind === 'joined' ? this.state.connection : await this.rejoined();
        return await connection.call(name, ...args);
      } catch (error) {
        if (!(error instanceof Disconnected)) throw error;
        await this.rejoined();
        if (!isOnceOnly && !isRepeat) continue;
        if (isOneWay) return undefined as ResultOf<Name>;
        throw error;
      }
    }
  }

  private async rejoined(): Promise<Connection> {
    if (this.state.kind === 'rejoining' && !(await settlesWithin(SILENCE_MS, this.state.done))) {
      throw new KeeperSilent();
    }
    if (this.state.kind === 'ended') throw new KeeperGone();
    if (this.state.kind !== 'joined') throw new Disconnected();
    return this.state.connection;
  }

  /**
   * Joins, and takes back the tabs that a dropped connection lost. Events are held until that is done, so that
   * listeners hear only what has really changed since the last connection.
   */
  private async join(connection: Connection): Promise<void> {
    const found = new Map<string, SessionState>();
    const paints: SessionEvent[] = [];
    const isCurrent = (): boolean => this.state.kind === 'joined' && this.state.connection === connection;
    const hold = (event: SessionEvent): void => {
      if (event.type === 'changed') found.set(event.state.id, event.state);
      else if (event.type === 'removed') found.delete(event.id);
      else if (event.type === 'paint') paints.push(event);
    };
    try {
      await connection.join(this.window.describeWindow(), {
        handleEvent: (event) => (isCurrent() ? this.publish(event) : hold(event)),
        handleOutput: (output) => this.outputs.fire(output),
        handleError: (message) => this.window.log.error(message),
        handleRollCall: () => this.answerRollCall(connection),
        handleSilence: () => this.window.handleSilence?.(),
        handleClose: () => isCurrent() && this.startRejoining(Promise.resolve(), { isLossKnown: true }),
      });
      if (this.wantsOutput) await connection.call('wantOutput', true);
      for (const [id, tab] of this.tabs) {
        const isFree = found.has(id) && (found.get(id)?.tab ?? tab) === tab;
        if (isFree && this.hasTab(id)) await connection.call('attach', id, tab, {});
      }
      if (this.state.kind === 'ended') return connection.close();
    } catch (error) {
      connection.close();
      throw error;
    }
    this.state = { kind: 'joined', connection };
    this.catchUp(found);
    for (const paint of paints) this.publish(paint);
  }

  private catchUp(found: Map<string, SessionState>): void {
    for (const { id } of this.list()) if (!found.has(id)) this.publish({ type: 'removed', id });
    for (const [id, state] of found) {
      const before = this.sessions.get(id);
      if (!isDeepStrictEqual(state, before)) this.publish({ type: 'changed', state });
      if (before && !before.exit && state.exit) this.publish({ type: 'exited', id, exit: state.exit });
    }
  }

  /**
   * After a network cut, a remote window's extension host lives on with nobody at it. It then leaves the keeper, which
   * frees its tabs and stops counting it as a reason to keep sessions, and it rejoins if its user interface returns.
   */
  private async answerRollCall(connection: Connection): Promise<void> {
    const answer = this.window.pingRenderer?.();
    if (!answer || (await settlesWithin(RENDERER_TIMEOUT_MS, answer))) return;
    if (this.state.kind !== 'joined' || this.state.connection !== connection) return;
    connection.close();
    // If the keeper has gone by then, that may well be because the user ended its sessions in the other window.
    this.startRejoining(Promise.allSettled([answer]), { isLossKnown: false });
  }

  private startRejoining(when: Promise<unknown>, { isLossKnown }: { isLossKnown: boolean }): void {
    const done = when.then(async () => {
      if (await this.rejoin()) return;
      this.state = { kind: 'ended' };
      for (const { id } of this.list()) this.publish({ type: 'removed', id, isLost: isLossKnown });
    });
    this.state = { kind: 'rejoining', done };
  }

  /** Resolves with false if this keeper is no more. */
  private async rejoin(): Promise<boolean> {
    for (let attempt = 0; attempt < REJOIN_ATTEMPTS && this.isConnected; attempt++) {
      try {
        const connection = await Connection.open(this.address);
        if (connection?.pid !== this.pid) {
          connection?.close();
          return false;
        }
        await this.join(connection);
        return true;
      } catch (error) {
        this.window.log.error(`Could not rejoin the keeper: ${describeError(error)}`);
        await delay(REJOIN_INTERVAL_MS, undefined, { ref: false });
      }
    }
    return false;
  }

  private publish(event: SessionEvent): void {
    if (event.type === 'changed') this.sessions.set(event.state.id, event.state);
    if (event.type === 'removed') {
      this.sessions.delete(event.id);
      this.tabs.delete(event.id);
    }
    this.events.fire(event);
  }
}

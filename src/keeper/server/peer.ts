import { randomBytes } from 'node:crypto';
import type { Socket } from 'node:net';
import { ErrorCodes, type MessageConnection, ResponseError } from 'vscode-jsonrpc/node';
import { TerminalError } from '../../core/base/errors';
import {
  type SessionEvent,
  MAX_WAITING_INPUT,
  type OpenRequest,
  type Output,
  type SessionState,
} from '../../core/session/backend';
import { type Registry, unknownSession } from '../../core/session/registry';
import { createLink } from '../protocol/link';
import {
  type Greeting,
  isProof,
  MAX_MESSAGE_BYTES,
  PROTOCOL_VERSION,
  prove,
  SESSION_CALLS,
  type WindowInfo,
} from '../protocol/protocol';
import { isOpenRequest, isScreenOptions, isWindowInfo } from '../protocol/schema';

/** Long, because a window that is starting may be blocked by other extensions. */
const JOIN_TIMEOUT_MS = 60_000;
/** Raw output that a window has yet to take. Past it the program waits, as it would for a busy extension host. */
const MAX_OUTPUT_IN_FLIGHT = 1024 * 1024;
/** Each message counts as this many characters more, so that a stream of tiny ones is bounded too. */
const MESSAGE_COST = 256;
/** A window this far behind on events is hung. Dropping it harms no session. */
const MAX_EVENTS_IN_FLIGHT = 50_000;

export interface PeerHost {
  readonly registry: Registry;
  readonly secret: string;
  readonly isStopping: boolean;
  open(peer: Peer, request: OpenRequest): Promise<SessionState>;
  /** A window joined, left, changed its folders or took a session. */
  handlePeerChange(peer: Peer): void;
  shutDown(): void;
}

class Malformed extends Error {}

/** One window's connection, as the keeper sees it. */
export class Peer {
  /** Present from joining until leaving. */
  info: WindowInfo | undefined;
  /** The sessions that it has been told of, and its tabs by session. */
  readonly known = new Set<string>();
  readonly tabs = new Map<string, string>();
  private readonly link: MessageConnection;
  private readonly challenge = randomBytes(16).toString('hex');
  private parts = '';
  private wantsOutput = false;
  private outputInFlight = 0;
  private eventsInFlight = 0;
  private readonly holds = new Map<string, () => void>();

  constructor(
    private readonly socket: Socket,
    private readonly host: PeerHost,
  ) {
    const timeout = setTimeout(() => this.info ?? this.drop(), JOIN_TIMEOUT_MS);
    this.link = createLink(socket, MAX_MESSAGE_BYTES);
    this.link.onRequest((method, parameters) => this.answer(method, parameters));
    this.link.listen();
    socket.on('close', () => {
      clearTimeout(timeout);
      this.info = undefined;
      this.releaseHolds();
      for (const [id, tab] of this.tabs) void host.registry.detach(id, tab);
      host.handlePeerChange(this);
    });
  }

  drop(): void {
    this.socket.destroy();
  }

  /** A window discards what it has not yet handled when the socket closes, so wait until it has caught up. */
  async dismiss(): Promise<void> {
    if (this.info && !this.socket.destroyed) await this.link.sendRequest('goodbye').catch(() => undefined);
    this.drop();
  }

  notify(method: 'event' | 'error', payload: SessionEvent | { message: string }): void {
    if (!this.info || this.socket.destroyed) return;
    if (++this.eventsInFlight > MAX_EVENTS_IN_FLIGHT) return this.drop();
    void this.link.sendNotification(method, payload).then(() => this.eventsInFlight--);
  }

  sendOutput(output: Output): void {
    if (!this.wantsOutput || !this.known.has(output.id) || this.socket.destroyed) return;
    const cost = output.data.length + MESSAGE_COST;
    this.outputInFlight += cost;
    if (this.outputInFlight > MAX_OUTPUT_IN_FLIGHT && !this.holds.has(output.id)) {
      this.holds.set(output.id, this.host.registry.hold(output.id));
    }
    const taken = (): void => {
      this.outputInFlight -= cost;
      if (this.outputInFlight < MAX_OUTPUT_IN_FLIGHT / 2) this.releaseHolds();
    };
    this.link.sendRequest('output', output).then(taken, taken);
  }

  private releaseHolds(): void {
    for (const release of this.holds.values()) release();
    this.holds.clear();
  }

  private async answer(method: string, parameters: unknown): Promise<unknown> {
    try {
      expect(Array.isArray(parameters) || parameters === undefined);
      // Each call is in an array of its own: JSON-RPC would take a lone object for named parameters.
      const [args = []] = (parameters ?? []) as unknown[][];
      expect(Array.isArray(args) && !this.socket.destroyed);
      return (await (this.info ? this.serve(method, args) : this.admit(method, args))) ?? null;
    } catch (error) {
      if (error instanceof TerminalError) {
        const { code, template, args } = error;
        throw new ResponseError(ErrorCodes.InvalidParams, error.message, { code, template, args });
      }
      if (error instanceof Malformed) this.drop();
      throw error;
    }
  }

  private admit(method: string, [first, second]: unknown[]): Greeting | undefined {
    const { secret } = this.host;
    if (method === 'hello' && typeof first === 'string') {
      const proof = prove(secret, 'keeper', first);
      return { protocol: PROTOCOL_VERSION, pid: process.pid, proof, challenge: this.challenge };
    }
    expect(method === 'join' && isProof(first, prove(secret, 'window', this.challenge)));
    return void this.describe(second);
  }

  private serve(method: string, args: unknown[]): unknown {
    const [first] = args;
    switch (method) {
      case 'describe':
        return this.describe(first);
      case 'open':
        expect(isOpenRequest(first));
        // The window sees the keeper go, and asks the next one.
        return this.host.isStopping ? this.dismiss() : this.host.open(this, first);
      case 'part':
        expect(typeof first === 'string' && this.parts.length + first.length <= MAX_WAITING_INPUT);
        return void (this.parts += first);
      case 'wantOutput':
        return void (this.wantsOutput = first === true);
      case 'shutDown':
        return this.host.shutDown();
      default:
        // A later version may ask for what this one lacks, and does without.
        if (!Object.hasOwn(SESSION_CALLS, method)) throw new ResponseError(ErrorCodes.MethodNotFound, method);
        return this.callSession(method as keyof typeof SESSION_CALLS, args);
    }
  }

  private describe(info: unknown): void {
    expect(isWindowInfo(info));
    this.info = info;
    this.host.handlePeerChange(this);
  }

  private async callSession(method: keyof typeof SESSION_CALLS, [id, ...args]: unknown[]): Promise<unknown> {
    const types: string[] = SESSION_CALLS[method];
    expect(typeof id === 'string' && types.every((type, index) => typeof args[index] === type));
    expect(method === 'place' || !args.includes(null));
    expect(method !== 'configure' || isScreenOptions(args[0]));
    if (method === 'write' || method === 'input') {
      args[types.length - 1] = this.parts + String(args[types.length - 1]);
      this.parts = '';
    }
    if (!this.known.has(id)) {
      if (['close', 'detach', 'input', 'configure', 'place'].includes(method)) return undefined;
      throw unknownSession(id);
    }

    if (method === 'attach') this.tabs.set(id, String(args[0]));
    const call = this.host.registry[method] as (id: string, ...args: unknown[]) => Promise<unknown>;
    const result = call.call(this.host.registry, id, ...args);
    if (method === 'attach') this.host.handlePeerChange(this);
    return result;
  }
}

function expect(condition: boolean): asserts condition {
  if (!condition) throw new Malformed('Malformed message');
}

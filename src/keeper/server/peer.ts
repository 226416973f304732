import { randomBytes } from 'node:crypto';
import type { Socket } from 'node:net';
import * as v from 'valibot';
import { ErrorCodes, type MessageConnection, ResponseError } from 'vscode-jsonrpc/node';
import { type ErrorData, TerminalError } from '../../core/base/errors';
import {
  MAX_WAITING_INPUT,
  type OpenRequest,
  type Output,
  type SessionEvent,
  type SessionState,
} from '../../core/session/backend';
import type { Registry } from '../../core/session/registry';
import {
  type CallName,
  CALLS,
  type Methods,
  SESSION_CALLS,
  type SessionArguments,
  type SessionCallName,
  type WindowCallName,
} from '../protocol/calls';
import { createLink } from '../protocol/link';
import { isProof, prove } from '../protocol/proof';
import * as wire from '../protocol/wire';
import { Batcher } from './batcher';
import { OutputSender } from './output-sender';

/** Long, because a window that is starting may be blocked by other extensions. */
const JOIN_TIMEOUT_MS = 60_000;
/** A window this far behind on events is hung. Dropping it harms no session, and it rejoins when it wakes. */
const MAX_EVENTS_IN_FLIGHT = 50_000;
/** A call's arguments are one array inside `params`, because JSON-RPC would take a lone object for named parameters. */
const Params = v.tuple([v.optional(v.array(v.unknown()), [])]);
const NOT_DESCRIBED: wire.WindowInfo = { workspace: '', folders: [], keepAliveMs: 0, graceMs: 0, sockets: {} };

export interface PeerHost {
  readonly registry: Registry;
  readonly secret: string;
  readonly isStopping: boolean;
  /** The joined windows that see a session. */
  watchersOf(id: string): Peer[];
  open(peer: Peer, request: OpenRequest): Promise<SessionState>;
  callSession(peer: Peer, name: SessionCallName, args: SessionArguments): Promise<unknown>;
  /** A window joined, left or described itself anew. */
  handlePeerChange(peer: Peer): void;
  rollCall(caller: Peer): Promise<void>;
  shutDown(window: Peer): void;
}

/** The connection is dropped for this. */
class ProtocolViolation extends Error {}

/** The connection of one window, or of the command line, as the keeper sees it. */
export class Peer {
  /** The window's last description of itself. It outlasts the connection. */
  info = NOT_DESCRIBED;
  /** The sessions that the window has been told of. */
  readonly known = new Set<string>();
  /** The token of the window's tab, by session. */
  readonly tabs = new Map<string, string>();
  private phase: 'greeting' | 'joined' | 'left' = 'greeting';
  private readonly link: MessageConnection;
  private readonly challenge = randomBytes(16).toString('hex');
  /** The leading parts of a long input. */
  private parts = '';
  private wantsOutput = false;
  private readonly senders = new Map<string, OutputSender>();
  private readonly batcher = new Batcher();
  private eventsInFlight = 0;

  private readonly handlers: Methods<WindowCallName> = {
    hello: async (challenge) => ({
      protocol: wire.PROTOCOL_VERSION,
      pid: process.pid,
      proof: prove(this.host.secret, 'keeper', challenge),
      challenge: this.challenge,
    }),
    join: async (proof, info) => {
      expect(isProof(proof, prove(this.host.secret, 'window', this.challenge)));
      this.phase = 'joined';
      await this.handlers.describe(info);
    },
    describe: async (info) => {
      this.info = info;
      this.host.handlePeerChange(this);
    },
    open: async (request) => {
      if (!this.host.isStopping) return this.host.open(this, request);
      // The window sees the keeper go, and asks the next one.
      await this.dismiss();
      throw new Error('The keeper is stopping');
    },
    part: async (text) => {
      expect(this.parts.length + text.length <= MAX_WAITING_INPUT);
      this.parts += text;
    },
    wantOutput: async (isWanted) => void (this.wantsOutput = isWanted),
    shutDown: async () => this.host.shutDown(this),
    ping: async () => undefined,
    rollCall: () => this.host.rollCall(this),
  };

  constructor(
    private readonly socket: Socket,
    private readonly host: PeerHost,
  ) {
    const timeout = setTimeout(() => this.isJoined || this.drop(), JOIN_TIMEOUT_MS);
    this.link = createLink(socket, wire.MAX_MESSAGE_BYTES);
    this.link.onRequest((method, parameters) => this.answer(method, parameters));
    this.link.listen();
    socket.on('close', () => {
      clearTimeout(timeout);
      this.phase = 'left';
      for (const sender of this.senders.values()) sender.dispose();
      host.handlePeerChange(this);
    });
  }

  get isJoined(): boolean {
    return this.phase === 'joined';
  }

  /** A window discards what it has not yet handled when the socket closes, so this waits until it has caught up. */
  async dismiss(): Promise<void> {
    await this.ask('goodbye');
    this.drop();
  }

  /** Resolves once the window has answered, or has left because nobody is at it. */
  askIfPresent(): Promise<void> {
    return this.ask('present');
  }

  sendEvent(event: SessionEvent): void {
    if (event.type === 'paint') {
      return this.batcher.add(`paint ${event.id} ${event.tab}`, event.data, (data) =>
        this.notify('event', { ...event, data }),
      );
    }
    this.batcher.flush();
    this.notify('event', event);
  }

  /** For the window's log. */
  sendError(message: string): void {
    this.notify('error', { message });
  }

  sendOutput({ id, data }: Output): void {
    if (!this.wantsOutput || !this.known.has(id)) return;
    this.batcher.add(`output ${id}`, data, (data) => this.socket.destroyed || this.senderFor(id).send({ id, data }));
  }

  /** The session is gone. */
  forget(id: string): void {
    this.known.delete(id);
    this.tabs.delete(id);
    this.senders.get(id)?.dispose();
    this.senders.delete(id);
  }

  private notify(method: 'event' | 'error', payload: object): void {
    if (!this.isJoined || this.socket.destroyed) return;
    if (++this.eventsInFlight > MAX_EVENTS_IN_FLIGHT) return this.drop();
    void this.link.sendNotification(method, payload).then(() => this.eventsInFlight--);
  }

  private senderFor(id: string): OutputSender {
    const { registry } = this.host;
    const sender =
      this.senders.get(id) ??
      new OutputSender({
        send: (output) => this.link.sendRequest('output', output),
        // A session's last output may be sent just after its removal.
        hold: () => (registry.stateOf(id) ? registry.hold(id) : () => undefined),
        isShared: () => this.host.watchersOf(id).length > 1,
        handleSkip: () => this.sendError(`This window fell behind, and missed output of session ${id}`),
      });
    this.senders.set(id, sender);
    return sender;
  }

  private drop(): void {
    this.socket.destroy();
  }

  /** Any answer will do, and so will a refusal or the end of the connection. */
  private async ask(method: 'goodbye' | 'present'): Promise<void> {
    if (this.isJoined && !this.socket.destroyed) await this.link.sendRequest(method).catch(() => undefined);
  }

  private async answer(method: string, parameters: unknown): Promise<unknown> {
    try {
      const isHandshake = method === 'hello' || method === 'join';
      expect(!this.socket.destroyed && isHandshake !== this.isJoined);
      // A newer window may ask for what this keeper lacks, and does without.
      if (!Object.hasOwn(CALLS, method)) throw new ResponseError(ErrorCodes.MethodNotFound, method);
      const name = method as CallName;
      const [args] = parse(Params, parameters ?? []);
      const result = await this.dispatch(name, parse<unknown[]>(CALLS[name].schema, args));
      // Keys and acknowledgements arrive all through a flood, and nobody waits for their answer.
      if (name !== 'input') this.batcher.flush();
      return result ?? null;
    } catch (error) {
      if (error instanceof TerminalError) {
        const { code, template, args } = error;
        throw new ResponseError<ErrorData>(ErrorCodes.InvalidParams, error.message, { code, template, args });
      }
      if (error instanceof ProtocolViolation) this.drop();
      throw error;
    }
  }

  private dispatch(name: CallName, args: unknown[]): unknown {
    if (!(name in SESSION_CALLS)) return Reflect.apply(this.handlers[name as WindowCallName], undefined, args);
    if (CALLS[name].hasParts) {
      args.push(this.parts + String(args.pop()));
      this.parts = '';
    }
    return this.host.callSession(this, name as SessionCallName, args as SessionArguments);
  }
}

function expect(condition: boolean): asserts condition {
  if (!condition) throw new ProtocolViolation('Malformed message');
}

function parse<Output>(schema: v.GenericSchema<unknown, Output>, value: unknown): Output {
  const result = v.safeParse(schema, value);
  expect(result.success);
  return result.output;
}

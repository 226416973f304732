import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { type MessageConnection, ParameterStructures, ResponseError } from 'vscode-jsonrpc/node';
import type { ErrorCode, Signal } from '../../api';
import { TerminalError } from '../../core/base/errors';
import { Emitter, type Event, type Log } from '../../core/base/events';
import {
  type Backend,
  type SessionEvent,
  MAX_WAITING_INPUT,
  type OpenRequest,
  type Output,
  type Placement,
  type SessionState,
} from '../../core/session/backend';
import type { ScreenOptions } from '../../core/screen/options';
import { tooMuchInput } from '../../core/session/session';
import type { Size } from '../../core/base/size';
import { type Address, checkDirectory, dial } from '../protocol/address';
import { createLink } from '../protocol/link';
import { setActiveTimeout } from './timeout';
import {
  type Greeting,
  isProof,
  MAX_PART_LENGTH,
  PROTOCOL_VERSION,
  prove,
  type WindowInfo,
} from '../protocol/protocol';

const JOIN_TIMEOUT_MS = 5000;

export class KeeperGone extends TerminalError {
  constructor() {
    super('NO_TERMINAL', 'The background process that kept this session has stopped. Start a new session.');
  }
}

/** A window's end of one connection to a keeper. It mirrors the sessions that the window may see. */
export class KeeperClient implements Backend {
  readonly onEvent: Event<SessionEvent>;
  readonly onOutput: Event<Output>;
  /** The keeper's, once joined. */
  pid = 0;
  private readonly events: Emitter<SessionEvent>;
  private readonly link: MessageConnection;
  private readonly states = new Map<string, SessionState>();
  private hasLeft = false;

  private constructor(
    private readonly socket: Socket,
    log: Log,
  ) {
    this.events = new Emitter(log);
    const outputs = new Emitter<Output>(log, (isWanted) => this.tell('wantOutput', isWanted));
    this.onEvent = this.events.event;
    this.onOutput = outputs.event;

    this.link = createLink(socket);
    this.link.onNotification('event', (event: SessionEvent) => this.hasLeft || this.handleEvent(event));
    this.link.onNotification('error', ({ message }: { message: string }) => log.error(message));
    this.link.onRequest('output', (output: Output) => outputs.fire(output));
    this.link.onRequest('goodbye', () => null);
    this.link.listen();
    socket.on('close', () => {
      for (const id of [...this.states.keys()]) this.handleEvent({ type: 'removed', id, isLost: true });
    });
  }

  /** Resolves with nothing when no keeper is running. */
  static async connect(address: Address, info: WindowInfo, log: Log): Promise<KeeperClient | undefined> {
    if (!existsSync(process.platform === 'win32' ? address.directory : address.socket)) return undefined;
    checkDirectory(address.directory);
    const socket = await dial(address);
    if (!socket) return undefined;

    const client = new KeeperClient(socket, log);
    let silence: Error | undefined;
    const stopWaiting = setActiveTimeout(JOIN_TIMEOUT_MS, () => {
      silence = new Error('The keeper does not answer');
      socket.destroy();
    });
    try {
      await client.join(address, info);
      return client;
    } catch (error) {
      socket.destroy();
      // It was on its way out.
      if (!silence && (error instanceof KeeperGone || !existsSync(address.secretFile))) return undefined;
      throw silence ?? error;
    } finally {
      stopWaiting();
    }
  }

  get isConnected(): boolean {
    return this.socket.writable;
  }

  list(): SessionState[] {
    return [...this.states.values()];
  }

  stateOf(id: string): SessionState | undefined {
    return this.states.get(id);
  }

  open = (request: OpenRequest): Promise<SessionState> => this.call('open', request);
  write = (id: string, data: string): Promise<void> => this.callInParts('write', [id], data);
  resize = (id: string, size: Size): Promise<void> => this.call('resize', id, size);
  signal = (id: string, signal: Signal): Promise<void> => this.call('signal', id, signal);
  replay = (id: string): Promise<string> => this.call('replay', id);
  text = (id: string): Promise<string> => this.call('text', id);
  runningCommand = (id: string): Promise<string | undefined> => this.call('runningCommand', id);
  rename = (id: string, name: string): Promise<void> => this.call('rename', id, name);
  clear = (id: string): Promise<void> => this.call('clear', id);
  configure = (id: string, options: ScreenOptions): Promise<void> => this.call('configure', id, options);
  place = (id: string, placement: Placement | null): Promise<void> => this.call('place', id, placement);
  attach = (id: string, tab: string, size: Partial<Size>): Promise<void> => this.call('attach', id, tab, size);
  detach = (id: string, tab: string): Promise<void> => this.call('detach', id, tab);
  input = (id: string, tab: string, data: string): Promise<void> => this.callInParts('input', [id, tab], data);
  close = (id: string, graceMs: number): Promise<void> => this.call('close', id, graceMs);

  describe(info: WindowInfo): Promise<void> {
    return this.call('describe', info);
  }

  /** Ends every session of every window, and the keeper with them. */
  async shutDown(): Promise<void> {
    try {
      await this.call('shutDown');
    } catch (error) {
      if (!(error instanceof KeeperGone)) throw error;
    }
  }

  /** Leaves the sessions running. */
  disconnect(): void {
    this.hasLeft = true;
    this.states.clear();
    this.socket.destroy();
  }

  private async join(address: Address, info: WindowInfo): Promise<void> {
    const challenge = randomBytes(16).toString('hex');
    const greeting = await this.call<Greeting>('hello', challenge);
    const secret = readFileSync(address.secretFile, 'utf8');
    if (!isProof(greeting.proof, prove(secret, 'keeper', challenge))) {
      throw new Error(`Something other than the keeper listens on ${address.socket}`);
    }
    if (greeting.protocol !== PROTOCOL_VERSION) {
      throw new Error(`The running keeper speaks protocol ${greeting.protocol}, and this version ${PROTOCOL_VERSION}`);
    }
    this.pid = greeting.pid;
    await this.call('join', prove(secret, 'window', greeting.challenge), info);
  }

  private handleEvent(event: SessionEvent): void {
    if (event.type === 'changed') this.states.set(event.state.id, event.state);
    else if (event.type === 'removed') this.states.delete(event.id);
    this.events.fire(event);
  }

  /** The parts are sent without waiting, so that no other input can come between them. */
  private async callInParts(method: string, args: string[], data: string): Promise<void> {
    if (data.length > MAX_PART_LENGTH && Buffer.byteLength(data) > MAX_WAITING_INPUT) throw tooMuchInput();
    let start = 0;
    for (; data.length - start > MAX_PART_LENGTH; start += MAX_PART_LENGTH) {
      this.tell('part', data.slice(start, start + MAX_PART_LENGTH));
    }
    await this.call(method, ...args, data.slice(start));
  }

  /** A failure means that the keeper is gone, which the sessions' removal reports. */
  private tell(method: string, ...args: unknown[]): void {
    this.call(method, ...args).catch(() => undefined);
  }

  private async call<Result>(method: string, ...args: unknown[]): Promise<Result> {
    try {
      const result = await this.link.sendRequest(method, ParameterStructures.byPosition, args);
      return (result ?? undefined) as Result;
    } catch (error) {
      const data =
        error instanceof ResponseError && (error.data as { code: ErrorCode; template: string; args: string[] });
      if (data) throw new TerminalError(data.code, data.template, ...data.args);
      throw this.isConnected ? error : new KeeperGone();
    }
  }
}

import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { type MessageConnection, ParameterStructures, ResponseError } from 'vscode-jsonrpc/node';
import { type ErrorData, errorFrom } from '../../core/base/errors';
import { MAX_WAITING_INPUT, type Output, type SessionEvent, tooMuchInput } from '../../core/session/backend';
import { type Address, checkDirectory, dial } from '../protocol/address';
import { type ArgumentsOf, type CallName, CALLS, type ResultOf } from '../protocol/calls';
import { createLink } from '../protocol/link';
import { isProof, prove } from '../protocol/proof';
import * as wire from '../protocol/wire';
import { EARLIER_PROTOCOL, fromEarlierRelease } from './earlier';
import { Disconnected, KeeperSilent } from './errors';

/** A keeper that owes an answer and sends nothing for this long is taken to be stopped or hung. */
export const SILENCE_MS = 6000;
/** How often a window that is owed an answer checks. A keeper that is only slow with one call answers a ping. */
const CHECK_MS = 1000;

export interface ConnectionListener {
  handleEvent(event: SessionEvent): void;
  handleOutput(output: Output): void;
  handleError(message: string): void;
  /** The keeper asks whether anyone is at this window. Resolving says yes. */
  handleRollCall(): Promise<void>;
  handleSilence(): void;
  handleClose(): void;
}

/** One socket to a keeper that has proved who it is. */
export class Connection {
  /** The keeper's process id. */
  pid = 0;
  /** It is a keeper of an earlier release. */
  isEarlier = false;
  /** A keeper before 0.3.0 would take the command line for a window, and make it the owner of its sessions. */
  takesCommandLine = true;
  /** The keeper has stopped answering. Anything that it sends ends this. */
  isSilent = false;
  private readonly link: MessageConnection;
  private proof = '';
  private listener: ConnectionListener | undefined;
  /** For each call that is not yet answered, what to do if the keeper falls silent. */
  private readonly unanswered = new Set<() => void>();
  private checkTimer: NodeJS.Timeout | undefined;
  private quietMs = 0;

  private constructor(private readonly socket: Socket) {
    this.link = createLink(socket);
    this.link.onNotification('event', (received: SessionEvent) => {
      const event = this.isEarlier ? fromEarlierRelease(received) : received;
      if (event) this.listener?.handleEvent(event);
    });
    this.link.onNotification('error', ({ message }: { message: string }) => this.listener?.handleError(message));
    this.link.onRequest('output', (output: Output) => this.listener?.handleOutput(output));
    this.link.onRequest('present', () => this.listener?.handleRollCall());
    this.link.onRequest('goodbye', () => null);
    this.link.listen();
    socket.on('data', () => {
      this.quietMs = 0;
      this.isSilent = false;
    });
    socket.on('close', () => this.listener?.handleClose());
  }

  /** Resolves with nothing when no keeper is running. It waits for as long as a stopped keeper stays stopped. */
  static async open(address: Address): Promise<Connection | undefined> {
    if (!existsSync(process.platform === 'win32' ? address.directory : address.socket)) return undefined;
    checkDirectory(address.directory);
    const socket = await dial(address);
    if (!socket) return undefined;

    const connection = new Connection(socket);
    try {
      await connection.greet(address);
      return connection;
    } catch (error) {
      socket.destroy();
      const wasExiting = error instanceof Disconnected || !existsSync(address.secretFile);
      if (wasExiting) return undefined;
      throw error;
    }
  }

  /** The listener hears of every session that the window may see before this resolves. */
  async join(info: wire.WindowInfo, listener: ConnectionListener): Promise<void> {
    this.listener = listener;
    await this.request('join', [this.proof, info]);
  }

  /** Gives up on the answer if the keeper falls silent: a one-way call then resolves, and any other rejects. */
  call<Name extends CallName>(name: Name, ...args: ArgumentsOf<Name>): Promise<ResultOf<Name>> {
    return new Promise((resolve, reject) => {
      const { isOneWay, hasParts } = CALLS[name];
      const giveUp = (): void => (isOneWay ? resolve(undefined as ResultOf<Name>) : reject(new KeeperSilent()));
      if (this.isSilent && !isOneWay) return giveUp();
      const answer = this.request(name, hasParts ? this.sendLeadingParts(args as string[]) : args);
      void answer.then(resolve, reject).finally(() => this.unanswered.delete(giveUp));
      if (this.isSilent) return giveUp();
      this.unanswered.add(giveUp);
      this.checkTimer ??= setInterval(() => this.checkForSilence(), CHECK_MS).unref();
    });
  }

  /** The listener hears nothing more. */
  close(): void {
    this.listener = undefined;
    this.socket.destroy();
  }

  private async greet(address: Address): Promise<void> {
    const challenge = randomBytes(16).toString('hex');
    const greeting = await this.request('hello', [challenge]);
    const secret = readFileSync(address.secretFile, 'utf8');
    if (!isProof(greeting.proof, prove(secret, 'keeper', challenge))) {
      throw new Error(`Something other than the keeper listens on ${address.socket}`);
    }
    if (greeting.protocol !== address.protocol) {
      throw new Error(`The running keeper speaks protocol ${greeting.protocol}, and this version ${address.protocol}`);
    }
    this.pid = greeting.pid;
    this.isEarlier = greeting.protocol === EARLIER_PROTOCOL;
    this.takesCommandLine = !this.isEarlier || greeting.revision === 3;
    this.proof = prove(secret, 'window', greeting.challenge);
  }

  /**
   * Sends all but the last part of a long input, and returns the arguments with only that part. Nothing is awaited,
   * so no other input can come between the parts.
   */
  private sendLeadingParts(args: string[]): string[] {
    let text = args[args.length - 1];
    if (text.length > wire.MAX_PART_LENGTH && Buffer.byteLength(text) > MAX_WAITING_INPUT) throw tooMuchInput();
    for (; text.length > wire.MAX_PART_LENGTH; text = text.slice(wire.MAX_PART_LENGTH)) {
      // If a part fails, so does the call that follows it.
      this.request('part', [text.slice(0, wire.MAX_PART_LENGTH)]).catch(() => undefined);
    }
    return [...args.slice(0, -1), text];
  }

  /** Counts checks, and reads no clock, so that time in which this window was itself blocked is not held against the keeper. */
  private checkForSilence(): void {
    this.quietMs += CHECK_MS;
    if (this.unanswered.size > 0 && this.quietMs <= SILENCE_MS) {
      // A refusal is an answer too.
      if (this.quietMs > CHECK_MS) this.request('ping', []).catch(() => undefined);
      return;
    }
    clearInterval(this.checkTimer);
    this.checkTimer = undefined;
    this.quietMs = 0;
    if (this.unanswered.size === 0) return;
    this.isSilent = true;
    for (const giveUp of this.unanswered) giveUp();
    this.unanswered.clear();
    this.listener?.handleSilence();
  }

  private async request<Name extends CallName>(name: Name, args: unknown[]): Promise<ResultOf<Name>> {
    try {
      const result = await this.link.sendRequest(name, ParameterStructures.byPosition, args);
      return (result ?? undefined) as ResultOf<Name>;
    } catch (error) {
      const data = error instanceof ResponseError && (error.data as ErrorData | undefined);
      if (data) throw errorFrom(data);
      throw this.socket.writable ? error : new Disconnected();
    }
  }
}

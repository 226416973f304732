import { describeError } from '../core/base/errors';
import type { SessionEvent, SessionState } from '../core/session/backend';
import { Connection, SILENCE_MS } from '../keeper/client/connection';
import { EARLIER_PROTOCOL } from '../keeper/client/earlier';
import { type Address, addressOf, commandLineStorage } from '../keeper/protocol/address';
import { recordedStorages } from '../keeper/protocol/editors';
import { settlesWithin } from '../keeper/protocol/timeout';
import type * as wire from '../keeper/protocol/wire';
import { warn } from './report';

const NOT_A_WINDOW: wire.WindowInfo = {
  isCommandLine: true,
  workspace: '',
  folders: [],
  keepAliveMs: 0,
  graceMs: 2000,
  sockets: { SSH_AUTH_SOCK: process.env.SSH_AUTH_SOCK },
};

/** A session, as it was when it was found. */
export interface Found {
  state: SessionState;
  keeper: JoinedKeeper;
}

export class TooOld extends Error {}

export class JoinedKeeper {
  readonly sessions = new Map<string, SessionState>();
  handleEvent: (event: SessionEvent) => void = () => undefined;
  handleClose: () => void = () => undefined;

  private constructor(
    readonly connection: Connection,
    /** It is the keeper that `up` starts, and no editor's. */
    readonly isOwn: boolean,
  ) {}

  /** Resolves with nothing when no keeper is running there. */
  static async join(address: Address): Promise<JoinedKeeper | undefined> {
    const connection = await Connection.open(address);
    if (!connection) return undefined;
    if (!connection.takesCommandLine) {
      connection.close();
      throw new TooOld(
        `The keeper in process ${connection.pid} is too old for the command line. End its sessions in the editor, and new ones will get a new keeper.`,
      );
    }
    const keeper = new JoinedKeeper(connection, address.socket === addressOf(commandLineStorage()).socket);
    await connection.join(NOT_A_WINDOW, {
      handleEvent: (event) => keeper.receive(event),
      handleClose: () => keeper.handleClose(),
      handleOutput: () => undefined,
      handleError: () => undefined,
      handleRollCall: async () => undefined,
      handleSilence: () => undefined,
    });
    return keeper;
  }

  private receive(event: SessionEvent): void {
    if (event.type === 'changed') this.sessions.set(event.state.id, event.state);
    if (event.type === 'removed') this.sessions.delete(event.id);
    this.handleEvent(event);
  }
}

/** All this user's keepers, and why some could not be joined. */
export async function joinKeepers(): Promise<{ keepers: JoinedKeeper[]; faults: unknown[] }> {
  const results = await Promise.allSettled(allAddresses().map(joinUnlessSilent));
  return {
    keepers: results.flatMap((result) => (result.status === 'fulfilled' && result.value) || []),
    faults: results.flatMap((result): unknown[] => (result.status === 'rejected' ? [result.reason] : [])),
  };
}

/** The sessions of all this user's keepers, oldest first. With none, it throws an error that says why, unless `mayBeNone`. */
export async function findSessions({ mayBeNone = false } = {}): Promise<Found[]> {
  const { keepers, faults } = await joinKeepers();
  const found = keepers
    .flatMap((keeper) => [...keeper.sessions.values()].map((state) => ({ state, keeper })))
    // The editor does not list a shell that was left in the ordinary way, either.
    .filter(({ state }) => state.exit?.exitCode !== 0);
  if (found.length === 0 && (faults.length > 0 || !mayBeNone)) {
    throw new Error(
      faults.map(describeError).join(' ') ||
        'No keeper has a session. Start a project with "operator-terminal up". Sessions in the editor\'s memory cannot be reached: set operatorTerminal.keepAliveMinutes above 0, then start them again.',
    );
  }
  for (const fault of faults) warn(describeError(fault));
  return found.sort((a, b) => a.state.startedAt - b.state.startedAt);
}

function allAddresses(): Address[] {
  const ofEditors = recordedStorages().flatMap((storage) => [addressOf(storage), addressOf(storage, EARLIER_PROTOCOL)]);
  return [...ofEditors, addressOf(commandLineStorage())];
}

async function joinUnlessSilent(address: Address): Promise<JoinedKeeper | undefined> {
  const joining = JoinedKeeper.join(address);
  if (await settlesWithin(SILENCE_MS, joining)) return joining;
  throw new Error(`The keeper at ${address.socket} does not answer. It may be stopped or hung.`);
}

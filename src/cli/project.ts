import { randomUUID } from 'node:crypto';
import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { lock } from 'proper-lockfile';
import { describeError, TerminalError } from '../core/base/errors';
import { hashOf, isSameDirectory, userDirectory } from '../core/base/paths';
import type { Declaration } from '../core/project/declaration';
import type { DeclaredSession } from '../core/project/entries';
import { runsElsewhere } from '../core/project/presence';
import type { How, ProjectPort } from '../core/project/starter';
import { DEFAULT_SCREEN_OPTIONS } from '../core/screen/options';
import { isBusy, type SessionState } from '../core/session/backend';
import { Disconnected } from '../keeper/client/errors';
import { startKeeper } from '../keeper/client/start';
import { addressOf, commandLineStorage } from '../keeper/protocol/address';
import type { Folder } from './folder';
import { JoinedKeeper, joinKeepers, TooOld } from './keepers';
import { launchOf, packageFile } from './launch';

/** A lock that a killed command has left is taken over after 10 s. */
const LOCKING = {
  realpath: false,
  retries: { retries: 600, factor: 1, minTimeout: 100 },
  onCompromised: (): void => undefined,
};
/** How long the programs of an ended session get to leave after the hang-up. */
const END_GRACE_MS = 3000;

export class NoCommand extends Error {}

/** One folder's sessions, in whichever keepers have them. */
export class KeptProject implements ProjectPort<SessionState> {
  /** Is called after any change of a session. */
  handleChange: () => void = () => undefined;
  private readonly keepers = new Set<JoinedKeeper>();
  private readonly isOwnFolder = new Map<string, boolean>();

  constructor(
    readonly folder: Folder,
    readonly isCancelled: () => boolean,
  ) {}

  /** Joins the keepers and does `work`, while no other command line decides what to start or stop in this folder. */
  async inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const locks = join(userDirectory(), 'locks');
    mkdirSync(locks, { recursive: true, mode: 0o700 });
    const unlock = await lock(join(locks, hashOf(realpathSync(this.folder.directory))), LOCKING);
    try {
      const { keepers, faults } = await joinKeepers();
      // A keeper that does not answer may be running the project.
      const silence = faults.find((fault) => !(fault instanceof TooOld));
      if (silence) throw silence;
      for (const keeper of keepers) this.follow(keeper);
      return await work();
    } finally {
      await unlock().catch(() => undefined);
    }
  }

  /** The names of the entries that a window runs in its own memory, where no other program can reach them. */
  async inMemory(): Promise<string[]> {
    const runs = await runsElsewhere();
    return runs
      .filter(({ isKept, isEnding, folder }) => !isKept && !isEnding && this.owns(folder))
      .map(({ name }) => name);
  }

  all(): SessionState[] {
    return [...this.keepers]
      .flatMap(({ sessions }) => [...sessions.values()])
      .filter(({ folder }) => this.owns(folder));
  }

  live(): SessionState[] {
    return this.all().filter(({ exit }) => !exit);
  }

  find(id: string): SessionState | undefined {
    return this.keeperOf(id)?.sessions.get(id);
  }

  async open(entry: DeclaredSession, declaration: Declaration, how: How): Promise<SessionState> {
    if (!entry.command) throw new NoCommand('It has no command, and only the editor opens a plain shell.');
    const { folder } = this;
    const { name, icon, color } = entry;
    // The commands of one folder must be in one keeper, so that each can wait for any other.
    const commands = this.live().filter(({ declared, isOfEarlierRelease }) => declared?.command && !isOfEarlierRelease);
    const anchor = commands.find(isBusy) ?? commands.at(0);
    const identity = { folder: anchor?.folder ?? folder.key, folderName: folder.name, name, icon, color };
    const life = { declaration, how, stopGraceMs: folder.stopGraceMs, staysUntilDown: true };
    const request = {
      spec: { launch: launchOf(folder, declaration), nonce: randomUUID(), ...identity, ...life },
      limit: folder.limit,
      liveElsewhere: 0,
      size: {},
      screen: { ...DEFAULT_SCREEN_OPTIONS, scrollbackMaxBytes: folder.scrollbackMaxBytes },
      adopt: true,
    };
    const keeper = (anchor && this.keeperOf(anchor.id)) ?? (await this.ownKeeper());
    try {
      return await keeper.connection.call('open', request);
    } catch (error) {
      // A keeper with no sessions may be exiting just as it is asked. The next one will not be.
      if (anchor || (error instanceof TerminalError && !(error instanceof Disconnected))) throw error;
      this.keepers.delete(keeper);
      return (await this.ownKeeper()).connection.call('open', request);
    }
  }

  async start({ id }: SessionState, _: DeclaredSession, declaration: Declaration, how: How): Promise<void> {
    const entry = { declaration, shell: { launch: launchOf(this.folder, declaration) } };
    await this.keeperOf(id)?.connection.call('start', id, { ...how, entry, graceMs: this.folder.stopGraceMs });
  }

  async stop({ id }: SessionState): Promise<void> {
    await this.keeperOf(id)?.connection.call('stop', id, { graceMs: this.folder.stopGraceMs, inOrder: true });
  }

  /** Looks at the session's processes and ports now. */
  async refresh(id: string): Promise<void> {
    await this.keeperOf(id)?.connection.call('inspect', id);
  }

  /** Kills what has outlasted Ctrl-C and SIGTERM. */
  async kill({ id, run }: SessionState): Promise<void> {
    await this.keeperOf(id)?.connection.call('stop', id, { graceMs: 0, kills: run?.startedAt });
  }

  async end({ id }: SessionState): Promise<void> {
    await this.keeperOf(id)?.connection.call('close', id, END_GRACE_MS, false);
  }

  /** The process of the command line's keeper, if that has no session left and so is about to exit. */
  emptyKeeper(): number | undefined {
    return [...this.keepers].find(({ isOwn, sessions }) => isOwn && sessions.size === 0)?.connection.pid;
  }

  private async ownKeeper(): Promise<JoinedKeeper> {
    const joined = [...this.keepers].find(({ isOwn }) => isOwn);
    if (joined) return joined;
    await startKeeper(packageFile('keeper.js'), commandLineStorage()).catch((error) => {
      throw new Error(`The keeper could not be started: ${describeError(error)}`);
    });
    const keeper = await JoinedKeeper.join(addressOf(commandLineStorage()));
    if (!keeper) throw new Error('The keeper stopped as soon as it had started.');
    this.follow(keeper);
    return keeper;
  }

  private follow(keeper: JoinedKeeper): void {
    this.keepers.add(keeper);
    keeper.handleEvent = (): void => this.handleChange();
    keeper.handleClose = (): void => {
      this.keepers.delete(keeper);
      this.handleChange();
    };
  }

  private keeperOf(id: string): JoinedKeeper | undefined {
    return [...this.keepers].find(({ sessions }) => sessions.has(id));
  }

  /** A window may know the folder by another path, through a symbolic link. */
  private owns(key: string): boolean {
    const isOwn =
      this.isOwnFolder.get(key) ??
      (key.startsWith('file:') && isSameDirectory(fileURLToPath(key), this.folder.directory));
    this.isOwnFolder.set(key, isOwn);
    return isOwn;
  }
}

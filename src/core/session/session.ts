import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { Signal } from '../../api';
import { TerminalError } from '../base/errors';
import type { Log } from '../base/events';
import { clampSize, DEFAULT_SIZE, sameSize, type Size } from '../base/size';
import { preciseNow } from '../base/time';
import { Feed } from '../feed/feed';
import type { Declaration, StartOptions, StartOutcome, StopOptions } from '../project/declaration';
import type { Member, Project } from '../project/project';
import { isInterrupt } from '../pty/input';
import type { Exit, Launch, Pty } from '../pty/pty';
import { spawnPty } from '../pty/spawn';
import { LAST_GRACE_MS } from '../run/closing';
import type { PortOwner, RunInfo } from '../run/info';
import type { Run } from '../run/run';
import type { Stopper } from '../run/stopper';
import type { CommandEvent } from '../screen/commands';
import { Screen } from '../screen/screen';
import type { ActivityState } from '../shell/activity';
import { type LocatedErrors, locateErrors, NO_ERRORS } from '../verdict/locate';
import {
  COMMAND_LINE_TAB,
  MAX_WAITING_INPUT,
  type OpenRequest,
  type Output,
  type Placement,
  type SessionEvent,
  type SessionState,
  tooMuchInput,
} from './backend';
import { Intake } from './intake';
import { MessageParser } from './messages';
import { type Notice, Notices } from './notices';
import type { SessionSpec } from './spec';

/** A program that asks and never reads the answers gets no more of them than this. */
const MAX_UNREAD_REPLIES = 256 * 1024;
/** Output this soon after a tab closes is the program's answer to losing focus, and no news. */
const FOCUS_REPLY_MS = 250;
/** The parts of End's grace after which the run gets SIGTERM, and the terminal its hang-up. */
const END_SHARES = { terminate: 2 / 3, hangUp: 5 / 6 };
const END_POLL_MS = 20;

/** The part of a session's state that depends on its kind. */
export type Facts = ActivityState &
  Pick<SessionState, 'isCommand' | 'restartLine' | 'restartDirectory' | 'offeredLine' | 'isUntouched'>;
type OwnState = Omit<SessionState, keyof Facts | 'pid' | 'hasNotices' | 'run' | 'declared'>;

export interface SessionHome {
  log: Log;
  project: Project;
  handleEvent(event: SessionEvent): void;
  handleOutput(output: Output): void;
  ownerOf(port: number): Promise<PortOwner | undefined>;
}

/** What both kinds of session have: a screen with its history, at most one tab, and notices. */
export abstract class Session implements Member {
  readonly id = randomUUID();
  readonly spec: SessionSpec;
  readonly screen: Screen;
  readonly intake: Intake;
  /** The terminal that gets input now, if there is one. */
  abstract readonly pty: Pty | undefined;
  abstract readonly declaration: Declaration | undefined;
  abstract readonly info: RunInfo | undefined;
  abstract readonly isAnyLeft: boolean;
  abstract readonly needs: string[];
  /** The wait between Ctrl-C and SIGTERM, for a stop that no window asks for. */
  abstract stopGraceMs: number;
  protected abstract readonly facts: Facts;
  protected abstract readonly run: Run | undefined;
  protected abstract readonly stopper: Stopper | undefined;
  protected own: OwnState;
  protected feed: Feed | undefined;
  /** `stopping` is the wait for the run before the hang-up. From then on the session raises no event. */
  protected life: 'open' | 'stopping' | 'hungUp' = 'open';
  private readonly notices = new Notices();
  /** What the newest notice about survivors or listeners offers to do. */
  private offer: { startedAt: number; kill(): Promise<void> } | undefined;
  /** What the program was last told about the focus. It outlasts each tab's feed. */
  private readonly focus = {};
  private unreadReplies = 0;
  private expectsFocusReplyUntil = 0;

  constructor(
    request: OpenRequest,
    protected readonly home: SessionHome,
  ) {
    this.spec = request.spec;
    const size = clampSize(request.size, DEFAULT_SIZE);
    this.own = initialState(this.id, this.spec, size);
    const messages = new MessageParser((message) => this.notify({ kind: 'message', ...message }));
    this.screen = new Screen(size, request.screen, {
      handleReply: (data) => this.reply(data),
      handleTitle: (title) => this.handleTitle(title),
      handleCommand: (event) => this.handleMark(event),
      handleNotification: (command, payload) => messages.parse(command, payload),
      handleError: (message) => home.log.error(`Session ${this.id}: ${message}`),
    });
    this.intake = new Intake({
      consume: (data) => this.consume(data),
      setReading: (isReading) => (isReading ? this.pty?.resume() : this.pty?.pause()),
    });
  }

  get state(): SessionState {
    const { declaration } = this;
    // The spreads come last because V8 is several times slower to add to a copy, and each list builds every state.
    return {
      pid: this.pty?.pid || undefined,
      hasNotices: this.notices.hasAny,
      run: this.info,
      declared: declaration && { name: declaration.name, digest: declaration.digest, command: declaration.command },
      ...this.own,
      ...this.facts,
    };
  }

  get isLive(): boolean {
    return !this.own.exit && this.life === 'open';
  }

  get isStopping(): boolean {
    return this.stopper?.isStuck === false;
  }

  abstract start(options: StartOptions): StartOutcome;
  /** Returns whether there was anything to stop. */
  abstract stop(options: StopOptions): boolean;
  abstract signal(signal: Signal): Promise<void>;
  /** Brings what is known of the processes up to date. */
  abstract refresh(): Promise<void>;
  /** Begins to stop the run of a session that is ending. Resolves with whether there is a stop to wait for. */
  protected abstract beginLastStop(options: StopOptions): Promise<boolean>;
  /** Lets go of all timers, and starts nothing more. */
  protected abstract dispose(): void;
  protected abstract handleInput(data: Buffer, isFromTab: boolean): void;
  protected abstract handleOutput(output: string): void;
  protected abstract handleMark(event: CommandEvent): void;
  protected abstract handleTitle(title: string): void;

  /** The state, once it has the pid. */
  async started(): Promise<SessionState> {
    if (this.pty?.starting) await this.pty.starting.then(() => this.update({}));
    return this.state;
  }

  /** Input from the user, or from an extension on their behalf. */
  write(data: Buffer, isFromTab = false): void {
    this.requireLive();
    if (!isInterrupt(data) && (this.pty?.waiting ?? 0) + data.length > MAX_WAITING_INPUT) throw tooMuchInput();
    this.handleInput(data, isFromTab);
  }

  async errors(): Promise<LocatedErrors> {
    const reports = this.run?.reportsIn(this.info?.state) ?? [];
    if (reports.length === 0) return NO_ERRORS;
    const { folder, launch } = this.spec;
    const { restartDirectory, restartLine, currentDirectory } = this.facts;
    const root = folder.startsWith('file:') ? fileURLToPath(folder) : launch.directory;
    return locateErrors(reports, { directory: restartDirectory ?? currentDirectory, root, commandLine: restartLine });
  }

  /** The offer may have waited for hours, and is only about the processes for which it was made. */
  async takeOffer(startedAt: number): Promise<void> {
    if (startedAt === this.offer?.startedAt) await this.offer.kill();
  }

  requireLive(): void {
    if (this.own.exit) throw new TerminalError('EXITED', 'The shell of this session has exited. Start a new session.');
  }

  resize(requested: Partial<Size>): void {
    if (!this.own.exit || this.feed) this.applySize(requested);
  }

  takeNotices(): Notice[] {
    const notices = this.notices.take();
    if (notices.length > 0) this.update({});
    return notices;
  }

  markSeen(): void {
    if (this.own.hasUnseenResult || this.own.hasNewOutput) this.update({ hasUnseenResult: false, hasNewOutput: false });
  }

  rename(name: string): void {
    this.update({ name: name || undefined });
  }

  place(placement: Placement | undefined): void {
    this.update({ placement });
  }

  clear(): void {
    this.screen.clear();
    this.pty?.clear();
    this.feed?.invalidate();
  }

  attach(tab: string, size: Partial<Size>): void {
    this.dropFeed();
    this.applySize(size);
    this.screen.setHasTab(true);
    this.feed = new Feed(this.screen, this.focus, {
      handlePaint: (data) => this.home.handleEvent({ type: 'paint', id: this.id, tab, data }),
      handleInput: (data) => {
        this.markSeen();
        if (this.isLive) this.write(data, true);
      },
    });
    this.feed.start(!tab.startsWith(COMMAND_LINE_TAB) ? 'always' : tab === this.own.tab ? 'never' : 'once');
    this.update({ tab, hasNewOutput: false, hasRung: false, hasUnseenResult: false });
  }

  detach(tab: string): void {
    if (tab !== this.own.tab) return;
    this.dropFeed();
    this.screen.setHasTab(false);
    this.expectsFocusReplyUntil = this.screen.reportsFocus ? performance.now() + FOCUS_REPLY_MS : 0;
    this.update({ tab: undefined, detachedAt: preciseNow() });
  }

  input(tab: string, data: string): void {
    if (tab === this.own.tab) this.feed?.handleTabInput(data);
  }

  /** For the user's End: stops the run, and then hangs up, all within the grace. An entry's `stop` takes its own time. */
  async stopAndEnd(graceMs: number): Promise<void> {
    const isStopping = await this.stopLast({ graceMs: graceMs * END_SHARES.terminate, inOrder: true });
    await this.waitWhile(() => this.stopper?.awaitsCommand, Infinity);
    const deadline = performance.now() + graceMs;
    const remainingMs = (): number => Math.max(deadline - performance.now(), 0);
    if (isStopping) await this.waitWhile(() => this.isAnyLeft, graceMs * END_SHARES.hangUp);
    const { stopper } = this;
    await this.end(remainingMs());
    await stopper?.killWithin(remainingMs());
  }

  /** For a session that ends without the user's End: stops the run as Stop All does, and only then hangs up. */
  async retire(graceMs: number): Promise<void> {
    if (await this.stopLast({ graceMs: this.stopGraceMs, inOrder: true })) {
      await this.waitWhile(() => this.isAnyLeft && !this.stopper?.isStuck, Infinity);
    }
    await this.end(Math.min(graceMs, LAST_GRACE_MS));
  }

  /** Hangs up. The session's output is still read, so that the shell can finish. */
  async end(graceMs: number): Promise<void> {
    this.abandon();
    await this.pty?.end(graceMs);
  }

  /** Lets go of the session without touching its processes, which the closer then sees to. */
  abandon(): void {
    if (this.life === 'hungUp') return;
    this.life = 'hungUp';
    this.dropFeed();
    this.intake.releaseHolds();
    this.dispose();
    this.screen.dispose();
  }

  /** Opens a terminal whose output goes to the screen. `handleExit` comes after the last of it. */
  protected spawn(launch: Launch, handleExit: (exit: Exit) => void): Pty {
    const pty = spawnPty(launch, this.own, {
      handleData: (data) => this.intake.push(data),
      handleExit: (exit) => this.intake.finish(() => handleExit(exit)),
    });
    if (!this.intake.isReading) pty.pause();
    return pty;
  }

  /** `kill` is what the notice's offer does. */
  protected notify(notice: Notice, kill?: () => Promise<void>): void {
    if (kill && 'startedAt' in notice) this.offer = { startedAt: notice.startedAt, kill };
    const add = (added: Notice): void => {
      const hadAny = this.notices.hasAny;
      this.notices.add(added);
      // Not from inside the parser, where a listener would find the screen half written.
      if (!hadAny && this.notices.hasAny) queueMicrotask(() => this.update({}));
    };
    if (notice.kind === 'portTaken') void this.home.ownerOf(notice.port).then((owner) => add({ ...notice, owner }));
    else add(notice);
  }

  protected update(changes: Partial<OwnState>): void {
    this.own = { ...this.own, ...changes };
    if (this.life === 'open') this.home.handleEvent({ type: 'changed', state: this.state });
    this.home.project.reviewSoon();
  }

  private stopLast(options: StopOptions): Promise<boolean> {
    this.life = 'stopping';
    this.dropFeed();
    this.intake.releaseHolds();
    return this.beginLastStop(options);
  }

  private async waitWhile(condition: () => unknown, timeoutMs: number): Promise<void> {
    const deadline = performance.now() + timeoutMs;
    while (condition() && this.life === 'stopping' && !this.own.exit && performance.now() < deadline) {
      await delay(END_POLL_MS);
    }
  }

  private dropFeed(): void {
    this.feed?.dispose();
    this.feed = undefined;
  }

  private applySize(requested: Partial<Size>): void {
    const size = clampSize(requested, this.own);
    if (sameSize(size, this.own)) return;
    this.screen.resize(size);
    this.pty?.resize(size);
    this.feed?.handleResize();
    this.update(size);
  }

  private consume(data: string): number {
    if (this.life === 'hungUp') return data.length;
    const slice = this.screen.write(data);
    const output = data.slice(0, slice.consumed);
    this.handleOutput(output);
    if (this.feed) this.feed.push(slice);
    else this.noteDetachedOutput(slice.bell);
    // Last, so that a listener who asks for a replay gets one that ends where this output does.
    if (this.life === 'open') this.home.handleOutput({ id: this.id, data: output });
    return slice.consumed;
  }

  private noteDetachedOutput(hasBell: boolean): void {
    if (!this.own.hasNewOutput && performance.now() >= this.expectsFocusReplyUntil) this.update({ hasNewOutput: true });
    if (!hasBell || this.own.hasRung) return;
    this.notices.add({ kind: 'bell' });
    this.update({ hasRung: true });
  }

  private reply(data: string): void {
    this.unreadReplies = (this.pty?.waiting ? this.unreadReplies : 0) + data.length;
    if (this.unreadReplies <= MAX_UNREAD_REPLIES) this.pty?.write(Buffer.from(data));
  }
}

function initialState(id: string, spec: SessionSpec, size: Size): OwnState {
  const { folder, folderName, name, icon, color, nonce, launch, staysUntilDown } = spec;
  const now = preciseNow();
  return {
    id,
    folder,
    folderName,
    name,
    icon,
    color,
    nonce,
    staysUntilDown,
    shell: launch.shell,
    directory: launch.directory,
    ...size,
    startedAt: now,
    detachedAt: now,
    hasNewOutput: false,
    hasRung: false,
    hasUnseenResult: false,
  };
}

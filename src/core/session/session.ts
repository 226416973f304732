import { randomUUID } from 'node:crypto';
import type { Signal } from '../../api';
import { TerminalError } from '../base/errors';
import type { Log } from '../base/events';
import { clampSize, DEFAULT_SIZE, sameSize, type Size } from '../base/size';
import { preciseNow } from '../base/time';
import { Feed } from '../feed/feed';
import { isInterrupt } from '../pty/input';
import type { Exit, Pty } from '../pty/pty';
import { spawnPty } from '../pty/spawn';
import { Runner } from '../run/runner';
import { Screen } from '../screen/screen';
import type { ActivityState, CommandResult } from '../shell/activity';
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
import { Monitor } from '../shell/monitor';
import { type Notice, Notices } from './notices';
import type { SessionSpec } from './spec';

const CTRL_Z = 0x1a;
/** Whether a line is half typed shows in the end of the input, so a huge paste is not read whole. */
const MAX_FOLLOWED_KEYS = 64 * 1024;
/** A program that asks and never reads the answers gets no more of them than this. */
const MAX_UNREAD_REPLIES = 256 * 1024;
/** Output this soon after a tab closes is the program's answer to losing focus, and no news. */
const FOCUS_REPLY_MS = 250;

/** The part of a session's state that it holds itself. The rest is read from its parts. */
type OwnState = Omit<SessionState, keyof ActivityState | 'pid' | 'hasNotices'>;

export interface SessionListener {
  handleEvent(event: SessionEvent): void;
  handleOutput(output: Output): void;
  /** Adds the session whose run holds the port, if one does. */
  nameHolder(notice: Extract<Notice, { kind: 'portTaken' }>): Notice;
}

/** A shell on a PTY, with its screen and at most one tab. */
export class Session {
  readonly id = randomUUID();
  readonly spec: SessionSpec;
  readonly screen: Screen;
  readonly intake: Intake;
  readonly pty: Pty;
  readonly monitor: Monitor;
  readonly runner: Runner;
  private readonly notices = new Notices();
  private own: OwnState;
  private feed: Feed | undefined;
  /** What the program was last told about the focus. It outlasts each tab's feed. */
  private readonly focus = {};
  private unreadReplies = 0;
  private expectsFocusReplyUntil = 0;
  /** `stopping` is End's wait for the run. From then on the session raises no event. */
  private life: 'open' | 'stopping' | 'hungUp' = 'open';

  constructor(
    request: OpenRequest,
    log: Log,
    private readonly listener: SessionListener,
  ) {
    const spec = (this.spec = request.spec);
    const size = clampSize(request.size, DEFAULT_SIZE);
    this.own = initialState(this.id, spec, size);
    const messages = new MessageParser((message) => this.notify({ kind: 'message', ...message }));
    this.screen = new Screen(size, request.screen, {
      handleReply: (data) => this.reply(data),
      handleTitle: (title) => this.monitor.handleTitle(title),
      handleCommand: (event) => {
        this.monitor.handleMark(event);
        this.runner.handleMark(event);
      },
      handleNotification: (command, payload) => messages.parse(command, payload),
      handleError: (message) => log.error(`Session ${this.id}: ${message}`),
    });
    this.intake = new Intake({
      consume: (data) => this.consume(data),
      setReading: (isReading) => (isReading ? this.pty.resume() : this.pty.pause()),
    });
    this.pty = spawnPty(spec.launch, size, {
      handleData: (data) => this.intake.push(data),
      handleExit: (exit) => this.intake.finish(() => this.handleExit(exit)),
    });
    this.monitor = new Monitor(spec, this.pty, {
      handleResult: (result) => this.handleResult(result),
      handleChange: () => {
        this.runner.handleActivity();
        this.update({});
      },
    });
    this.runner = new Runner(this, {
      handleChange: () => this.update({}),
      handleNotice: (notice) => this.notify(notice.kind === 'portTaken' ? listener.nameHolder(notice) : notice),
    });
  }

  get state(): SessionState {
    const { declaration, info, command, offeredLine, typist } = this.runner;
    const isLive = !this.own.exit;
    // The spreads come last because V8 is several times slower to add to a copy, and each list builds every state.
    return {
      pid: this.pty.pid,
      hasNotices: this.notices.hasAny,
      run: info,
      url: info?.addresses.at(0),
      restartLine: isLive ? command?.line : undefined,
      restartDirectory: isLive ? command?.directory : undefined,
      declared: declaration && { name: declaration.name, digest: declaration.digest, command: declaration.command },
      hasTypedText: typist.typedText.isPresent,
      offeredLine,
      ...this.own,
      ...this.monitor.activity.state,
    };
  }

  get isLive(): boolean {
    return !this.own.exit && !this.isEnded;
  }

  get hasShell(): boolean {
    return !this.own.exit && this.life !== 'hungUp';
  }

  private get isEnded(): boolean {
    return this.life !== 'open';
  }

  /** The state, once it has the shell's pid. */
  async started(): Promise<SessionState> {
    if (this.pty.starting) await this.pty.starting.then(() => this.update({}));
    return this.state;
  }

  /** Input from the user, or from an extension on their behalf. */
  write(data: Buffer): void {
    this.requireLive();
    if (!isInterrupt(data) && this.pty.waiting + data.length > MAX_WAITING_INPUT) throw tooMuchInput();
    this.send(data);
    this.runner.handleKeys(data.subarray(-MAX_FOLLOWED_KEYS).toString());
  }

  press(keys: string): void {
    if (this.hasShell) this.send(Buffer.from(keys));
  }

  async writeAtFirstPrompt(data: Buffer): Promise<void> {
    if (await this.runner.typist.untilFirstPrompt()) this.write(data);
  }

  async signal(signal: Signal): Promise<void> {
    this.requireLive();
    this.monitor.handleInterrupt(signal === 'SIGTSTP');
    await this.pty.signal(signal);
  }

  /** The runner of a session whose shell has not exited, with its facts up to date. */
  async liveRunner(): Promise<Runner> {
    this.requireLive();
    await this.monitor.refresh();
    this.requireLive();
    return this.runner;
  }

  resize(requested: Partial<Size>): void {
    if (!this.own.exit || this.feed) this.applySize(requested);
  }

  async inspect(): Promise<SessionState> {
    await this.monitor.refresh(true);
    return this.state;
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
    this.pty.clear();
    this.feed?.invalidate();
  }

  attach(tab: string, size: Partial<Size>): void {
    this.feed?.dispose();
    this.feed = undefined;
    this.applySize(size);
    this.screen.setHasTab(true);
    this.feed = new Feed(this.screen, this.focus, {
      handlePaint: (data) => this.listener.handleEvent({ type: 'paint', id: this.id, tab, data }),
      handleInput: (data) => {
        this.markSeen();
        if (this.isLive) this.write(data);
      },
    });
    this.feed.start(!tab.startsWith(COMMAND_LINE_TAB) ? 'always' : tab === this.own.tab ? 'never' : 'once');
    this.update({ tab, hasNewOutput: false, hasRung: false, hasUnseenResult: false });
  }

  detach(tab: string): void {
    if (tab !== this.own.tab) return;
    this.feed?.dispose();
    this.feed = undefined;
    this.screen.setHasTab(false);
    this.expectsFocusReplyUntil = this.screen.reportsFocus ? performance.now() + FOCUS_REPLY_MS : 0;
    this.update({ tab: undefined, detachedAt: preciseNow() });
  }

  input(tab: string, data: string): void {
    if (tab === this.own.tab) this.feed?.handleTabInput(data);
  }

  /** Stops the run, and then hangs up, all within the grace. */
  async stopAndEnd(graceMs: number): Promise<void> {
    const deadline = performance.now() + graceMs;
    const remainingMs = (): number => Math.max(deadline - performance.now(), 0);
    this.life = 'stopping';
    this.feed?.dispose();
    this.feed = undefined;
    this.intake.releaseHolds();
    await this.runner.stopForEnd(graceMs);
    const survivors = this.runner.tracker.stopper;
    await this.end(remainingMs());
    await survivors?.killWithin(remainingMs());
  }

  /** Hangs up. The session's output is still read, so that the shell can finish. */
  end(graceMs: number): Promise<void> {
    if (this.life !== 'hungUp') {
      this.life = 'hungUp';
      this.feed?.dispose();
      this.intake.releaseHolds();
      this.monitor.stop();
      this.runner.dispose();
      this.screen.dispose();
    }
    return this.pty.end(graceMs);
  }

  private send(data: Buffer): void {
    if (isInterrupt(data)) this.monitor.handleInterrupt(data[0] === CTRL_Z);
    if (data.includes('\r') || data.includes('\n')) this.monitor.handleEnter();
    this.pty.write(data);
  }

  private requireLive(): void {
    if (this.own.exit) throw new TerminalError('EXITED', 'The shell of this session has exited. Start a new session.');
  }

  private applySize(requested: Partial<Size>): void {
    const size = clampSize(requested, this.own);
    if (sameSize(size, this.own)) return;
    this.screen.resize(size);
    this.pty.resize(size);
    this.feed?.handleResize();
    this.update(size);
  }

  private consume(data: string): number {
    if (this.life === 'hungUp') return data.length;
    const slice = this.screen.write(data);
    const output = data.slice(0, slice.consumed);
    this.monitor.handleOutput();
    this.runner.tracker.handleOutput(output);
    if (this.feed) this.feed.push(slice);
    else this.noteDetachedOutput(slice.bell);
    // Last, so that a listener who asks for a replay gets one that ends where this output does.
    if (!this.isEnded) this.listener.handleOutput({ id: this.id, data: output });
    return slice.consumed;
  }

  private noteDetachedOutput(hasBell: boolean): void {
    if (!this.own.hasNewOutput && performance.now() >= this.expectsFocusReplyUntil) this.update({ hasNewOutput: true });
    if (!hasBell || this.own.hasRung) return;
    this.notices.add({ kind: 'bell' });
    this.update({ hasRung: true });
  }

  private reply(data: string): void {
    this.unreadReplies = (this.pty.waiting > 0 ? this.unreadReplies : 0) + data.length;
    if (this.unreadReplies <= MAX_UNREAD_REPLIES) this.pty.write(Buffer.from(data));
  }

  /** Raises no event: the monitor's does, once the rest of the state agrees with the result. */
  private handleResult(result: CommandResult): void {
    const { wasInterrupted, line, status, durationMs } = result;
    const isRepeat = this.runner.tracker.handleResult(result) && Boolean(status) && this.runner.isRetrying;
    this.own = { ...this.own, hasUnseenResult: !wasInterrupted };
    if (!wasInterrupted && !isRepeat && !this.feed) this.notices.add({ kind: 'result', line, status, durationMs });
  }

  private notify(notice: Notice): void {
    const hadAny = this.notices.hasAny;
    this.notices.add(notice);
    // Not from inside the parser, where a listener would find the screen half written.
    if (!hadAny && this.notices.hasAny) queueMicrotask(() => this.update({}));
  }

  private handleExit(exit: Exit): void {
    if (this.life === 'hungUp') return;
    const { exitCode } = exit;
    const isExpected = this.monitor.activity.isExitExpected;
    const isNews = exitCode !== 0 && !isExpected;
    this.runner.handleExit(exitCode, isExpected);
    if (isNews && !this.feed) this.notices.add({ kind: 'exit', exitCode });
    this.monitor.stop();
    this.feed?.flush();
    this.update({ exit, hasUnseenResult: isNews });
    if (!this.isEnded) this.listener.handleEvent({ type: 'exited', id: this.id, exit });
  }

  private update(changes: Partial<OwnState>): void {
    this.own = { ...this.own, ...changes };
    if (!this.isEnded) this.listener.handleEvent({ type: 'changed', state: this.state });
  }
}

function initialState(id: string, spec: SessionSpec, size: Size): OwnState {
  const { folder, folderName, name, icon, color, nonce, launch } = spec;
  const now = preciseNow();
  return {
    id,
    folder,
    folderName,
    name,
    icon,
    color,
    nonce,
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

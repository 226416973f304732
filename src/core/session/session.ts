import { randomUUID } from 'node:crypto';
import type { Signal } from '../../api';
import { Activity } from './activity';
import { TerminalError } from '../base/errors';
import type { Log } from '../base/events';
import { Feed } from '../feed/feed';
import {
  type SessionEvent,
  MAX_WAITING_INPUT,
  type Notice,
  type OpenRequest,
  type Output,
  type Placement,
  type SessionState,
} from './backend';
import { Intake } from './intake';
import { isInterrupt } from '../pty/input';
import type { Exit, Pty } from '../pty/pty';
import { spawnPty } from '../pty/spawn';
import type { CommandEvent } from '../screen/marks';
import { Screen } from '../screen/screen';
import { clampSize, DEFAULT_SIZE, sameSize, type Size } from '../base/size';

/** A program that asks and never reads the answers gets no more of them than this. */
const MAX_UNREAD_REPLIES = 256 * 1024;
/** Output this soon after a tab closes is the program's answer to losing focus, and no news. */
const SETTLE_MS = 250;

export interface SessionListener {
  handleEvent(event: SessionEvent): void;
  handleOutput(output: Output): void;
}

export function tooMuchInput(): TerminalError {
  return new TerminalError(
    'BAD_ARGUMENT',
    'More than 64 MiB of input would be waiting, so this input was not sent. Wait for the program to read, or press Ctrl-C.',
  );
}

/** A shell on a PTY, with its screen and at most one tab. */
export class Session {
  readonly id = randomUUID();
  readonly screen: Screen;
  readonly intake: Intake;
  private readonly pty: Pty;
  private readonly activity: Activity;
  private facts: Omit<SessionState, 'pid'>;
  private feed: Feed | undefined;
  private readonly focus = {};
  private unreadReplies = 0;
  private quietUntil = 0;
  private nextFailure = 0;
  private isEnded = false;

  constructor(
    request: OpenRequest,
    log: Log,
    private readonly listener: SessionListener,
  ) {
    const { folder, folderName, name, nonce, launch } = request;
    const size = clampSize(request.size, DEFAULT_SIZE);
    const now = performance.timeOrigin + performance.now();
    this.facts = {
      ...{ id: this.id, folder, folderName, name, nonce, shell: launch.shell, directory: launch.directory, ...size },
      ...{ startedAt: now, detachedAt: now, hasNewOutput: false, hasRung: false },
    };
    this.screen = new Screen(size, request.screen, {
      handleReply: (data) => this.reply(data),
      handleTitle: (title) => this.activity.handleTitle(title),
      handleCommand: (event) => this.handleCommand(event),
      handleError: (message) => log.error(`Session ${this.id}: ${message}`),
    });
    this.activity = new Activity(
      () => this.pty.job(),
      () => this.update({}),
    );
    this.intake = new Intake({
      consume: (data) => this.consume(data),
      setReading: (isReading) => (isReading ? this.pty.resume() : this.pty.pause()),
    });
    this.pty = spawnPty(launch, size, {
      handleData: (data) => this.intake.push(data),
      handleExit: (exit) => this.intake.finish(() => this.handleExit(exit)),
    });
  }

  get state(): SessionState {
    return { ...this.facts, ...this.activity.doing, pid: this.pty.pid };
  }

  /** The state, once it has the shell's pid. */
  async started(): Promise<SessionState> {
    if (this.pty.starting) await this.pty.starting.then(() => this.update({}));
    return this.state;
  }

  write(data: Buffer): void {
    this.requireLive();
    if (this.pty.waiting + data.length > MAX_WAITING_INPUT && !isInterrupt(data)) throw tooMuchInput();
    if (data.includes('\r') || data.includes('\n')) this.activity.handleEnter();
    this.pty.write(data);
  }

  async signal(signal: Signal): Promise<void> {
    this.requireLive();
    await this.pty.signal(signal);
  }

  resize(requested: Partial<Size>): void {
    if (!this.facts.exit || this.feed) this.applySize(requested);
  }

  async runningCommand(): Promise<string | undefined> {
    if (!this.facts.exit) await this.activity.look();
    return this.activity.doing.command;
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
      handleInput: (data) => (this.facts.exit ? undefined : this.write(data)),
    });
    this.feed.start();
    this.update({ tab, hasNewOutput: false, hasRung: false });
  }

  detach(tab: string): void {
    if (tab !== this.facts.tab) return;
    this.feed?.dispose();
    this.feed = undefined;
    this.screen.setHasTab(false);
    this.quietUntil = this.screen.reportsFocus ? Date.now() + SETTLE_MS : 0;
    this.update({ tab: undefined, detachedAt: performance.timeOrigin + performance.now() });
  }

  input(tab: string, data: string): void {
    if (tab === this.facts.tab) this.feed?.handleTabInput(data);
  }

  /** From here on the session says nothing more. Its output is still read, so that the shell can finish. */
  end(graceMs: number): Promise<void> {
    if (!this.isEnded) {
      this.isEnded = true;
      this.feed?.dispose();
      this.intake.releaseHolds();
      this.activity.stop();
      this.screen.dispose();
    }
    return this.pty.end(graceMs);
  }

  private requireLive(): void {
    if (this.facts.exit) {
      throw new TerminalError('EXITED', 'The shell of this session has exited. Start a new session.');
    }
  }

  private applySize(requested: Partial<Size>): void {
    const size = clampSize(requested, this.facts);
    if (sameSize(size, this.facts)) return;
    this.screen.resize(size);
    this.pty.resize(size);
    this.feed?.handleResize();
    this.update(size);
  }

  private consume(data: string): number {
    if (this.isEnded) return data.length;
    const slice = this.screen.write(data);
    this.activity.stir();
    if (this.feed) this.feed.push(slice);
    else this.noteUnseen(slice.bell);
    // Last, so that a listener who asks for a replay gets one that ends where this output does.
    if (!this.isEnded) this.listener.handleOutput({ id: this.id, data: data.slice(0, slice.consumed) });
    return slice.consumed;
  }

  private noteUnseen(bell: boolean): void {
    if (!this.facts.hasNewOutput && Date.now() >= this.quietUntil) this.update({ hasNewOutput: true });
    if (!bell || this.facts.hasRung) return;
    this.update({ hasRung: true });
    this.notify({ kind: 'bell' });
  }

  private reply(data: string): void {
    this.unreadReplies = (this.pty.waiting > 0 ? this.unreadReplies : 0) + data.length;
    if (this.unreadReplies <= MAX_UNREAD_REPLIES) this.pty.write(Buffer.from(data));
  }

  private handleCommand(event: CommandEvent): void {
    this.activity.handleCommand(event);
    // At most one a second: a program can print any number of marks.
    if (event.kind !== 'finish' || !event.status || this.feed || Date.now() < this.nextFailure) return;
    this.nextFailure = Date.now() + 1000;
    const notice: Notice = { kind: 'failure', command: event.line?.slice(0, 256), status: event.status };
    // Not from inside the parser, where a listener would find the screen half written.
    queueMicrotask(() => this.notify(notice));
  }

  private handleExit(exit: Exit): void {
    if (this.isEnded) return;
    this.activity.stop();
    this.feed?.flush();
    this.update({ exit });
    if (!this.isEnded) this.listener.handleEvent({ type: 'exited', id: this.id, exit });
  }

  private notify(notice: Notice): void {
    if (!this.isEnded) this.listener.handleEvent({ type: 'notice', id: this.id, notice });
  }

  private update(changes: Partial<SessionState>): void {
    this.facts = { ...this.facts, ...changes };
    if (!this.isEnded) this.listener.handleEvent({ type: 'changed', state: this.state });
  }
}

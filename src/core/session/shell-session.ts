import type { Signal } from '../../api';
import type { Declaration, StartOptions, StartOutcome, StopOptions } from '../project/declaration';
import { isInterrupt } from '../pty/input';
import type { Exit, Pty } from '../pty/pty';
import type { RunInfo } from '../run/info';
import type { Run } from '../run/run';
import { isUnderWay, isUp } from '../run/state';
import type { Stopper } from '../run/stopper';
import type { CommandEvent } from '../screen/commands';
import type { CommandResult } from '../shell/activity';
import { LineRunner } from '../shell/line-runner';
import { Monitor } from '../shell/monitor';
import type { OpenRequest } from './backend';
import { type Facts, Session, type SessionHome } from './session';

const CTRL_D = 0x04;
const CTRL_Z = 0x1a;
const BARE_EXIT = /^\s*(?:exit|logout)\s*$/;
/** A terminal sends these by itself when it gains or loses the focus. */
const FOCUS_REPORT = /^\x1b\[[IO]$/;

/** One interactive shell on a PTY. Its runs are the lines that are entered at its prompt. */
export class ShellSession extends Session {
  readonly pty: Pty;
  readonly monitor: Monitor;
  private readonly runner: LineRunner;
  /** The entry that the session stands for. If that has a command, it does so only while `run` lasts. */
  private tie: { declaration: Declaration; run?: Run } | undefined;
  /** A line was entered at the prompt, and the shell wants more of it, as in a here-document. */
  private awaitsMore = false;
  private isPrompting = false;
  /** The last key was Ctrl-D at the prompt. */
  private hasEndOfInput = false;

  constructor(request: OpenRequest, home: SessionHome) {
    super(request, home);
    const { spec } = this;
    this.pty = this.spawn(spec.launch, (exit) => this.handleExit(exit));
    this.monitor = new Monitor(spec, this.pty, {
      handleResult: (result) => this.handleResult(result),
      handleChange: () => {
        this.runner.handleActivity();
        this.update({});
      },
    });
    this.runner = new LineRunner(this, {
      handleChange: () => this.update({}),
      handleNotice: (notice, kill) => this.notify(notice, kill),
    });
    this.stopGraceMs = spec.stopGraceMs;
    this.tie = spec.declaration && { declaration: spec.declaration };
  }

  get declaration(): Declaration | undefined {
    const { declaration, run } = this.tie ?? {};
    return !run || (run === this.run && isUnderWay(this.runner.tracker.machine)) ? declaration : undefined;
  }

  get info(): RunInfo | undefined {
    return this.runner.info;
  }

  get isAnyLeft(): boolean {
    return this.runner.tracker.isAnyLeft;
  }

  get needs(): string[] {
    return this.runner.tracker.order?.needs ?? [];
  }

  get stopGraceMs(): number {
    return this.runner.tracker.graceMs;
  }

  set stopGraceMs(graceMs: number) {
    this.runner.tracker.graceMs = graceMs;
  }

  get hasShell(): boolean {
    return !this.own.exit && this.life !== 'hungUp';
  }

  protected get run(): Run | undefined {
    return this.runner.tracker.run;
  }

  protected get stopper(): Stopper | undefined {
    return this.runner.tracker.stopper;
  }

  protected get facts(): Facts {
    const { state, lastLine } = this.monitor.activity;
    const { offeredLine, hasHadInput } = this.runner;
    const isLive = !this.own.exit;
    // A script may have left a server behind that is no job of the shell's.
    const hasWork = isLive && (this.awaitsMore || (state.isAtPrompt && this.runner.tracker.hasOrphans));
    return {
      restartLine: isLive ? lastLine?.line : undefined,
      restartDirectory: isLive ? lastLine?.directory : undefined,
      offeredLine,
      isUntouched: !hasHadInput && !this.spec.isCustom && !this.spec.command,
      ...state,
      status: hasWork ? 'busy' : state.status,
    };
  }

  declare(declaration: Declaration): void {
    if (declaration.command && !isUp(this.info?.state)) return;
    this.tie = { declaration, run: declaration.command ? this.run : undefined };
    if (declaration.command) this.runner.tracker.order = this.home.project.orderOf(declaration);
    this.update({});
  }

  start(options: StartOptions): StartOutcome {
    return this.runner.start(options);
  }

  stop({ graceMs, inOrder }: StopOptions): boolean {
    const turn = inOrder ? this.home.project.turnToStop(this.declaration?.name ?? '') : undefined;
    return this.runner.stop({ graceMs, turn });
  }

  /** Keys that are not the user's. */
  press(keys: string): void {
    if (this.hasShell) this.send(Buffer.from(keys));
  }

  async writeAtFirstPrompt(data: Buffer): Promise<void> {
    this.runner.handleKeys(0);
    if (await this.runner.typist.untilFirstPrompt()) this.write(data);
  }

  async signal(signal: Signal): Promise<void> {
    this.monitor.handleInterrupt(signal === 'SIGTSTP');
    await this.pty.signal(signal);
  }

  async refresh(): Promise<void> {
    if (this.isAnyLeft) await this.runner.tracker.observe();
    await this.monitor.refresh(true);
  }

  protected async beginLastStop(options: StopOptions): Promise<boolean> {
    this.runner.beginEnding();
    return (await this.runner.tracker.spareForEnd()) && this.stop(options);
  }

  protected dispose(): void {
    this.runner.beginEnding();
    this.monitor.stop();
    this.runner.tracker.dispose();
  }

  protected handleInput(data: Buffer): void {
    this.send(data);
    const hasEnter = data.includes('\r') || data.includes('\n');
    const isOneLine = data.indexOf('\r') === data.length - 1 && !data.includes('\n');
    this.awaitsMore ||= hasEnter && this.isPrompting;
    if (data.length <= 3 && FOCUS_REPORT.test(data.toString())) return;
    this.hasEndOfInput = data.at(-1) === CTRL_D && (this.isPrompting || this.monitor.activity.state.isAtPrompt);
    this.runner.handleKeys(hasEnter ? (isOneLine ? 1 : 'several') : 0);
  }

  protected handleOutput(output: string): void {
    this.monitor.handleOutput();
    this.runner.tracker.handleOutput(output);
  }

  protected handleMark(event: CommandEvent): void {
    const { kind } = event;
    const awaitedMore = this.awaitsMore;
    if (kind === 'prompt' || kind === 'start' || kind === 'continuation') {
      [this.isPrompting, this.awaitsMore] = [kind !== 'start', kind === 'continuation'];
    }
    if (kind !== 'start' && awaitedMore !== this.awaitsMore) queueMicrotask(() => this.update({}));
    this.monitor.handleMark(event);
    this.runner.handleMark(event);
  }

  protected handleTitle(title: string): void {
    this.monitor.handleTitle(title);
  }

  private send(data: Buffer): void {
    if (isInterrupt(data)) this.monitor.handleInterrupt(data[0] === CTRL_Z);
    if (data.includes('\r') || data.includes('\n')) this.monitor.handleEnter();
    this.pty.write(data);
  }

  /** Raises no event: the monitor's does, once the rest of the state agrees with the result. */
  private handleResult(result: CommandResult): void {
    const { wasInterrupted, line, status, durationMs } = result;
    this.runner.tracker.handleResult(result);
    this.own = { ...this.own, hasUnseenResult: !wasInterrupted };
    if (!wasInterrupted && !status && !this.feed) this.notify({ kind: 'result', line, durationMs });
  }

  private handleExit(exit: Exit): void {
    if (this.life === 'hungUp') return;
    const { exitCode } = exit;
    const { lastLine, isExitExpected } = this.monitor.activity;
    const wasLeft = !exit.signal && (this.hasEndOfInput || BARE_EXIT.test(lastLine?.line ?? ''));
    const isExpected = isExitExpected || wasLeft;
    const isNews = exitCode !== 0 && !isExpected;
    this.runner.handleExit(exitCode, isExpected);
    if (isNews && !this.feed) this.notify({ kind: 'exit', exitCode });
    this.monitor.stop();
    this.feed?.flush();
    this.update({ exit, wasLeft, hasUnseenResult: isNews });
    if (this.life === 'open') this.home.handleEvent({ type: 'exited', id: this.id, exit });
  }
}

import { isDeepStrictEqual } from 'node:util';
import { describeError, type ErrorData, TerminalError } from '../base/errors';
import { asTypedLine } from '../launch/quoting';
import type { CommandEvent } from '../screen/commands';
import { CTRL_C } from '../screen/sequences';
import type { EnteredLine } from '../shell/activity';
import { isSameDirectory } from '../shell/monitor';
import type { Declaration } from '../project/declaration';
import { stopBeforeHangUp } from './ending';
import type { RunInfo, RunNotice, Wait } from './info';
import { Launcher, notRun, replaced } from './launcher';
import { listenerOn } from './ports';
import { causeOnScreen, infoOf } from './report';
import { DEFAULT_GRACE_MS, type Request, type StartOptions, type StartOutcome, type StopOptions } from './requests';
import { Retries } from '../project/retries';
import { isUnderWay, isUp, type Machine, stateOf } from './state';
import { Tracker } from '../shell/tracker';
import { type ShellSession, Typist } from '../shell/typist';

/** After waiting for this long, the user is told once. */
const LONG_WAIT_MS = 60_000;

export interface RunnerListener {
  /** `info` or `offeredLine` has changed, or what a waiting command waits for may have. */
  handleChange(): void;
  handleNotice(notice: RunNotice): void;
}

/** Starts, stops and retries the commands of one session. The supervisor says when the others let it. */
export class Runner {
  declaration: Declaration | undefined;
  info: RunInfo | undefined;
  offeredLine: string | undefined;
  readonly typist: Typist;
  readonly tracker: Tracker;
  request: Request | undefined;
  private readonly launcher: Launcher;
  private readonly retries = new Retries();
  private wait: Wait | undefined;
  private error: ErrorData | undefined;
  private graceMs = DEFAULT_GRACE_MS;
  private isLaunching = false;
  private isPublishing = false;
  private isEnding = false;

  constructor(
    private readonly session: ShellSession,
    private readonly listener: RunnerListener,
  ) {
    const { spec } = session;
    const { command, declaration } = spec;
    this.declaration = declaration;
    this.typist = new Typist(session);
    this.launcher = new Launcher(session, this.typist, spec);
    this.tracker = new Tracker(session, this.typist, {
      handleChange: (before) => this.handleMachine(before),
      handleNotRun: () => {
        // The shell may have left the line at its prompt.
        this.typist.typedText.assumePresent();
        this.refuse(notRun());
      },
      handleSurvivors: ({ startedAt, namedMembers }) =>
        listener.handleNotice({ kind: 'survivors', startedAt, survivors: namedMembers }),
    });
    const hasVariables = Boolean(declaration?.envFile?.length) || Object.keys(declaration?.env ?? {}).length > 0;
    if (!command && !hasVariables) return;
    const action = command?.submit ? 'run' : 'offer';
    const directory = action === 'run' ? declaration?.directory : undefined;
    this.ask({ action, line: command?.line, directory, declaration, discardsText: false });
    this.info = infoOf(this.tracker, this.wait, this.error);
  }

  /** What Restart would run, and where. */
  get command(): EnteredLine | undefined {
    const { command, directory = '' } = this.declaration ?? {};
    return command ? { line: command, directory } : this.session.monitor.activity.lastLine;
  }

  /** Whether the result of the run that has just failed is no news, because an earlier try has failed already. */
  get isRetrying(): boolean {
    return this.retries.failures > 0;
  }

  /** Ties the session to a declaration, or to a newer version of it. It runs nothing. */
  declare(declaration: Declaration): void {
    const { tracker } = this;
    const isOtherWork =
      !this.declaration?.command && declaration.command && !this.isDeclared(tracker.lineText, declaration);
    this.declaration = declaration;
    if (isOtherWork && tracker.run && !this.request) tracker.forget({ type: 'forget' });
    this.listener.handleChange();
  }

  start(options: StartOptions): StartOutcome {
    const { tracker, session } = this;
    const { declaration, restarts, afterStops, skipsWait } = options;
    this.graceMs = options.graceMs;
    const isRunning = isUp(stateOf(tracker.machine)) && !tracker.isSuspended;
    if (declaration && (restarts || !isRunning)) this.declare(declaration);
    if (isRunning && !restarts) return 'running';
    const { command } = this;
    if (!command) return 'noCommand';
    const replacement = session.monitor.activity.processes?.replacement;
    if (replacement) throw replaced(replacement.program);

    this.retries.reset();
    const declared = this.declaration?.command ? this.declaration : undefined;
    // A second Restart joins the first, whose own `cd` may by now be the shell's last line.
    const what = !declared && this.request?.action === 'run' ? this.request : command;
    const { line, directory } = what;
    // Restart All was not aimed at this session, so a line that the user is typing there is other work.
    const discardsText = !afterStops || this.offeredLine !== undefined;
    this.ask({ action: 'run', line, directory, declaration: declared, discardsText, afterStops, skipsWait });
    return 'accepted';
  }

  /** Returns whether there was anything to stop. */
  stop({ graceMs, inOrder, kills }: StopOptions): boolean {
    const { tracker } = this;
    if (kills !== undefined) {
      // The offer may have waited for hours, and is only about the run for which it was made.
      if (kills === tracker.run?.startedAt) void tracker.stopper?.killWithin(0);
      return true;
    }
    this.graceMs = graceMs;
    const wasWanted = tracker.machine.isWanted;
    if (wasWanted) this.request = undefined;
    this.retries.reset();
    tracker.dispatch({ type: 'cancel' });
    const wasStopping = tracker.machine.phase === 'stopping';
    const stopper = tracker.stop(graceMs);
    if (!stopper) return wasWanted;
    if (wasStopping && !inOrder && !tracker.isStopHeld) stopper.hurry();
    tracker.isStopHeld = Boolean(inOrder) && !stopper.hasBegun;
    return true;
  }

  /** Gives up a start that was asked for, and leaves the state as it was. */
  withdraw(): void {
    this.request = undefined;
    this.tracker.dispatch({ type: 'withdraw' });
  }

  /** For End Session: stops the run within part of `graceMs`. */
  stopForEnd(graceMs: number): Promise<void> {
    this.isEnding = true;
    this.withdraw();
    return stopBeforeHangUp(this.session, this.tracker, graceMs);
  }

  /** `hold` is what the other sessions make this one wait for. */
  proceed(hold: Wait | undefined): void {
    const { request } = this;
    if (!request) return;
    const replacement = this.session.monitor.activity.processes?.replacement;
    if (replacement && request.action === 'offer') return this.withdraw();
    if (replacement && !this.tracker.isAnyLeft) return this.refuse(replaced(replacement.program));
    this.wait = (request.skipsWait ? undefined : hold) ?? (this.isLaunching ? undefined : this.obstacleTo(request));
    this.tellOfLongWait(request);
    this.publishSoon();
    if (!this.wait && !this.isLaunching && !this.tracker.isAnyLeft) void this.launch(request);
  }

  handleMark(event: CommandEvent): void {
    this.typist.handleMark(event);
    if (event.kind === 'start') this.offeredLine = undefined;
    if (event.kind === 'start' && this.request?.action === 'offer') this.request.line = undefined;
    this.tracker.handleMark(event, (line) => this.runOf(line));
  }

  /** The activity has changed. A shell without marks shows the start of a command in no other way. */
  handleActivity(): void {
    const { state, isMarked, hasEnteredLine } = this.session.monitor.activity;
    if (isMarked || !hasEnteredLine || !state.command || isUnderWay(this.tracker.machine)) return;
    if (!this.declaration?.command && this.runOf(state.command))
      this.tracker.begin(state.command, undefined, 'processes');
  }

  handleKeys(keys: string): void {
    const { typedText } = this.typist;
    const hadText = typedText.isPresent;
    // At an empty prompt, Ctrl-C can only be meant for the retry that is about to come.
    if (keys === CTRL_C && !hadText && this.request?.notBefore && this.typist.isAtPrompt)
      this.stop({ graceMs: this.graceMs });
    typedText.handleKeys(keys);
    if (/[\r\n]/.test(keys)) this.tracker.handleEnter();
    if (this.request?.declaration && typedText.isPresent) this.request.discardsText = false;
    if (!typedText.isPresent) this.offeredLine = undefined;
    if (hadText !== typedText.isPresent) this.listener.handleChange();
  }

  handleExit(status: number, wasInterrupted: boolean): void {
    this.isEnding = true;
    this.request = undefined;
    this.tracker.handleExit(status, wasInterrupted);
    this.info = infoOf(this.tracker, this.wait, this.error);
  }

  dispose(): void {
    this.request = undefined;
    this.tracker.dispose();
  }

  /** Makes `request` the one to be typed next. One that runs a line first stops what is left of the last run. */
  private ask(request: Request): void {
    [this.request, this.error, this.wait] = [request, undefined, undefined];
    void this.typist.untilFirstPrompt().then(() => this.listener.handleChange());
    if (request.action !== 'run') return;
    this.tracker.dispatch({ type: 'want' });
    this.tracker.stop(this.graceMs);
  }

  /** Whether a line that the user entered becomes the session's run. */
  private runOf(line: string): { declaration?: Declaration } | undefined {
    const { declaration } = this;
    if (this.isLaunching && /^(?:cd|Set-Location) /.test(line)) return undefined;
    if (declaration?.command) {
      const isThere = isSameDirectory(this.session.monitor.activity.lineDirectory, declaration.directory);
      return isThere && this.isDeclared(line, declaration) ? { declaration } : undefined;
    }
    return {};
  }

  private isDeclared(line: string, { command = '' }: Declaration): boolean {
    return [command, asTypedLine(this.session.spec.launch.shell, command, true)].some(
      (form) => form.trim() === line.trim(),
    );
  }

  /** What the request waits for in this session. A run that is still stopping shows as that state, and not as a wait. */
  private obstacleTo({ notBefore = 0, discardsText, skipsWait }: Request): Wait | undefined {
    const { typist, tracker } = this;
    if (tracker.isAnyLeft) return undefined;
    if (Date.now() < notBefore) return { reason: 'retry', until: notBefore };
    if (!typist.hasShownPrompt && !skipsWait) return { reason: 'shell' };
    const { program } = this.session.monitor.activity.state;
    if (!typist.isAtPrompt) return program ? { reason: 'program', program } : { reason: 'shell' };
    return typist.typedText.isPresent && !discardsText ? { reason: 'typedText' } : undefined;
  }

  private tellOfLongWait(request: Request): void {
    const { wait } = this;
    if (!wait || request.action !== 'run' || request.hasToldOfWait) return;
    request.waitingSince ??= performance.now();
    if (performance.now() - request.waitingSince < LONG_WAIT_MS) return;
    request.hasToldOfWait = true;
    this.listener.handleNotice({ kind: 'longWait', wait });
  }

  /** Each step takes time, in which the user may type or stop it. Then nothing more is pressed, and it is tried anew. */
  private async launch(request: Request): Promise<void> {
    const { typist, tracker, session } = this;
    const isWanted = (): boolean => this.request === request && !this.wait && session.hasShell;
    const mayType = (): boolean => isWanted() && typist.isAtPrompt && !typist.typedText.isPresent;
    this.isLaunching = true;
    try {
      if (!(await typist.isSettledAtPrompt())) return;
      await typist.discardLine(
        () => isWanted() && typist.isAtPrompt && (request.discardsText || !typist.typedText.isPresent),
      );
      const directory = request.directory ?? session.monitor.activity.knownDirectory;
      if (mayType()) await this.launcher.prepare(directory, request.declaration, mayType);
      const port = request.action === 'run' ? request.declaration?.ready?.port : undefined;
      const holder = port ? await listenerOn(port).catch(() => undefined) : undefined;
      await tracker.notePrompt();
      await session.monitor.refresh();
      if (!mayType()) return;
      this.request = undefined;
      if (request.action === 'offer') return this.offer(request.line);
      const declaration = request.declaration?.command ? request.declaration : undefined;
      const line =
        request.directory && !declaration
          ? request.line
          : asTypedLine(session.spec.launch.shell, request.line ?? '', Boolean(declaration));
      tracker.begin(line ?? '', declaration, 'typing').wasPortFree = !holder;
      typist.type({ line: line ?? '', submit: true });
      if (port && holder) this.listener.handleNotice({ kind: 'portTaken', port, holder });
    } catch (error) {
      if (this.request === request) this.refuse(error);
    } finally {
      this.isLaunching = false;
      this.listener.handleChange();
    }
  }

  private offer(line: string | undefined): void {
    if (line && this.typist.type({ line, submit: false })) this.offeredLine = line;
  }

  private refuse(cause: unknown): void {
    const { code, template, args } =
      cause instanceof TerminalError
        ? cause
        : new TerminalError('NO_SHELL', 'The command could not be started: {0}', describeError(cause));
    this.request = undefined;
    this.error = { code, template, args };
    this.tracker.forget({ type: 'refuse' });
    this.listener.handleNotice({ kind: 'cannotStart', error: this.error });
  }

  private handleMachine(before: Machine): void {
    const { machine, run } = this.tracker;
    if (before.isWanted && !machine.isWanted && this.request) {
      // The user has entered a line. That takes the place of a start or a restart, but not of the API's first command.
      if (this.request.directory) this.request = undefined;
      else this.tracker.dispatch({ type: 'want' });
    }
    if (isUnderWay(machine)) this.error = undefined;
    if (run?.problem && stateOf(machine) === 'broken' && stateOf(before) !== 'broken') {
      this.listener.handleNotice({ kind: 'broken', problem: run.problem });
    }
    if (before.phase === 'live' && machine.phase !== 'live' && run && !this.isEnding) {
      if (machine.phase === 'failed') this.handleFailure(run.startedAt, run.declaration, stateOf(before) === 'broken');
      else if (!machine.isWanted) this.retries.reset();
    }
    this.publishSoon();
  }

  private handleFailure(startedAt: number, declaration: Declaration | undefined, wasBroken: boolean): void {
    const { status, lineText } = this.tracker;
    const cause = causeOnScreen(this.session.screen, lineText);
    const retry = declaration?.restartOnFailure ? this.retries.afterFailure(Date.now() - startedAt) : undefined;
    if (this.retries.failures <= 1 && !wasBroken) this.listener.handleNotice({ kind: 'failed', status, cause });
    if (retry === 'giveUp') {
      this.listener.handleNotice({ kind: 'gaveUp', failures: this.retries.failures, cause });
      this.retries.reset();
    } else if (retry && declaration) {
      const { command: line, directory } = declaration;
      const notBefore = Date.now() + retry.delayMs;
      this.ask({ action: 'run', line, directory, declaration, discardsText: false, notBefore });
      this.wait = { reason: 'retry', until: notBefore };
    }
  }

  /** Not at once: marks arrive inside the parser, where a listener would find the screen half written. */
  private publishSoon(): void {
    if (this.isPublishing) return;
    this.isPublishing = true;
    queueMicrotask(() => {
      this.isPublishing = false;
      const info = infoOf(this.tracker, this.wait, this.error);
      if (isDeepStrictEqual(info, this.info)) return;
      this.info = info;
      this.listener.handleChange();
    });
  }
}

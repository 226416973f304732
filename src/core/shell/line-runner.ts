import { isDeepStrictEqual } from 'node:util';
import { dataOf, type ErrorData, TerminalError } from '../base/errors';
import { isDirectory, isSameDirectory } from '../base/paths';
import { asTypedLine } from '../launch/quoting';
import type { RunInfo, Wait } from '../run/info';
import type { RunHost } from '../run/run';
import { isUnderWay, isUp, type Machine, stateOf } from '../run/state';
import type { Stop } from '../run/stopper';
import type { CommandEvent } from '../screen/commands';
import type { FirstCommand } from './spec';
import { Tracker } from './tracker';
import { type Shell, Typist } from './typist';

export interface LineRunnerListener extends Pick<RunHost, 'handleNotice'> {
  /** `info` or `offeredLine` has changed. */
  handleChange(): void;
}

/** A line that is to be typed once the shell is at its prompt. */
interface Request extends FirstCommand {
  /** Where a restarted line ran before. A first command runs wherever the start-up files have left the shell. */
  directory?: string;
  wait?: Wait;
  isEntering?: boolean;
}

/** Runs, restarts and stops the lines of a shell session. */
export class LineRunner {
  info: RunInfo | undefined;
  /** A line that was left at the prompt for the user to confirm, until they press a key. */
  offeredLine: string | undefined;
  /** Until then the prompt is known to be empty. */
  hasHadInput = false;
  readonly typist: Typist;
  readonly tracker: Tracker;
  private request: Request | undefined;
  private error: ErrorData | undefined;
  private isPublishing = false;
  private isEnding = false;

  constructor(
    private readonly shell: Shell,
    private readonly listener: LineRunnerListener,
  ) {
    this.typist = new Typist(shell);
    this.tracker = new Tracker(shell, this.typist, {
      handleChange: (before) => this.handleMachine(before),
      handleNotice: (...notice) => this.isEnding || listener.handleNotice(...notice),
      handleNotRun: () => this.refuse(notRun()),
    });
    if (shell.spec.command) this.ask({ ...shell.spec.command });
    this.info = this.describe();
  }

  /** Asks for the last line that the shell vouched for to run again. */
  start({ restarts, graceMs }: { restarts?: boolean; graceMs: number }): 'accepted' | 'running' | 'noCommand' {
    const { tracker, request } = this;
    if (!restarts && isUp(stateOf(tracker.machine)) && !tracker.isSuspended) return 'running';
    // A second Restart joins the first, whose own `cd` may by now be the shell's last line.
    if (request?.submit) return 'accepted';
    const { lastLine } = this.shell.monitor.activity;
    if (!lastLine) return 'noCommand';
    this.ask({ ...lastLine, submit: true });
    tracker.stop({ graceMs });
    return 'accepted';
  }

  /** Returns whether there was anything to stop. */
  stop(stop: Stop): boolean {
    const { tracker } = this;
    const wasWanted = tracker.machine.isWanted;
    if (wasWanted) this.request = undefined;
    tracker.dispatch({ type: 'cancel' });
    if (!stop.turn) tracker.stopper?.hurry(wasWanted);
    if (tracker.stop(stop)) return true;
    tracker.run?.offerToEndListeners().catch(() => undefined);
    return wasWanted || Boolean(this.info?.hasLeftovers);
  }

  /** Nothing is typed or announced after this. */
  beginEnding(): void {
    this.isEnding = true;
    this.request = undefined;
    this.tracker.dispatch({ type: 'withdraw' });
  }

  handleMark(event: CommandEvent): void {
    this.typist.handleMark(event);
    this.tracker.handleMark(event, this.request?.isEntering === true);
  }

  /** The activity has changed. A shell without marks shows the start of a command in no other way. */
  handleActivity(): void {
    const { state, isMarked, hasEnteredLine } = this.shell.monitor.activity;
    if (isMarked || !hasEnteredLine || !state.command || isUnderWay(this.tracker.machine)) return;
    if (!this.request?.isEntering) this.tracker.begin(state.command, 'processes');
  }

  /** The user's input, which enters this many lines. */
  handleKeys(lines: 0 | 1 | 'several'): void {
    const isNews = !this.hasHadInput || this.offeredLine !== undefined;
    [this.hasHadInput, this.offeredLine] = [true, undefined];
    if (this.request?.submit === false) this.request = undefined;
    if (lines) this.tracker.handleEnter(lines === 1);
    if (isNews) this.listener.handleChange();
  }

  handleExit(status: number, wasInterrupted: boolean): void {
    this.beginEnding();
    this.tracker.handleExit(status, wasInterrupted);
    this.info = this.describe();
  }

  private ask(request: Request): void {
    [this.request, this.error] = [request, undefined];
    if (request.submit) this.tracker.dispatch({ type: 'want' });
    this.type(request).catch((error) => this.request === request && this.refuse(error));
  }

  /** Each step takes time, in which the user may enter a line or press Stop. Nothing more is pressed after that. */
  private async type(request: Request): Promise<void> {
    const { typist, tracker, shell } = this;
    const { monitor } = shell;
    const { directory } = request;
    const mayPress = (): boolean => this.request === request && typist.isAtPrompt && !tracker.isAnyLeft;
    const untilFree = async (): Promise<boolean> => {
      await typist.waitUntil(() => this.request !== request || !this.noteWait(request), Infinity);
      return this.request === request && shell.hasShell;
    };
    void typist.untilFirstPrompt();
    do {
      if (!(await untilFree())) return;
      if (this.hasHadInput || directory) await typist.clearLine(mayPress);
      await monitor.refresh(true);
    } while (!mayPress());
    if (directory && !isSameDirectory(monitor.activity.knownDirectory, directory)) {
      request.isEntering = true;
      if (!isDirectory(directory) || !(await typist.enter(directory))) throw cannotEnter(directory);
    }
    await tracker.notePrompt();
    if (this.request !== request) return;
    this.request = undefined;
    this.hasHadInput = true;
    const line = directory || !request.submit ? request.line : asTypedLine(shell.spec.launch.shell, request.line);
    if (request.submit) tracker.begin(line, 'typing');
    if (typist.type({ line, submit: request.submit }) && !request.submit) this.offeredLine = line;
    this.listener.handleChange();
  }

  /** Notes what keeps the line from being typed, and returns whether anything does. */
  private noteWait(request: Request): boolean {
    const { typist, tracker } = this;
    const { state, processes } = this.shell.monitor.activity;
    if (processes?.replacement && !tracker.isAnyLeft) throw replaced(processes.replacement.program);
    const isFree = typist.hasShownPrompt && typist.isAtPrompt && !tracker.isAnyLeft;
    request.wait = typist.hasShownPrompt && state.program ? { reason: 'program', program: state.program } : undefined;
    this.publishSoon();
    return !isFree;
  }

  private refuse(cause: unknown): void {
    const wasOffer = this.request?.submit === false;
    this.request = undefined;
    if (wasOffer) return;
    this.error = dataOf(cause);
    this.tracker.forget({ type: 'refuse' });
    this.listener.handleNotice({ kind: 'cannotStart', error: this.error });
  }

  private handleMachine(before: Machine): void {
    const { machine, run } = this.tracker;
    if (before.isWanted && !machine.isWanted && this.request) {
      // The user has entered a line. That takes the place of a restart, but not of the API's first command.
      if (this.request.directory) this.request = undefined;
      else this.tracker.dispatch({ type: 'want' });
    }
    if (isUnderWay(machine)) this.error = undefined;
    const hasFailed = before.phase === 'live' && machine.phase === 'failed' && stateOf(before) !== 'broken';
    if (hasFailed && run && !this.isEnding) {
      this.listener.handleNotice({ kind: 'failed', status: this.tracker.info?.status, cause: run.watch.causeOfExit() });
    }
    this.publishSoon();
  }

  private describe(): RunInfo | undefined {
    const state = stateOf(this.tracker.machine);
    if (state === 'waiting')
      return { state, ports: [], addresses: [], wait: this.request?.wait ?? { reason: 'shell' } };
    return state && (this.tracker.info ?? { state, ports: [], addresses: [], error: this.error });
  }

  /** Not at once: marks arrive inside the parser, where a listener would find the screen half written. */
  private publishSoon(): void {
    if (this.isPublishing) return;
    this.isPublishing = true;
    queueMicrotask(() => {
      this.isPublishing = false;
      const info = this.describe();
      if (isDeepStrictEqual(info, this.info)) return;
      this.info = info;
      this.listener.handleChange();
    });
  }
}

function cannotEnter(directory: string): TerminalError {
  return new TerminalError(
    'NO_FOLDER',
    'The command ran in {0}, which the shell can no longer enter, so it was not run again. Restore that directory.',
    directory,
  );
}

function replaced(program: string): TerminalError {
  return new TerminalError(
    'NO_SHELL',
    'The command cannot be run, because {0} has taken the place of the shell through "exec". Remove that "exec" from the command or the start-up file, then end the session and start it again.',
    program,
  );
}

function notRun(): TerminalError {
  return new TerminalError(
    'BAD_ARGUMENT',
    'The shell did not run the command, perhaps because of an unclosed quote or another mistake in it. Its tab shows why.',
  );
}

import { isDeepStrictEqual } from 'node:util';
import type { Signal } from '../../api';
import { CTRL_C } from '../base/keys';
import { printable, type Translate, translator } from '../base/text';
import { CommandLoop } from '../project/command-loop';
import type { CommandRun } from '../project/command-run';
import type { Declaration, StartOptions, StartOutcome, StopOptions } from '../project/declaration';
import { isInterrupt } from '../pty/input';
import type { Pty } from '../pty/pty';
import type { RunInfo } from '../run/info';
import type { Run } from '../run/run';
import { isActive, isUnderWay } from '../run/state';
import type { Stopper } from '../run/stopper';
import { describeState } from '../run/words';
import type { CommandEvent } from '../screen/commands';
import { type CommandResult, MAX_LINE_LENGTH } from '../shell/activity';
import { Titles } from '../shell/titles';
import type { OpenRequest } from './backend';
import { endOfRun, ERASE_ROW, headingOf, noteLine } from './run-lines';
import { type Facts, Session, type SessionHome } from './session';

const CTRL_Z = 0x1a;
/** The Up key in either mode of the cursor keys, perhaps with Enter after it. */
const UP = /^(?:\x1b[[O]A)+(\r)?$/;

/** Runs an entry's command, each time in a new shell on a new PTY. Its id, screen and tab stay from run to run. */
export class CommandSession extends Session {
  private readonly loop: CommandLoop;
  private readonly t: Translate;
  private titles = new Titles();
  private lastCommand: CommandResult | undefined;
  /** The run whose output has been ended on the screen. */
  private endedRun: CommandRun | undefined;
  /** What the last line between runs says. */
  private lastNote = '';
  /** The user has pressed Up between runs, so Enter runs the command again. */
  private isRecalled = false;
  private published: unknown;
  private immediate: NodeJS.Immediate | undefined;

  constructor(request: OpenRequest, declaration: Declaration, home: SessionHome) {
    super(request, home);
    const { launch, lateChanges, stopGraceMs, translations } = this.spec;
    this.t = translator(translations);
    this.loop = new CommandLoop({ declaration, shell: { launch, lateChanges } }, stopGraceMs, this, home.project, {
      spawn: (given, handleExit) => this.spawn(given, handleExit),
      print: (text) => this.intake.push(text),
      handleBegin: (begun, changedFile) => this.handleBegin(begun, changedFile),
      handleNotice: (notice, kill) => this.notify(notice, kill),
      // Not at once: the run may be inside the parser, or about to go from `failed` to `waiting` for a retry.
      handleChange: () => void (this.immediate ??= setImmediate(() => this.publish())),
    });
    this.loop.start({ ...this.spec.how, graceMs: stopGraceMs });
  }

  get pty(): Pty | undefined {
    const { run } = this.loop;
    return run?.isClosed === false ? run.pty : undefined;
  }

  get declaration(): Declaration {
    return this.loop.declaration;
  }

  get info(): RunInfo {
    return this.loop.info;
  }

  get isAnyLeft(): boolean {
    return this.loop.run?.isAnyLeft ?? false;
  }

  get needs(): string[] {
    return this.loop.run?.setup.order?.needs ?? [];
  }

  get stopGraceMs(): number {
    return this.loop.graceMs;
  }

  set stopGraceMs(graceMs: number) {
    this.loop.graceMs = graceMs;
    if (this.loop.run) this.loop.run.setup.graceMs = graceMs;
  }

  protected get run(): Run | undefined {
    return this.loop.run?.run;
  }

  protected get stopper(): Stopper | undefined {
    return this.loop.run?.stopper;
  }

  protected get facts(): Facts {
    const { command = '', directory } = this.declaration;
    const { state, hasLeftovers, startedAt } = this.info;
    const isRunning = isActive(state) && state !== 'waiting';
    return {
      isCommand: true,
      status: isActive(state) || hasLeftovers ? 'busy' : 'idle',
      isAtPrompt: false,
      title: this.titles.choose(undefined),
      command: isRunning ? command.slice(0, MAX_LINE_LENGTH) : undefined,
      commandStartedAt: isRunning ? startedAt : undefined,
      jobs: [],
      lastCommand: this.lastCommand,
      currentDirectory: directory,
      restartLine: command,
      restartDirectory: directory,
    };
  }

  start(options: StartOptions): StartOutcome {
    const outcome = this.loop.start(options);
    this.publish();
    return outcome;
  }

  restartInOrder(): void {
    this.loop.restartInOrder();
  }

  stop(options: StopOptions): boolean {
    const hadWork = this.loop.stop(options);
    this.publish();
    return hadWork;
  }

  async signal(signal: Signal): Promise<void> {
    const { run } = this.loop;
    if (!run || !this.pty) return;
    if (signal !== 'SIGTSTP') run.handleInterrupt();
    await run.pty.signal(signal);
  }

  async refresh(): Promise<void> {
    if (this.isAnyLeft) await this.loop.run?.refresh();
  }

  protected async beginLastStop(options: StopOptions): Promise<boolean> {
    return this.loop.stop(options);
  }

  protected dispose(): void {
    this.loop.dispose();
    this.loop.run?.dispose();
  }

  protected handleInput(data: Buffer, isFromTab: boolean): void {
    const { run } = this.loop;
    const hasReader = run && (isUnderWay(run.machine) || run.info.hasLeftovers) && !run.isClosed;
    if (hasReader) run.write(data, isInterrupt(data) && data[0] !== CTRL_Z);
    else if (isFromTab) this.handleKeysBetweenRuns(data.toString());
  }

  protected handleOutput(output: string): void {
    this.loop.run?.handleOutput(output);
  }

  protected handleMark(event: CommandEvent): void {
    if (event.kind === 'report') this.loop.run?.handleReport(event.fields);
  }

  protected handleTitle(title: string): void {
    this.titles.set(title);
    this.immediate ??= setImmediate(() => this.publish());
  }

  /** As at a prompt, Up shows the command and Enter runs it. No other input runs anything. */
  private handleKeysBetweenRuns(keys: string): void {
    const up = UP.exec(keys);
    const runs = keys === '\r' ? this.isRecalled : up?.[1] !== undefined;
    this.dropRecalled();
    if (runs) {
      this.start({ skipsWait: true, graceMs: this.stopGraceMs });
    } else if (up) {
      this.isRecalled = true;
      // Short enough not to wrap, even in characters that take two columns.
      const command = [...printable(this.declaration.command ?? '')];
      const room = command.every((character) => character < '\x7f') ? this.own.columns - 3 : this.own.columns / 2 - 2;
      this.intake.push(`$ ${command.slice(0, room).join('')}`);
    } else if (keys === CTRL_C && this.info.state === 'waiting') {
      this.stop({ graceMs: this.stopGraceMs });
    }
  }

  private dropRecalled(): void {
    if (this.isRecalled) this.intake.push(ERASE_ROW);
    this.isRecalled = false;
  }

  private async handleBegin({ command = '', directory }: Declaration, changedFile: string | undefined): Promise<void> {
    const { t, intake } = this;
    this.endRunOnScreen();
    this.dropRecalled();
    if (changedFile) intake.push(noteLine(t('{0} changed', changedFile)));
    intake.push(headingOf(command, directory, this.spec.nonce));
    [this.lastNote, this.titles] = ['', new Titles()];
    await new Promise<void>((resolve) => intake.finish(resolve));
  }

  private endRunOnScreen(): void {
    const { run } = this.loop;
    if (!run || run === this.endedRun || isUnderWay(run.machine)) return;
    this.endedRun = run;
    const { status, machine } = run;
    const wasInterrupted = machine.phase === 'stopped';
    const [line, durationMs] = [run.setup.declaration.command?.slice(0, MAX_LINE_LENGTH), Math.round(run.run.ageMs)];
    this.lastCommand = { line, status, durationMs, wasInterrupted };
    this.own = { ...this.own, hasUnseenResult: !wasInterrupted };
    if (machine.phase === 'finished' && !this.feed) this.notify({ kind: 'result', line, durationMs });
    // 130 is how a shell says that Ctrl-C ended a command, and the outline says the same for it.
    this.intake.push(endOfRun(wasInterrupted ? 130 : status, this.screen.cursorColumn > 0));
  }

  /** Says how the run ended, or what the next one waits for. */
  private writeNote(info: RunInfo): void {
    const { t } = this;
    const { state, wait, error, status } = info;
    if (isActive(state) && (state !== 'waiting' || wait?.reason === 'shell')) return;
    const key = JSON.stringify([state, wait, error]);
    if (key === this.lastNote) return;
    this.lastNote = key;
    const words = error ? t(error.template, ...error.args) : describeState(t, { ...info, isReady: undefined });
    const before = wait?.reason === 'retry' ? `${t('failed ({0})', this.lastCommand?.status ?? status ?? '?')} · ` : '';
    this.dropRecalled();
    this.intake.push(noteLine(wait ? before + words : t('{0} · press Up and then Enter to run it again', words)));
  }

  private publish(): void {
    clearImmediate(this.immediate);
    this.immediate = undefined;
    if (this.life === 'hungUp') return;
    const { info } = this;
    this.screen.keepsErased = isActive(info.state) && info.state !== 'waiting';
    this.endRunOnScreen();
    this.writeNote(info);
    const now = [info, this.facts, this.pty?.pid, this.declaration.digest, this.isAnyLeft, this.isStopping];
    if (isDeepStrictEqual(now, this.published)) return;
    this.published = now;
    this.update({});
  }
}

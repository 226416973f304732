import { existsSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { TerminalError } from '../base/errors';
import { shellKindOf } from '../launch/kind';
import { changeDirectoryLine } from '../launch/quoting';
import { sendSignal } from '../pty/signals';
import type { Pty } from '../pty/pty';
import type { Screen } from '../screen/screen';
import { CTRL_C, PASTE_END, PASTE_START } from '../screen/sequences';
import type { Rerun } from './activity';
import { isSameDirectory, type Monitor } from './monitor';
import type { FirstCommand, SessionSpec } from './spec';

/** Ctrl-E and Ctrl-U: go to the end of the line, and delete back to its start. */
const ERASE_LINE = '\x05\x15';
/** How long a job gets to stop before the user is asked about killing it. */
const STOP_TIMEOUT_MS = 5000;
/** A shell that has printed nothing for this long has finished echoing. */
const ECHO_MS = 100;
/** How long a shell gets to answer the first Ctrl-C with a new prompt, and then the second. */
const ANSWER_MS = [1000, 4000];
/** The first and the longest time between looks for a prompt. */
const POLL_MS = { first: 50, longest: 500 };
/** A shell without marks is taken to be at its first prompt after this much silence, if the screen looks like one. */
const PROMPT_SILENCE_MS = 300;
/** If the screen does not, and no marks are to be expected, the line is typed ahead after this much silence. */
const BLIND_SILENCE_MS = 5000;
const PROMPT_ENDING = /[$#%>❯➜»λ]\s*$/;

export type RestartOutcome = 'restarted' | 'didNotStop' | 'noCommand';

/** The parts of a session that typing a command needs. */
export interface RunnerSession {
  readonly spec: SessionSpec;
  readonly screen: Screen;
  readonly pty: Pty;
  readonly monitor: Monitor;
  readonly isLive: boolean;
  write(data: Buffer): void;
}

/** Types commands into a session's own shell, and only at a prompt: its first command, and a restart. */
export class Runner {
  private firstPrompt: Promise<boolean> | undefined;
  private awaitsFirstCommand = false;
  private restarting: Promise<RestartOutcome> | undefined;

  constructor(private readonly session: RunnerSession) {}

  /** Resolves once the shell has shown its first prompt, or with false if the session is over before that. */
  untilFirstPrompt(): Promise<boolean> {
    return (this.firstPrompt ??= this.waitUntil(() => this.hasShownPrompt(), Infinity));
  }

  async runAtFirstPrompt(command: FirstCommand): Promise<void> {
    this.awaitsFirstCommand = command.submit;
    if (await this.untilFirstPrompt()) this.type(command);
    this.awaitsFirstCommand = false;
  }

  /** A second request joins the one under way, so the line never runs twice. */
  restart(kill: boolean): Promise<RestartOutcome> {
    if (this.awaitsFirstCommand) return Promise.resolve('restarted');
    return (this.restarting ??= this.stopAndRerun(kill).finally(() => (this.restarting = undefined)));
  }

  private async stopAndRerun(kill: boolean): Promise<RestartOutcome> {
    const { monitor, pty } = this.session;
    const { activity } = monitor;
    await monitor.look();
    const { rerun, leftJob } = activity;
    if (!rerun) return 'noCommand';

    // Without job control a job shares the shell's group, and signalling that would hit the shell too.
    if (leftJob && leftJob.group !== pty.pid) {
      // A suspended job acts on the interrupt only once it runs again.
      sendSignal({ group: leftJob.group }, kill ? 'SIGKILL' : 'SIGINT');
      sendSignal({ group: leftJob.group }, 'SIGCONT');
    }
    const { isAtPrompt } = activity.state;
    const hasJob = (activity.processes?.foreground?.group ?? pty.pid) !== pty.pid;
    // A job that is already ending may be gone when Ctrl-C arrives, and then the shell gets it while it draws a prompt.
    const mayHitShell = !isAtPrompt && (!hasJob || kill || activity.wasJustInterrupted);
    // With no job in the foreground, the signal would go to the shell itself.
    if (kill && hasJob) await pty.signal('SIGKILL');
    // A key, not a signal, because watchers read it in raw mode.
    if (isAtPrompt) await this.discardLine();
    else this.session.write(Buffer.from(CTRL_C));
    const hasStopped = (): boolean =>
      this.isAtPrompt() && !activity.processes?.otherJobs.some(({ group }) => group === leftJob?.group);
    if (!(await this.waitUntil(hasStopped, STOP_TIMEOUT_MS))) return 'didNotStop';

    if (mayHitShell && this.answersInterrupt) await this.discardLine();
    // fish 3 now and then keeps a half-typed line despite Ctrl-C, and ours would run together with it.
    if (shellKindOf(this.session.spec.launch.shell) === 'fish') this.session.write(Buffer.from(ERASE_LINE));
    await this.returnTo(rerun);
    this.type({ line: rerun.line, submit: true });
    return 'restarted';
  }

  /**
   * Presses Ctrl-C at a prompt. bash and zsh put off one that comes while they draw: bash then joins the next line to
   * the half-typed one, and zsh throws the next line away. So it is pressed again unless a new prompt follows.
   */
  private async discardLine(): Promise<void> {
    const { monitor } = this.session;
    for (const timeoutMs of ANSWER_MS) {
      await this.waitUntil(() => this.silenceMs > ECHO_MS, 10 * ECHO_MS);
      const before = monitor.promptMarks;
      this.session.write(Buffer.from(CTRL_C));
      if (!this.answersInterrupt || (await this.waitUntil(() => monitor.promptMarks > before, timeoutMs))) return;
    }
  }

  /** Whether a marked prompt shows that the shell has acted on Ctrl-C. */
  private get answersInterrupt(): boolean {
    const kind = shellKindOf(this.session.spec.launch.shell);
    return this.session.monitor.activity.isMarked && (kind === 'bash' || kind === 'zsh');
  }

  private async returnTo({ directory }: Rerun): Promise<void> {
    const { monitor, spec } = this.session;
    const isThere = (): boolean => isSameDirectory(monitor.activity.knownDirectory, directory);
    await monitor.look(true);
    if (isThere()) return;
    const gone = new TerminalError(
      'NO_FOLDER',
      'The command ran in {0}, which the shell can no longer enter, so it was not run again. Restore that directory.',
      directory,
    );
    // Typing a `cd` that must fail would make it the command to restart.
    if (!existsSync(directory)) throw gone;
    this.type({ line: changeDirectoryLine(spec.launch.shell, directory), submit: true });
    if (!(await this.waitUntil(() => isThere() && this.isAtPrompt(), STOP_TIMEOUT_MS, true))) throw gone;
  }

  private isAtPrompt(): boolean {
    const { state, isMarked } = this.session.monitor.activity;
    return state.isAtPrompt || (state.status === 'unknown' && !isMarked && this.looksLikePrompt());
  }

  /** The processes do not show that a shell is still in its start-up files, or that one of those is asking something. */
  private hasShownPrompt(): boolean {
    const { monitor, spec } = this.session;
    const { state, isMarked } = monitor.activity;
    if (isMarked) return true;
    if (state.command) return false;
    // With marks to come, a silent start-up file is waited for: it may be asking a question.
    return this.looksLikePrompt() || (!spec.hasIntegration && this.silenceMs > BLIND_SILENCE_MS);
  }

  private looksLikePrompt(): boolean {
    const { screen } = this.session;
    const isReading = screen.takesBracketedPaste || PROMPT_ENDING.test(screen.lastLines(1)[0] ?? '');
    return isReading && this.silenceMs > PROMPT_SILENCE_MS;
  }

  private get silenceMs(): number {
    return performance.now() - this.session.monitor.lastOutputAt;
  }

  /** The condition must hold at two looks in a row: between two jobs of one line, the shell is in front for a moment. */
  private async waitUntil(condition: () => boolean, timeoutMs: number, isThorough = false): Promise<boolean> {
    const started = performance.now();
    let heldBefore = false;
    while (this.session.isLive) {
      await this.session.monitor.look(isThorough);
      const holds = this.session.isLive && condition();
      const waitedMs = performance.now() - started;
      if (holds ? heldBefore : waitedMs > timeoutMs) return holds;
      heldBefore = holds;
      await delay(holds ? POLL_MS.first : Math.min(POLL_MS.first + waitedMs / 10, POLL_MS.longest));
    }
    return false;
  }

  /** As a paste where the shell takes one, so that a tab does not complete and a line feed does not run the line. */
  private type({ line, submit }: FirstCommand): void {
    const isPaste = this.session.screen.takesBracketedPaste;
    if (!isPaste && !submit && line.includes('\n')) return;
    const keys = isPaste ? PASTE_START + line + PASTE_END : line.replaceAll('\n', '\r');
    this.session.write(Buffer.from(submit ? `${keys}\r` : keys));
  }
}

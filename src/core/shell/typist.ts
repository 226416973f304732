import { setTimeout as delay } from 'node:timers/promises';
import { CTRL_C, PASTE_END, PASTE_START } from '../base/keys';
import { isSameDirectory } from '../base/paths';
import { shellKindOf } from '../launch/kind';
import { changeDirectoryLine } from '../launch/quoting';
import type { Pty } from '../pty/pty';
import type { CommandEvent } from '../screen/commands';
import type { Screen } from '../screen/screen';
import type { Monitor } from './monitor';
import type { FirstCommand, ShellSpec } from './spec';

/** Ctrl-E and Ctrl-U: go to the end of the line, and delete back to its start. */
const ERASE_LINE = '\x05\x15';
/** A shell that has printed nothing for this long has finished echoing. */
const ECHO_MS = 100;
/** How long a shell gets to answer the first Ctrl-C with a new prompt, and then the second. */
const ANSWER_MS = [1000, 4000];
/** How long a shell gets to enter a directory and show its next prompt, whose hooks may be slow. */
const ENTER_MS = 30_000;
/** The first and the longest time between process snapshots while waiting for a prompt. */
const POLL_MS = { first: 50, longest: 500 };
/** A shell without marks is taken to be at its first prompt after this much silence, if the screen looks like one. */
const PROMPT_SILENCE_MS = 300;
/** If the screen does not, and no marks are to be expected, the line is typed ahead after this much silence. */
const BLIND_SILENCE_MS = 5000;
const PROMPT_ENDING = /[$#%>❯➜»λ]\s*$/;

/** The parts of a shell session that running a line needs. */
export interface Shell {
  readonly spec: ShellSpec;
  readonly screen: Screen;
  readonly pty: Pty;
  readonly monitor: Monitor;
  /** The shell has neither exited nor been hung up on. */
  readonly hasShell: boolean;
  /** Keys that are not the user's. */
  press(keys: string): void;
}

/** The one class that types at a shell's prompt: for Restart, the API's `command` and Start Again. */
export class Typist {
  hasShownPrompt = false;
  private firstPrompt: Promise<boolean> | undefined;
  private promptMarks = 0;

  constructor(private readonly session: Shell) {}

  get isAtPrompt(): boolean {
    const { state, isMarked } = this.session.monitor.activity;
    return state.isAtPrompt || (state.status === 'unknown' && !isMarked && this.looksLikePrompt());
  }

  get silenceMs(): number {
    return performance.now() - this.session.monitor.lastOutputAt;
  }

  handleMark(event: CommandEvent): void {
    if (event.kind !== 'prompt') return;
    this.promptMarks++;
    this.hasShownPrompt = true;
  }

  /** Resolves once the shell has shown its first prompt, or with false if the session is over before that. */
  untilFirstPrompt(): Promise<boolean> {
    this.firstPrompt ??= this.waitUntil(() => this.hasShownPrompt || this.showsUnmarkedPrompt(), Infinity).then(
      (isShown) => (this.hasShownPrompt = isShown),
    );
    return this.firstPrompt;
  }

  /** Throws away whatever the prompt holds, which cannot be known. `mayPress` is asked just before each key. */
  async clearLine(mayPress: () => boolean): Promise<void> {
    const { spec, monitor } = this.session;
    const kind = shellKindOf(spec.launch.shell);
    // bash and zsh put off a Ctrl-C that comes while they draw: bash then joins the next line to the half-typed one,
    // and zsh throws the next line away. So it is pressed again unless a new prompt follows.
    const answers = monitor.activity.isMarked && (kind === 'bash' || kind === 'zsh');
    let pressedAt = 0;
    for (const timeoutMs of ANSWER_MS) {
      await this.waitUntil(() => this.silenceMs > ECHO_MS, 10 * ECHO_MS);
      if (!mayPress()) return;
      const before = this.promptMarks;
      pressedAt = performance.now();
      this.session.press(CTRL_C);
      if (!answers || (await this.waitUntil(() => this.promptMarks > before, timeoutMs))) break;
    }
    if (answers) return;
    await this.waitUntil(() => monitor.lastOutputAt > pressedAt && this.silenceMs > ECHO_MS, 3 * ECHO_MS);
    // fish 3 now and then keeps a half-typed line despite Ctrl-C, and ours would run together with it.
    if (kind === 'fish' && mayPress()) this.session.press(ERASE_LINE);
  }

  /** Types the line that takes the shell to `directory`. Resolves with whether the shell got there. */
  enter(directory: string): Promise<boolean> {
    const { monitor, spec } = this.session;
    const marks = this.promptMarks;
    this.type({ line: changeDirectoryLine(spec.launch.shell, directory), submit: true });
    const hasAnswered = (): boolean => !monitor.activity.isMarked || this.promptMarks > marks;
    // On Windows, nothing tells the directory of a shell without marks.
    const isBlind = (): boolean => !monitor.activity.isMarked && !monitor.activity.processes;
    const isThere = (): boolean => isSameDirectory(monitor.activity.knownDirectory, directory) || isBlind();
    return this.waitUntil(() => hasAnswered() && isThere() && this.isAtPrompt, ENTER_MS, true);
  }

  /** As a paste where the shell takes one, so that a tab does not complete and a line feed does not run the line. */
  type({ line, submit }: FirstCommand): boolean {
    const isPaste = this.session.screen.takesBracketedPaste;
    if (!isPaste && !submit && line.includes('\n')) return false;
    const keys = isPaste ? PASTE_START + line + PASTE_END : line.replaceAll('\n', '\r');
    this.session.press(submit ? `${keys}\r` : keys);
    return true;
  }

  /** The processes do not show that a shell is still in its start-up files, or that one of those is asking something. */
  private showsUnmarkedPrompt(): boolean {
    const { monitor, spec } = this.session;
    const { state, processes } = monitor.activity;
    if (state.command) return false;
    // With marks to come, whatever looks like a prompt is a question, unless another shell has taken this one's place.
    if (spec.hasIntegration) return processes?.isAnotherShell === true && this.looksLikePrompt();
    return this.looksLikePrompt() || this.silenceMs > BLIND_SILENCE_MS;
  }

  private looksLikePrompt(): boolean {
    const { screen } = this.session;
    const isReading = screen.takesBracketedPaste || PROMPT_ENDING.test(screen.lastLines(1)[0] ?? '');
    return isReading && this.silenceMs > PROMPT_SILENCE_MS;
  }

  /** The condition must hold at two snapshots in a row: between two jobs of a line, the shell is in front for a moment. */
  async waitUntil(condition: () => boolean, timeoutMs: number, isThorough = false): Promise<boolean> {
    const started = performance.now();
    let heldBefore = false;
    while (this.session.hasShell) {
      await this.session.monitor.refresh(isThorough);
      const holds = this.session.hasShell && condition();
      const waitedMs = performance.now() - started;
      if (holds ? heldBefore : waitedMs > timeoutMs) return holds;
      heldBefore = holds;
      await delay(holds ? POLL_MS.first : Math.min(POLL_MS.first + waitedMs / 10, POLL_MS.longest));
    }
    return false;
  }
}

import { constants } from 'node:os';
import { describeError } from '../core/base/errors';
import { printable } from '../core/base/text';
import { PROBE_MODE } from '../core/feed/flow-control';
import { BEL, CSI } from '../core/screen/sequences';
import { COMMAND_LINE_TAB, type SessionEvent, type SessionState } from '../core/session/backend';
import { Disconnected } from '../keeper/client/errors';
import { settlesWithin } from '../keeper/protocol/timeout';
import { Display } from './display';
import type { Found } from './keepers';
import type { KeyReader } from './keys';
import { stepsOf } from './paint';
import { labelOf } from './table';
import { Terminal } from './terminal';

/** The signals that end or stop a process, and can be caught. Node keeps SIGUSR1 for its debugger. */
const SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR2', 'SIGALRM', 'SIGTSTP'] as const;
/** How long a terminal that takes no output can keep the client from exiting. */
const RELEASE_MS = 5000;
/** How long the keeper gets to take the keys that were typed just before the detach key. */
const LAST_KEYS_MS = 500;
/** After Ctrl-C in a flood, the screen is repainted once output has paused for this long, or else after the longer time. */
const INTERRUPT_QUIET_MS = 10;
const INTERRUPT_MAX_MS = 100;
/** Dragging a window's edge gives many sizes. One counts once it has lasted this long. */
const RESIZE_MS = 30;
/** A flood is over when the keeper has skipped nothing for this long. */
const FLOOD_OVER_MS = 500;
/** The keeper repaints by itself this soon after a resize or Ctrl-C, and then no history is wanted. */
const AFTERMATH_MS = 1000;

/** One session shown in this process's terminal, until either side ends that. */
export class Attachment {
  /** Resolves with the exit status, once the terminal has been given back. */
  readonly ended: Promise<number>;
  private readonly terminal = new Terminal(() => this.handleResize());
  private readonly display = new Display(this.terminal, (endsRepaint) => this.answer(endsRepaint));
  private readonly id: string;
  private readonly label: string;
  private tab = '';
  /** Every token that this client has used. `tab` is the newest. */
  private readonly tokens = new Set<string | undefined>();
  /** The keeper has given the session to this client. */
  private hasSession = false;
  /** How many of the repaints that the client asked for have yet to come. */
  private repaintsDue = 0;
  /** Output was discarded, so none can be shown until the next repaint. */
  private isSkipping = false;
  private interruptTimers: { quiet: NodeJS.Timeout; latest: NodeJS.Timeout } | undefined;
  private resizeTimer: NodeJS.Timeout | undefined;
  private historyTimer: NodeJS.Timeout | undefined;
  private wantsNoHistoryUntil = 0;
  private isEnding = false;
  private resolve: (status: number) => void = () => undefined;

  constructor(
    private readonly session: Found,
    private readonly newToken: () => string,
    private readonly keys: KeyReader,
  ) {
    this.id = session.state.id;
    this.label = labelOf(session.state);
    this.ended = new Promise((resolve) => (this.resolve = resolve));
    session.keeper.handleEvent = (event): void => this.handleEvent(event);
    session.keeper.handleClose = (): void => this.fail(new Disconnected());
    process.on('uncaughtException', (error) => this.fail(error));
    for (const signal of SIGNALS) process.on(signal, () => this.detach(128 + constants.signals[signal]));
    process.stdin.setEncoding('utf8').on('data', (chunk: string) => this.handleInput(chunk));
    process.stdin.on('end', () => this.detach(1)).on('error', () => this.detach(1));
    process.stdin.resume();
    this.repaint('history');
  }

  /** The keeper paints the history for a new token, and only the screen for the one that has the session already. */
  private repaint(extent: 'screen' | 'history'): void {
    if (this.isEnding) return;
    if (extent === 'history') this.tokens.add((this.tab = this.newToken()));
    this.repaintsDue++;
    this.session.keeper.connection.call('attach', this.id, this.tab, this.terminal.size).catch((error) => {
      this.fail(error);
    });
  }

  private handleEvent(event: SessionEvent): void {
    if (this.isEnding || (event.type === 'changed' ? event.state.id : event.id) !== this.id) return;
    if (event.type === 'paint') this.handlePaint(event.data);
    else if (event.type === 'changed') this.handleChange(event.state);
    else if (event.type === 'removed') void this.end(1, `${this.label} was ended`);
  }

  private handleChange({ tab, exit }: SessionState): void {
    const isOurs = this.tokens.has(tab);
    this.hasSession ||= isOurs;
    if (!this.hasSession) return;
    if (!isOurs) {
      const place = tab?.startsWith(COMMAND_LINE_TAB) ? 'another terminal' : 'the editor';
      void this.end(0, `${this.label} was attached in ${place}`);
    } else if (exit && !this.isSkipping) {
      // While output is skipped, a repaint is on its way, and another change follows that.
      void this.end(exit.exitCode, `${this.label} exited with status ${exit.exitCode}`);
    }
  }

  private handlePaint(paint: string): void {
    this.interruptTimers?.quiet.refresh();
    const steps = stepsOf(paint).filter((step) => {
      if (step.kind === 'blank' && step.isRepaint) this.handleRepaint();
      return !this.isSkipping;
    });
    this.display.show(steps);
  }

  private handleRepaint(): void {
    if (!this.interruptTimers) this.isSkipping = false;
    if (this.repaintsDue > 0) this.repaintsDue--;
    else this.handleSkippedOutput();
  }

  /** The terminal's scrollback lacks what the keeper skipped. It gets the newest of that when the flood is over. */
  private handleSkippedOutput(): void {
    clearTimeout(this.historyTimer);
    if (performance.now() < this.wantsNoHistoryUntil) return;
    this.historyTimer = setTimeout(() => {
      if (this.display.isBehind) this.handleSkippedOutput();
      else if (!this.terminal.isOnAlternateScreen) this.repaint('history');
    }, FLOOD_OVER_MS);
  }

  private forgoHistory(): void {
    clearTimeout(this.historyTimer);
    this.wantsNoHistoryUntil = performance.now() + AFTERMATH_MS;
  }

  /** Every terminal wraps its lines anew in its own way, so a resize needs a repaint. */
  private handleResize(): void {
    this.forgoHistory();
    clearTimeout(this.resizeTimer);
    this.resizeTimer = setTimeout(() => this.repaint('screen'), RESIZE_MS);
  }

  private handleInput(chunk: string): void {
    for (const { kind, text } of this.keys.read(chunk)) {
      if (kind === 'detach') return this.detach(0);
      this.send(text);
      if (kind === 'interrupt') this.handleInterrupt();
    }
  }

  /** Ctrl-C discards the output that is on its way, as it does in a terminal's own driver. */
  private handleInterrupt(): void {
    this.forgoHistory();
    if (!this.display.isBehind || this.isEnding) return;
    this.display.discard();
    this.isSkipping = true;
    const finish = (): void => this.finishInterrupt();
    this.interruptTimers ??= {
      quiet: setTimeout(finish, INTERRUPT_QUIET_MS),
      latest: setTimeout(finish, INTERRUPT_MAX_MS),
    };
  }

  private finishInterrupt(): void {
    for (const timer of Object.values(this.interruptTimers ?? {})) clearTimeout(timer);
    this.interruptTimers = undefined;
    this.repaint('screen');
  }

  /** Gives the replies that a tab would. */
  private answer(endsRepaint: boolean): void {
    const { columns, rows } = this.terminal.size;
    this.send(`${endsRepaint ? `${CSI}8;${rows};${columns}t` : ''}${CSI}?${PROBE_MODE};0$y`);
  }

  private send(text: string): void {
    if (this.isEnding) return;
    // The keeper refuses input when too much is waiting. A lost keeper or session is reported by its own event.
    this.session.keeper.connection.call('input', this.id, this.tab, text).catch(() => process.stdout.write(BEL));
  }

  private fail(error: unknown): void {
    const isLost = error instanceof Disconnected;
    void this.end(1, isLost ? `lost the keeper of ${this.label}` : printable(describeError(error)));
  }

  /** Also cuts short the last output of a session that has ended. */
  private detach(status: number): void {
    this.display.discard();
    void this.end(status, `detached from ${this.label}`, { isHurried: true });
  }

  private async end(status: number, message: string, { isHurried = false } = {}): Promise<void> {
    if (isHurried) setTimeout(() => this.resolve(status), RELEASE_MS);
    if (this.isEnding) return;
    this.isEnding = true;
    await this.display.whenWritten();
    await this.terminal.release(message);
    await settlesWithin(LAST_KEYS_MS, this.session.keeper.connection.call('ping'));
    this.resolve(status);
  }
}

import { uptime } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { sendSignal } from '../../core/pty/signals';
import { inBackground } from '../log';

const KEY = 'builtInTerminals';
/** The longest wait for a terminal's process id. The first comes only once the editor's PTY host has started. */
const PID_MS = 20_000;
/** A load of the window that began longer ago than this was not cut short by the present one. */
const LOADING_MS = 120_000;

interface StoredRecord {
  /** The process ids of the window's built-in terminals. */
  pids: number[];
  /** When it was stored, in epoch milliseconds. */
  time: number;
  /** When the window began to load, if it has yet to finish. In epoch milliseconds. */
  loadingSince?: number;
}

/** The terminals that the editor runs itself, and that it means to bring back after a reload. */
export function builtInTerminals(): vscode.Terminal[] {
  return vscode.window.terminals.filter(({ creationOptions }) => {
    const { hideFromUser, isTransient } = creationOptions as vscode.TerminalOptions;
    return !('pty' in creationOptions) && !hideFromUser && !isTransient;
  });
}

/** The terminal's process id, or -1 if it has none. */
export async function pidOf(terminal: vscode.Terminal): Promise<number> {
  return (await Promise.race([terminal.processId, delay(PID_MS)])) ?? -1;
}

export function isRunning(pid: number): boolean {
  // Signal 0 only asks whether the process exists.
  return sendSignal({ pid }, 0) === 'sent';
}

/** Remembers the user's built-in terminals from one load of the window to the next. */
export class BuiltInTerminals implements vscode.Disposable {
  /** What the window had before this load, if that is known. */
  readonly previous: StoredRecord | undefined;
  /** When this load of the window began, or the first of several that each cut the last one short. */
  readonly loadingSince: number;
  private isLoading = true;
  private withoutTabs: number[] = [];
  private readonly pids = new Map<vscode.Terminal, number>();
  private readonly subscription: vscode.Disposable;

  constructor(private readonly storage: vscode.Memento) {
    const stored = storage.get<Partial<StoredRecord>>(KEY);
    const isValid = Array.isArray(stored?.pids) && stored.pids.every((pid) => Number.isInteger(pid) && pid > 1);
    this.previous = isValid ? (stored as StoredRecord) : undefined;
    const since = this.previous?.loadingSince ?? 0;
    this.loadingSince = Date.now() - since < LOADING_MS ? since : Date.now() - 1000 * process.uptime();
    this.subscription = vscode.Disposable.from(
      vscode.window.onDidChangeTerminalState((terminal) => this.isLoading && this.pids.has(terminal) && this.save()),
      vscode.window.onDidOpenTerminal((terminal) => inBackground(this.add(terminal))),
      vscode.window.onDidCloseTerminal((terminal) => {
        const isWindowClosing = terminal.exitStatus?.reason === vscode.TerminalExitReason.Shutdown;
        if (!isWindowClosing && this.pids.delete(terminal)) this.save();
      }),
    );
    this.save();
    for (const terminal of vscode.window.terminals) inBackground(this.add(terminal));
  }

  /** The processes of the last window's built-in terminals that still run. */
  survivors(): number[] {
    const { pids = [], time = 0 } = this.previous ?? {};
    const hasRebooted = Date.now() - time > 1000 * uptime();
    return hasRebooted ? [] : pids.filter(isRunning);
  }

  /** Keeps these processes on record although they have no tab, since the next load may ask for them again. */
  keepOnRecord(pids: number[]): void {
    this.withoutTabs = pids;
    this.save();
  }

  /** From now on every terminal counts as the user's. Until now, a new one may have been the editor's placeholder. */
  finishLoading(): void {
    this.isLoading = false;
    this.save();
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private async add(terminal: vscode.Terminal): Promise<void> {
    // A Pseudoterminal of another extension host has no `pty` here, and a process id of -1.
    const pid = (await terminal.processId) ?? -1;
    if (pid <= 1 || !builtInTerminals().includes(terminal)) return;
    this.pids.set(terminal, pid);
    this.save();
  }

  private save(): void {
    const own = [...this.pids].filter(([{ state }]) => !this.isLoading || state.isInteractedWith).map(([, pid]) => pid);
    const pids = [...new Set([...own, ...(this.isLoading ? this.survivors() : this.withoutTabs)])];
    const loadingSince = this.isLoading ? this.loadingSince : undefined;
    inBackground(this.storage.update(KEY, { pids, time: Date.now(), loadingSince } satisfies StoredRecord));
  }
}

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
  /** Those of them that are tasks. */
  tasks?: number[];
  /** Those of them that lost their tabs in a reload. */
  lost?: number[];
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
  private withoutTabs: number[];
  private readonly tasks: Set<number>;
  private readonly pids = new Map<vscode.Terminal, number>();
  private readonly subscription: vscode.Disposable;

  constructor(private readonly storage: vscode.Memento) {
    const stored = storage.get<Partial<StoredRecord>>(KEY);
    const isValid = Array.isArray(stored?.pids) && stored.pids.every((pid) => Number.isInteger(pid) && pid > 1);
    this.previous = isValid ? (stored as StoredRecord) : undefined;
    const surviving = (pids: unknown): number[] =>
      this.survivors().filter((pid) => Array.isArray(pids) && pids.includes(pid));
    this.withoutTabs = surviving(this.previous?.lost);
    this.tasks = new Set(surviving(this.previous?.tasks));
    const since = this.previous?.loadingSince ?? 0;
    this.loadingSince = Date.now() - since < LOADING_MS ? since : Date.now() - 1000 * process.uptime();
    this.subscription = vscode.Disposable.from(
      vscode.window.onDidChangeTerminalState((terminal) => this.isLoading && this.pids.has(terminal) && this.save()),
      vscode.window.onDidOpenTerminal((terminal) => inBackground(this.add(terminal))),
      vscode.tasks.onDidStartTaskProcess(({ processId }) => {
        this.tasks.add(processId);
        // A task may reuse the terminal of an earlier one, which then has a new process.
        for (const terminal of vscode.window.terminals) inBackground(this.add(terminal));
      }),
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

  /** The processes that lost their tabs in this load or an earlier one, and still run. A task cannot be given a tab. */
  recoverable(): number[] {
    return this.withoutTabs.filter((pid) => !this.tasks.has(pid) && isRunning(pid));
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
    this.withoutTabs = this.withoutTabs.filter((other) => other !== pid);
    if (isOfRunningTask(terminal)) this.tasks.add(pid);
    this.save();
  }

  private save(): void {
    const own = [...this.pids].filter(([{ state }]) => !this.isLoading || state.isInteractedWith).map(([, pid]) => pid);
    const pids = [...new Set([...own, ...(this.isLoading ? this.survivors() : this.withoutTabs)])];
    const loadingSince = this.isLoading ? this.loadingSince : undefined;
    const tasks = pids.filter((pid) => this.tasks.has(pid));
    const record: StoredRecord = { pids, tasks, lost: this.withoutTabs, time: Date.now(), loadingSince };
    inBackground(this.storage.update(KEY, record));
  }
}

/** A task that started before the extension, as one does that runs when its folder opens, is known only by its name. */
function isOfRunningTask({ creationOptions }: vscode.Terminal): boolean {
  const { name, shellPath } = creationOptions as vscode.TerminalOptions;
  // In a multi-root workspace, the folder follows in brackets.
  const names = [name, name?.replace(/ \([^()]*\)$/, '')];
  const isNamed = ({ task }: vscode.TaskExecution): boolean =>
    names.includes(task.name) || names.includes(`${task.source}: ${task.name}`);
  return shellPath !== undefined && vscode.tasks.taskExecutions.some(isNamed);
}

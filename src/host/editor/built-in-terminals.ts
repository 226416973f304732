import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { inBackground } from '../log';

const KEY = 'builtInTerminals';
/** The longest wait for a terminal's process id. The first comes only once the editor's PTY host has started. */
const PID_MS = 20_000;

interface StoredRecord {
  /** The process ids of the window's built-in terminals. */
  pids: number[];
  /** When it was stored, in epoch milliseconds. */
  time: number;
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

/** Remembers the built-in terminals from one load of the window to the next, so that the user's own can be told. */
export class BuiltInTerminals implements vscode.Disposable {
  /** What the window had before this load, if that is known. */
  readonly previous: StoredRecord | undefined;
  private readonly pids = new Map<vscode.Terminal, number>();
  private readonly subscription: vscode.Disposable;

  constructor(private readonly storage: vscode.Memento) {
    const stored = storage.get<Partial<StoredRecord>>(KEY);
    const isValid = Array.isArray(stored?.pids) && stored.pids.every((pid) => Number.isInteger(pid) && pid > 1);
    this.previous = isValid ? (stored as StoredRecord) : undefined;
    this.subscription = vscode.Disposable.from(
      vscode.window.onDidOpenTerminal((terminal) => inBackground(this.add(terminal))),
      vscode.window.onDidCloseTerminal((terminal) => {
        const isWindowClosing = terminal.exitStatus?.reason === vscode.TerminalExitReason.Shutdown;
        if (!isWindowClosing && this.pids.delete(terminal)) this.save();
      }),
    );
    if (this.previous?.pids.length !== 0) this.save();
    for (const terminal of vscode.window.terminals) inBackground(this.add(terminal));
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
    inBackground(this.storage.update(KEY, { pids: [...this.pids.values()], time: Date.now() } satisfies StoredRecord));
  }
}

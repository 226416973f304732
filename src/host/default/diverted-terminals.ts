// When the default profile is an extension's, the editor (1.96 to 1.139) hands it every request for a terminal that
// names no executable. After a reload, that includes its own requests to reattach the built-in terminals, whose
// processes are then left with no tab. Its "Attach to Session" is diverted in the same way, so the default profile is
// unset for as long as that command takes.

import { uptime } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { sendSignal } from '../../core/pty/signals';
import { inBackground } from '../log';
import { PLATFORM_KEY } from '../sessions/settings';
import { type BuiltInTerminals, builtInTerminals, pidOf } from '../editor/built-in-terminals';

const SETTING = `terminal.integrated.defaultProfile.${PLATFORM_KEY}`;
/** Holds a `SavedSetting` while the setting is unset, so that a killed extension host cannot lose the value. */
const SAVED_KEY = 'defaultProfileToRestore';
/** The list of "Attach to Session" is answered for this long. If it comes later, the user chooses. */
const ANSWERING = { forMs: 2000, everyMs: 25 };
/** A first request that comes later than this after activation is the user's. */
const STARTING_MS = 30_000;
/** The editor asks for a split terminal once the request for its neighbour has been answered, within this long. */
const FOLLOWING_MS = 1000;

interface SavedSetting {
  target: vscode.ConfigurationTarget;
  value: unknown;
}

type State =
  /** The profile has had no request yet. */
  | { kind: 'waiting'; since: number }
  /** The editor makes one request for each lost terminal. */
  | { kind: 'reattaching'; requestsLeft: number }
  | { kind: 'done' };

/** Brings back the built-in terminals that the editor lost by asking our profile for them. */
export class DivertedTerminals {
  private state: State = { kind: 'waiting', since: performance.now() };

  constructor(
    private readonly builtIns: BuiltInTerminals,
    private readonly context: vscode.ExtensionContext,
  ) {
    for (const storage of [context.globalState, context.workspaceState]) inBackground(restoreSetting(storage));
  }

  /** Whether a request to the profile was meant for a built-in terminal, which is then brought back instead. */
  async takeRequest(): Promise<boolean> {
    if (this.state.kind !== 'waiting') return this.state.kind === 'reattaching' && this.state.requestsLeft-- > 0;
    const lost = performance.now() - this.state.since < STARTING_MS ? this.survivors() : new Set<number>();
    this.state = { kind: 'reattaching', requestsLeft: lost.size - 1 };
    let hasFound = false;
    try {
      for (const terminal of lost.size > 0 ? builtInTerminals() : []) lost.delete(await pidOf(terminal));
      hasFound = lost.size > 0 && (await this.withoutDefaultProfile(() => reattach(lost)));
      return hasFound;
    } finally {
      setTimeout(() => (this.state = { kind: 'done' }), hasFound ? FOLLOWING_MS : 0);
    }
  }

  /** The processes of the last window's built-in terminals that still run. */
  private survivors(): Set<number> {
    const { pids = [], time = 0 } = this.builtIns.previous ?? {};
    const hasRebooted = Date.now() - time > 1000 * uptime();
    // Signal 0 only asks whether the process exists.
    return new Set(hasRebooted ? [] : pids.filter((pid) => sendSignal({ pid }, 0) === 'sent'));
  }

  private async withoutDefaultProfile(work: () => Promise<boolean>): Promise<boolean> {
    const { globalValue, workspaceValue } = vscode.workspace.getConfiguration().inspect(SETTING) ?? {};
    const saved: SavedSetting = workspaceValue
      ? { target: vscode.ConfigurationTarget.Workspace, value: workspaceValue }
      : { target: vscode.ConfigurationTarget.Global, value: globalValue };
    // Any window may restore the user's setting, but only this workspace its own.
    const storage = workspaceValue ? this.context.workspaceState : this.context.globalState;
    await storage.update(SAVED_KEY, saved);
    try {
      // With null rather than undefined, the setting keeps its place in the file.
      await vscode.workspace.getConfiguration().update(SETTING, null, saved.target);
      return await work();
    } finally {
      await restoreSetting(storage, saved);
    }
  }
}

async function restoreSetting(storage: vscode.Memento, saved = storage.get<SavedSetting>(SAVED_KEY)): Promise<void> {
  if (!saved) return;
  const settings = vscode.workspace.getConfiguration();
  const { globalValue, workspaceValue } = settings.inspect(SETTING) ?? {};
  const value = saved.target === vscode.ConfigurationTarget.Workspace ? workspaceValue : globalValue;
  // The user may have chosen another profile meanwhile.
  if (!value) await settings.update(SETTING, saved.value, saved.target);
  await storage.update(SAVED_KEY, undefined);
}

/** Attaches the editor's unattached processes in turn until it has the lost ones. Returns whether it found any. */
async function reattach(lost: Set<number>): Promise<boolean> {
  const count = lost.size;
  /** The list also has other workspaces' processes, which are let go again. */
  const strangers = new Set<number>();
  while (lost.size > 0) {
    const terminal = await attachToSession(strangers.size);
    if (!terminal) break;
    const pid = await pidOf(terminal);
    if (lost.delete(pid)) continue;
    if (pid < 0 || vscode.window.activeTerminal !== terminal) break;
    await vscode.commands.executeCommand('workbench.action.terminal.detachSession');
    if (strangers.has(pid)) break;
    strangers.add(pid);
  }
  return lost.size < count;
}

/** Runs "Attach to Session", and chooses the row at `index` of its list. */
async function attachToSession(index: number): Promise<vscode.Terminal | undefined> {
  const before = builtInTerminals();
  await vscode.commands.executeCommand('workbench.action.closeQuickOpen');
  let isFinished = false;
  const attached = Promise.resolve(vscode.commands.executeCommand('workbench.action.terminal.attachToSession'));
  const finished = attached.finally(() => (isFinished = true));
  // Nothing says when the list shows. Until it does, these commands do nothing.
  const next = Array<string>(index).fill('workbench.action.quickOpenSelectNext');
  const commands = [...next, 'workbench.action.acceptSelectedQuickOpenItem'];
  const opened = (): vscode.Terminal | undefined => builtInTerminals().find((terminal) => !before.includes(terminal));
  for (let waited = 0; waited < ANSWERING.forMs && !isFinished && !opened(); waited += ANSWERING.everyMs) {
    await Promise.race([finished, delay(ANSWERING.everyMs)]);
    if (!isFinished) await vscode.commands.executeCommand('runCommands', { commands });
  }
  await finished;
  return opened();
}

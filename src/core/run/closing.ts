// What the closer does: it stops the runs of a process that has gone, as Stop would have, and then hangs up.

import { writeSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { ReadStream } from 'node:tty';
import { CTRL_C } from '../base/keys';
import { HangUp } from '../pty/hang-up';
import type { Identity, ProcessInfo } from '../pty/process-table';
import type { Launch } from '../pty/pty';
import { ShellProcess, system } from '../pty/shell-process';
import type { WatchedTerminal } from '../pty/watchdog';
import { familyOf, Members, stillThere } from './members';
import { Stopper } from './stopper';

/** How long a shell and its job have between the hang-up and SIGKILL, once the run has had its own grace. */
export const LAST_GRACE_MS = 2000;
const POLL_MS = 50;

/** How to stop a terminal's run. A terminal with no plan is only hung up on. */
export interface Plan {
  graceMs: number;
  wasInterrupted: boolean;
  /** For a command session: the processes of the start-up files. Every other one is the run's. */
  allBut?: Identity[];
  /** For a typed line: its processes, besides the foreground job and their descendants. */
  roots?: Identity[];
  /** For a declared run: the entry, and all that it depends on, however indirectly. */
  order?: { folder: string; name: string; needs: string[] };
  stop?: Launch;
}

export async function closeAll(terminals: WatchedTerminal<Plan>[]): Promise<void> {
  const stops = new Map<WatchedTerminal<Plan>, Promise<void>>();
  const stopOf = (terminal: WatchedTerminal<Plan>): Promise<void> => {
    const own = terminal.plan?.order;
    const dependents = terminals.filter(
      ({ plan }) => plan?.order?.folder === own?.folder && own && plan?.order?.needs.includes(own.name),
    );
    // Entries that were started from different versions of the setting may need each other.
    const first = dependents.filter(({ plan }) => !own?.needs.includes(plan?.order?.name ?? ''));
    const stopped = stops.get(terminal) ?? close(terminal, () => Promise.all(first.map(stopOf)));
    stops.set(terminal, stopped);
    return stopped;
  };
  await Promise.all(terminals.map(stopOf));
}

async function close(
  { pid, fd, job = [], isEnding, plan }: WatchedTerminal<Plan>,
  dependentsGone: () => Promise<unknown>,
): Promise<void> {
  const shell = new ShellProcess(pid);
  // A program that is cleaning up would block if nobody read its output.
  const output = fd === undefined ? undefined : new ReadStream(fd);
  output?.on('error', () => undefined).resume();
  const first = await shell.snapshot().catch(() => undefined);
  // The kernel has hung up on a terminal that was too new for the watchdog to have. A database outlives that.
  const present = first?.others ?? (plan?.allBut && (await leftOf(pid).catch(() => undefined)));
  if (plan && present) {
    const press = (): unknown => fd !== undefined && !output?.destroyed && writeSync(fd, CTRL_C);
    await dependentsGone();
    await stop(shell, plan, present, press).catch(() => undefined);
  }
  // Once a shell has been hung up on, by the kernel or by us, its terminal no longer says which job was in front.
  const showsJob = first && fd !== undefined && !isEnding;
  const hangUp = new HangUp(shell, showsJob ? [] : await stillThere(job).catch(() => []));
  hangUp.killAfter(LAST_GRACE_MS);
  let isDone = false;
  void hangUp.done.then(() => (isDone = true));
  while (!isDone && (await shell.look().catch(() => true))) await delay(POLL_MS);
  hangUp.handleShellExit();
  await hangUp.done;
  output?.destroy();
}

/** On Linux, the processes that are left of a terminal whose leader has gone. Its pid stays theirs while they last. */
async function leftOf(leader: number): Promise<ProcessInfo[]> {
  const table = await system.source.readFamily({ pids: [leader] });
  return process.platform === 'linux' && !table.get(leader) ? table.all.filter((info) => info.terminal === leader) : [];
}

async function stop(
  shell: ShellProcess,
  plan: Plan,
  present: ProcessInfo[],
  pressInterrupt: () => void,
): Promise<void> {
  const { graceMs, wasInterrupted, allBut, roots = [] } = plan;
  const members = new Members(allBut && familyOf(allBut, present));
  members.all = allBut ? present.filter((info) => !members.earlier?.includes(info)) : familyOf(roots, present);
  const look = async (): Promise<boolean> => {
    const snapshot = await shell.snapshot(members.family);
    if (!snapshot) await members.updateWithoutTerminal();
    else if (allBut) members.updateWhole(snapshot);
    else members.update(snapshot, { foreground: true });
    if (snapshot && !allBut) members.spareBackground(snapshot);
    return allBut ? members.all.some(({ parent }) => parent === shell.pid) : members.foreground !== undefined;
  };
  const host = { pressInterrupt, handleDue: () => undefined, offerKill: () => undefined };
  const command = plan.stop && { launch: plan.stop };
  const stopper = new Stopper(members, host, { graceMs, wasInterrupted, endsLine: allBut !== undefined, command });
  for (;;) {
    const isLineOpen = await look();
    if (stopper.isStuck || (members.all.length === 0 && !stopper.awaitsCommand)) break;
    stopper.handleSnapshot(isLineOpen);
    await delay(POLL_MS);
  }
}

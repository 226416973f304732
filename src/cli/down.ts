import { setTimeout as delay } from 'node:timers/promises';
import { isProjectUp, stopEntries } from '../core/project/starter';
import { identify, isStillRunning } from '../core/pty/identity';
import { isListenedOn } from '../core/pty/ports';
import { isBusy, type SessionState } from '../core/session/backend';
import { chooseByName, Folder } from './folder';
import { joinKeepers } from './keepers';
import { KeptProject } from './project';
import { attachCommand, warn } from './report';
import { folderOf } from './table';
import { type Deadline, waitFor } from './waiting';

/** The longest wait for the processes of ended sessions, and for a keeper with no sessions, to exit. */
const EXIT_MS = 5000;
const EXIT_POLL_MS = 20;

/** Stops the entries, ends the sessions that `up` made for them, and resolves with the exit status. */
export async function down(names: string[], deadline: Deadline, { kill = false } = {}): Promise<number> {
  const folder = Folder.find(await foldersInUse());
  const project = new KeptProject(folder, () => false);
  const { before, stopping, inMemory } = await project.inTurn(async () => {
    // An earlier keeper may know a session only by its name.
    const isEntry = (state: SessionState): boolean =>
      Boolean(
        state.declared?.command ??
        (state.isOfEarlierRelease && folder.declared.some(({ name, command }) => command && name === state.name)),
      );
    const sessions = project.all().filter(isEntry);
    // A session may have outlived its entry. Those were started in order, so they stop in the reverse of that.
    const gone = new Set(sessions.map(nameOf).filter((name) => !folder.declared.some((entry) => entry.name === name)));
    const entries = [...folder.declared, ...[...gone].map((name) => ({ name, directory: folder.directory }))];
    const wanted = names.length > 0 ? chooseByName(entries, names) : undefined;
    const isWanted = (name: string): boolean => wanted?.some((entry) => entry.name === name) ?? true;
    return {
      before: sessions.filter((state) => isWanted(nameOf(state))),
      inMemory: (await project.inMemory()).filter(isWanted),
      stopping: await stopEntries(project, entries, wanted),
    };
  });

  const killed = new Set<string>();
  const isSettled = (state: SessionState): boolean => {
    if (!state.run?.isStuck) return state.run?.state !== 'stopping';
    if (kill && !killed.has(state.id)) project.kill(state).catch(() => undefined);
    killed.add(state.id);
    return !kill;
  };
  const ids = new Map(stopping.map((state) => [nameOf(state), state.id]));
  const isDone = await waitFor(project, ids, deadline, isSettled);
  const now = before.flatMap(({ id }) => project.find(id) ?? []);
  if (!isDone && deadline.reason) {
    const left = now.filter(({ run }) => run?.state === 'stopping').map(nameOf);
    warn(`${deadline.reason.text}. Still stopping: ${left.join(', ')}.`);
    return deadline.reason.status;
  }

  // Without its finished step, what is still up would be blocked at its next restart.
  const isNeeded = ({ run }: SessionState): boolean => run?.state === 'finished' && isProjectUp(project.live());
  const unneeded = now.filter((state) => state.staysUntilDown && !isBusy(state) && !isNeeded(state));
  await end(project, unneeded);

  const faults = [
    ...now.flatMap(describeLeftover),
    ...(await Promise.all(stopping.map((state) => describeListeners(project, state)))).flat(),
    ...inMemory.map((name) => `${name} runs in the memory of an editor window, and can be stopped only there.`),
  ];
  for (const fault of faults) warn(fault);
  if (before.length + faults.length === 0) process.stdout.write('Nothing is running.\n');
  return faults.length > 0 ? 1 : 0;
}

async function foldersInUse(): Promise<string[]> {
  const { keepers } = await joinKeepers();
  for (const { connection } of keepers) connection.close();
  return keepers.flatMap(({ sessions }) =>
    [...sessions.values()].filter((state) => state.staysUntilDown).map(folderOf),
  );
}

function nameOf({ declared, name }: SessionState): string {
  return declared?.name ?? name ?? '';
}

async function end(project: KeptProject, sessions: SessionState[]): Promise<void> {
  const processes = await Promise.all(sessions.flatMap(({ pid, exit }) => (pid && !exit ? identify(pid) : [])));
  for (const state of sessions) await project.end(state);
  const keeper = sessions.length > 0 ? project.emptyKeeper() : undefined;
  if (keeper) processes.push(await identify(keeper));
  const limit = performance.now() + EXIT_MS;
  for (const process of processes) {
    while (performance.now() < limit && (await isStillRunning(process))) await delay(EXIT_POLL_MS);
  }
}

function describeLeftover(state: SessionState): string[] {
  const name = nameOf(state);
  const attach = attachCommand(state.name ?? name);
  if (state.run?.isStuck)
    return [`${name} has outlasted Ctrl-C and SIGTERM. To kill it, add --kill. To see it: ${attach}`];
  if (state.isOfEarlierRelease && !state.exit)
    return [`${name} belongs to an earlier version. End it by hand: ${attach}`];
  return state.staysUntilDown && isBusy(state)
    ? [`${name} has been started again, and was left running. To see it: ${attach}`]
    : [];
}

/** A process that has left its terminal is never signalled, and may still hold a port that the run had. */
async function describeListeners(project: KeptProject, before: SessionState): Promise<string[]> {
  const ports = project.find(before.id)?.run?.isStuck ? [] : (before.run?.ports ?? []);
  const areOpen = await Promise.all(ports.map((port) => isListenedOn(port).catch(() => false)));
  return ports
    .filter((_, index) => areOpen[index])
    .map(
      (port) =>
        `${nameOf(before)} has stopped, but something still listens on its port ${port}. Give the entry a "stop" command.`,
    );
}

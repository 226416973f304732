// Tells other processes which entries this one is running: the next window, a window on another worktree, and the
// command line. Each run has a small file while it lasts, with no command and no output in it.

import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { hashOf, userDirectory } from '../base/paths';
import { type HostProcess, hostProcessSchema, identify, isStillRunning } from '../pty/identity';

const presenceSchema = v.object({
  folder: v.string(),
  folderName: v.string(),
  name: v.string(),
  ports: v.array(v.number()),
  /** The first process of the run's terminal. */
  leader: hostProcessSchema,
  /** The extension host or the keeper. It `hasClosed` once it is ending the session. */
  holder: hostProcessSchema,
  isKept: v.boolean(),
});

type Presence = v.InferOutput<typeof presenceSchema>;
type Facts = Pick<Presence, 'folder' | 'folderName' | 'name' | 'ports'> & { pid: number; isEnding: boolean };

const directory = (): string => join(userDirectory(), 'runs');
const prefixOf = (folder: string, name: string): string => `${hashOf(`${folder} ${name}`)}-`;

/** The files of one process's runs. If they cannot be written, other processes only know less. */
export class PresenceWriter {
  private readonly written = new Map<
    string,
    { file: string; facts: string; leader: Promise<HostProcess>; pid: number }
  >();
  private holder: Promise<HostProcess> | undefined;
  private writing: Promise<unknown> = Promise.resolve();

  constructor(private readonly isKept: boolean) {}

  /** Resolves once all that was noted is on disk. */
  get flushed(): Promise<unknown> {
    return this.writing;
  }

  /** `facts` are those of a session's declared run, or nothing if it has none now. */
  note(id: string, facts: Facts | undefined): void {
    const before = this.written.get(id);
    if (before?.facts === JSON.stringify(facts)) return;
    if (before && !facts) this.enqueue(() => rmSync(before.file, { force: true }));
    if (!facts) return void this.written.delete(id);
    const { pid, isEnding, ...rest } = facts;
    const file = before?.file ?? join(directory(), `${prefixOf(facts.folder, facts.name)}${process.pid}-${id}.json`);
    const leader = before?.pid === pid ? before.leader : identify(pid);
    // The first reading also removes the files that killed processes have left.
    const holder = (this.holder ??= runsElsewhere().then(() => identify(process.pid)));
    this.written.set(id, { file, facts: JSON.stringify(facts), leader, pid });
    this.enqueue(async () => {
      const presence: Presence = {
        ...rest,
        leader: await leader,
        holder: { ...(await holder), hasClosed: isEnding },
        isKept: this.isKept,
      };
      mkdirSync(directory(), { recursive: true, mode: 0o700 });
      writeFileSync(`${file}~`, JSON.stringify(presence), { mode: 0o600 });
      renameSync(`${file}~`, file);
    });
  }

  private enqueue(write: () => unknown): void {
    this.writing = this.writing.then(write).catch(() => undefined);
  }
}

/** The runs of other processes. One `isEnding` if its holder is ending it, or has gone and left that to the closer. */
export async function runsElsewhere(prefix = ''): Promise<(Presence & { isEnding: boolean })[]> {
  const runs = [];
  try {
    const names = readdirSync(directory()).filter((name) => name.startsWith(prefix) && name.endsWith('.json'));
    for (const name of names.filter((each) => !each.includes(`-${process.pid}-`))) {
      const file = join(directory(), name);
      const presence = read(file);
      if (!presence) continue;
      const isEnding = !(await isStillRunning(presence.holder));
      // Windows has no closer, and does not say whether a pid is still the same process.
      const isLive = (await isStillRunning(presence.leader)) && !(isEnding && process.platform === 'win32');
      if (isLive) runs.push({ ...presence, isEnding });
      else if (isEnding) rmSync(file, { force: true });
    }
  } catch {
    // There is no such directory yet, or it cannot be read.
  }
  return runs;
}

/** Whether the entry has a run in another process that is on its way out, as after a reload. */
export async function isEndingElsewhere(folder: string, name: string): Promise<boolean> {
  return (await runsElsewhere(prefixOf(folder, name))).some(({ isEnding }) => isEnding);
}

function read(file: string): Presence | undefined {
  try {
    return v.parse(presenceSchema, JSON.parse(readFileSync(file, 'utf8')));
  } catch {
    return undefined;
  }
}

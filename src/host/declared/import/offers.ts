// Chooses which of a project's commands to offer, and makes entries of the chosen ones.

import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { TerminalError } from '../../../core/base/errors';
import { type Entry, claimName, type DeclaredSession, namesIn, parseDeclared } from '../../../core/project/entries';
import { ENV_FILES } from './dotenv';
import { MAIN_NAMES } from './kinds';
import { closure, likelyAmong, withNeeds } from './likely';
import { importProblem, type ProjectCommand } from './source';

export interface Offer {
  command: ProjectCommand;
  /** The name that its entry gets, unless that is taken. */
  name: string;
  isLikely: boolean;
}

export interface Taken {
  entries: Entry[];
  /** The names of the entries that were not chosen, and that the chosen ones depend on. */
  needed: string[];
  /** What was not carried over. */
  losses: TerminalError[];
}

/** A project's commands beside the entries that its setting has already. */
export class Offers {
  private readonly taken: Set<string>;
  /** The name of the entry that runs each command, if one does. */
  private readonly names = new Map<ProjectCommand, string>();
  private readonly likely: Set<ProjectCommand>;

  /** `written` is the setting's list, unchecked. */
  constructor(
    private readonly root: string,
    private readonly found: ProjectCommand[],
    written: unknown[],
    private readonly resolveVariables: (text: string) => string,
  ) {
    this.taken = namesIn(written);
    const lines = new Map(found.map((command) => [command, this.lineOf(command.entry)]));
    // An entry that is wrong in some other key is still there, and must not be added again.
    for (const entry of written.map((given) => (given ?? {}) as Entry)) {
      const name = String(entry.name).trim();
      const line = this.lineOf(entry);
      const alike = found.filter((command) => command.entry.command && lines.get(command) === line);
      // It was imported from the command of that name, whatever has been done to its variables since.
      const origin = alike.find((command) => command.entry.name === name);
      for (const command of alike) {
        const isSame = command.file === origin?.file ? command === origin : hasSameVariables(command.entry, entry);
        if (isSame) this.names.set(command, name);
      }
    }
    this.likely = likelyAmong(found, [...this.names.keys()]);
  }

  /** The commands that no entry runs yet: the likely ones, then the other services, and then the rest. */
  list(): Offer[] {
    const rankOf = (command: ProjectCommand): number =>
      this.likely.has(command) ? 0 : (command.entry.manual ? 3 : 1) + Number(command.isUnlikely ?? false);
    return this.found
      .filter((command) => endsOf(command).some((end) => !this.names.has(end)))
      .sort((a, b) => rankOf(a) - rankOf(b))
      .map((command) => ({ command, name: this.wantedName(command), isLikely: this.likely.has(command) }));
  }

  /** The new entries, each with a name of its own. `hasEnvFile` says whether the folder's setting reads `.env`. */
  take(chosen: ProjectCommand[], hasEnvFile: boolean): Taken {
    const wanted = [...closure(chosen, (command) => (this.names.has(command) ? [] : (command.needs ?? [])))];
    const losses = wanted.flatMap((command) => (this.names.has(command) ? [] : (command.losses ?? [])));
    const added = new Map<ProjectCommand, Entry>();
    // Where two files have the same command, the entry is made from the one that says more about it.
    const isBare = ({ tool }: ProjectCommand): number => Number(tool !== 'list' && tool !== 'task');
    for (const command of [...wanted].sort((a, b) => isBare(a) - isBare(b))) {
      if (!command.entry.command || this.names.has(command)) continue;
      const twin = [...added].find(([other]) => this.isTwin(command, other))?.[1];
      if (twin && chosen.includes(command)) losses.push(doubled(command.entry.name, command.file, twin.name));
      const name = twin?.name ?? claimName(this.wantedName(command), this.taken);
      this.names.set(command, name);
      if (!twin) added.set(command, entryOf(command, name, hasEnvFile));
    }

    const byName = new Map([...added.values()].map((entry) => [entry.name, entry]));
    const link = (command: ProjectCommand, needed: ProjectCommand): void => {
      const [name, other] = [this.names.get(command), this.names.get(needed)];
      if (name === undefined || other === undefined || name === other) return;
      const entry = byName.get(name);
      const isCircle = closure([other], (next) => byName.get(next)?.dependsOn ?? []).has(name);
      if (entry && !isCircle) entry.dependsOn = [...new Set([...(entry.dependsOn ?? []), other])];
      else losses.push(unordered(name, other));
    };
    for (const command of wanted.filter((other) => byName.has(this.names.get(other) ?? ''))) {
      for (const needed of (command.needs ?? []).flatMap(endsOf)) link(command, needed);
    }
    // An order holds only if the task that gives it is imported. Another may well run `reset` and then `api`.
    for (const command of wanted) for (const [later, earlier] of orderOf(command)) link(later, earlier);

    const entries = wanted.flatMap((command) => added.get(command) ?? []);
    const needed = [...added].flatMap(([command, { name }]) => (chosen.includes(command) ? [] : name));
    return { entries, needed, losses };
  }

  /** A package's main script is named after the package alone. */
  private wantedName(command: ProjectCommand): string {
    const { entry, tool, key } = command;
    const isMain = this.likely.has(command) && tool !== 'list' && tool !== 'task' && MAIN_NAMES.includes(key);
    const hasBetter = [...this.likely].some(
      (other) => other.file === command.file && MAIN_NAMES.slice(0, MAIN_NAMES.indexOf(key)).includes(other.key),
    );
    return isMain && !hasBetter && entry.directory ? posix.basename(entry.directory) : entry.name.trim();
  }

  /** One file may run a command twice on purpose, as with two workers. */
  private isTwin(a: ProjectCommand, b: ProjectCommand): boolean {
    return a.file !== b.file && hasSameVariables(a.entry, b.entry) && this.lineOf(a.entry) === this.lineOf(b.entry);
  }

  /** The same for two entries that run the same thing in the same place, such as `yarn dev` and `yarn run dev`. */
  private lineOf({ name, command, directory }: Entry): string {
    const parsed = parseDeclared([{ name, command, directory }], this.root, this.resolveVariables);
    const session = parsed.declared[0] as DeclaredSession | undefined;
    const line = session?.command?.trim().replace(/^(npm|pnpm|yarn|bun) +(run(-script)? +)?/, '$1 ');
    return JSON.stringify([session?.directory, line]);
  }
}

function entryOf({ entry, getsEnvFile }: ProjectCommand, name: string, hasEnvFile: boolean): Entry {
  const inFolder = (path: string): string => (entry.directory ? `\${workspaceFolder}/${path}` : path);
  const shared = ENV_FILES.map((file) =>
    typeof file === 'string' ? inFolder(file) : { ...file, path: inFolder(file.path) },
  );
  const envFile = getsEnvFile && !hasEnvFile ? [...shared, ...[entry.envFile ?? []].flat()] : entry.envFile;
  return { ...entry, name, envFile, dependsOn: entry.dependsOn?.length ? entry.dependsOn : undefined };
}

/** A `PORT` that only one of them has makes no difference, since a Procfile gives one to every process. */
function hasSameVariables(a: Entry, b: Entry): boolean {
  const [{ PORT: first, ...ours }, { PORT: second, ...theirs }] = [a.env ?? {}, b.env ?? {}];
  return isDeepStrictEqual(ours, theirs) && (!first || !second || first === second);
}

/** What must be ready for a command to count as done: itself, or the members of a compound task. */
function endsOf(command: ProjectCommand): ProjectCommand[] {
  const members = closure([command], ({ entry, needs = [] }) => (entry.command ? [] : needs));
  return [...members].filter(({ entry }) => entry.command);
}

/** The pairs of a later and an earlier command that a task's `"dependsOrder": "sequence"` makes. */
function orderOf({ needs = [], isSequence }: ProjectCommand): [ProjectCommand, ProjectCommand][] {
  return needs.flatMap((step, index) => {
    if (!isSequence || index === 0) return [];
    const done = withNeeds(needs.slice(0, index));
    const later = [...withNeeds([step])].filter((command) => !done.has(command));
    return later.flatMap((command) =>
      endsOf(needs[index - 1]).map((end): [ProjectCommand, ProjectCommand] => [command, end]),
    );
  });
}

function doubled(name: string, file: string, twin: string): TerminalError {
  return importProblem('"{0}" of {1} has no entry of its own, because "{2}" runs the same.', name, file, twin);
}

function unordered(name: string, other: string): TerminalError {
  return importProblem(
    '"{0}" was not made to wait for "{1}", because it is declared already or that would make a circle. Check its "dependsOn".',
    name,
    other,
  );
}

// Picks the commands that a developer most likely runs all day: the services and watchers, each of them once.

import { posix } from 'node:path';
import { callsOf, directoryOf } from './calls';
import { isMigration, MAIN_NAMES } from './kinds';
import type { ProjectCommand } from './source';

/** Services that are started now and then, or not on a developer's machine. */
const OCCASIONAL =
  /\b(tests?|e2e|cypress|playwright|storybook|preview|prod|production|staging|debug|inspect|docs?|studio|examples?|templates?|fixtures?|playgrounds?|bench\w*|lint|vendor)\b/i;
/** Words that say how something is run, and not what. */
const MODE = /^(dev|develop|start|serve|run|up)$/;

/** The roles of the root's main commands. They are two, since a Makefile may run an API beside a package's Vite. */
const ROOT_PACKAGE = '/package';
const ROOT_SERVER = '/server';
const ROOT_ROLES = [ROOT_PACKAGE, ROOT_SERVER];

/** `declared` are those of `all` that have an entry already. Nothing that doubles one of them is picked. */
export function likelyAmong(all: ProjectCommand[], declared: ProjectCommand[]): Set<ProjectCommand> {
  const services = all.filter(({ entry }) => entry.command && !entry.manual);
  const calls = new Map(services.map((command) => [command, callsOf(command, services)]));
  const allCalledBy = (command: ProjectCommand): ProjectCommand[] => calls.get(command)?.called ?? [];
  /** What a command starts in the background before its own server, such as a container, still needs an entry. */
  const calledBy = (command: ProjectCommand): ProjectCommand[] =>
    allCalledBy(command).filter(
      (other) =>
        !calls.get(command)?.hasOwnServer || [...closure([other], allCalledBy)].every(({ tool }) => tool === 'script'),
    );
  /** Whether it only starts services that can each have an entry of their own, as `turbo run dev` does. */
  const isUmbrella = (command: ProjectCommand): boolean =>
    !isListed(command) &&
    !calls.get(command)?.hasOwnServer &&
    (calledBy(command).length > 1 ||
      calledBy(command).some((other) => other.tool !== 'script' || directoryOf(other) !== directoryOf(command)));
  const everyday = services.filter(
    (command) =>
      !command.isUnlikely &&
      (command.tool === 'list' || !OCCASIONAL.test(`${directoryOf(command)} ${command.key}`.replaceAll('_', ' '))),
  );
  // The project itself says that these are run together.
  const parts = new Set(everyday.filter(isUmbrella).flatMap(calledBy));
  // A list of processes for development is complete, but for the containers.
  const list = everyday.find(({ tool, file }) => tool === 'list' && file !== 'Procfile')?.file;
  const candidates = everyday
    .filter((command) => !isUmbrella(command) && (parts.has(command) || !isModeOfMain(command, services)))
    .filter((command) => !list || command.file === list || command.tool === 'compose')
    .sort((a, b) => preference(a, parts) - preference(b, parts));

  const likely = new Set<ProjectCommand>();
  /** Who does each job. */
  const owners = new Map<unknown, ProjectCommand>();
  const jobsOf = (command: ProjectCommand): unknown[] =>
    [...closure([command], calledBy)].flatMap((other) => [other, ...rolesOf(other)]);
  const take = (command: ProjectCommand): void => {
    likely.add(command);
    for (const job of jobsOf(command)) owners.set(job, command);
  };
  const isDouble = (command: ProjectCommand): boolean => {
    // What one file lists side by side is meant to run side by side.
    const isRival = (other?: ProjectCommand): boolean =>
      other !== undefined && other !== command && !(isListed(command) && other.file === command.file);
    return (
      jobsOf(command).some((job) => isRival(owners.get(job))) ||
      [...likely].some((other) => isRival(other) && isVariant(command, other))
    );
  };
  declared.filter(({ entry }) => !entry.manual).forEach(take);
  for (const command of candidates) {
    const needed = [...withNeeds([command])].filter(({ entry }) => entry.command);
    if (!needed.some((other) => !likely.has(other) && !other.entry.manual && isDouble(other))) needed.forEach(take);
  }

  // It is `manual`, so it runs only once the user lets a service depend on it.
  const migrations = all.filter(({ key, isUnlikely }) => isMigration(key) && !isUnlikely);
  const hasMigration = migrations.some((command) => likely.has(command) || declared.includes(command));
  if (likely.size > 0 && migrations.length > 0 && !hasMigration) likely.add(migrations[0]);
  return likely;
}

/** `start`, and everything that is reached from it by `next`. */
export function closure<Item>(start: Item[], next: (item: Item) => Item[]): Set<Item> {
  const reached = new Set(start);
  // A Set's loop also visits what is added during it.
  for (const item of reached) for (const other of next(item)) reached.add(other);
  return reached;
}

export function withNeeds(commands: ProjectCommand[]): Set<ProjectCommand> {
  return closure(commands, ({ needs = [] }) => needs);
}

function isListed({ tool }: ProjectCommand): boolean {
  return tool === 'list' || tool === 'task' || tool === 'compose';
}

/** Of two commands that do the same job, the one with the lower number is picked. */
function preference(command: ProjectCommand, parts: Set<ProjectCommand>): number {
  const { tool, file, key } = command;
  // A container that is built from the project's code does not follow its edits.
  if (tool === 'compose') return [...withNeeds([command])].every(({ body }) => body === undefined) ? 1 : 40;
  if (tool === 'task') return 2;
  // A plain Procfile is for production, so a `dev` script is better, and `start` is not.
  if (tool === 'list') return file === 'Procfile' ? 19.9 + MAIN_NAMES.indexOf('start') : 0;
  const index = [key, ...key.split(/[^a-z]+/)].map((word) => MAIN_NAMES.indexOf(word)).find((found) => found >= 0);
  const isMain = MAIN_NAMES.includes(key);
  return (parts.has(command) ? 10 : 20) + (index ?? MAIN_NAMES.length) + (isMain ? 0 : 0.5);
}

/** What a command is for. `api` of Compose, `dev:api` of the root and `dev` of `apps/api` all have the role "api". */
function rolesOf(command: ProjectCommand): string[] {
  const { tool, key, body } = command;
  const nameOf = (directory: string): string[] => (directory === '.' ? [] : [posix.basename(directory)]);
  const words = key.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
  const role = [
    ...(isListed(command) ? [] : nameOf(directoryOf(command))),
    ...words.filter((word) => !MODE.test(word)),
  ];
  if (tool === 'compose' && body !== undefined) return [role.join(' '), ...(body === '.' ? ROOT_ROLES : nameOf(body))];
  if (tool === 'list' && key === 'web') {
    return ['web', ...(/^(node|npm|pnpm|yarn|bun) /.test(body ?? '') ? ROOT_ROLES : [ROOT_SERVER])];
  }
  return [role.join(' ') || (tool === 'script' ? ROOT_PACKAGE : ROOT_SERVER)];
}

/** Beside `dev`, a script such as `dev:https` is another way to run the same thing. `dev:worker` is not. */
function isModeOfMain({ tool, file, key }: ProjectCommand, services: ProjectCommand[]): boolean {
  const main = /^(dev|start|serve|run)[-:_](?!dev$|.*(worker|queue|cron|job|css|api|server|client|web|db))/.exec(
    key,
  )?.[1];
  return tool !== 'list' && services.some((other) => other.file === file && other.key === main);
}

/** Whether one is the other with more options or variables, as `next dev --turbo` is of `next dev`. */
function isVariant(first: ProjectCommand, second: ProjectCommand): boolean {
  if (first.tool === 'compose' || second.tool === 'compose' || directoryOf(first) !== directoryOf(second)) return false;
  const [a, b] = [first, second].map(({ body = '' }) => body.replace(/^(cross-env +)?(\w+=\S* +)*/, ''));
  return a === b || a.startsWith(`${b} -`) || b.startsWith(`${a} -`);
}

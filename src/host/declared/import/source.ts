// What the readers of a project's own commands have in common. None of them runs anything, or needs the editor.

import { isUtf8 } from 'node:buffer';
import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
// eslint-disable-next-line @typescript-eslint/no-require-imports -- Its ES module fails to load in a CommonJS bundle.
import tinyglobby = require('tinyglobby');
import * as v from 'valibot';
import { errnoOf, TerminalError } from '../../../core/base/errors';
import type { Entry } from '../../../core/project/entries';

/** A command that a project defines for another tool, as the entry that would run it. */
export interface ProjectCommand {
  /** It lacks a command only for a compound task, which stands for its `needs` and gets no entry itself. */
  entry: Entry;
  /** The file that defines it, relative to the folder. */
  file: string;
  /** A `list` names a project's processes, as a Procfile does. A `script` is a package's. */
  tool: 'list' | 'compose' | 'task' | 'script' | 'make' | 'just';
  /** What that file calls it. */
  key: string;
  /** What a script or a target runs. For a Compose service, the directory that its image is built from. */
  body?: string;
  /** For a script, the `name` in its package.json. */
  packageName?: string;
  /** Whether its file shows that it is not for everyday work, as with a production Procfile or a lifecycle hook. */
  isUnlikely?: boolean;
  /** What must be ready before it, by the names that its file has for them. `linked` turns these into `needs`. */
  neededKeys?: string[];
  needs?: ProjectCommand[];
  /** Whether each of `needs` waits for the one before. */
  isSequence?: boolean;
  /** Whether its own tool gives it the folder's `.env`, so that its entry must have that too. */
  getsEnvFile?: boolean;
  /** What its entry cannot carry over. The user is told if they choose it. */
  losses?: TerminalError[];
}

export interface Project {
  root: string;
  platform: 'linux' | 'osx' | 'windows';
  /** Makes one word of a text, for the user's shell. It throws if that cannot be done. */
  quote: (text: string) => string;
  /** Takes the reason why a file or a command is not offered. */
  report: (problem: TerminalError) => void;
}

/** Nothing if the file is missing. Nothing too if it cannot be read or `parse` throws, and then that is reported. */
export async function readProjectFile<Value>(
  { root, report }: Project,
  file: string,
  parse: (text: string) => Value,
): Promise<Value | undefined> {
  try {
    if (!(await stat(join(root, file))).isFile()) return undefined;
    const bytes = await readFile(join(root, file));
    if (!isUtf8(bytes) || bytes.includes(0))
      throw importProblem('{0} is not UTF-8 text, so Import cannot read it. Save it as UTF-8.', file);
    return parse(new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n'));
  } catch (error) {
    if (errnoOf(error) !== 'ENOENT') report(error instanceof TerminalError ? error : unreadable(file, error));
    return undefined;
  }
}

/** The first of the files that exists. */
export function firstOf({ root }: Project, files: string[]): string | undefined {
  return files.find((file) => existsSync(join(root, file)));
}

/** The files that match, relative to the folder and sorted. */
export async function findFiles({ root }: Project, patterns: string[]): Promise<string[]> {
  const options = { cwd: root, ignore: ['**/node_modules/**'], expandDirectories: false };
  return (await tinyglobby.glob(patterns, options)).sort();
}

/** One item of a file, if it has the right shape. If not, that is reported, and the file's other items still count. */
export function parseItem<Schema extends v.GenericSchema>(
  { report }: Project,
  schema: Schema,
  given: unknown,
  name: string,
  file: string,
): v.InferOutput<Schema> | undefined {
  const parsed = v.safeParse(schema, given);
  if (parsed.success) return parsed.output;
  report(notUnderstood(name, file, v.getDotPath(parsed.issues[0]) ?? name));
  return undefined;
}

/** Gives each of a file's commands its `needs`. One that is neither among them nor found `elsewhere` is a loss. */
export function linked(
  commands: ProjectCommand[],
  elsewhere?: (key: string) => ProjectCommand | undefined,
): ProjectCommand[] {
  for (const command of commands) {
    for (const key of command.neededKeys ?? []) {
      const needed = commands.find((other) => other.key === key) ?? elsewhere?.(key);
      if (needed) (command.needs ??= []).push(needed);
      else (command.losses ??= []).push(lostDependency(command.entry.name, key));
    }
  }
  return commands;
}

/** Something that Import cannot offer or carry over, in words for the user. */
export function importProblem(template: string, ...args: (string | number)[]): TerminalError {
  return new TerminalError('BAD_ARGUMENT', template, ...args);
}

/** Says which of the keys an entry has no counterpart for. Nothing if there are none. */
export function lostKeys(name: string, file: string, keys: string[]): TerminalError[] {
  if (keys.length === 0) return [];
  const list = keys.join(', ');
  return [importProblem('The entry for "{0}" of {1} does not carry over: {2}.', name, file, list)];
}

export function lostDependency(name: string, dependency: string): TerminalError {
  return importProblem(
    '"{0}" does not wait for "{1}", which cannot be imported. Declare that yourself, and add it to "dependsOn".',
    name,
    dependency,
  );
}

export function needsReady(name: string): TerminalError {
  return importProblem(
    'Import found no plain sign that "{0}" is ready. Unless it listens on a port or is a known watcher, it needs "ready", or what depends on it waits for ever.',
    name,
  );
}

export function notUnderstood(name: string, file: string, key: string): TerminalError {
  return importProblem('"{0}" of {1} is not offered, because Import does not understand its "{2}".', name, file, key);
}

export function notFollowed(file: string, line: string): TerminalError {
  return importProblem('What {0} takes from "{1}" is not offered.', file, line);
}

function unreadable(file: string, error: unknown): TerminalError {
  const place = v.isValiError(error) ? v.getDotPath(error.issues[0]) : undefined;
  const cause = [place, (error as Error).message.split('\n')[0]].filter(Boolean).join(': ');
  return importProblem('{0} cannot be read, so its commands are not offered: {1}', file, cause);
}

// Finds which of a project's commands run which others, from their text. This only decides what is ticked at first.

import { posix } from 'node:path';
import { runsServer } from './kinds';
import type { ProjectCommand } from './source';

export interface Calls {
  called: ProjectCommand[];
  /** Whether it also starts a server that is none of the project's commands. */
  hasOwnServer: boolean;
}

const SCRIPT_RUNNER = /^(npm|pnpm|yarn|bun|turbo|nx|lerna|run-[ps]|npm-run-all)$/;
/** These run a script in other packages than the current one. */
const ACROSS_PACKAGES = /^(turbo|nx|lerna|-r|--recursive|-F|--filter|-w|-ws|--workspaces?|workspaces?)$/;
const DIRECTORY_OPTION = /^(-C|--prefix|--cwd|--dir)$/;
const LIST_RUNNER = /\b(foreman|overmind|honcho|hivemind|mprocs|process-compose|bin\/dev)\b/;

export function callsOf(command: ProjectCommand, all: ProjectCommand[]): Calls {
  const calls: Calls = { called: [], hasOwnServer: false };
  if (command.tool === 'compose') return calls;
  let directory = directoryOf(command);
  // A task's line may be a call itself, while its body is that of the script that it calls.
  const text = (command.tool === 'task' ? command.entry.command : command.body) ?? '';
  // Each quoted argument of `concurrently` is a command.
  const isParallel = /\bconcurrently\b/.test(text);
  const pieces = text.split(isParallel ? /[\n;&|"']+/ : /[\n;&|]+/);
  for (const [index, piece] of pieces.entries()) {
    const words = piece.replace(/\b(npm|pnpm|yarn|bun):/g, '$1 ').match(/[^\s="'()]+/g) ?? [];
    if (words[0] === 'cd') directory = posix.join(directory, words[1] ?? '.', '.');
    const option = words.findIndex((word) => DIRECTORY_OPTION.test(word));
    const place = option < 0 ? directory : posix.join(directory, words[option + 1] ?? '.', '.');
    const called = all.filter((other) => other !== command && isCalled(other, words, place));
    calls.called.push(...called);
    // What a service runs last is what keeps running.
    const isLast = !isParallel && index === pieces.length - 1 && words.length > 0 && words[0] !== 'wait';
    calls.hasOwnServer ||=
      called.length === 0 && (isLast || runsServer(piece.trim()) || (isParallel && words[0] === 'node'));
  }
  return calls;
}

export function directoryOf({ entry }: ProjectCommand): string {
  return posix.join(entry.directory ?? '.', '.');
}

/** Whether a simple command, run in `directory`, runs `other`. */
function isCalled(other: ProjectCommand, words: string[], directory: string): boolean {
  const isHere = directoryOf(other) === directory;
  switch (other.tool) {
    case 'script': {
      // `dev:*` stands for every script that begins so.
      const isNamed = (word: string): boolean =>
        word === other.key || (word.endsWith(':*') && other.key.startsWith(word.slice(0, -1)));
      if (!words.some(isNamed) || !words.some((word) => SCRIPT_RUNNER.test(word))) return false;
      if (!words.some((word) => ACROSS_PACKAGES.test(word))) return isHere;
      const filters = words.filter((_, index) => /^(-F|--filter|-w|--workspace|workspace)$/.test(words[index - 1]));
      const isWanted = (filter: string): boolean =>
        /[*!]|\.\.\./.test(filter) ||
        filter === other.packageName ||
        posix.basename(filter) === posix.basename(directoryOf(other));
      return !isHere && (filters.length === 0 || filters.some(isWanted));
    }
    case 'make':
    case 'just':
      return isHere && words.includes(other.tool) && words.includes(other.key);
    case 'compose': {
      if (!words.includes('up') || !words.some((word) => /^(\w+-)?compose$/.test(word))) return false;
      const named = words.slice(words.indexOf('up') + 1).filter((word) => !word.startsWith('-'));
      return !other.isUnlikely && (named.length === 0 || named.includes(other.key));
    }
    case 'list':
      return !other.isUnlikely && LIST_RUNNER.test(words.join(' '));
    case 'task':
      return false;
  }
}

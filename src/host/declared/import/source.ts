// What the readers of a project's own commands have in common. None of them runs anything, or needs the editor.

import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { errnoOf, TerminalError } from '../../../core/base/errors';
import type { Entry } from '../../../core/project/entries';

/** A command that a project defines for another tool, as the entry that would run it. */
export interface ProjectCommand {
  entry: Entry & { command: string };
  /** The file that defines it, relative to the folder. Names in the entry's `dependsOn` are those of this file. */
  file: string;
  /** What a package's script stands for. */
  script?: string;
  /** How likely someone wants it as a session. */
  rank: Rank;
}

export const RANK = { service: 0, relative: 1, other: 2, hook: 3 } as const;
export type Rank = (typeof RANK)[keyof typeof RANK];

export interface Project {
  root: string;
  /** Makes one word of a text, for the user's shell. It throws if that cannot be done. */
  quote: (text: string) => string;
  /** Takes the reason why a file or a command is not offered. */
  report: (problem: TerminalError) => void;
}

const SERVICE_WORDS = 'dev|develop|watch|start|serve|server|storybook|worker';

/** `dev` and `watch:css` are likely to keep running. `build:dev`, `db` and `migrate` often go with those. */
export function rankOf(name: string): Rank {
  if (new RegExp(`^(${SERVICE_WORDS})\\b|\\bwatch$`, 'i').test(name)) return RANK.service;
  return new RegExp(`\\b(${SERVICE_WORDS}|db|database|migrate|api|web)\\b`, 'i').test(name)
    ? RANK.relative
    : RANK.other;
}

/** Nothing if the file is missing. Nothing too if it cannot be read or `parse` throws, and then that is reported. */
export async function readProjectFile<Value>(
  { root, report }: Project,
  file: string,
  parse: (text: string) => Value,
): Promise<Value | undefined> {
  try {
    if (!(await stat(join(root, file))).isFile()) return undefined;
    return parse(new TextDecoder('utf-8', { fatal: true }).decode(await readFile(join(root, file))));
  } catch (error) {
    if (errnoOf(error) === 'ENOENT') return undefined;
    const cause = (error as Error).message.split('\n')[0];
    report(new TerminalError('BAD_ARGUMENT', '{0} cannot be read, so its commands are not offered: {1}', file, cause));
    return undefined;
  }
}

// Checks the value of the `operatorTerminal.sessions` setting. This needs no editor.

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import * as v from 'valibot';
import { TerminalError } from '../../core/base/errors';
import { environmentSchema, isTypable } from '../../core/session/spec';

const entrySchema = v.object({
  name: v.pipe(v.string(), v.trim(), v.nonEmpty()),
  directory: v.optional(v.pipe(v.string(), v.excludes('\0'))),
  command: v.optional(v.pipe(v.string(), v.trimEnd())),
  env: v.optional(environmentSchema),
  icon: v.optional(v.pipe(v.string(), v.regex(/^[\w-]+$/))),
  color: v.optional(v.pipe(v.string(), v.regex(/^[\w.-]+$/))),
  autoStart: v.optional(v.boolean()),
});

/** An entry as it stands in the setting. */
export type Entry = v.InferOutput<typeof entrySchema>;

/** An entry with its variables resolved and its directory absolute. */
export type DeclaredSession = Entry & { directory: string };

/** A right value for each key, to show beside a wrong one. */
const EXAMPLES: Required<Entry> = {
  name: 'web',
  directory: 'web',
  command: 'npm run dev',
  env: { PORT: '5173' },
  icon: 'globe',
  color: 'terminal.ansiGreen',
  autoStart: true,
};

/** The entries that can be used, and one problem for each that cannot. */
export function parseDeclared(
  value: unknown,
  root: string,
  resolveVariables: (text: string) => string,
): { declared: DeclaredSession[]; problems: TerminalError[] } {
  if (!Array.isArray(value)) return { declared: [], problems: [notAList()] };
  const declared: DeclaredSession[] = [];
  const problems: TerminalError[] = [];
  for (const [index, given] of value.entries()) {
    const entry = parseEntry(given, index, declared);
    if (entry instanceof TerminalError) {
      problems.push(entry);
      continue;
    }
    const variables = Object.entries(entry.env ?? {}).map(([name, text]) => [name, text && resolveVariables(text)]);
    declared.push({
      ...entry,
      command: entry.command || undefined,
      directory: resolveDirectory(resolveVariables(entry.directory ?? ''), root),
      env: Object.fromEntries(variables) as Entry['env'],
    });
  }
  return { declared, problems };
}

export function notAList(): TerminalError {
  return new TerminalError(
    'BAD_ARGUMENT',
    'The setting operatorTerminal.sessions must be a list of entries, each with a "name". Correct it in the settings.',
  );
}

export function missingDirectory({ name, directory }: DeclaredSession): TerminalError {
  return new TerminalError(
    'NO_FOLDER',
    'The directory of the session "{0}" does not exist: {1}. Create it, or correct "directory" in operatorTerminal.sessions.',
    name,
    directory,
  );
}

/** The opposite of resolving: a directory as it should be written, so that it works on a colleague's machine too. */
export function portableDirectory(directory: string, root: string): string | undefined {
  const within = (base: string): string | undefined => {
    const path = relative(base, directory);
    return path.split(sep)[0] === '..' || isAbsolute(path) ? undefined : path.replaceAll(sep, '/');
  };
  const inFolder = within(root);
  if (inFolder !== undefined) return inFolder.replace(/^~/, './~') || undefined;
  const inHome = within(homedir());
  return inHome === undefined ? relative(root, directory).replaceAll(sep, '/') : `~/${inHome}`;
}

function parseEntry(given: unknown, index: number, earlier: Entry[]): Entry | TerminalError {
  const parsed = v.safeParse(entrySchema, given);
  if (!parsed.success) {
    const { name } = (given ?? {}) as { name?: unknown };
    const key = (parsed.issues[0].path?.[0].key ?? 'name') as keyof Entry;
    return new TerminalError(
      'BAD_ARGUMENT',
      'The entry {0} of operatorTerminal.sessions is left out, because its "{1}" is missing or of the wrong type. It should be like {2}.',
      typeof name === 'string' && name.trim() ? `"${name}"` : `#${index + 1}`,
      key,
      JSON.stringify(EXAMPLES[key]),
    );
  }
  const entry = parsed.output;
  if (earlier.some(({ name }) => name === entry.name)) {
    return new TerminalError(
      'BAD_ARGUMENT',
      'The name "{0}" is a duplicate in operatorTerminal.sessions, so only its first entry is used. Give each entry its own name.',
      entry.name,
    );
  }
  if (!isTypable(entry.command ?? '')) {
    return new TerminalError(
      'BAD_ARGUMENT',
      'The entry "{0}" of operatorTerminal.sessions is left out, because its "command" has a control character. Remove that.',
      entry.name,
    );
  }
  return entry;
}

function resolveDirectory(written: string, root: string): string {
  const path = written.replace(/^~(?=$|[\\/])/, () => homedir());
  const literal = resolve(root, path);
  // A backslash is a colleague's separator from Windows far more often than part of a name.
  return existsSync(literal) ? literal : resolve(root, path.replaceAll('\\', '/'));
}

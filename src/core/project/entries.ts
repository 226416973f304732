// Checks the value of the `operatorTerminal.sessions` setting. This needs no editor.

import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { closest, distance } from 'fastest-levenshtein';
import * as v from 'valibot';
import { TerminalError } from '../base/errors';
import { environmentSchema } from '../launch/environment';
import { isTypable } from '../shell/spec';
import type { Declaration, EnvFile } from './declaration';
import { dependencyProblems } from './dependencies';

export { withDependencies } from './dependencies';

/** As many as a folder can have live sessions. */
const MAX_ENTRIES = 1000;

const nameSchema = v.pipe(v.string(), v.trim(), v.nonEmpty());
const pathSchema = v.pipe(v.string(), v.excludes('\0'));
const fileSchema = v.pipe(pathSchema, v.nonEmpty());
/** A text that is looked for in one line of output. A blank one would be in every line. */
const lineTextSchema = v.pipe(v.string(), v.regex(/\S/), v.regex(/^[^\r\n]*$/));

const commandSchema = v.pipe(v.string(), v.trim(), v.nonEmpty(), v.check(isCommand));
const envFileSchema = v.union([fileSchema, v.strictObject({ path: fileSchema, required: v.optional(v.boolean()) })]);
const envFilesSchema = v.union([envFileSchema, v.array(envFileSchema)]);
const portSchema = v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(65_535));

const entrySchema = v.object({
  name: nameSchema,
  directory: v.optional(pathSchema),
  command: v.optional(v.pipe(v.string(), v.trimEnd())),
  env: v.optional(environmentSchema),
  envFile: v.optional(envFilesSchema),
  dependsOn: v.optional(v.array(nameSchema)),
  ready: v.optional(
    v.pipe(
      v.strictObject({
        port: v.optional(v.union([portSchema, v.pipe(v.string(), v.regex(/^\$\{[a-z_]\w*\}$/i))])),
        text: v.optional(lineTextSchema),
        command: v.optional(commandSchema),
      }),
      v.minEntries(1),
    ),
  ),
  stop: v.optional(commandSchema),
  manual: v.optional(v.boolean()),
  restartOn: v.optional(v.array(fileSchema)),
  restartOnFailure: v.optional(v.boolean()),
  brokenWhen: v.optional(v.array(lineTextSchema)),
  fixedWhen: v.optional(v.array(lineTextSchema)),
  icon: v.optional(v.pipe(v.string(), v.regex(/^[\w-]+$/))),
  color: v.optional(v.pipe(v.string(), v.regex(/^[\w.-]+$/))),
  autoStart: v.optional(v.boolean()),
});

/** An entry as it stands in the setting. */
export type Entry = v.InferOutput<typeof entrySchema>;

/** An entry's declaration, with what is no part of how it runs. */
export interface DeclaredSession extends Declaration, Pick<Entry, 'icon' | 'color' | 'autoStart' | 'manual'> {
  /** Why it must not be started: its `dependsOn` leads to a circle, or to a name that is not declared or is left out. */
  problem?: TerminalError;
}

export interface ParsedSetting {
  declared: DeclaredSession[];
  problems: TerminalError[];
}

const declarations = new WeakMap<DeclaredSession, Declaration>();

/** For each key, a right value to show beside a wrong one, and what other tools call it, in lower case. */
const KEYS: { [Key in keyof Entry]-?: { example: Entry[Key]; aliases: string[] } } = {
  name: { example: 'web', aliases: ['label', 'title', 'id'] },
  directory: { example: 'web', aliases: ['cwd', 'dir', 'path', 'folder', 'workdir', 'workingdir', 'workingdirectory'] },
  command: { example: 'npm run dev', aliases: ['cmd', 'run', 'script', 'exec', 'shell', 'args'] },
  env: { example: { PORT: '5173' }, aliases: ['environment', 'vars', 'variables'] },
  envFile: { example: ['.env', { path: '.env.local', required: false }], aliases: ['dotenv'] },
  dependsOn: { example: ['db'], aliases: ['depends', 'deps', 'dependencies', 'needs', 'requires', 'after', 'waitfor'] },
  ready: { example: { port: 3000 }, aliases: ['port', 'readywhen', 'readinessprobe', 'healthcheck'] },
  stop: { example: 'docker compose stop db', aliases: ['shutdown', 'stopcommand', 'down'] },
  manual: { example: true, aliases: ['disabled'] },
  restartOn: { example: ['**/*.go'], aliases: ['watch', 'watchpaths', 'restartonchange'] },
  restartOnFailure: { example: true, aliases: ['restart', 'autorestart', 'retry'] },
  brokenWhen: { example: ['Build failed'], aliases: ['broken'] },
  fixedWhen: { example: ['Build done'], aliases: ['fixed'] },
  icon: { example: 'globe', aliases: [] },
  color: { example: 'terminal.ansiGreen', aliases: [] },
  autoStart: { example: true, aliases: ['autorun', 'runon'] },
};
const KEY_BY_SPELLING = new Map(
  Object.entries(KEYS).flatMap(([key, { aliases }]) => [key.toLowerCase(), ...aliases].map((word) => [word, key])),
);

/**
 * The entries that have a row, and what is wrong with the setting, the gravest first. `sharedEnvFile` is the value of
 * the folder's `operatorTerminal.envFile`.
 */
export function parseDeclared(
  value: unknown,
  root: string,
  resolveVariables: (text: string) => string,
  sharedEnvFile: unknown = [],
): ParsedSetting {
  if (!Array.isArray(value)) return { declared: [], problems: [notAList()] };
  if (value.length > MAX_ENTRIES) return { declared: [], problems: [tooMany(value.length)] };
  const shared = v.safeParse(envFilesSchema, sharedEnvFile ?? []);
  const sharedFiles = shared.success ? resolveFiles(shared.output, root, resolveVariables) : [];
  const byName = new Map<string, DeclaredSession>();
  const leftOut: [string, TerminalError][] = [];
  for (const [index, given] of value.entries()) {
    const entry = parseEntry(given, index, byName);
    if (entry instanceof TerminalError) leftOut.push([writtenName(given), entry]);
    else byName.set(entry.name, resolveEntry(entry, root, resolveVariables, sharedFiles));
  }
  const declared = [...byName.values()];
  const blocked = dependencyProblems(declared, new Map(leftOut));
  // Without the folder's variables, a command might reach for the wrong database.
  const wrongFiles = shared.success ? undefined : wrongEnvFiles();
  if (wrongFiles) for (const { name } of declared) blocked.set(name, wrongFiles);
  for (const session of declared) if (blocked.has(session.name)) session.problem = blocked.get(session.name);
  const grave = new Set([...leftOut.map(([, problem]) => problem), ...blocked.values()]);
  return { declared, problems: [...grave, ...value.flatMap(unknownKeys)] };
}

/** What a backend is given of an entry. */
export function declarationOf(entry: DeclaredSession): Declaration {
  let declaration = declarations.get(entry);
  if (!declaration) {
    const { icon, color, autoStart, manual, problem, ...rest } = entry;
    declaration = { ...rest, digest: createHash('sha256').update(JSON.stringify(rest)).digest('hex') };
    declarations.set(entry, declaration);
  }
  return declaration;
}

export function notAList(): TerminalError {
  return new TerminalError(
    'BAD_ARGUMENT',
    'The setting operatorTerminal.sessions must be a list of entries, each with a "name". Correct it in the settings.',
  );
}

function tooMany(count: number): TerminalError {
  return new TerminalError(
    'BAD_ARGUMENT',
    'The setting operatorTerminal.sessions has {0} entries, and the most for one folder is {1}, so none is used. Remove some.',
    count,
    MAX_ENTRIES,
  );
}

function wrongEnvFiles(): TerminalError {
  return new TerminalError(
    'BAD_ARGUMENT',
    'The setting operatorTerminal.envFile is of the wrong type, so no entry can start. It should be like {0}.',
    JSON.stringify(KEYS.envFile.example),
  );
}

export function missingDirectory({ name, directory }: Declaration): TerminalError {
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

/** The names in a list of unchecked entries. One that is wrong and left out still has its name. */
export function namesIn(entries: unknown[]): Set<string> {
  return new Set(entries.map(writtenName));
}

/** `wanted`, or that with a number after it. The name is added to `taken`. */
export function claimName(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted} ${number}`;
  taken.add(name);
  return name;
}

function parseEntry(given: unknown, index: number, earlier: Map<string, unknown>): Entry | TerminalError {
  const parsed = v.safeParse(entrySchema, given);
  if (!parsed.success) {
    const key = (parsed.issues[0].path?.[0].key ?? 'name') as keyof Entry;
    return new TerminalError(
      'BAD_ARGUMENT',
      '"{0}" is missing or of the wrong type in the entry {1} of operatorTerminal.sessions, which is left out. It should be like {2}.',
      key,
      labelOf(given, index),
      JSON.stringify(KEYS[key].example),
    );
  }
  const entry = parsed.output;
  if (earlier.has(entry.name)) {
    return new TerminalError(
      'BAD_ARGUMENT',
      'The name "{0}" is a duplicate in operatorTerminal.sessions, so only its first entry is used. Give each entry its own name.',
      entry.name,
    );
  }
  if (!isCommand(entry.command ?? '')) {
    return new TerminalError(
      'BAD_ARGUMENT',
      '"command" has a control character in the entry "{0}" of operatorTerminal.sessions, which is left out. Remove that character.',
      entry.name,
    );
  }
  return entry;
}

function isCommand(text: string): boolean {
  return isTypable(text.replaceAll('\r\n', '\n'));
}

function resolveEntry(
  entry: Entry,
  root: string,
  resolveVariables: (text: string) => string,
  sharedFiles: EnvFile[],
): DeclaredSession {
  const directory = resolvePath(resolveVariables(entry.directory ?? ''), root);
  const variables = Object.entries(entry.env ?? {}).map(([name, text]) => [name, text && resolveVariables(text)]);
  const { envFile, dependsOn, ...others } = entry;
  const files = [...sharedFiles, ...resolveFiles(envFile ?? [], directory, resolveVariables)];
  return {
    ...others,
    directory,
    command: entry.command || undefined,
    env: Object.fromEntries(variables) as Entry['env'],
    ...((envFile ?? files.at(0)) && { envFile: files }),
    ...(dependsOn && { dependsOn: [...new Set(dependsOn)] }),
  };
}

function resolveFiles(
  given: NonNullable<Entry['envFile']>,
  base: string,
  resolveVariables: (text: string) => string,
): EnvFile[] {
  return [given].flat().map((file) => {
    const { path: written, required = true } = typeof file === 'string' ? { path: file } : file;
    const path = resolvePath(resolveVariables(written), base);
    return required ? path : { path, required };
  });
}

function unknownKeys(given: unknown, index: number): TerminalError[] {
  if (typeof given !== 'object' || given === null || Array.isArray(given)) return [];
  const unknown = Object.keys(given).filter((key) => !Object.hasOwn(KEYS, key));
  return unknown.map((key) => {
    const likely = likelyKey(key);
    return likely
      ? new TerminalError(
          'BAD_ARGUMENT',
          'Unknown key "{0}" in the entry {1} of operatorTerminal.sessions is ignored. Did you mean "{2}"?',
          key,
          labelOf(given, index),
          likely,
        )
      : new TerminalError(
          'BAD_ARGUMENT',
          'Unknown key "{0}" in the entry {1} of operatorTerminal.sessions is ignored. Remove it.',
          key,
          labelOf(given, index),
        );
  });
}

function likelyKey(unknown: string): string | undefined {
  const word = unknown.toLowerCase().replace(/[-_ ]/g, '');
  const nearest = closest(word, [...KEY_BY_SPELLING.keys()]);
  return distance(word, nearest) <= Math.min(2, word.length / 2) ? KEY_BY_SPELLING.get(nearest) : undefined;
}

/** How a message refers to an entry: by its name, or else by its place in the list. */
function labelOf(given: unknown, index: number): string {
  return writtenName(given) ? `"${writtenName(given)}"` : `#${index + 1}`;
}

function writtenName(given: unknown): string {
  const { name } = (given ?? {}) as { name?: unknown };
  return typeof name === 'string' ? name.trim() : '';
}

function resolvePath(written: string, base: string): string {
  const path = written.replace(/^~(?=$|[\\/])/, () => homedir());
  const literal = resolve(base, path);
  // A backslash is a colleague's separator from Windows far more often than part of a name.
  return !path.includes('\\') || existsSync(literal) ? literal : resolve(base, path.replaceAll('\\', '/'));
}

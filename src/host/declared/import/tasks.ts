// The editor's shell and process tasks, from their configuration. Asking the editor for its tasks would wake every
// extension that provides some, and several of those run the project's build tool to find them.

import { basename, join, relative, sep } from 'node:path';
import * as v from 'valibot';
import { TerminalError } from '../../../core/base/errors';
import { environmentSchema } from '../../../core/session/spec';
import { type Project, type ProjectCommand, RANK, rankOf } from './source';

const textsSchema = v.union([v.string(), v.array(v.string())]);
const wordSchema = v.union([v.string(), v.object({ value: textsSchema })]);
const launchSchema = v.object({
  type: v.optional(v.string()),
  command: v.optional(v.union([wordSchema, v.array(v.string())])),
  args: v.optional(v.array(wordSchema)),
  options: v.optional(v.object({ cwd: v.optional(v.string()), env: v.optional(environmentSchema) })),
});
/** The file as a whole has these keys too, as defaults for its tasks. */
const platformsSchema = v.object({
  ...launchSchema.entries,
  linux: v.optional(launchSchema),
  osx: v.optional(launchSchema),
  windows: v.optional(launchSchema),
});
const taskSchema = v.object({
  ...platformsSchema.entries,
  label: v.optional(v.string()),
  isBackground: v.fallback(v.boolean(), false),
  dependsOn: v.fallback(textsSchema, []),
});
type Launch = v.InferOutput<typeof launchSchema>;
type Platform = 'linux' | 'osx' | 'windows';

/** The variables that have a value only while the editor runs a task, or that an entry's `command` does not resolve. */
const EDITOR_VARIABLE =
  /\$\{(?:(?:input|command|config|env|extensionInstallFolder):|workspaceFolder|file(?=[A-Z}])|relativeFile|lineNumber|columnNumber|selectedText|execPath|userHome|defaultBuildTask|cwd(?=\}))[^}]*\}/;
/** An entry's `directory` and `env` do resolve variables, but should not follow whichever file is open. */
const PASSING_VARIABLE = /\$\{(?:input:|command:|file|relativeFile|lineNumber|columnNumber|selectedText)[^}]*\}/;

/** `configuration` is the content of a tasks.json. */
export function findTasks(
  project: Project,
  configuration: unknown,
  file: string,
  platform: Platform,
): ProjectCommand[] {
  const { tasks } = (configuration ?? {}) as { tasks?: unknown };
  const defaults = v.parse(v.fallback(platformsSchema, {}), configuration);
  return (Array.isArray(tasks) ? tasks : []).flatMap((given: unknown, index) => {
    const parsed = v.safeParse(taskSchema, given);
    if (!parsed.success) {
      project.report(notUnderstood(index + 1, file, v.getDotPath(parsed.issues[0]) ?? 'label'));
      return [];
    }
    const task = parsed.output;
    const launch = [defaults, defaults[platform], task, task[platform]].reduce(override, {});
    const { type = 'process', options: { cwd = '', env } = {} } = launch;
    if (!['shell', 'process'].includes(type) || !launch.command) return [];

    const directory = cwd.replace(/^\$\{workspace(?:Folder|Root)\}(?:[\\/]+|$)/, '') || undefined;
    const command = commandLineOf(project, launch, directory, platform);
    const name = task.label?.trim() || command;
    const variable = EDITOR_VARIABLE.exec(command) ?? PASSING_VARIABLE.exec(JSON.stringify([cwd, env]));
    if (variable) {
      project.report(needsEditor(name, variable[0]));
      return [];
    }
    const entry = { name, directory, command, env, dependsOn: [task.dependsOn].flat() };
    return command ? { entry, file, rank: task.isBackground ? RANK.service : rankOf(name) } : [];
  });
}

function override(base: Launch, over: Launch = {}): Launch {
  const env = (base.options?.env ?? over.options?.env) && { ...base.options?.env, ...over.options?.env };
  return { ...base, ...over, options: { ...base.options, ...over.options, env } };
}

function commandLineOf(project: Project, launch: Launch, directory: string | undefined, platform: Platform): string {
  const { type, command = '', args = [] } = launch;
  const words = [command, ...args].map((word) => {
    const isQuoted = typeof word === 'object' && 'value' in word;
    return { text: [isQuoted ? word.value : word].flat().join(' '), isQuoted };
  });
  // A relative path also works on a colleague's machine, but only from a directory that is known.
  const staysPut = !/[$~]|^[\\/]|^\w:/.test(directory ?? '') && !words.some(({ text }) => /\b(cd|pushd)\b/.test(text));
  const up = relative(join(project.root, directory?.replaceAll('\\', '/') ?? ''), project.root);
  const root = staysPut ? up.replaceAll(sep, '/') || '.' : project.root;
  const line = words.map(({ text: written, isQuoted }, index) => {
    const text = written
      .replace(/\$\{(?:pathSeparator|\/)\}/g, platform === 'windows' ? '\\' : '/')
      .replace(/\$\{workspaceFolderBasename\}/g, () => basename(project.root))
      .replace(/(?<=^|\s)\$\{workspace(?:Folder|Root)\}(?=[\\/])/g, () => root)
      .replace(/\$\{workspace(?:Folder|Root)\}/g, () => project.root);
    // As in the editor, a shell gets its line as written, and an argument is quoted only for a space outside quotes.
    const hasBareSpace = /\s/.test(text.replace(/"[^"]*"|'[^']*'|\\./g, ''));
    const isRaw = type === 'shell' ? !isQuoted && (index === 0 || !hasBareSpace) : /^[\w=:./-]+$/.test(text);
    if (!isRaw) return project.quote(text);
    // The value of a variable may be a secret, so the shell is left to fill it in.
    return text
      .replace(/\$\{userHome\}(?!\w)/g, '$$HOME')
      .replace(/\$\{env:(\w+)\}(?!\w)/g, platform === 'windows' ? '$$env:$1' : '$$$1');
  });
  return line.join(' ').trim();
}

function notUnderstood(position: number, file: string, key: string): TerminalError {
  return new TerminalError(
    'BAD_ARGUMENT',
    'Task #{0} of {1} is not offered, because its "{2}" is of the wrong type.',
    position,
    file,
    key,
  );
}

function needsEditor(name: string, variable: string): TerminalError {
  return new TerminalError(
    'BAD_ARGUMENT',
    'The task "{0}" is not offered, because only a task can fill in {1}.',
    name,
    variable,
  );
}

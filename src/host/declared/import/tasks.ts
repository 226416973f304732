// The editor's tasks, from their configuration. Asking the editor for its tasks would wake every extension that
// provides some, and several of those run the project's build tool to find them.

import * as v from 'valibot';
import { TASK_TYPE } from '../../ids';
import { isService } from './kinds';
import {
  importProblem,
  linked,
  lostKeys,
  needsReady,
  notUnderstood,
  parseItem,
  type Project,
  type ProjectCommand,
} from './source';
import { type Launch, launchSchema, taskLineOf } from './task-line';

/** The file as a whole has these keys too, as defaults for its tasks. */
const platformsSchema = v.object({
  ...launchSchema.entries,
  linux: v.optional(launchSchema),
  osx: v.optional(launchSchema),
  windows: v.optional(launchSchema),
});
/** The keys by which a task of npm's or of ours is known when it has no label. */
const identitySchema = v.object({
  type: v.optional(v.string()),
  script: v.optional(v.string()),
  path: v.optional(v.string()),
  session: v.optional(v.string()),
  dependenciesOnly: v.optional(v.boolean()),
});
const referenceSchema = v.union([v.string(), identitySchema]);
const taskSchema = v.object({
  ...platformsSchema.entries,
  ...identitySchema.entries,
  label: v.optional(v.string()),
  isBackground: v.fallback(v.boolean(), false),
  problemMatcher: v.optional(v.unknown()),
  dependsOn: v.optional(v.union([v.array(referenceSchema), referenceSchema]), []),
  dependsOrder: v.optional(v.string()),
});
const matcherSchema = v.object({
  background: v.object({ endsPattern: v.union([v.string(), v.object({ regexp: v.string() })]) }),
});
type Task = v.InferOutput<typeof taskSchema>;

/** The variables that have a value only while the editor runs a task, or that an entry's `command` does not resolve. */
const EDITOR_VARIABLE =
  /\$\{(?:(?:input|command|config|env|extensionInstallFolder):|workspaceFolder|file(?=[A-Z}])|relativeFile|lineNumber|columnNumber|selectedText|execPath|userHome|defaultBuildTask|cwd(?=\}))[^}]*\}/;
/** An entry's `directory` and `env` do resolve variables, but should not follow whichever file is open. */
const PASSING_VARIABLE = /\$\{(?:input:|command:|file|relativeFile|lineNumber|columnNumber|selectedText)[^}]*\}/;

/** `configuration` is the content of a tasks.json. `scripts` are the project's, which its npm tasks run. */
export function findTasks(
  project: Project,
  configuration: unknown,
  file: string,
  scripts: ProjectCommand[],
): ProjectCommand[] {
  const { tasks: written } = (configuration ?? {}) as { tasks?: unknown };
  const defaults = Array.isArray(written) && parseItem(project, platformsSchema, configuration, 'tasks', file);
  if (!defaults) return [];
  const tasks = written.flatMap((given: { label?: unknown } | null, index) => {
    const name = typeof given?.label === 'string' ? given.label : `#${index + 1}`;
    return parseItem(project, taskSchema, given, name, file) ?? [];
  });
  const scriptAt = (key: string): ProjectCommand | undefined =>
    scripts.find((script) => key === keyOf({ type: 'npm', script: script.key, path: script.entry.directory }));
  /** The name of the session that one of our own tasks starts. */
  const sessionAt = (key: string): string | undefined => {
    const own = tasks.find((task) => task.type === TASK_TYPE && task.label === key);
    return new RegExp(`^${TASK_TYPE}: (.+)`).exec(own ? keyOf(own) : key)?.[1];
  };

  const commands = tasks.flatMap((task): ProjectCommand | [] => {
    if (task.type === TASK_TYPE) return [];
    const references = [task.dependsOn].flat().map((other) => (typeof other === 'string' ? other : keyOf(other)));
    const launch = launchOf(project, task, defaults, references.length > 0);
    const { type = 'process', options: { cwd = '', env: ownEnv, shell } = {} } = launch;
    const script = type === 'npm' ? scriptAt(keyOf(task)) : undefined;
    const { line, env } = taskLineOf(project, launch);
    const command = script?.entry.command ?? (launch.command ? line : undefined);
    const key = task.label ?? (script ? keyOf(task) : (command ?? keyOf(task)));
    const name = task.label?.trim() || script?.entry.name || key;

    const variable = EDITOR_VARIABLE.exec(command ?? '') ?? PASSING_VARIABLE.exec(JSON.stringify([cwd, ownEnv]));
    const problem =
      !script && !['shell', 'process'].includes(type)
        ? notUnderstood(name, file, type === 'npm' ? 'script' : 'type')
        : !command && references.length === 0
          ? notUnderstood(name, file, 'command')
          : variable &&
            importProblem('The task "{0}" is not offered, because only a task can fill in {1}.', name, variable[0]);
    if (problem) {
      project.report(problem);
      return [];
    }

    const text = task.isBackground ? readyTextOf(task.problemMatcher) : undefined;
    const sessions = references.flatMap((other) => sessionAt(other) ?? []);
    const body = script?.body ?? command;
    const entry = {
      name,
      directory: cwd.replace(/^\$\{workspace(?:Folder|Root)\}(?:[\\/]+|$)/, '') || script?.entry.directory,
      command,
      env: (ownEnv ?? env) && { ...ownEnv, ...env },
      dependsOn: sessions,
      ready: text ? { text } : undefined,
      manual: !(task.isBackground || isService(name, body ?? '')) || undefined,
    };
    const isSequence = task.dependsOrder === 'sequence';
    const losses = lostKeys(name, file, [
      ...(type === 'shell' && shell?.args && !shell.executable ? ['options.shell.args'] : []),
      ...(isSequence && sessions.length > 0 && references.length > 1 ? ['dependsOrder'] : []),
    ]);
    if (task.isBackground && command && !text) losses.push(needsReady(name));
    const neededKeys = references.filter((other) => !sessionAt(other));
    return { entry, file, tool: 'task', key, body, neededKeys, isSequence, losses };
  });
  return linked(commands, scriptAt);
}

/** The label that the editor gives a task that has none. */
function keyOf({ type, script, path, session, dependenciesOnly }: v.InferOutput<typeof identitySchema>): string {
  if (type === TASK_TYPE) return dependenciesOnly ? `${session} (dependencies)` : `${type}: ${session}`;
  const directory = path?.replace(/^\.\/|\/$/g, '');
  return type === 'npm' ? `npm: ${script}${directory ? ` - ${directory}` : ''}` : String(type);
}

/** The task with what it inherits from its platform's keys and from the file's. */
function launchOf(
  { platform }: Project,
  task: Task,
  defaults: v.InferOutput<typeof platformsSchema>,
  hasDependencies: boolean,
): Launch {
  const { command, args = [], ...shared } = override(defaults, defaults[platform]);
  const own = override(task, task[platform]);
  // The file's arguments belong to the file's command, which a compound task does not run.
  const inherited = own.command || hasDependencies ? {} : { command, args: [...args, ...(own.args ?? [])] };
  return { ...override(shared, own), ...inherited };
}

function override(base: Launch, over: Launch = {}): Launch {
  const env = (base.options?.env ?? over.options?.env) && { ...base.options?.env, ...over.options?.env };
  const shell = { ...base.options?.shell, ...over.options?.shell };
  return { ...base, ...over, options: { ...base.options, ...over.options, env, shell } };
}

/** The text at which a background task counts as ready, if its `endsPattern` matches only one. */
function readyTextOf(problemMatcher: unknown): string | undefined {
  const pattern = [problemMatcher].flat().find((matcher) => v.is(matcherSchema, matcher))?.background.endsPattern;
  const source = typeof pattern === 'object' ? pattern.regexp : (pattern ?? '');
  const core = source.replace(/^\^?(?:\.\*|\\s\*)?|(?:(?<!\\)\.\*|\\s\*)?(?:(?<!\\)\$)?$/g, '');
  // A dot after a letter or a digit is meant as a dot, as in an address.
  const isLiteral = /^(?:[^\\^$.|?*+()[\]{}\n]|\\[^\w\n]|(?<=[\w.])\.)+$/.test(core);
  return isLiteral && /\w/.test(core) ? core.replace(/\\(.)/g, '$1') : undefined;
}

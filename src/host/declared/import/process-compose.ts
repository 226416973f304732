// The processes of a project's process-compose.yaml.

import * as v from 'valibot';
import type { Entry } from '../../../core/project/entries';
import type { Dotenv } from './dotenv';
import { hasReference, interpolatedWord, lineOfWords, runBy, withoutEscapes } from './shell-lines';
import {
  firstOf,
  linked,
  lostKeys,
  needsReady,
  notFollowed,
  notUnderstood,
  parseItem,
  type Project,
  type ProjectCommand,
} from './source';
import { flagSchema, readYaml } from './yaml';

const variablesSchema = v.nullish(v.array(v.pipe(v.string(), v.regex(/^\w+=/))), []);
const fileSchema = v.object({
  processes: v.nullish(v.record(v.string(), v.unknown()), {}),
  environment: variablesSchema,
  shell: v.optional(v.object({ shell_command: v.optional(v.string()) })),
  disable_env_expansion: v.optional(flagSchema),
  extends: v.optional(v.string()),
  env_cmds: v.optional(v.unknown()),
});
const httpSchema = v.object({
  scheme: v.optional(v.string(), 'http'),
  host: v.optional(v.string(), '127.0.0.1'),
  port: v.optional(v.string()),
  path: v.optional(v.string(), '/'),
});
const probeSchema = v.object({ exec: v.optional(v.object({ command: v.string() })), http_get: v.optional(httpSchema) });
const processSchema = v.looseObject({
  command: v.optional(v.string(), ''),
  entrypoint: v.optional(v.array(v.string()), []),
  working_dir: v.optional(v.string()),
  environment: variablesSchema,
  env_file: v.optional(v.string()),
  depends_on: v.nullish(v.record(v.string(), v.nullable(v.object({ condition: v.optional(v.string()) }))), {}),
  readiness_probe: v.optional(probeSchema),
  ready_log_line: v.optional(v.string()),
  availability: v.optional(v.object({ restart: v.optional(v.string()) })),
  shutdown: v.optional(v.looseObject({ command: v.optional(v.string()) }), {}),
  disabled: v.optional(flagSchema),
  is_foreground: v.optional(flagSchema),
  is_dotenv_disabled: v.optional(flagSchema),
});
type Content = v.InferOutput<typeof fileSchema>;
type Process = v.InferOutput<typeof processSchema>;

/** Keys that an entry does not need. `is_daemon` is what `stop` already means. */
const HARMLESS = /^(description|namespace|is_tty|is_interactive|is_daemon|x-.*)$/;
/** A Go template, which process-compose fills in from `vars`. */
const TEMPLATE = /\{\{[^}]*\}\}/;

export async function findProcessCompose(project: Project, dotenv: Dotenv | undefined): Promise<ProjectCommand[]> {
  const file = firstOf(project, ['process-compose.yml', 'process-compose.yaml']);
  if (!file) return [];
  const overrideFile = firstOf(project, ['process-compose.override.yml', 'process-compose.override.yaml']);
  const content = await readYaml(project, file, fileSchema, overrideFile);
  if (!content) return [];
  if (content.extends) project.report(notFollowed(file, `extends: ${content.extends}`));

  /** The processes that another waits for while they run. */
  const awaited = new Set<string>();
  const commands = Object.entries(content.processes).flatMap(([name, given]): ProjectCommand | [] => {
    const process = parseItem(project, processSchema, given, name, file);
    if (!process) return [];
    const entry = entryOf(project, name, process, content);
    const unknown =
      TEMPLATE.exec(JSON.stringify(entry))?.[0] ??
      (('extends' in process && 'extends') ||
        (hasReference(process.working_dir ?? '') && 'working_dir') ||
        (!entry.command && 'command'));
    if (unknown) {
      project.report(notUnderstood(name, file, unknown));
      return [];
    }
    for (const [other, link] of Object.entries(process.depends_on)) {
      if (!link?.condition?.startsWith('process_completed')) awaited.add(other);
    }
    const lost = [
      ...Object.keys(process).filter((key) => !(key in processSchema.entries) && !HARMLESS.test(key)),
      ...Object.keys(process.shutdown).flatMap((key) => (key === 'command' ? [] : `shutdown.${key}`)),
      ...(content.env_cmds ? ['env_cmds'] : []),
    ];
    return {
      entry,
      file,
      tool: 'list',
      key: name,
      body: process.command,
      neededKeys: Object.keys(process.depends_on),
      getsEnvFile: dotenv !== undefined && !process.is_dotenv_disabled,
      losses: lostKeys(name, file, lost),
    };
  });
  for (const { entry, losses } of commands)
    if (awaited.has(entry.name) && !entry.ready) losses?.push(needsReady(entry.name));
  return linked(commands);
}

function entryOf(project: Project, name: string, process: Process, content: Content): Entry {
  const isLiteral = content.disable_env_expansion;
  const unescaped = (text: string): string => (isLiteral ? text : withoutEscapes(text));
  const variables = [...content.environment, ...process.environment].map((item) => item.split(/=(.*)/s));
  // An entry's `env` cannot refer to the variables of an env file, so the command sets those that do.
  const computed = variables.filter(([, value]) => !isLiteral && hasReference(value));
  const fixed = variables.filter((variable) => !computed.includes(variable));
  const exports = computed.map(([key, value]) => `export ${key}=${interpolatedWord(value)}; `).join('');
  const inShell = (script: string | undefined): string | undefined =>
    script?.trim() ? runBy(project, content.shell?.shell_command ?? 'bash', exports + script) : undefined;
  const inWords = (words: string[]): string =>
    isLiteral ? lineOfWords(project, words) : words.map(interpolatedWord).join(' ');

  const { exec, http_get: http } = process.readiness_probe ?? {};
  const address = http && `${http.scheme}://${http.host}${http.port ? `:${http.port}` : ''}${http.path}`;
  const probe = exec ? unescaped(exec.command) : address && inWords(['curl', '-fs', address]);
  const ready = { text: process.ready_log_line || undefined, command: inShell(probe) };
  return {
    name,
    directory: process.working_dir?.replace(/^\.(\/|$)/, '') || undefined,
    command: inShell(unescaped(process.command) || inWords(process.entrypoint)),
    env: fixed.length > 0 ? Object.fromEntries(fixed.map(([key, value]) => [key, unescaped(value)])) : undefined,
    envFile: process.env_file,
    ready: ready.text || ready.command ? ready : undefined,
    stop: inShell(unescaped(process.shutdown.command ?? '')),
    restartOnFailure: ['on_failure', 'always'].includes(process.availability?.restart ?? '') || undefined,
    manual: process.disabled || process.is_foreground || 'schedule' in process || undefined,
  };
}

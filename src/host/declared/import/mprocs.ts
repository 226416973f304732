// The processes of a project's mprocs.yaml.

import * as v from 'valibot';
import { environmentSchema } from '../../../core/launch/environment';
import { lineOfWords, runBy } from './shell-lines';
import {
  firstOf,
  linked,
  lostKeys,
  notUnderstood,
  parseItem,
  type Project,
  type ProjectCommand,
  readProjectFile,
} from './source';
import { flagSchema, parseYaml } from './yaml';

const fileSchema = v.object({ procs: v.nullish(v.record(v.string(), v.unknown()), {}) });
const processSchema = v.looseObject({
  shell: v.optional(v.string()),
  cmd: v.optional(v.array(v.string())),
  cwd: v.optional(v.string()),
  env: v.nullish(environmentSchema),
  add_path: v.optional(v.union([v.string(), v.array(v.string())]), []),
  autostart: v.optional(flagSchema),
  autorestart: v.optional(flagSchema),
  deps: v.optional(v.array(v.string()), []),
  stop: v.optional(v.unknown()),
});
const stopSchema = v.object({ cmd: v.string() });
/** What mprocs calls each platform in a `$select`. */
const SYSTEMS = { linux: 'linux', osx: 'macos', windows: 'windows' };

export async function findMprocs(project: Project): Promise<ProjectCommand[]> {
  const file = firstOf(project, ['mprocs.yaml', 'mprocs.yml']);
  if (!file) return [];
  const content = await readProjectFile(project, file, (text) => v.parse(fileSchema, select(project, parseYaml(text))));
  const commands = Object.entries(content?.procs ?? {}).flatMap(([name, given]): ProjectCommand | [] => {
    const written = typeof given === 'string' ? { shell: given } : Array.isArray(given) ? { cmd: given } : given;
    const process = parseItem(project, processSchema, written, name, file);
    if (!process) return [];
    const { shell, cmd, cwd, env, add_path, autostart, autorestart, deps, stop, ...others } = process;
    const body = shell ?? lineOfWords(project, cmd ?? []);
    if (!body.trim()) {
      project.report(notUnderstood(name, file, 'shell'));
      return [];
    }
    const stopLine = v.is(stopSchema, stop) ? runBy(project, 'sh', stop.cmd) : undefined;
    const lost = { ...others, add_path: add_path[0], stop: stopLine || stop === 'SIGINT' ? undefined : stop };
    const entry = {
      name,
      directory: cwd?.replace(/^<CONFIG_DIR>[\\/]*/, '') || undefined,
      command: shell === undefined ? body : runBy(project, 'sh', shell),
      env: env ?? undefined,
      stop: stopLine,
      restartOnFailure: autorestart || undefined,
      manual: autostart === false || undefined,
    };
    const keys = Object.entries(lost).flatMap(([key, value]) => (value === undefined ? [] : key));
    return { entry, file, tool: 'list', key: name, body, neededKeys: deps, losses: lostKeys(name, file, keys) };
  });
  return linked(commands);
}

/** Replaces each `{ $select: os, … }` with this platform's value. */
function select(project: Project, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const choices = value as Record<string, unknown>;
  if (choices.$select === 'os') return select(project, choices[SYSTEMS[project.platform]] ?? choices.$else);
  return Object.fromEntries(Object.entries(choices).map(([key, inner]) => [key, select(project, inner)]));
}

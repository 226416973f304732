// The scripts of a project's package.json files.

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, posix } from 'node:path';
import { parse } from 'jsonc-parser';
import * as v from 'valibot';
import type { TerminalError } from '../../../core/base/errors';
import { entryForScript } from './kinds';
import { findFiles, importProblem, type Project, type ProjectCommand, readProjectFile } from './source';
import { readYaml } from './yaml';

const patternsSchema = v.array(v.string());
const packagesSchema = v.object({ packages: v.optional(patternsSchema) });
const manifestSchema = v.object({
  name: v.fallback(v.optional(v.string()), undefined),
  scripts: v.nullish(v.record(v.string(), v.unknown())),
  workspaces: v.nullish(v.union([patternsSchema, packagesSchema])),
  packageManager: v.fallback(v.string(), ''),
  devEngines: v.fallback(v.optional(v.object({ packageManager: v.object({ name: v.string() }) })), undefined),
});
const turboSchema = v.object({
  tasks: v.optional(v.record(v.string(), v.object({ dependsOn: v.optional(v.array(v.string())) })), {}),
});
type Manifest = v.InferOutput<typeof manifestSchema>;

/** The package manager that a directory's package.json names, and the one whose lock file is there. */
interface Managers {
  named?: string;
  locked?: string;
}

/** The files that show which package manager is used. npm is last, since its lock file is often left by mistake. */
const MANAGER_FILES = {
  pnpm: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
  yarn: ['yarn.lock', '.yarnrc.yml'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
};
/** The package manager runs these by itself. */
const LIFECYCLE = /^(pre|post)?(install|uninstall|prepare|pack|publish|publishOnly|version)$/;

export async function findScripts(project: Project): Promise<ProjectCommand[]> {
  const manifest = await readManifest(project, '.');
  const around = await managersAround(project, manifest);
  const named = around.find((found) => found.named)?.named;
  const manager = named ?? around.find((found) => found.locked)?.locked ?? 'npm';
  const commands = scriptsOf(project, '.', manifest, manager);

  const pnpm = await readYaml(project, 'pnpm-workspace.yaml', packagesSchema);
  const turbo = await readProjectFile(project, 'turbo.json', (text) => v.parse(turboSchema, parse(text)));
  const workspaces = manifest?.workspaces;
  const patterns = pnpm?.packages ?? (Array.isArray(workspaces) ? workspaces : workspaces?.packages);
  // A project that declares no workspace often has its packages one level down, as `client` and `server`.
  for (const directory of await packageDirectories(project, patterns ?? ['*'])) {
    const member = await readManifest(project, directory);
    const own = managersAt(join(project.root, directory), member);
    // A workspace has one lock file, so one in a member is a stray.
    const locked = named || patterns ? undefined : own.locked;
    for (const script of scriptsOf(project, directory, member, own.named ?? locked ?? manager)) {
      const first = (turbo?.tasks[`${member?.name}#${script.key}`] ?? turbo?.tasks[script.key])?.dependsOn ?? [];
      commands.push({ ...script, losses: first.length > 0 ? [lostOrder(script, first)] : [] });
    }
  }
  return commands;
}

function readManifest(project: Project, directory: string): Promise<Manifest | undefined> {
  const file = posix.join(directory, 'package.json');
  return readProjectFile(project, file, (text) => v.parse(manifestSchema, JSON.parse(text)));
}

async function packageDirectories(project: Project, patterns: string[]): Promise<string[]> {
  const files = await findFiles(
    project,
    patterns.map((pattern) => `${pattern.replaceAll('\\', '/').replace(/\/+$/, '') || '.'}/package.json`),
  );
  return files.map((file) => posix.dirname(file)).filter((directory) => directory !== '.');
}

function managersAt(directory: string, manifest: Manifest | undefined): Managers {
  const managers = Object.entries(MANAGER_FILES);
  const written = manifest?.packageManager.split('@')[0] || manifest?.devEngines?.packageManager.name;
  return {
    named: managers.find(([name]) => name === written)?.[0],
    locked: managers.find(([, files]) => files.some((file) => existsSync(join(directory, file))))?.[0],
  };
}

/**
 * Those of the folder and of each directory above it, since it may be one package of a larger repository. A lock file
 * in the home directory is a stray one.
 */
async function managersAround(project: Project, manifest: Manifest | undefined): Promise<Managers[]> {
  const { root } = project;
  const parent = { ...project, root: dirname(root), report: () => undefined };
  const isTop = existsSync(join(root, '.git')) || [root, homedir()].includes(parent.root);
  return [managersAt(root, manifest), ...(isTop ? [] : await managersAround(parent, await readManifest(parent, '.')))];
}

function scriptsOf(
  project: Project,
  directory: string,
  manifest: Manifest | undefined,
  manager: string,
): ProjectCommand[] {
  const scripts = manifest?.scripts ?? {};
  const file = posix.join(directory, 'package.json');
  return Object.entries(scripts).flatMap(([name, script]): ProjectCommand | [] => {
    // Keys such as "//" and "--- build ---" are how people write comments in JSON.
    if (typeof script !== 'string' || !script.trim() || !/^[\p{L}\p{N}_.@]\P{Cc}*$/u.test(name)) return [];
    const hooked = /^(?:pre|post)(.+)/.exec(name)?.[1];
    const isHook = LIFECYCLE.test(name) || (hooked !== undefined && Object.hasOwn(scripts, hooked));
    const command = `${manager} run ${/^\w[\w:.-]*$/.test(name) ? name : project.quote(name)}`;
    const entry = { ...entryForScript(directory, name, command, script), ...(isHook && { manual: true }) };
    return { entry, file, tool: 'script', key: name, body: script, packageName: manifest?.name, isUnlikely: isHook };
  });
}

function lostOrder({ key, file }: ProjectCommand, tasks: string[]): TerminalError {
  return importProblem(
    'Before "{0}" of {1}, turbo would run {2}. Its entry does not, so add "dependsOn", or import the script that runs turbo.',
    key,
    file,
    tasks.join(', '),
  );
}

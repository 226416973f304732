// The scripts of a project's package.json files.

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, posix } from 'node:path';
import { load } from 'js-yaml';
// eslint-disable-next-line @typescript-eslint/no-require-imports -- Its ES module fails to load in a CommonJS bundle.
import tinyglobby = require('tinyglobby');
import * as v from 'valibot';
import { portableDirectory } from '../../../core/project/entries';
import { type Project, type ProjectCommand, RANK, rankOf, readProjectFile } from './source';

const patternsSchema = v.array(v.string());
const packagesSchema = v.object({ packages: v.optional(patternsSchema) });
const manifestSchema = v.object({
  scripts: v.nullish(v.record(v.string(), v.unknown())),
  workspaces: v.nullish(v.union([patternsSchema, packagesSchema])),
  packageManager: v.fallback(v.string(), ''),
  devEngines: v.fallback(v.optional(v.object({ packageManager: v.object({ name: v.string() }) })), undefined),
});
type Manifest = v.InferOutput<typeof manifestSchema>;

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
  const manager = managerAt(project.root, manifest) ?? (await managerAbove(project));
  const commands = scriptsOf(project, '.', manifest, manager);
  for (const directory of await packageDirectories(project, manifest)) {
    const member = await readManifest(project, directory);
    commands.push(
      ...scriptsOf(project, directory, member, managerAt(join(project.root, directory), member) ?? manager),
    );
  }
  return commands;
}

function readManifest(project: Project, directory: string): Promise<Manifest | undefined> {
  const file = posix.join(directory, 'package.json');
  return readProjectFile(project, file, (text) => v.parse(manifestSchema, JSON.parse(text)));
}

/** The packages of the workspace. A project that declares none often has them one level down, as `client` and `server`. */
async function packageDirectories(project: Project, manifest: Manifest | undefined): Promise<string[]> {
  const pnpm = await readProjectFile(project, 'pnpm-workspace.yaml', (text) =>
    v.parse(packagesSchema, load(text) ?? {}),
  );
  const workspaces = manifest?.workspaces;
  const patterns = pnpm?.packages ?? (Array.isArray(workspaces) ? workspaces : workspaces?.packages) ?? ['*'];
  const files = await tinyglobby.glob(
    patterns.map((pattern) => `${pattern.replaceAll('\\', '/').replace(/\/+$/, '') || '.'}/package.json`),
    { cwd: project.root, ignore: ['**/node_modules/**'], expandDirectories: false },
  );
  return files
    .map((file) => posix.dirname(file))
    .filter((directory) => directory !== '.')
    .sort();
}

function managerAt(directory: string, manifest: Manifest | undefined): string | undefined {
  const managers = Object.entries(MANAGER_FILES);
  const named = manifest?.packageManager.split('@')[0] || manifest?.devEngines?.packageManager.name;
  const hasFile = (files: string[]): boolean => files.some((file) => existsSync(join(directory, file)));
  return (managers.find(([name]) => name === named) ?? managers.find(([, files]) => hasFile(files)))?.[0];
}

/** The folder may be one package of a larger repository. A lock file in the home directory is a stray one. */
async function managerAbove(project: Project): Promise<string> {
  const { root } = project;
  const parent = { ...project, root: dirname(root), report: () => undefined };
  if (existsSync(join(root, '.git')) || [root, homedir()].includes(parent.root)) return 'npm';
  return managerAt(parent.root, await readManifest(parent, '.')) ?? managerAbove(parent);
}

function scriptsOf(
  project: Project,
  directory: string,
  manifest: Manifest | undefined,
  manager: string,
): ProjectCommand[] {
  const scripts = manifest?.scripts ?? {};
  return Object.entries(scripts).flatMap(([name, script]) => {
    // Keys such as "//" and "--- build ---" are how people write comments in JSON.
    if (typeof script !== 'string' || !script.trim() || !/^[\p{L}\p{N}_.@]\P{Cc}*$/u.test(name)) return [];
    const hooked = /^(?:pre|post)(.+)/.exec(name)?.[1];
    const isHook = LIFECYCLE.test(name) || (hooked !== undefined && Object.hasOwn(scripts, hooked));
    const entry = {
      name: directory === '.' ? name : `${posix.basename(directory)} ${name}`,
      directory: portableDirectory(join(project.root, directory), project.root),
      command: `${manager} run ${/^\w[\w:.-]*$/.test(name) ? name : project.quote(name)}`,
    };
    return { entry, file: posix.join(directory, 'package.json'), script, rank: isHook ? RANK.hook : rankOf(name) };
  });
}

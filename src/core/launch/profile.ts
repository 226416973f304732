import * as path from 'node:path';
import * as v from 'valibot';
import { TerminalError } from '../base/errors';
import type { Overrides } from './environment';
import { faultOf, powerShellPaths, windowsDirectories, windowsVariable } from './shell';

const text = v.pipe(v.string(), v.excludes('\0'));

/** An entry of `terminal.integrated.profiles.<os>`. Its icon, colour and name do not concern the launch. */
const PROFILE = v.object({
  path: v.optional(v.union([text, v.array(v.union([text, v.object({ path: text })]))])),
  source: v.optional(v.picklist(['PowerShell', 'Git Bash'])),
  args: v.nullish(v.union([text, v.array(text)])),
  env: v.nullish(v.record(v.string(), v.nullable(v.string()))),
});

export interface ShellChoice {
  shell: string;
  args: string[];
  env: Overrides;
}

export interface ProfileSettings {
  /** `terminal.integrated.profiles.<os>`, for messages. */
  settingName: string;
  /** That setting's value, unchecked. */
  profiles: Record<string, unknown>;
  /** Replaces each `${...}`. */
  resolveVariables: (text: string) => string;
  /** The extension host's environment. */
  env: NodeJS.ProcessEnv;
  platform?: NodeJS.Platform;
}

/** What the named profile starts: the first of its paths that is a program. */
export function resolveProfile(name: string, settings: ProfileSettings): ShellChoice {
  const { settingName, profiles, resolveVariables, env, platform = process.platform } = settings;
  // `null` is how a user removes one of the editor's default profiles.
  if (!Object.hasOwn(profiles, name) || profiles[name] === null) {
    throw new TerminalError('BAD_ARGUMENT', 'There is no profile "{0}" in {1}.', name, settingName);
  }
  const parsed = v.safeParse(PROFILE, profiles[name]);
  if (!parsed.success || (parsed.output.path ?? parsed.output.source) === undefined) {
    throw new TerminalError(
      'NO_SHELL',
      'The profile "{0}" has no valid "{1}". Correct it in {2}.',
      name,
      (parsed.issues?.[0].path?.[0].key as string | undefined) ?? 'path',
      settingName,
    );
  }

  const { source, args } = parsed.output;
  const listed = [parsed.output.path ?? []].flat().map((entry) => (typeof entry === 'string' ? entry : entry.path));
  const written = listed.map(resolveVariables);
  const candidates = source ? pathsOfSource(source, env) : written.flatMap((file) => searchPath(file, env, platform));
  const shell = candidates.find((candidate) => !faultOf(candidate, platform));
  if (!shell) {
    throw new TerminalError(
      'NO_SHELL',
      'The shell of the profile "{0}" was not found or cannot be run: {1}. Install it, or correct the profile in {2}.',
      name,
      source ?? written.join(', '),
      settingName,
    );
  }
  const words = typeof args === 'string' ? splitArguments(args) : args;
  const defaultWords = source === 'Git Bash' ? ['--login', '-i'] : [];
  return { shell, args: (words ?? defaultWords).map(resolveVariables), env: parsed.output.env ?? {} };
}

/** Where a program may be. Only a bare name is looked for on PATH. */
function searchPath(file: string, env: NodeJS.ProcessEnv, platform: NodeJS.Platform): string[] {
  const windows = platform === 'win32';
  const names = windows ? [file, `${file}.exe`, `${file}.cmd`, `${file}.bat`] : [file];
  if (/[\\/]/.test(file)) return names;
  const directories = windows ? windowsDirectories(env) : (env.PATH ?? '').split(':');
  return directories.flatMap((directory) => names.map((name) => path.join(directory, name)));
}

/** A `source` is the editor's name for a Windows shell that it finds by itself. */
function pathsOfSource(source: 'PowerShell' | 'Git Bash', env: NodeJS.ProcessEnv): string[] {
  if (source === 'PowerShell') return powerShellPaths(env);
  const under = (variable: string, ...names: string[]): string => path.join(windowsVariable(env, variable), ...names);
  const installations = [
    // Git puts its `cmd` directory on Path.
    ...windowsDirectories(env).flatMap((directory) => /^(.*)[\\/]cmd[\\/]?$/i.exec(directory)?.[1] ?? []),
    ...['ProgramW6432', 'ProgramFiles', 'ProgramFiles(x86)'].map((variable) => under(variable, 'Git')),
    under('LocalAppData', 'Programs', 'Git'),
    under('UserProfile', 'scoop', 'apps', 'git', 'current'),
  ];
  return installations.map((installation) => path.join(installation, 'bin', 'bash.exe'));
}

/** A Windows profile may have its arguments as one string, in which double quotes group words. */
function splitArguments(line: string): string[] {
  return (line.match(/(?:"[^"]*"|\S)+/g) ?? []).map((word) => word.replaceAll('"', ''));
}

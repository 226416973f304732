// Finds the project's folder, and reads its `.vscode/settings.json` as a window would.

import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parse, type ParseError } from 'jsonc-parser';
import * as v from 'valibot';
import { URI } from 'vscode-uri';
import { TerminalError } from '../core/base/errors';
import { isSameDirectory } from '../core/base/paths';
import { substitute } from '../core/launch/environment';
import { type DeclaredSession, parseDeclared, withDependencies } from '../core/project/entries';
import { DEFAULT_SCREEN_OPTIONS } from '../core/screen/options';
import { named } from './choose';
import { editorVariableIn, resolveVariable } from './variables';

const SESSIONS = 'operatorTerminal.sessions';

export class Folder {
  /** What a window calls the folder. */
  readonly key: string;
  readonly name: string;
  readonly declared: DeclaredSession[];
  /** What is wrong with the setting. */
  readonly problems: TerminalError[];
  /** Whether an entry is so wrong that it is not among `declared`. */
  readonly hasLeftOut: boolean;

  private constructor(
    readonly directory: string,
    private readonly settings: unknown,
  ) {
    this.key = URI.file(directory).toString();
    this.name = basename(directory);
    const [entries, envFile] = [this.setting(SESSIONS), this.setting('operatorTerminal.envFile')];
    const resolve = (text: string): string => substitute(text, (name) => resolveVariable(name, this));
    ({ declared: this.declared, problems: this.problems } = parseDeclared(entries, directory, resolve, envFile));
    this.hasLeftOut = !Array.isArray(entries) || entries.length > this.declared.length;
    if (Array.isArray(entries)) this.refuseEditorVariables(entries, envFile);
  }

  /**
   * The nearest folder, from the current directory upwards, that declares sessions. One of the directories `inUse` counts
   * whatever its settings say now, since another branch may have been checked out under its sessions.
   */
  static find(inUse: string[] = []): Folder {
    for (const directory of upwardsFrom(process.cwd())) {
      const isInUse = inUse.some((path) => isSameDirectory(path, directory));
      const { settings, fault } = readSettings(join(directory, '.vscode', 'settings.json'));
      if (fault && !isInUse) throw new Error(fault);
      const entries = lookUp(settings, SESSIONS) ?? [];
      if (Array.isArray(entries) && entries.length === 0 && !isInUse) continue;
      // A window that was opened from this shell has the shell's spelling of the path, with its symbolic links.
      const spelled = upwardsFrom(process.env.PWD ?? directory).find((path) => isSameDirectory(path, directory));
      return new Folder(spelled ?? directory, settings);
    }
    throw new Error(
      `No .vscode/settings.json in ${process.cwd()} or above it has "${SESSIONS}". Run this in a project's folder.`,
    );
  }

  get stopGraceMs(): number {
    return 1000 * this.amount('stopGraceSeconds', 10, 0, 3600);
  }

  get limit(): number {
    return Math.floor(this.amount('maxTerminalsPerWorkspace', 32, 1, 1000));
  }

  get scrollbackMaxBytes(): number {
    return Math.floor(this.amount('scrollbackMaxBytes', DEFAULT_SCREEN_OPTIONS.scrollbackMaxBytes, 0, 2 ** 28));
  }

  setting(name: string): unknown {
    return lookUp(this.settings, name);
  }

  private amount(name: string, usual: number, least: number, most: number): number {
    const given = this.setting(`operatorTerminal.${name}`);
    return typeof given === 'number' ? Math.min(Math.max(given, least), most) : usual;
  }

  /** Gives a `problem` to each entry that has such a variable, or depends on one that has. */
  private refuseEditorVariables(entries: unknown[], sharedEnvFile: unknown): void {
    const refused = new Map<string, TerminalError>();
    for (const entry of entries) {
      if (!v.is(v.looseObject({ name: v.string() }), entry)) continue;
      const name = entry.name.trim();
      const variable = editorVariableIn([entry.directory, entry.env, entry.envFile, sharedEnvFile], this);
      if (variable) refused.set(name, onlyInEditor(name, variable));
    }
    for (const entry of refused.size > 0 ? this.declared : []) {
      const cause = withDependencies([entry], this.declared).find(({ name }) => refused.has(name));
      if (cause) entry.problem ??= refused.get(cause.name);
    }
  }
}

/** The item that each name, or start of a name, stands for. */
export function chooseByName<Item extends { name: string }>(items: Item[], names: string[]): Item[] {
  const chosen = names.map((wanted) => {
    const matching = named(items, wanted, ({ name }) => [name]);
    if (matching.length === 1) return matching[0];
    const choices = (matching.length > 0 ? matching : items).map(({ name }) => name).join(', ');
    const fault = matching.length > 0 ? `Several entries start with "${wanted}"` : `No entry is named "${wanted}"`;
    throw new Error(`${fault}.${choices && ` Choose from: ${choices}.`}`);
  });
  return [...new Set(chosen)];
}

function onlyInEditor(name: string, variable: string): TerminalError {
  return new TerminalError(
    'BAD_ARGUMENT',
    'The entry "{0}" uses {1}, which only an editor can resolve. Replace that, or start it in the editor.',
    name,
    variable,
  );
}

function upwardsFrom(directory: string): string[] {
  return dirname(directory) === directory ? [directory] : [directory, ...upwardsFrom(dirname(directory))];
}

function readSettings(file: string): { settings?: unknown; fault?: string } {
  const text = existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : '';
  if (!text.includes('operatorTerminal')) return {};
  const errors: ParseError[] = [];
  const settings: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors.length === 0) return { settings };
  const line = text.slice(0, errors[0].offset).split('\n').length;
  return { settings, fault: `${file} has a syntax error in line ${line}. Correct it, and try again.` };
}

/** The editor takes `"a.b": 1` and `"a": { "b": 1 }` alike. */
function lookUp(settings: unknown, name: string): unknown {
  if (typeof settings !== 'object' || settings === null) return undefined;
  return Object.entries(settings)
    .map(([key, value]): unknown =>
      key === name ? value : name.startsWith(`${key}.`) ? lookUp(value, name.slice(key.length + 1)) : undefined,
    )
    .find((value) => value !== undefined);
}

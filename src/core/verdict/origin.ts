// Works out which directory a tool's relative paths start from. Nothing here runs a command: it only reads them.

import { readFile } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { isDirectory } from '../base/paths';
import type { RunProcess } from './problem';

/** The directories that some output's relative paths may start from. */
export interface Origin {
  directories: string[];
  /** False if it may be any other too, as for a script that we cannot read. */
  isCertain: boolean;
}

/** Programs whose paths are relative to their own directory, or to one that their arguments name. */
const TOOLS = new Set(
  `tsc tsgo vue-tsc esbuild vite vitest jest mocha webpack rollup next astro eslint tsx ts-node node nodemon
  python pytest mypy ruff uvicorn flask ruby rspec cargo rustc go gcc g++ cc c++ clang clang++`.split(/\s+/),
);
/** Commands that are taken to have printed a path only if there is no other command. */
const SILENT = /^(?:echo|printf|true|sleep|export|set|clear|rm|rimraf|mkdir|cp|mv|exit)$/;
/** Words before a command that only pass it on. */
const WRAPPER = /^(?:\w+=.*|env|exec|time|cross-env|npx|bunx|--|-y|--yes)$/s;
const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun)$/;
const DIRECTORY_OPTION = /^(?:--prefix|--cwd|--dir|-C)$/;
const PACKAGE_OPTION = /^(?:--workspace|-w|--filter|-F|workspace)$/;
/** How many scripts deep a command is followed. */
const MAX_DEPTH = 6;

export class OriginFinder {
  constructor(
    private readonly root: string,
    /** Gives the directories of the workspace's packages that have this name. */
    private readonly findPackages: (name: string) => Promise<string[]>,
  ) {}

  /** For the lines with this label, in the output of a command that began in `directory`. */
  async ofOutput(label: string, commandLine: string, directory: string, processes: RunProcess[]): Promise<Origin> {
    const labelled = await this.ofLabel(label, directory);
    if (labelled) return labelled;
    const read = await this.ofCommandLine(commandLine, directory, label, 0);
    if (read.isCertain) return read;
    // A package manager's process does not count: npm, for one, hides its --prefix from the list of processes.
    const seen = processes.flatMap((process) => {
      const words = process.commandLine.split(' ');
      const program = /^(?:node|python)$/.test(programOf(words[0])) && /[\\/]\.?bin[\\/]/.test(words[1]) ? 1 : 0;
      return process.directory ? ofTool(words.slice(program), process.directory) : [];
    });
    const tools = seen.filter(({ isCertain }) => isCertain);
    // Under a process manager, the one that printed these lines may have ended unseen.
    return tools.length > 0 && !label ? merged(tools) : merged([...tools, read]);
  }

  /** Only the last manager's piece of a label is read, since that one started the tool. */
  private async ofLabel(label: string, directory: string): Promise<Origin | undefined> {
    // pnpm's is `packages/web dev:`.
    const [, path, pathScript] = /(?:^| )(\S+) (\S+):$/.exec(label) ?? [];
    if (path && isDirectory(resolve(directory, path))) {
      return this.ofScript(pathScript, resolve(directory, path), '', 0);
    }
    // turbo's is `web:dev:`, lerna's and nx's `web:`, and Yarn's `[web]:`.
    const [, name, script] = /(?:^| )\[?([^\s:#[\]]+)\]?(?:[:#](\S+))?:$/.exec(label) ?? [];
    const packages = name === '//' ? [this.root] : name ? await this.findPackages(name) : [];
    const origins = await Promise.all(packages.map((each) => this.ofScript(script, each, '', 0)));
    return origins.length > 0 ? merged(origins) : undefined;
  }

  private async ofCommandLine(commandLine: string, start: string, label: string, depth: number): Promise<Origin> {
    // A variable or another command's output could name any directory.
    if (!commandLine.trim() || depth > MAX_DEPTH || /\$\(|`/.test(commandLine)) return unknown(start);
    const origins: Origin[] = [];
    const directories = [start];
    for (const command of commandsOf(commandLine)) {
      const directory = directories[directories.length - 1];
      const words = command.slice(command.findIndex((word) => !WRAPPER.test(word)));
      if (words[0] === '(') directories.push(directory);
      else if (words[0] === ')') directories.splice(Math.max(directories.length - 1, 1));
      else if (words[0] === 'cd') {
        const target = resolve(directory, words[1] ?? '~');
        if (!isDirectory(target)) return merged([...origins, unknown(directory)]);
        directories[directories.length - 1] = target;
      } else if (!SILENT.test(words[0])) origins.push(await this.ofCommand(words, directory, label, depth + 1));
    }
    return origins.length > 0 ? merged(origins) : { directories: directories.slice(-1), isCertain: true };
  }

  private async ofCommand(words: string[], directory: string, label: string, depth: number): Promise<Origin> {
    const program = programOf(words[0]);
    if (PACKAGE_MANAGER.test(program)) return this.ofPackageManager(words, directory, label, depth);
    if (/^(?:ba|z)?sh$/.test(program) && words[1] === '-c') {
      return this.ofCommandLine(words[2] ?? '', directory, label, depth);
    }
    if (/^conc(?:urrently)?$/.test(program)) {
      const commands = concurrentCommands(words.slice(1), label);
      return merged(await Promise.all(commands.map((command) => this.ofCommandLine(command, directory, '', depth))));
    }
    return ofTool(words, directory);
  }

  private async ofPackageManager(words: string[], start: string, label: string, depth: number): Promise<Origin> {
    const rest = words.slice(1).flatMap((word) => /^(--[\w-]+)=(.*)/s.exec(word)?.slice(1) ?? word);
    const isNpm = programOf(words[0]) === 'npm';
    const operands: string[] = [];
    const packages: string[] = [];
    let directory = start;
    for (let word; (word = rest.shift()) !== undefined && word !== '--';) {
      if (DIRECTORY_OPTION.test(word)) directory = resolve(start, rest.shift() ?? '');
      else if (PACKAGE_OPTION.test(word)) packages.push(rest.shift() ?? '');
      else if (word.startsWith('-') && !/^(?:-s|--silent|--if-present)$/.test(word)) return unknown(directory);
      else if (!/^(?:-.*|run|run-script)$/.test(word)) operands.push(word);
      // Only npm reads its own options after the script's name.
      if (operands.length > 0 && !isNpm) break;
    }
    const directories = packages.length > 0 ? [] : [directory];
    for (const name of packages) {
      const path = resolve(directory, name);
      const found = (await readManifest(path)) ? [path] : await this.findPackages(name);
      if (found.length === 0) return unknown(directory);
      directories.push(...found);
    }
    const [script = '', ...others] = [...operands, ...rest];
    const inPackage = async (each: string): Promise<Origin> => {
      if (script === 'exec' && others.length > 0) return this.ofCommand(others, each, label, depth);
      const isScript = isNpm || (await readManifest(each))?.scripts?.[script];
      return isScript ? this.ofScript(script, each, label, depth, others) : ofTool([script, ...others], each);
    };
    return merged(await Promise.all(directories.map(inPackage)));
  }

  private async ofScript(
    name = '',
    directory: string,
    label: string,
    depth: number,
    args: string[] = [],
  ): Promise<Origin> {
    const scripts = (await readManifest(directory))?.scripts ?? {};
    if (typeof scripts[name] !== 'string') return unknown(directory);
    const lines = [scripts[`pre${name}`], [scripts[name], ...args].join(' '), scripts[`post${name}`]];
    const present = lines.filter((line) => typeof line === 'string');
    return merged(await Promise.all(present.map((line) => this.ofCommandLine(line, directory, label, depth))));
  }
}

function ofTool([path, ...args]: string[], directory: string): Origin {
  const program = programOf(path);
  // Go's tests print paths from their own package. A script that Node or Python runs may start any other tool.
  const isIndirect = program === 'go' ? args[0] === 'test' : /^(?:node|python|tsx|ts-node|nodemon|ruby)$/.test(program);
  if (!TOOLS.has(program) || (isIndirect && !args.includes('pytest'))) return unknown(directory);
  // These take their root from an argument, or from where their configuration is.
  const roots = /^(?:vite|vitest|jest|webpack|next|astro|go)$/.test(program)
    ? args.map((arg) => resolve(directory, arg.replace(/^--[\w-]+=/, '').replace(/[^\\/]*\.config\.\w+$/, '')))
    : [];
  return { directories: [directory, ...roots.filter(isDirectory)], isCertain: true };
}

function unknown(directory: string): Origin {
  return { directories: [directory], isCertain: false };
}

function merged(origins: Origin[]): Origin {
  return {
    directories: [...new Set(origins.flatMap(({ directories }) => directories))],
    isCertain: origins.length > 0 && origins.every(({ isCertain }) => isCertain),
  };
}

/** `/usr/bin/python3.12` is `python`, and `tsc.cmd` is `tsc`. */
function programOf(path: string): string {
  return basename(path).replace(/\.(?:exe|cmd|[cm]?js)$|(?<=^python)[\d.]+$/, '');
}

/** The words of each simple command in a shell's command line. A parenthesis is a command of its own. */
function commandsOf(commandLine: string): string[][] {
  const commands: string[][] = [[]];
  const tokens = /\d?>&\d|[;&|\n()]|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s;&|()"'])+/g;
  for (const [token] of commandLine.matchAll(tokens)) {
    if (/^[()]$/.test(token)) commands.push([token], []);
    else if (/^[;&|\n]$/.test(token)) commands.push([]);
    else commands[commands.length - 1].push(token.replace(/"((?:\\.|[^"\\])*)"|'([^']*)'|\\([ "'])/g, '$1$2$3'));
  }
  return commands.filter((words) => words.length > 0);
}

/** The commands among concurrently's arguments that may have printed a line with this label. */
function concurrentCommands(args: string[], label: string): string[] {
  const rest = args.flatMap((word) => /^(--[\w-]+)=(.*)/s.exec(word)?.slice(1) ?? word);
  const commands: string[] = [];
  let names: string[] = [];
  for (let word; (word = rest.shift()) !== undefined;) {
    if (/^(?:-n|--names)$/.test(word)) names = (rest.shift() ?? '').split(',');
    else if (/^(?:-[cpsmlt]|--prefix(?:-colors|-length)?|--success|--max-processes|--restart-\w+)$/.test(word))
      rest.shift();
    else if (!word.startsWith('-')) commands.push(word);
  }
  const shorthand = /^(npm|pnpm|yarn|bun):(\S+)/;
  const named = commands.filter((command, index) =>
    label.startsWith(`[${names[index] ?? shorthand.exec(command)?.[2] ?? index}]`),
  );
  return (named.length > 0 ? named : commands).map((command) => command.replace(shorthand, '$1 run $2'));
}

/** A directory's package.json. Undefined if there is none that can be read. */
export async function readManifest(
  directory: string,
): Promise<{ name?: unknown; scripts?: Record<string, unknown> } | undefined> {
  try {
    return JSON.parse(await readFile(resolve(directory, 'package.json'), 'utf8')) ?? undefined;
  } catch {
    return undefined;
  }
}

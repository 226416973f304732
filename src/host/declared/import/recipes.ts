// The targets of a project's Makefiles and the recipes of its justfiles. Asking `make` for its targets would run
// every `$(shell …)` in the file, so these are read as text.

import { posix } from 'node:path';
import { entryForScript } from './kinds';
import { lineOfWords } from './shell-lines';
import {
  findFiles,
  firstOf,
  importProblem,
  notFollowed,
  type Project,
  type ProjectCommand,
  readProjectFile,
} from './source';

interface Recipe {
  name: string;
  /** The recipes that run before it. */
  prerequisites: string[];
  lines: string[];
  /** Whether it must be given an argument. */
  hasParameter?: boolean;
}

const TOOLS = [
  {
    tool: 'make',
    names: ['GNUmakefile', 'makefile', 'Makefile'],
    include: /^(?:[-s]?include) +([^#\n]+)/gm,
    parse: parseMakefile,
  },
  {
    tool: 'just',
    names: ['justfile', 'Justfile', 'JUSTFILE', '.justfile'],
    include: /^(?:import\?? +['"](.+)['"]|mod\?? +[\w-]+)/gm,
    parse: parseJustfile,
  },
] as const;

/** Those of the folder, and of the directories directly in it. */
export async function findRecipes(project: Project): Promise<ProjectCommand[]> {
  const commands: ProjectCommand[] = [];
  for (const { tool, names, include, parse } of TOOLS) {
    const files = await findFiles(project, [...names, ...names.map((name) => `*/${name}`)]);
    for (const directory of new Set(files.map((file) => posix.dirname(file)).sort())) {
      const file = names.map((name) => posix.join(directory, name)).filter((path) => files.includes(path))[0];
      for (const { name, prerequisites, lines, hasParameter } of parse(await readWhole(project, file, include))) {
        if (hasParameter) {
          project.report(importProblem('"{0}" of {1} is not offered, because it needs an argument.', name, file));
          continue;
        }
        const body = [...prerequisites.map((other) => `${tool} ${other}`), ...lines].join('\n');
        const entry = entryForScript(directory, name, lineOfWords(project, [tool, name]), body);
        commands.push({ entry, file, tool, key: name, body });
      }
    }
  }
  return commands;
}

/** The file's text, and then that of the files that it includes by a plain path. */
async function readWhole(project: Project, file: string, include: RegExp): Promise<string> {
  const texts: string[] = [];
  const files = new Set([file]);
  // A Set's loop also visits what is added during it.
  for (const current of files) {
    const text = (await readProjectFile(project, current, (whole) => whole.replace(/\\\n\s*/g, ' '))) ?? '';
    texts.push(text);
    for (const [line, paths = ''] of text.matchAll(include)) {
      if (!/^[\w./ -]+$/.test(paths)) project.report(notFollowed(current, line.trim()));
      for (const path of paths.trim().split(/ +/)) {
        const included = posix.join(posix.dirname(file), path);
        // An env file has no targets, and its values must not be shown.
        if (path && !/\benv\b/.test(path) && firstOf(project, [included])) files.add(included);
      }
    }
  }
  return texts.join('\n');
}

function parseMakefile(whole: string): Recipe[] {
  const text = whole.replace(/^(?:(?:export|override) +)?define\b[^]*?^endef\b/gm, '');
  const variables = new Map([...text.matchAll(/^(\w+)\s*[:?]*=[ \t]*(.*)/gm)].map(([, name, value]) => [name, value]));
  variables.set('MAKE', 'make');
  const expand = (line: string): string =>
    line.replace(/\$[({](\w+)[)}]/g, (written, name: string) => variables.get(name) ?? written);

  const recipes = new Map<string, Recipe>();
  let current: Recipe[] = [];
  for (const line of text.split('\n')) {
    if (line.startsWith('\t')) {
      for (const { lines } of current) lines.push(expand(line.replace(/^[\s@+-]+/, '')));
      continue;
    }
    // A colon in a target's name has a backslash before it.
    const rule = /^((?:\\:|[^:=#])+)::?(?![:=])([^=#;]*)(?:;(.*)|#.*)?$/.exec(line);
    if (!rule) continue;
    current = wordsOf(expand(rule[1]).replaceAll('\\:', ':')).map((name) => {
      const recipe = recipes.get(name) ?? { name, prerequisites: [], lines: [] };
      recipe.prerequisites.push(...wordsOf(rule[2].replaceAll('\\:', ':')));
      if (rule[3]) recipe.lines.push(expand(rule[3].trim()));
      recipes.set(name, recipe);
      return recipe;
    });
  }
  // Any other target is a file or a pattern.
  const phony = recipes.get('.PHONY')?.prerequisites ?? [];
  return [...recipes.values()].filter(
    ({ name }) => /^[\p{L}\d][\p{L}\w:-]*$/u.test(name) || (phony.includes(name) && /^\w[\w:./-]*$/.test(name)),
  );
}

function parseJustfile(whole: string): Recipe[] {
  const recipes = new Map<string, Recipe>();
  let current: Recipe | undefined;
  let isPrivate = false;
  for (const line of whole.replace(/('''|"""|```)[^]*?\1/g, "''").split('\n')) {
    if (/^(\s|$)/.test(line)) {
      if (line.trim()) current?.lines.push(line.replace(/^[\s@-]+/, ''));
      continue;
    }
    // A default value may have any character in it.
    const bare = line.replace(/"(?:\\.|[^"\\])*"|'[^']*'|`[^`]*`/g, '_').replace(/#.*/, '');
    if (bare.startsWith('[')) isPrivate ||= /\bprivate\b/.test(bare);
    const [, name, parameters, after] = /^@?([A-Za-z_][\w-]*)([^:]*):(?!=)(.*)/.exec(bare) ?? [];
    current = undefined;
    if (!name) continue;
    const required = wordsOf(parameters.replace(/\s*=\s*(\(.*?\))?/g, '=')).filter((word) => !/^\*|=/.test(word));
    current = {
      name,
      prerequisites: after.match(/[A-Za-z][\w-]*/g) ?? [],
      lines: [],
      hasParameter: required.length > 0,
    };
    if (!isPrivate && !name.startsWith('_')) recipes.set(name, current);
    isPrivate = false;
  }
  return [...recipes.values()];
}

function wordsOf(text: string): string[] {
  return text.match(/\S+/g) ?? [];
}

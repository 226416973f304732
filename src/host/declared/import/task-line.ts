// The command line that the editor would run for a shell or process task.

import { basename } from 'node:path';
import * as v from 'valibot';
import { environmentSchema } from '../../../core/launch/environment';
import { lineOfWords } from './shell-lines';
import type { Project } from './source';

const textsSchema = v.union([v.string(), v.array(v.string())]);
const wordSchema = v.union([v.string(), v.object({ value: textsSchema, quoting: v.optional(v.string()) })]);
const shellSchema = v.strictObject({ executable: v.optional(v.string()), args: v.optional(v.array(v.string())) });
export const launchSchema = v.object({
  type: v.optional(v.string()),
  command: v.optional(v.union([wordSchema, v.array(v.string())])),
  args: v.optional(v.array(wordSchema)),
  options: v.optional(
    v.object({ cwd: v.optional(v.string()), env: v.optional(environmentSchema), shell: v.optional(shellSchema) }),
  ),
});
export type Launch = v.InferOutput<typeof launchSchema>;

/** An entry's `command` resolves no `${…}`, but its `env` does. So the folder's path reaches the command in this. */
const FOLDER_VARIABLE = 'WORKSPACE_FOLDER';
const FOLDER = /\$\{workspace(?:Folder|Root)\}/g;

/** The line, and the variables that it needs beside the task's own. An editor's variable that has no counterpart stays. */
export function taskLineOf(project: Project, launch: Launch): { line: string; env?: Record<string, string> } {
  const { type, command = '', args = [], options: { cwd = '', shell } = {} } = launch;
  const isWindows = project.platform === 'windows';
  const words = [command, ...args].map((word) => {
    const { value, quoting } =
      typeof word === 'object' && 'value' in word ? { quoting: 'strong', ...word } : { value: word };
    const text = [value]
      .flat()
      .join(' ')
      .replace(/\$\{(?:pathSeparator|\/)\}/g, isWindows ? '\\' : '/')
      .replace(/\$\{workspaceFolderBasename\}/g, () => basename(project.root))
      .replace(FOLDER, (written) => (isWindows ? project.root : written));
    return { text, quoting };
  });

  // A command with no arguments is a whole line for the shell.
  const isWholeLine = type === 'shell' && words.length === 1 && !words[0].quoting;
  const texts = words.map(({ text }) => text);
  let line = isWholeLine ? texts[0] : words.map(({ text, quoting }) => quoted(project, text, quoting)).join(' ');
  if (type !== 'shell') {
    line = lineOfWords(project, texts);
  } else if (shell?.executable) {
    // The editor adds no `-c` for a shell that the task names.
    line = lineOfWords(project, [shell.executable, ...(shell.args ?? []), line]);
  }
  if (!cwd.replace(FOLDER, '')) line = line.replace(/^\$\{workspaceFolder\}(?=\/)/, '.');
  const env = line.match(FOLDER) ? { [FOLDER_VARIABLE]: '${workspaceFolder}' } : undefined;
  return { line: withShellVariables(project, line, isWholeLine).trim(), env };
}

/** The editor leaves a word as it is, unless it says how to quote it, or has a space outside quotes. */
function quoted(project: Project, text: string, quoting: string | undefined): string {
  if (quoting === 'weak') return `"${text}"`;
  if (quoting === 'escape' && project.platform !== 'windows') return text.replace(/[ "']/g, '\\$&');
  const resolved = text.replace(FOLDER, () => project.root);
  const hasBareSpace = !/^(["']).*\1$/s.test(text) && resolved.replace(/"[^"]*"|'[^']*'|\\./g, '').includes(' ');
  if (!quoting && !hasBareSpace) return text;
  return project.platform === 'windows' ? project.quote(text) : `'${text}'`;
}

/**
 * Turns the editor's variables into the shell's, inside quotes too. A value is never written down, since it may be a
 * secret, and differs on a colleague's machine.
 */
function withShellVariables({ platform }: Project, line: string, isWholeLine: boolean): string {
  let quote = '';
  const pattern = /\$\{(?:env:(\w+)|(userHome)|workspace(?:Folder|Root))\}|\\["'\\]|["']/g;
  return line.replace(pattern, (token: string, given?: string, home?: string, offset: number = 0) => {
    if (!token.startsWith('$')) {
      // Inside single quotes a backslash escapes nothing.
      const mark = quote === "'" ? token.at(-1) : token;
      if (mark === quote) quote = '';
      else if (!quote && token.length === 1) quote = token;
      return token;
    }
    const name = given ?? (home ? 'HOME' : FOLDER_VARIABLE);
    if (platform === 'windows') return quote === "'" ? token : home ? '${HOME}' : `$($env:${name})`;
    const isWordNext = /[\w[:]/.test(line.charAt(offset + token.length));
    if (quote === "'") return `'"$${name}"'`;
    if (quote === '"') return isWordNext ? `$${name}""` : `$${name}`;
    return given && isWholeLine && !isWordNext ? `$${name}` : `"$${name}"`;
  });
}

// The processes of a project's Procfile.dev and Procfile, as Foreman runs them.

import * as v from 'valibot';
import type { TerminalError } from '../../../core/base/errors';
import { type Dotenv, portOf } from './dotenv';
import { isPortable, runBy, withPlainSpaces } from './shell-lines';
import { firstOf, importProblem, lostKeys, type Project, type ProjectCommand, readProjectFile } from './source';
import { readYaml } from './yaml';

/** Foreman gives every process a `PORT`, in these steps from a base. */
const PORT_STEP = 100;
/** The options in `.foreman` that change what runs, and that an entry does not take over. */
const LOST_OPTIONS = ['env', 'formation', 'concurrency', 'root'];
const optionsSchema = v.looseObject({ port: v.optional(v.string()), procfile: v.optional(v.string()) });

export async function findProcesses(project: Project, dotenv: Dotenv | undefined): Promise<ProjectCommand[]> {
  const options = (await readYaml(project, '.foreman', optionsSchema)) ?? {};
  const files = [...new Set([options.procfile ?? [], 'Procfile.dev', 'Procfile'].flat())];
  const isPortInDotenv = options.port === undefined && dotenv?.has('PORT');
  const givenPort = portOf(options.port ?? dotenv?.get('PORT'));
  // macOS keeps 5000 for AirPlay.
  const basePort = givenPort ?? (project.platform === 'osx' ? 5001 : 5000);
  const lostOptions = LOST_OPTIONS.filter((key) => key in options);
  if (!givenPort && (isPortInDotenv || options.port)) lostOptions.push('PORT');

  const commands: ProjectCommand[] = [];
  for (const file of files) {
    for (const [index, { name, body }] of (await readProcfile(project, file)).entries()) {
      // The first process takes its port from the env files, so that `.env.local` can change it.
      const env = isPortInDotenv && index === 0 ? undefined : { PORT: String(basePort + index * PORT_STEP) };
      // `release` is run once, on deployment.
      const manual = name === 'release' || undefined;
      const needsSh = project.platform === 'windows' && (!isPortable(body) || /\$|^\w+=/.test(body));
      commands.push({
        entry: { name, command: runBy(project, 'sh', body), env, manual },
        file,
        tool: 'list',
        key: name,
        body,
        isUnlikely: file !== firstOf(project, files),
        getsEnvFile: dotenv !== undefined,
        losses: [...lostKeys(name, file, lostOptions), ...(needsSh ? [writtenForSh(name)] : [])],
      });
    }
  }
  return commands;
}

async function readProcfile(project: Project, file: string): Promise<{ name: string; body: string }[]> {
  const lines = (await readProjectFile(project, file, (text) => text.split('\n'))) ?? [];
  return lines.flatMap((written, index) => {
    const line = withPlainSpaces(written);
    const [, name, body] = /^([\w.-]+)\s*:\s*(.+)$/.exec(line) ?? [];
    if (!name && /^[^#]/.test(line)) project.report(notAProcess(file, index + 1));
    return name ? { name, body } : [];
  });
}

function notAProcess(file: string, line: number): TerminalError {
  return importProblem('Line {0} of {1} is not offered, because it is not like "name: command".', line, file);
}

function writtenForSh(name: string): TerminalError {
  return importProblem('The command of "{0}" is written for sh. Check that your shell reads it the same way.', name);
}

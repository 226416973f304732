// The processes of a project's Procfile.dev and Procfile.

import { join } from 'node:path';
import { TerminalError } from '../../../core/base/errors';
import { readEnvFiles } from '../../../core/project/env-file';
import { type Project, type ProjectCommand, RANK, readProjectFile } from './source';

/** Foreman gives each process a `PORT`, in steps from the first, and a Procfile's commands count on that. */
const PORTS = { first: 5000, step: 100 };

export async function findProcesses(project: Project): Promise<ProjectCommand[]> {
  // Foreman and its kin read this file for every process.
  const dotenv = await readEnvFiles([join(project.root, '.env')]).catch(() => undefined);
  const commands: ProjectCommand[] = [];
  for (const file of ['Procfile.dev', 'Procfile']) {
    const lines = (await readProjectFile(project, file, (text) => text.split(/\r\n?|\n/))) ?? [];
    let port = PORTS.first;
    for (const [index, line] of lines.entries()) {
      const [, name, command] = /^([\w.-]+)\s*:\s*(.+)$/.exec(line.trim()) ?? [];
      if (!name) {
        if (/^\s*[^#\s]/.test(line)) project.report(notAProcess(file, index + 1));
        continue;
      }
      const needsPort = /\$PORT\b|\$\{PORT\}/.test(command) && dotenv?.PORT === undefined;
      const entry = { name, command, env: needsPort ? { PORT: String(port) } : undefined, envFile: dotenv && '.env' };
      // `release` is run once, on deployment.
      commands.push({ entry, file, rank: name === 'release' ? RANK.other : RANK.service });
      port += PORTS.step;
    }
  }
  return commands;
}

function notAProcess(file: string, line: number): TerminalError {
  return new TerminalError(
    'BAD_ARGUMENT',
    'Line {0} of {1} is not offered, because it is not like "name: command".',
    line,
    file,
  );
}

// Reads every kind of file that Import knows.

import { isTypable } from '../../../core/shell/spec';
import { findServices } from './compose';
import { readDotenv } from './dotenv';
import { findMprocs } from './mprocs';
import { findProcessCompose } from './process-compose';
import { findProcesses } from './procfile';
import { findRecipes } from './recipes';
import { findScripts } from './scripts';
import { importProblem, lostDependency, type Project, type ProjectCommand } from './source';
import { findTasks } from './tasks';

/** `taskFiles` has the content of each file of tasks, by its name. */
export async function findCommands(project: Project, taskFiles: Record<string, unknown>): Promise<ProjectCommand[]> {
  const dotenv = await readDotenv(project);
  const scripts = await findScripts(project);
  const found = [
    ...(await findServices(project, dotenv)),
    ...(await findProcessCompose(project, dotenv)),
    ...(await findMprocs(project)),
    ...(await findProcesses(project, dotenv)),
    ...(await findRecipes(project)),
    ...scripts,
    ...Object.entries(taskFiles).flatMap(([file, content]) => findTasks(project, content, file, scripts)),
  ];
  const usable = found.filter(({ entry }) => isTypable(entry.command ?? ''));
  for (const { entry, file } of found.filter((command) => !usable.includes(command))) {
    project.report(
      importProblem('"{0}" of {1} is not offered, because its command has a control character.', entry.name, file),
    );
  }
  for (const command of usable) {
    const lost = command.needs?.filter((needed) => !usable.includes(needed)) ?? [];
    command.needs = command.needs?.filter((needed) => usable.includes(needed));
    command.losses = [...(command.losses ?? []), ...lost.map(({ key }) => lostDependency(command.entry.name, key))];
  }
  return usable;
}

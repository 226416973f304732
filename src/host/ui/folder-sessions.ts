import * as vscode from 'vscode';
import { inBackground } from '../log';
import type { Services } from '../services';
import { affectsEntries, problemsIn } from '../declared/setting';
import { allFolders } from '../sessions/folders';
import type { EndedSession, Remembered } from '../declared/remembered';
import { setting } from '../sessions/settings';
import { AutoStart } from './auto-start';
import { registerStartingCommands } from './commands/starting';
import { tellOfEnded } from './ended';
import { tellOfProblems } from './setting-problems';

/** Sessions that end together are found one by one, within this time of each other, and make one notification. */
const GATHER_MS = 300;

/** Wires up a folder's declared and remembered sessions: their commands, `autoStart`, and the news of their end. */
export function registerFolderSessions(services: Services, remembered: Remembered): vscode.Disposable {
  const autoStart = new AutoStart(services);
  /** The problems that each folder's setting had when it was last read. */
  const told = new Map<string, Set<string>>();
  const tellOfNewProblems = (): void => {
    for (const folder of allFolders()) {
      const problems = setting('enabled') ? problemsIn(folder) : [];
      tellOfProblems(
        folder,
        problems.filter(({ message }) => !told.get(folder.key)?.has(message)),
      );
      told.set(folder.key, new Set(problems.map(({ message }) => message)));
    }
  };
  const openFolders = async (): Promise<void> => {
    tellOfNewProblems();
    for (const folder of allFolders()) await autoStart.handleOpen(folder);
  };

  const opened = openFolders();
  inBackground(opened);
  const gathered: EndedSession[] = [];
  let timer: NodeJS.Timeout | undefined;
  // What `autoStart` brings back is no news, so that goes first.
  const tell = (): void => inBackground(opened.then(() => tellOfEnded(services, autoStart, gathered.splice(0))));

  return vscode.Disposable.from(
    registerStartingCommands(services),
    remembered.onDidDiscover((ended) => {
      gathered.push(...ended);
      clearTimeout(timer);
      timer = setTimeout(tell, GATHER_MS);
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(() => inBackground(openFolders())),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (!affectsEntries(event)) return;
      tellOfNewProblems();
      for (const folder of allFolders()) autoStart.handleEdit(folder);
    }),
    { dispose: () => clearTimeout(timer) },
  );
}

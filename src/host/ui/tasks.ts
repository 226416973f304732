// Makes each declared command a task that starts it and ends once it is ready, so that a `preLaunchTask` can name it.
//
// A `CustomExecution` would be simpler. But while our profile is the default, VS Code 1.96 opens that profile in its
// place. So a task is a small process, which asks this window over a private socket.

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import * as vscode from 'vscode';
import type { DeclaredSession } from '../../core/project/entries';
import { type Standing, waitFor } from '../../core/project/order';
import { sessionOf } from '../../core/project/starter';
import type { RunInfo } from '../../core/run/info';
import { declaredIn } from '../declared/setting';
import { messageOf, noSessionNamed } from '../errors';
import { TASK_TYPE } from '../ids';
import { inBackground } from '../log';
import type { Services } from '../services';
import { allFolders, type Folder, folderWithKey, keyOf } from '../sessions/folders';
import { setting } from '../sessions/settings';
import { asText, fromLabel } from '../text';
import { describeRun, listNames } from './run-words';
import type { TaskReport } from './task-process';

interface Definition extends vscode.TaskDefinition {
  session?: string;
  dependenciesOnly?: boolean;
}

export function registerTasks(services: Services): vscode.Disposable {
  const server = createServer((socket) => inBackground(serve(services, socket)));
  let directory: string | undefined;
  let listening: Promise<string> | undefined;
  const listen = async (): Promise<string> => {
    // Only its owner may enter this directory, and only its owner may write to a named pipe.
    if (process.platform !== 'win32') directory = mkdtempSync(join(tmpdir(), 'operator-terminal-'));
    const address = directory ? join(directory, 'tasks.sock') : `\\\\.\\pipe\\operator-terminal-${randomUUID()}`;
    await once(server.listen(address), 'listening');
    return address;
  };

  const taskOf = async (definition: Definition, scope: vscode.Task['scope'], name: string): Promise<vscode.Task> => {
    // The editor runs the tasks of a workspace file in the first folder.
    const folder = typeof scope === 'object' ? keyOf(scope.uri) : allFolders()[0].key;
    const request = [folder, String(definition.session), definition.dependenciesOnly ? 'dependencies' : 'session'];
    const args = [services.context.asAbsolutePath('dist/task.js'), await (listening ??= listen()), ...request];
    const execution = new vscode.ProcessExecution(process.execPath, args, { env: { ELECTRON_RUN_AS_NODE: '1' } });
    const task = new vscode.Task(definition, scope ?? vscode.TaskScope.Workspace, name, TASK_TYPE, execution, []);
    // Its terminal comes up only if it fails.
    task.presentationOptions = { reveal: vscode.TaskRevealKind.Silent, focus: false, echo: false, clear: true };
    return task;
  };

  const provider = vscode.tasks.registerTaskProvider(TASK_TYPE, {
    provideTasks: () =>
      Promise.all(
        (setting('enabled') ? allFolders() : []).flatMap((folder) => {
          const scope = folder.uri && vscode.workspace.getWorkspaceFolder(folder.uri);
          const entries = declaredIn(folder).filter(({ command }) => command);
          return entries.map(({ name }) => taskOf({ type: TASK_TYPE, session: name }, scope, name));
        }),
      ),
    resolveTask: ({ definition, scope, name }) => taskOf(definition, scope, name),
  });
  return new vscode.Disposable(() => {
    provider.dispose();
    server.close();
    if (directory) rmSync(directory, { recursive: true, force: true });
  });
}

/** Answers one task's process. Cancelling the task closes the socket, which ends the wait and nothing else. */
async function serve(services: Services, socket: Socket): Promise<void> {
  const cancellation = new AbortController();
  const { signal } = cancellation;
  socket.on('close', () => cancellation.abort()).on('error', () => undefined);
  const send = ({ text, status }: TaskReport): unknown =>
    socket.write(`${JSON.stringify({ text: fromLabel(text), status })}\n`);
  try {
    const [line] = (await once(createInterface(socket), 'line', { signal })) as string[];
    const [key, name, part] = JSON.parse(line) as string[];
    const folder = folderWithKey(key);
    const wanted = wantedFor(folder, name, part === 'dependencies');
    await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: asText(name) },
      async (progress) => {
        const { starter } = services;
        const { failed } = await starter.inBatch((batch) =>
          starter.start(batch, folder, wanted, { leavesFinished: true }),
        );
        if (failed.length > 0) throw failed[0].error;
        await untilSettled(services, folder, wanted, signal, (report) => {
          progress.report({ message: report.text });
          send(report);
        });
      },
    );
  } catch (error) {
    send({ text: messageOf(error), status: 1 });
  }
  socket.end();
}

/** The entries that the task starts and waits for. */
function wantedFor(folder: Folder, name: string, isDependenciesOnly: boolean): DeclaredSession[] {
  const all = declaredIn(folder);
  const entry = all.find((other) => other.name === name);
  if (!entry) throw noSessionNamed(name);
  if (entry.problem) throw entry.problem;
  return isDependenciesOnly ? all.filter((other) => entry.dependsOn?.includes(other.name)) : [entry];
}

/** Reports each change in what is waited for. Resolves after a report with a status, or when `signal` calls it off. */
function untilSettled(
  { sessions }: Services,
  folder: Folder,
  wanted: DeclaredSession[],
  signal: AbortSignal,
  handleReport: (report: TaskReport) => void,
): Promise<void> {
  return new Promise((resolve) => {
    let lastText = '';
    const finish = (): void => {
      listening.dispose();
      resolve();
    };
    const review = (): void => {
      const live = sessions.liveIn(folder);
      const standings = new Map<string, Standing & { run?: RunInfo }>();
      for (const entry of declaredIn(folder)) {
        const { run, isOfEarlierRelease = false } = sessionOf(entry, live) ?? {};
        standings.set(entry.name, {
          run,
          dependsOn: entry.dependsOn ?? [],
          state: run?.state,
          isReady: !entry.command || isOfEarlierRelease || run?.isReady === true,
          mayBecomeReady: run?.state === 'finished' && !run.isOverdue,
        });
      }
      const report = reportOn(wanted, standings);
      if (report.text !== lastText) handleReport(report);
      lastText = report.text;
      if (report.status !== undefined || signal.aborted) finish();
    };
    const listening = sessions.onEvent(review);
    signal.addEventListener('abort', finish);
    review();
  });
}

function reportOn(wanted: DeclaredSession[], standings: Map<string, Standing & { run?: RunInfo }>): TaskReport {
  const wait = waitFor(
    wanted.map(({ name }) => name),
    standings,
  );
  if (!wait || !('names' in wait)) return { text: vscode.l10n.t('Ready.'), status: 0 };
  if (wait.reason === 'blocked') {
    const states = wait.names.map((name) => {
      const { run } = standings.get(name) ?? {};
      return `${asText(name)}: ${run ? describeRun(run, Date.now())[0] : vscode.l10n.t('stopped')}`;
    });
    return { text: vscode.l10n.t('Blocked by {0}.', states.join(', ')), status: 1 };
  }
  // A session that waits for others is not the one to name. Iterating over a set also visits what is added meanwhile.
  const names = new Set(wait.names);
  const awaited = (name: string): string[] => {
    const own = standings.get(name)?.run?.wait;
    return own?.reason === 'dependencies' ? own.names : [];
  };
  for (const name of names) for (const other of awaited(name)) names.add(other);
  const holding = [...names].filter((name) => awaited(name).length === 0);
  return { text: vscode.l10n.t('Waiting for {0}…', listNames(holding)) };
}

import * as v from 'valibot';
import * as vscode from 'vscode';
import type { OperatorTerminals, SessionInfo, Signal } from '../api';
import { TerminalError } from '../core/base/errors';
import { Emitter, type Event } from '../core/base/events';
import { isBusy, type SessionEvent, type SessionState } from '../core/session/backend';
import { environmentSchema } from '../core/launch/environment';
import { isTypable } from '../core/shell/spec';
import { disabled } from './errors';
import { allFolders, folderAt, keyOf, notInWorkspace, uriOf } from './sessions/folders';
import { shellNameOf } from './sessions/labels';
import { log } from './log';
import type { Sessions } from './sessions/sessions';
import { setting } from './sessions/settings';
import type { Tabs } from './tabs/tabs';

const SIGNALS: Signal[] = ['SIGINT', 'SIGTERM', 'SIGKILL', 'SIGQUIT', 'SIGHUP', 'SIGTSTP'];
/** A session that was lost with its keeper was hung up on. */
const LOST = { exitCode: 129, signal: 1 };
const MAX_NAME_LENGTH = 1024;

type Exited = { id: string; exitCode: number; signal?: number };

export function createApi(sessions: Sessions, tabs: Tabs): OperatorTerminals {
  const changes = new Emitter<SessionInfo[]>(log);
  const exits = new Emitter<Exited>(log);

  // A session's state changes with every title and command. Only the listed facts are news here.
  const announced = new Map(sessions.list().map((state) => [state.id, factsOf(state)]));
  sessions.onEvent((event: SessionEvent) => {
    if (event.type === 'exited') exits.fire({ id: event.id, ...event.exit });
    if (event.type === 'removed') {
      const wasLive = announced.get(event.id)?.startsWith('live');
      announced.delete(event.id);
      changes.fire(sessions.list().map(toInfo));
      if (event.isLost && wasLive) exits.fire({ id: event.id, ...LOST });
    } else if (event.type === 'changed' && announced.get(event.state.id) !== factsOf(event.state)) {
      announced.set(event.state.id, factsOf(event.state));
      changes.fire(sessions.list().map(toInfo));
    }
  });

  const checkCall = (id: string): void => {
    if (!setting('enabled')) throw disabled();
    check(typeof id === 'string', 'id', 'string');
  };

  return Object.freeze<OperatorTerminals>({
    async open(options = {}) {
      if (!setting('enabled')) throw disabled();
      check(typeof options === 'object' && options !== null && !Array.isArray(options), 'options', 'object');
      const { folder: uri, name, columns, rows, directory, command, env } = options;
      check(uri === undefined || uri instanceof vscode.Uri, 'folder', 'Uri');
      check(name === undefined || typeof name === 'string', 'name', 'string');
      check(columns === undefined || typeof columns === 'number', 'columns', 'number');
      check(rows === undefined || typeof rows === 'number', 'rows', 'number');
      check(directory === undefined || directory instanceof vscode.Uri, 'directory', 'Uri');
      check(command === undefined || typeof command === 'string', 'command', 'string');
      check(env === undefined || v.is(environmentSchema, env), 'env', 'Record<string, string | null>');
      if (command && !isTypable(command)) {
        throw new TerminalError('BAD_ARGUMENT', 'The argument command has a control character. Send keys with write.');
      }
      const home = uri ?? (directory && vscode.workspace.getWorkspaceFolder(directory)?.uri);
      const folder = home ? folderAt(home) : allFolders()[0];
      if (uri && keyOf(uri) !== folder.key) throw notInWorkspace(uri.fsPath);
      const likely = tabs.lastSize;
      const state = await sessions.open(
        { ...folder, directory: directory?.fsPath ?? folder.directory },
        {
          name: name?.slice(0, MAX_NAME_LENGTH),
          size: { columns: columns ?? likely?.columns, rows: rows ?? likely?.rows },
          command: command ? { line: command, submit: true } : undefined,
          env,
        },
      );
      return toInfo(state);
    },
    async show(id) {
      checkCall(id);
      await tabs.show(id);
    },
    list(folder) {
      check(folder === undefined || folder instanceof vscode.Uri, 'folder', 'Uri');
      tabs.noticeRenames();
      return sessions
        .list()
        .filter((state) => !folder || state.folder === keyOf(folder))
        .map(toInfo);
    },
    async write(id, data) {
      checkCall(id);
      check(typeof data === 'string', 'data', 'string');
      await sessions.write(id, data);
    },
    async resize(id, columns, rows) {
      checkCall(id);
      check(typeof columns === 'number', 'columns', 'number');
      check(typeof rows === 'number', 'rows', 'number');
      if (!sessions.get(id).exit) await sessions.resize(id, { columns, rows });
    },
    async signal(id, signal) {
      checkCall(id);
      check(SIGNALS.includes(signal), 'signal', SIGNALS.join(' | '));
      await sessions.signal(id, signal);
    },
    async replay(id) {
      checkCall(id);
      return sessions.replay(id);
    },
    async close(id) {
      checkCall(id);
      await sessions.end(id);
    },
    onDidOutput: toEditorEvent(sessions.onOutput),
    onDidExit: toEditorEvent(exits.event),
    onDidChange: toEditorEvent(changes.event),
  });
}

function check(isValid: boolean, name: string, type: string): void {
  if (!isValid) throw new TerminalError('BAD_ARGUMENT', 'The argument {0} must be of type {1}.', name, type);
}

function factsOf(state: SessionState): string {
  return `${state.exit ? 'exited' : 'live'} ${state.tab !== undefined} ${state.name ?? ''}`;
}

function toInfo(state: SessionState): SessionInfo {
  const { id, shell, pid, columns, rows, exit, lastCommand } = state;
  const info: SessionInfo = {
    id,
    folder: uriOf(state),
    name: state.name ?? shellNameOf(state),
    shell,
    ...(pid && { pid }),
    columns,
    rows,
    live: !exit,
    attached: state.tab !== undefined,
    directory: state.currentDirectory,
    busy: isBusy(state),
    ports: [...(state.run?.ports ?? [])],
  };
  if (state.run) info.runState = state.run.state;
  if (exit) info.exitCode = exit.exitCode;
  if (lastCommand) {
    const { line, status, durationMs } = lastCommand;
    info.lastCommand = { ...(line !== undefined && { line }), ...(status !== undefined && { status }), durationMs };
  }
  return info;
}

function toEditorEvent<Value>(event: Event<Value>): vscode.Event<Value> {
  return (listener, thisArgument, disposables) => {
    check(typeof listener === 'function', 'listener', 'function');
    const subscription = vscode.Disposable.from(event((value) => listener.call(thisArgument, value)));
    disposables?.push(subscription);
    return subscription;
  };
}

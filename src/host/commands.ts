import { statSync } from 'node:fs';
import * as vscode from 'vscode';
import type { SessionState } from '../core/home';
import { isAtLimit, messageOf } from './errors';
import { allFolders, askForFolder, chooseFolder, type Folder, folderAt, folderOf, notInWorkspace } from './folders';
import { type CommandName, commandId, COMMANDS } from './ids';
import { nameOf } from './labels';
import { inBackground, log } from './log';
import type { OutputDocuments } from './output';
import { pickSession, pickSignal } from './picker';
import type { Sessions } from './sessions';
import type { Tabs } from './tabs';
import { asText } from './text';

/** What a menu or a link passes: a row of the view, or a folder's sessions to choose from. */
export interface Target {
  sessionId?: string;
  folderKey?: string;
}

/**
 * A row's menu passes the row and then the selection. If the click crossed a refresh, the row is missing. The user
 * is then asked, because the active tab or editor is not what they meant.
 */
const LOST_ROW: Target = {};

function argumentOf(args: unknown[]): unknown {
  return args.length > 1 ? (args[0] ?? LOST_ROW) : args[0];
}

/** No command takes text to type, and none returns anything. */
export class Commands implements Record<CommandName, (argument?: unknown) => Promise<void>> {
  /** A second `open` must find the session that the first is still starting. */
  private opening: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly sessions: Sessions,
    private readonly tabs: Tabs,
    private readonly documents: OutputDocuments,
  ) {}

  register(): vscode.Disposable {
    const run = async (name: CommandName, argument: unknown): Promise<void> => {
      try {
        this.tabs.review();
        await this[name](argument);
      } catch (error) {
        log.warn(`The command ${name} failed with ${(error as { code?: string }).code ?? (error as Error).stack}`);
        void vscode.window.showErrorMessage(messageOf(error));
      }
    };
    const register = (name: CommandName): vscode.Disposable =>
      vscode.commands.registerCommand(commandId(name), (...args) => run(name, argumentOf(args)));
    return vscode.Disposable.from(...COMMANDS.map(register));
  }

  async open(argument?: unknown): Promise<void> {
    const folder = await this.folderFor(argument);
    if (!folder) return;
    const turn = this.opening.then(async () => {
      const open = this.sessions.liveAt(folder).filter(({ id }) => this.tabs.has(id));
      const state =
        this.tabs.lastDetachedIn(folder) ??
        open.find(({ id }) => id === this.tabs.activeId) ??
        open.at(-1) ??
        (await this.startOrOffer(folder));
      return { shown: state && this.tabs.show(state.id) };
    });
    this.opening = turn.catch(() => undefined);
    await (
      await turn
    ).shown;
  }

  async new(argument?: unknown): Promise<void> {
    const folder = await this.folderFor(argument);
    if (folder) await this.startIn(folder);
  }

  async attach(argument?: unknown): Promise<void> {
    const state = await this.sessionFor(argument, vscode.l10n.t('Choose a session to attach'), { asks: true });
    if (state) await this.tabs.show(state.id);
  }

  async end(argument?: unknown): Promise<void> {
    const state = await this.sessionFor(argument, vscode.l10n.t('Choose a session to end'));
    if (state) await this.endAfterAsking([state], vscode.l10n.t('End the session {0}?', nameOf(state)));
  }

  async endAll(): Promise<void> {
    await this.endAfterAsking(this.sessions.list(), vscode.l10n.t('End all sessions?'));
  }

  async signal(argument?: unknown): Promise<void> {
    const state = await this.sessionFor(argument, vscode.l10n.t('Choose a session to signal'), { liveOnly: true });
    const signal = state && (await pickSignal(state));
    if (state && signal) await this.sessions.homeOf(state.id).signal(state.id, signal);
  }

  async split(argument?: unknown): Promise<void> {
    if (argument === undefined && this.sessions.list().length === 0) return this.new();
    const parent = await this.sessionFor(argument, vscode.l10n.t('Choose a session to split'));
    if (!parent) return;
    const folder = folderOf(parent);
    if (!folder) throw notInWorkspace(parent.folderName);
    const state = await this.startOrOffer(folder);
    if (!state) return;
    await this.tabs.showBeside(state.id, parent.id);
  }

  async rename(argument?: unknown): Promise<void> {
    const state = await this.sessionFor(argument, vscode.l10n.t('Choose a session to rename'));
    if (!state) return;
    const prompt = vscode.l10n.t('Name the session, or leave this empty to show what is running');
    const name = await vscode.window.showInputBox({ prompt, value: state.name, placeHolder: nameOf(state) });
    if (name !== undefined) await this.sessions.homeOf(state.id).rename(state.id, name.trim());
  }

  async clear(argument?: unknown): Promise<void> {
    const state = await this.sessionFor(argument, vscode.l10n.t('Choose a session to clear'));
    if (!state) return;
    await this.sessions.homeOf(state.id).clear(state.id);
    this.documents.refresh(state.id);
  }

  async showOutput(argument?: unknown): Promise<void> {
    const state = await this.sessionFor(argument, vscode.l10n.t('Choose a session whose output to show'));
    if (state) await this.documents.show(state);
  }

  private async folderFor(argument: unknown): Promise<Folder | undefined> {
    if (argument instanceof vscode.Uri) {
      const folder = folderAt(argument);
      const isFile = statSync(argument.fsPath, { throwIfNoEntry: false })?.isFile();
      return isFile && folder.uri ? folderAt(folder.uri) : folder;
    }
    if (argument === LOST_ROW) return askForFolder();
    const key = (argument as Target | undefined)?.folderKey;
    return allFolders().find((folder) => folder.key === key) ?? chooseFolder();
  }

  private async sessionFor(
    argument: unknown,
    title: string,
    options: { asks?: boolean; liveOnly?: boolean } = {},
  ): Promise<SessionState | undefined> {
    const { sessionId, folderKey }: Target = typeof argument === 'string' ? { sessionId: argument } : (argument ?? {});
    const asks = options.asks || folderKey !== undefined || argument === LOST_ROW;
    const id = sessionId ?? (asks ? undefined : this.tabs.activeId);
    if (id !== undefined) return this.sessions.get(id);

    const states = this.sessions
      .list()
      .filter((state) =>
        folderKey === undefined ? !(options.liveOnly && state.exit) : state.folder === folderKey && !state.exit,
      );
    if (states.length === 0) {
      const open = vscode.l10n.t('Open Operator Terminal');
      const answer = vscode.window.showInformationMessage(vscode.l10n.t('There are no sessions.'), open);
      inBackground(answer.then((choice) => choice && vscode.commands.executeCommand(commandId('open'))));
      return undefined;
    }
    const picked = await pickSession(states, this.tabs, title);
    return picked === undefined ? undefined : this.sessions.get(picked);
  }

  private async startIn(folder: Folder): Promise<void> {
    const state = await this.startOrOffer(folder);
    if (state) await this.tabs.show(state.id);
  }

  /** At the limit, says so and offers the folder's sessions. */
  private async startOrOffer(folder: Folder): Promise<SessionState | undefined> {
    try {
      return await this.tabs.start(folder);
    } catch (error) {
      if (!isAtLimit(error)) throw error;
      const attach = vscode.l10n.t('Attach a Session');
      const answer = vscode.window.showWarningMessage(messageOf(error), attach, vscode.l10n.t('End a Session'));
      const target: Target = { folderKey: folder.key };
      const act = (choice: string): unknown =>
        vscode.commands.executeCommand(commandId(choice === attach ? 'attach' : 'end'), target);
      inBackground(answer.then((choice) => choice && act(choice)));
      return undefined;
    }
  }

  private async endAfterAsking(states: SessionState[], question: string): Promise<void> {
    const commands = await Promise.all(states.map(({ id }) => this.sessions.homeOf(id).runningCommand(id)));
    const running = commands.filter((command) => command !== undefined).map((command) => asText(command));
    if (running.length > 0) {
      const detail = vscode.l10n.t('Still running: {0}', running.slice(0, 8).join('\n'));
      if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, vscode.l10n.t('End')))) return;
    }
    await Promise.all(states.map(({ id }) => this.sessions.end(id)));
  }
}

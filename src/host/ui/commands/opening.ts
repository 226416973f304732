import { Mutex } from 'async-mutex';
import * as vscode from 'vscode';
import type { SessionState } from '../../../core/session/backend';
import { isAtLimit, messageOf } from '../../errors';
import { commandId } from '../../ids';
import { inBackground } from '../../log';
import type { Services } from '../../services';
import { type Folder, folderOf, notInWorkspace } from '../../sessions/folders';
import { folderFor, sessionFor, type Target } from './arguments';

/** The commands that give a session a tab, starting one where need be. */
export class OpeningCommands {
  /** A second `open` must find the session that the first is still starting. */
  private readonly opening = new Mutex();

  constructor(private readonly services: Services) {}

  async open(argument?: unknown): Promise<void> {
    const folder = await folderFor(argument);
    if (!folder) return;
    const turn = this.opening.runExclusive(async () => {
      const open = this.services.sessions.liveAt(folder).filter(({ id }) => this.services.tabs.has(id));
      const state =
        this.services.tabs.lastDetachedIn(folder) ??
        open.find(({ id }) => id === this.services.tabs.activeId) ??
        open.at(-1) ??
        (await this.startOrOffer(folder));
      return { shown: state && this.services.tabs.show(state.id) };
    });
    await (
      await turn
    ).shown;
  }

  async new(argument?: unknown): Promise<void> {
    const folder = await folderFor(argument);
    if (folder) await this.startIn(folder);
  }

  async attach(argument?: unknown): Promise<void> {
    const state = await sessionFor(this.services, argument, vscode.l10n.t('Choose a session to attach'), {
      asks: true,
    });
    if (state) await this.services.tabs.show(state.id);
  }

  async split(argument?: unknown): Promise<void> {
    if (argument === undefined && this.services.sessions.list().length === 0) return this.new();
    const parent = await sessionFor(this.services, argument, vscode.l10n.t('Choose a session to split'));
    if (!parent) return;
    const folder = folderOf(parent);
    if (!folder) throw notInWorkspace(parent.folderName);
    const state = await this.startOrOffer(folder);
    if (!state) return;
    await this.services.tabs.showBeside(state.id, parent.id);
  }

  private async startIn(folder: Folder): Promise<void> {
    const state = await this.startOrOffer(folder);
    if (state) await this.services.tabs.show(state.id);
  }

  /** At the limit, says so and offers the folder's sessions. */
  private async startOrOffer(folder: Folder): Promise<SessionState | undefined> {
    try {
      return await this.services.tabs.start(folder);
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
}

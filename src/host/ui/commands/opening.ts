import { Mutex } from 'async-mutex';
import * as vscode from 'vscode';
import type { SessionState } from '../../../core/session/backend';
import type { Services } from '../../services';
import { chooseFolder, type Folder, notInWorkspace } from '../../sessions/folders';
import { pickProfile } from '../../sessions/profiles';
import { configuredStart, splitStart } from '../../default/directories';
import { withinLimit } from '../../default/refusals';
import { folderFor, sessionFor, showFor } from './arguments';
import { registerCommands } from './register';

export function registerOpeningCommands(services: Services): vscode.Disposable {
  const commands = new OpeningCommands(services);
  return registerCommands(services.tabs, {
    open: (argument) => commands.open(argument),
    new: (argument) => commands.new(argument),
    newWithProfile: (argument) => commands.newWithProfile(argument),
    attach: (argument) => commands.attach(argument),
    attachBeside: (argument) => commands.attachBeside(argument),
    split: (argument) => commands.split(argument),
  });
}

/** The commands that give a session a tab, starting one where need be. */
class OpeningCommands {
  /** A second `open` must find the session that the first is still starting. */
  private readonly opening = new Mutex();

  constructor(private readonly services: Services) {}

  async open(argument?: unknown): Promise<void> {
    const { tabs } = this.services;
    const folder = await folderFor(argument);
    if (!folder) return;
    await withinLimit(this.services, folder, async () => {
      const state = await this.opening.runExclusive(
        () => this.existingIn(folder) ?? tabs.start(startOf(folder, argument)),
      );
      await tabs.show(state.id);
    });
  }

  async new(argument?: unknown): Promise<void> {
    const folder = await folderFor(argument);
    if (folder) await this.startIn(startOf(folder, argument), argument);
  }

  async newWithProfile(argument?: unknown): Promise<void> {
    const profile = typeof argument === 'string' ? argument : await pickProfile();
    const folder = profile === undefined ? undefined : await chooseFolder();
    if (folder) await this.startIn(startOf(folder, undefined), argument, profile);
  }

  async attach(argument?: unknown): Promise<void> {
    const title = vscode.l10n.t('Choose a session to attach');
    const state = await sessionFor(this.services, argument, title, { asks: true });
    if (state) await showFor(this.services.tabs, argument, state.id);
  }

  async attachBeside(argument?: unknown): Promise<void> {
    const { tabs } = this.services;
    const title = vscode.l10n.t('Choose a session to attach beside the active terminal');
    const state = await sessionFor(this.services, argument, title, { asks: true });
    const parent = vscode.window.activeTerminal;
    if (state) await showFor(tabs, argument, state.id, parent && (() => tabs.showBeside(state.id, parent)));
  }

  async split(argument?: unknown): Promise<void> {
    const { sessions, tabs } = this.services;
    if (argument === undefined && sessions.list().length === 0) return this.new();
    const parent = await sessionFor(this.services, argument, vscode.l10n.t('Choose a session to split'));
    if (!parent) return;
    const folder = await splitStart(this.services, parent);
    if (!folder) throw notInWorkspace(parent.folderName);
    await withinLimit(this.services, folder, async () => tabs.showBeside((await tabs.start(folder)).id, parent.id));
  }

  /** The folder's most recently detached shell session, or else the one in its active or newest tab. */
  private existingIn(folder: Folder): SessionState | undefined {
    const { sessions, tabs } = this.services;
    const withTabs = sessions.liveAt(folder).filter(({ id, isCommand }) => tabs.has(id) && !isCommand);
    return (
      tabs.lastDetachedIn(folder, ({ isCommand }) => !isCommand) ??
      withTabs.find(({ id }) => id === tabs.activeId) ??
      withTabs.at(-1)
    );
  }

  private async startIn(folder: Folder, argument: unknown, profile?: string): Promise<void> {
    const { tabs } = this.services;
    await withinLimit(this.services, folder, async () =>
      showFor(tabs, argument, (await tabs.start(folder, { profile })).id),
    );
  }
}

/** A command that is given a directory starts there, whatever `terminal.integrated.cwd` says. */
function startOf(folder: Folder, argument: unknown): Folder {
  return argument instanceof vscode.Uri ? folder : (configuredStart(folder) ?? folder);
}

import * as vscode from 'vscode';
import type { SessionState } from '../../core/session/backend';
import { DECLARED_SETTING, SECTION } from '../ids';
import { declaredIn } from './setting';
import { type DeclaredSession, missingDirectory } from './entries';
import { allFolders, type Folder, isDirectory } from '../sessions/folders';
import type { Recipe } from './recipe';
import type { Remembered } from './remembered';
import type { Sessions } from '../sessions/sessions';

/** A declared or remembered session that has no process. One that is both counts as declared. */
export interface StoppedSession extends Recipe {
  key: string;
  folder: string;
  origin: 'declared' | 'remembered';
  declaration?: DeclaredSession;
  /** The session that it was before it ended. */
  rememberedId?: string;
}

/** Lists the stopped sessions of this window's folders, and starts them. */
export class StoppedSessions implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  /** Not for a session that starts or ends, which `Sessions` tells of. */
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly sessions: Sessions,
    private readonly remembered: Remembered,
  ) {
    const setting = `${SECTION}.${DECLARED_SETTING}`;
    this.subscriptions = [
      this.changed,
      remembered.onDidChange(() => this.changed.fire()),
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(setting) && this.changed.fire()),
    ];
  }

  list(): StoppedSession[] {
    return allFolders().flatMap((folder) => this.listIn(folder));
  }

  listIn(folder: Folder): StoppedSession[] {
    const ended = this.remembered.list().filter((session) => session.folder === folder.key);
    const declared = declaredIn(folder).map((declaration): StoppedSession => {
      const { name, icon, color } = declaration;
      const past = ended.find(({ recipe }) => recipe.name === name);
      // A declared command runs where it is declared to. Without one, the session carries on where it was.
      const { directory, command } = (declaration.command ? undefined : past?.recipe) ?? declaration;
      const key = `declared ${folder.key} ${name}`;
      const recipe = { name, directory, command, icon, color };
      return { ...recipe, key, folder: folder.key, origin: 'declared', declaration, rememberedId: past?.id };
    });
    const others = ended
      .filter(({ recipe }) => !declared.some(({ name }) => name === recipe.name))
      .map(({ id, recipe }): StoppedSession => {
        return { ...recipe, key: `remembered ${id}`, folder: folder.key, origin: 'remembered', rememberedId: id };
      });
    const liveNames = this.sessions.liveIn(folder).map(({ name }) => name);
    return [...declared, ...others].filter(({ name }) => name === undefined || !liveNames.includes(name));
  }

  /** Starts it detached, or returns the live session that has its name. Only a declared command runs by itself. */
  async start(stopped: StoppedSession, folder: Folder): Promise<SessionState> {
    const { name, icon, color, command: line, declaration, rememberedId } = stopped;
    const isPastGone = declaration && stopped.directory !== declaration.directory && !isDirectory(stopped.directory);
    if (isPastGone) return this.start({ ...stopped, directory: declaration.directory, command: undefined }, folder);
    if (declaration && !isDirectory(stopped.directory)) throw missingDirectory(declaration);

    const command = line ? { line, submit: declaration?.command !== undefined } : undefined;
    const options = { name, icon, color, command, env: declaration?.env, adopt: true };
    const state = await this.sessions.open({ ...folder, directory: stopped.directory }, options);
    if (rememberedId) this.remembered.forget(rememberedId);
    return state;
  }

  dismiss({ rememberedId }: StoppedSession): void {
    if (rememberedId) this.remembered.forget(rememberedId);
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}

import * as vscode from 'vscode';
import { sessionOf } from '../../core/project/starter';
import { affectsEntries, declaredIn } from './setting';
import type { DeclaredSession } from '../../core/project/entries';
import { allFolders, type Folder } from '../sessions/folders';
import type { Recipe } from './recipe';
import type { EndedSession, Remembered } from './remembered';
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

/** Lists the stopped sessions of this window's folders. */
export class StoppedSessions implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  /** Not for a session that starts or ends, which `Sessions` tells of. */
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly sessions: Sessions,
    private readonly remembered: Remembered,
  ) {
    this.subscriptions = [
      this.changed,
      remembered.onDidChange(() => this.changed.fire()),
      vscode.workspace.onDidChangeConfiguration((event) => affectsEntries(event) && this.changed.fire()),
    ];
  }

  list(): StoppedSession[] {
    return allFolders().flatMap((folder) => this.listIn(folder));
  }

  listIn(folder: Folder): StoppedSession[] {
    const ended = this.remembered.list().filter((session) => session.folder === folder.key);
    const live = this.sessions.liveIn(folder);
    const declared = declaredIn(folder).map((declaration): StoppedSession => {
      const { name, icon, color } = declaration;
      const past = ended.find(({ recipe }) => recipe.name === name);
      // A declared command runs where it is declared to. Without one, the session carries on where it was.
      const { directory, command } = (declaration.command ? undefined : past?.recipe) ?? declaration;
      const key = `declared ${folder.key} ${name}`;
      const wasUp = past && (past.recipe.wasUp ?? past.recipe.command === declaration.command);
      const recipe = { name, directory, command, icon, color, wasUp };
      return { ...recipe, key, folder: folder.key, origin: 'declared', declaration, rememberedId: past?.id };
    });
    const others = ended
      .filter(({ recipe }) => !declared.some(({ name }) => name === recipe.name))
      .map(({ id, recipe }): StoppedSession => {
        return { ...recipe, key: `remembered ${id}`, folder: folder.key, origin: 'remembered', rememberedId: id };
      });
    const liveNames = new Set(live.map((state) => state.declared?.name ?? state.name));
    return [...declared, ...others].filter(({ name, declaration }) =>
      declaration ? !sessionOf(declaration, live) : name === undefined || !liveNames.has(name),
    );
  }

  /** The remembered session of that name, if one has ended. */
  pastOf(folder: Folder, name: string): EndedSession | undefined {
    return this.remembered.list().find((session) => session.folder === folder.key && session.recipe.name === name);
  }

  dismiss({ rememberedId }: Pick<StoppedSession, 'rememberedId'>): void {
    if (rememberedId) this.remembered.forget(rememberedId);
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}

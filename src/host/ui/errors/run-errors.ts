import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { SessionState } from '../../../core/session/backend';
import { type LocatedErrors, NO_ERRORS } from '../../../core/verdict/locate';
import { inBackground } from '../../log';
import type { Sessions } from '../../sessions/sessions';

interface Entry {
  revision: number | undefined;
  /** While a newer list is on its way, this is the one before, so that buttons and Problems do not flicker. */
  located: LocatedErrors;
  loading?: Promise<void>;
}

/** Keeps the errors of each run that is broken or has failed, as its backend located them. */
export class RunErrors implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly entries = new Map<string, Entry>();
  private readonly listening: vscode.Disposable;

  constructor(private readonly sessions: Sessions) {
    this.listening = sessions.onEvent((event) => {
      if (event.type === 'changed') this.follow(event.state);
      else if (event.type === 'removed') this.forget(event.id);
    });
    for (const state of sessions.list()) this.follow(state);
  }

  /** The same object for as long as the errors are the same. */
  of(id: string): LocatedErrors {
    return this.entries.get(id)?.located ?? NO_ERRORS;
  }

  /** Waits for a list that is on its way. */
  async latestOf(id: string): Promise<LocatedErrors> {
    await this.entries.get(id)?.loading;
    return this.of(id);
  }

  dispose(): void {
    this.listening.dispose();
    this.changed.dispose();
  }

  private follow({ id, run }: SessionState): void {
    if (run?.state !== 'broken' && run?.state !== 'failed') return this.forget(id);
    const known = this.entries.get(id);
    if (known && known.revision === run.errorsRevision) return;
    const entry: Entry = { revision: run.errorsRevision, located: this.of(id) };
    this.entries.set(id, entry);
    const take = (located: LocatedErrors): void => {
      if (this.entries.get(id) !== entry || isDeepStrictEqual(located, entry.located)) return;
      entry.located = located;
      this.changed.fire();
    };
    const loading = this.sessions.errors(id).then(take);
    inBackground(loading);
    entry.loading = loading.catch(() => take(NO_ERRORS));
  }

  private forget(id: string): void {
    const hadErrors = this.of(id).errors.length > 0;
    this.entries.delete(id);
    if (hadErrors) this.changed.fire();
  }
}

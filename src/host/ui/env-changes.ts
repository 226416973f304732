import type * as vscode from 'vscode';
import type { EnvFile } from '../../core/project/declaration';
import { stampOf } from '../../core/project/env-file';
import type { SessionState } from '../../core/session/backend';
import { entryOf } from '../declared/binding';
import type { Sessions } from '../sessions/sessions';

/** Knows whether an env file has changed since a run began. A run checks that only while it lasts, so not once it has failed. */
export class EnvChanges implements vscode.Disposable {
  /** By session id, how the env files stood when this window first saw its run. */
  private readonly seen = new Map<string, { startedAt?: number; files: EnvFile[]; stamp: string }>();
  private readonly listening: vscode.Disposable;

  constructor(sessions: Sessions) {
    this.listening = sessions.onEvent((event) => {
      if (event.type === 'changed') this.follow(event.state);
      else if (event.type === 'removed') this.seen.delete(event.id);
    });
  }

  isStale({ id, run }: SessionState): boolean {
    const seen = this.seen.get(id);
    return run?.state === 'failed' && seen ? stampOf(seen.files) !== seen.stamp : run?.hasStaleEnv === true;
  }

  /** Whether `isStale` can change with no event. */
  needsPolling({ id, run }: SessionState): boolean {
    return run?.state === 'failed' && Boolean(this.seen.get(id)?.files.length);
  }

  dispose(): void {
    this.listening.dispose();
  }

  private follow(state: SessionState): void {
    const { id, run, isCommand } = state;
    if (!isCommand || !run || run.state === 'waiting') return void this.seen.delete(id);
    const seen = this.seen.get(id);
    if (seen && seen.startedAt === run.startedAt) return;
    const files = entryOf(state)?.envFile ?? [];
    this.seen.set(id, { startedAt: run.startedAt, files, stamp: stampOf(files) });
  }
}

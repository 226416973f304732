// The files in which sessions are remembered. Each has its own, so that two windows never overwrite each other's.
// docs/architecture.md gives the format.

import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, watch, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import * as v from 'valibot';
import { describeError, errnoOf } from '../../core/base/errors';
import type { Disposable, Log } from '../../core/base/events';
import { hostProcessSchema, isStillRunning } from '../../core/pty/identity';
import { recipeSchema } from './recipe';

export const RECORD_VERSION = 1;
const SUFFIX = '.json';
const DRAFT_SUFFIX = '.draft';
export const DAY_MS = 24 * 60 * 60 * 1000;
/** A command line may hold a token, so no record is kept for good. */
const EXPIRY_MS = 30 * DAY_MS;
/** A draft is renamed as soon as it is written, so one of this age was left by a process that was killed. */
const STRAY_DRAFT_MS = 60_000;

const recordSchema = v.object({
  version: v.literal(RECORD_VERSION),
  folder: v.string(),
  recipe: recipeSchema,
  /** The extension host that holds the session, or nothing for one in the keeper. */
  owner: v.optional(hostProcessSchema),
  /** For a session in the keeper, how long it outlives its window. */
  keepAliveMs: v.optional(v.number()),
  /** When the session started, which orders the stopped rows. */
  startedAt: v.optional(v.number()),
  /** When a window last wrote this, which it also does once a day and as it closes. */
  savedAt: v.number(),
  /** Present once a window has found the session gone, and told the user. */
  endedBy: v.optional(v.picklist(['window', 'reboot', 'keepAlive', 'keeper'])),
});

export type SessionRecord = v.InferOutput<typeof recordSchema>;
export type EndReason = NonNullable<SessionRecord['endedBy']>;

/** A directory of records by session id. No fault here is worth more than a line in the log. */
export class Records {
  constructor(
    private readonly directory: string,
    private readonly log: Log,
  ) {}

  ids(): string[] {
    const files = this.attempt(() => readdirSync(this.directory)) ?? [];
    return files.filter((file) => file.endsWith(SUFFIX)).map((file) => basename(file, SUFFIX));
  }

  /** Nothing for a record that is missing, damaged or of a newer version. Such a file is left as it is until it expires. */
  read(id: string): SessionRecord | undefined {
    const text = this.attempt(() => readFileSync(this.fileOf(id), 'utf8'));
    const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), recordSchema), text);
    return parsed.success ? parsed.output : undefined;
  }

  /** Through a rename, so that a process that is killed midway leaves the old record whole. */
  write(id: string, record: SessionRecord): void {
    this.attempt(() => {
      const draft = join(this.directory, `${process.pid}${DRAFT_SUFFIX}`);
      this.createDirectory();
      writeFileSync(draft, JSON.stringify(record), { mode: 0o600 });
      renameSync(draft, this.fileOf(id));
    });
  }

  remove(id: string): void {
    this.attempt(() => rmSync(this.fileOf(id)));
  }

  /** Removes expired records and stray drafts. It yields after each file, since there may be thousands. */
  async prune(now = Date.now()): Promise<void> {
    for (const file of this.attempt(() => readdirSync(this.directory)) ?? []) {
      if (await this.isWaste(file, now)) this.attempt(() => rmSync(join(this.directory, file)));
      await nextTurn();
    }
  }

  /** Removes every file, also those that this version cannot read. */
  erase(): void {
    this.attempt(() => readdirSync(this.directory).forEach((file) => rmSync(join(this.directory, file))));
  }

  /** Tells of each record that any window writes or removes. */
  watch(listener: (id: string) => void): Disposable {
    const watcher = this.attempt(() => {
      this.createDirectory();
      return watch(this.directory, { persistent: false }, (_, file) => {
        if (file?.endsWith(SUFFIX)) listener(basename(file, SUFFIX));
      }).on('error', () => undefined);
    });
    return { dispose: () => watcher?.close() };
  }

  private async isWaste(file: string, now: number): Promise<boolean> {
    const modifiedAt = (): number => this.attempt(() => statSync(join(this.directory, file)).mtimeMs) ?? now;
    if (file.endsWith(DRAFT_SUFFIX)) {
      return now - modifiedAt() > STRAY_DRAFT_MS || !(await isStillRunning({ pid: Number.parseInt(file) }));
    }
    return file.endsWith(SUFFIX) && isExpired(this.read(basename(file, SUFFIX))?.savedAt ?? modifiedAt(), now);
  }

  private createDirectory(): void {
    mkdirSync(this.directory, { recursive: true, mode: 0o700 });
  }

  private fileOf(id: string): string {
    return join(this.directory, id + SUFFIX);
  }

  private attempt<Result>(action: () => Result): Result | undefined {
    try {
      return action();
    } catch (error) {
      if (errnoOf(error) !== 'ENOENT') this.log.error(`Remembered sessions: ${describeError(error)}`);
      return undefined;
    }
  }
}

export function isExpired(savedAt: number, now: number): boolean {
  return now - savedAt > EXPIRY_MS;
}

/** Why a session that is no longer there ended, as far as its record and the machine's uptime show. */
export function whyEnded(record: SessionRecord, now: number, uptimeMs: number): EndReason {
  const isRebooted = now - uptimeMs > record.savedAt;
  if (isRebooted) return 'reboot';
  if (record.owner) return 'window';
  return now - record.savedAt >= (record.keepAliveMs ?? 0) ? 'keepAlive' : 'keeper';
}

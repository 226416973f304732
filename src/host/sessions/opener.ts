import { randomUUID } from 'node:crypto';
import { Mutex } from 'async-mutex';
import * as vscode from 'vscode';
import { describeError } from '../../core/base/errors';
import type { Size } from '../../core/base/size';
import { type Backend, isSameSession, type SessionState } from '../../core/session/backend';
import type { SessionSpec } from '../../core/session/spec';
import { KeeperGone, KeeperSilent } from '../../keeper/client/errors';
import type { Capabilities } from '../editor/capabilities';
import { disabled } from '../errors';
import { log } from '../log';
import type { Folder } from './folders';
import type { KeeperLink } from './keeper-link';
import { type LaunchOptions, prepareCommandShell, prepareShell } from './launch';
import { screenOptions } from './screen-options';
import { setting, stopGraceMs } from './settings';

export interface OpenOptions
  extends
    LaunchOptions,
    Pick<SessionSpec, 'name' | 'icon' | 'color' | 'command' | 'declaration' | 'how' | 'staysUntilDown'> {
  size?: Partial<Size>;
  /** If the folder has a live session with this declaration, or else this name, that one is returned. */
  adopt?: boolean;
  /** Where the session is to live. Without this, `keepAliveMinutes` decides. */
  backend?: Backend;
}

export interface OpenerParts {
  context: vscode.ExtensionContext;
  capabilities: Capabilities;
  memory: Backend;
  keeper: KeeperLink;
  liveIn(folder: Folder): SessionState[];
}

/** Starts a session: makes its spec from the settings, and tries the keeper before this window's memory. */
export class Opener {
  isShutDown = false;
  /** Sessions start one at a time, so that a folder's limit and its names hold across both backends. */
  readonly starting = new Mutex();

  constructor(private readonly parts: OpenerParts) {}

  async open(folder: Folder, options: OpenOptions): Promise<SessionState> {
    try {
      if (!setting('enabled')) throw disabled();
      const adopted = this.findAdopted(folder, options);
      if (adopted) return adopted;
      // Outside the mutex, so that a slow preparation holds up no other open.
      const spec = await this.prepareSpec(folder, options);
      return await this.starting.runExclusive(() => this.openAnywhere(folder, spec, options));
    } catch (error) {
      log.warn(`A session could not start: ${describeError(error)}`);
      throw error;
    }
  }

  private findAdopted(folder: Folder, options: OpenOptions): SessionState | undefined {
    return options.adopt ? this.parts.liveIn(folder).find((state) => isSameSession(state, options)) : undefined;
  }

  private async prepareSpec(folder: Folder, options: OpenOptions): Promise<SessionSpec> {
    const { name, icon, color, command, declaration, how, staysUntilDown, env, profile } = options;
    const { context } = this.parts;
    const shell = declaration?.command
      ? {
          ...(await prepareCommandShell(folder, context, declaration)),
          nonce: randomUUID(),
          translations: vscode.l10n.bundle,
        }
      : await prepareShell(folder, context, { env, profile });
    const identity = { folder: folder.key, folderName: folder.name, name: name || undefined, icon, color };
    const isCustom = (env ?? profile ?? folder.variables) !== undefined;
    return {
      ...shell,
      ...identity,
      command,
      declaration,
      how,
      staysUntilDown,
      isCustom,
      stopGraceMs: stopGraceMs(folder.uri),
    };
  }

  private async openAnywhere(folder: Folder, spec: SessionSpec, options: OpenOptions): Promise<SessionState> {
    const { keeper, memory } = this.parts;
    if (options.backend) return this.openIn(options.backend, folder, spec, options);
    // A keeper with no sessions may be exiting just as it is asked. The next one will not be.
    for (let attempt = 0; attempt < 2 && setting('keepAliveMinutes') > 0; attempt++) {
      const client = await keeper.demand();
      if (!client) break;
      try {
        return await this.openIn(client, folder, spec, options);
      } catch (error) {
        if (error instanceof KeeperGone && attempt === 0) continue;
        if (!(error instanceof KeeperGone || error instanceof KeeperSilent)) throw error;
        keeper.reportFault(error);
        break;
      }
    }
    return this.openIn(memory, folder, spec, options);
  }

  private async openIn(
    backend: Backend,
    folder: Folder,
    spec: SessionSpec,
    options: OpenOptions,
  ): Promise<SessionState> {
    if (this.isShutDown || !setting('enabled')) throw disabled();
    const here = new Set(backend.list().map(({ id }) => id));
    return (
      this.findAdopted(folder, options) ??
      backend.open({
        spec,
        limit: setting('maxTerminalsPerWorkspace', folder.uri),
        liveElsewhere: this.parts.liveIn(folder).filter(({ id }) => !here.has(id)).length,
        size: options.size ?? {},
        screen: screenOptions(this.parts.capabilities, folder.uri),
        adopt: options.adopt,
      })
    );
  }
}

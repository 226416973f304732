import { execFileSync } from 'node:child_process';
import { renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { BrowserContext } from 'playwright-core';
import { type BrowserOptions, openBrowser } from './browser';
import { hideDriver, installDriver } from './driver';
import type { ProcessRow } from './process-table';
import { Sandbox, type SandboxOptions } from './sandbox';
import { keepLastSights } from './screenshots';
import { Server } from './server';
import { type EditorKind, setup } from './setup';
import { EditorWindow, type WindowHome } from './window';

export type { EditorWindow };

export const EXTENSION_ID = 'operator-terminal.operator-terminal';

export interface EditorOptions extends SandboxOptions, BrowserOptions {
  /** A VSIX for the editor's own installer, or `false` for none. By default this run's VSIX is unpacked in place. */
  vsix?: string | false;
  /** `false` leaves out the extension behind inHost() and updateSettings(). */
  driver?: boolean;
  /** Runs once the VSIX is installed, before the editor starts. */
  beforeStart?: (sandbox: Sandbox) => unknown;
}

/** Starts a web editor in fresh directories with the extension installed, and opens a window on it in Chromium. */
export async function launchEditor(options: EditorOptions = {}): Promise<Editor> {
  const { vsix, driver: hasDriver = true } = options;
  const sandbox = new Sandbox(options);
  const server = new Server(setup().editor, sandbox);
  let context: BrowserContext | undefined;
  try {
    if (hasDriver) installDriver(sandbox);
    if (vsix === undefined) unpackExtension(sandbox);
    else if (vsix) await server.cli('--install-extension', vsix);
    await options.beforeStart?.(sandbox);
    await server.start();
    context = await openBrowser(server, sandbox.userSettings, options);
    await hideDriver(context);
    const editor = new Editor({ sandbox, hasDriver, newPage: () => context!.newPage() }, server, context);
    await editor.reopen();
    return editor;
  } catch (error) {
    await shutDown(sandbox, context);
    throw error;
  }
}

/** Takes seconds less than the editor's installer. On its first start, an editor adopts the folders that it finds. */
function unpackExtension({ root, extensionsDir }: Sandbox): void {
  const { vsix } = setup();
  execFileSync('unzip', ['-q', vsix, 'extension/*', '-d', root]);
  renameSync(join(root, 'extension'), join(extensionsDir, `operator-terminal.${basename(vsix, '.vsix')}`));
}

/** A running editor, which is also its own first window. */
export class Editor extends EditorWindow {
  /** Its paths: `root`, `home`, `folders`, `userDataDir`, `extensionsDir`. */
  readonly sandbox: Sandbox;

  constructor(
    private readonly home: WindowHome,
    readonly server: Server,
    private readonly context: BrowserContext,
  ) {
    super(home, server.url(home.sandbox.workspace));
    this.sandbox = home.sandbox;
  }

  get kind(): EditorKind {
    return this.server.program.kind as EditorKind;
  }

  /** The path of a folder, by the name it was given in `folders`. */
  folder(name = 'alpha'): string {
    return this.sandbox.folder(name);
  }

  /** Another window, with its own extension host: on the same workspace, unless `folders` says otherwise. */
  async openWindow({ folders, multiRoot }: Pick<SandboxOptions, 'folders' | 'multiRoot'> = {}): Promise<EditorWindow> {
    const workspace = folders ? this.sandbox.workspaceOf(folders, multiRoot) : this.sandbox.workspace;
    const window = new EditorWindow(this.home, this.server.url(workspace));
    await window.reopen();
    return window;
  }

  /** The editor's command line, such as `cli('--uninstall-extension', EXTENSION_ID)`. */
  cli(...args: string[]): Promise<string> {
    return this.server.cli(...args);
  }

  /** Every live process that the server started, directly or not. */
  processes(): ProcessRow[] {
    return this.sandbox.processes();
  }

  /** Ends the browser and all of processes(), and removes the directories. */
  dispose(): Promise<void> {
    return shutDown(this.sandbox, this.context);
  }
}

async function shutDown(sandbox: Sandbox, context: BrowserContext | undefined): Promise<void> {
  try {
    await keepLastSights(context?.pages() ?? []);
    await context?.browser()?.close();
  } finally {
    await sandbox.dispose();
  }
}

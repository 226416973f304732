import type { Page } from 'playwright-core';
import { Driver, type HostFunction } from './driver';
import type { Settings } from './editor-settings';
import { hasLostFolders } from './lost-folders';
import { signalProcess } from './process-table';
import { pick, type PickItem, pickItems, runFromPalette, searchPalette } from './quick-input';
import type { Sandbox } from './sandbox';
import { screenshotPath, watchPage } from './screenshots';
import { TerminalView } from './terminal-view';
import { waitFor, type WaitOptions } from './until';

export interface WindowHome {
  sandbox: Sandbox;
  hasDriver: boolean;
  newPage(): Promise<Page>;
}

const contains = (text: string, wanted: string | RegExp) =>
  typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text);

/** One workbench window, used as a person would use it. */
export class EditorWindow {
  /** A new one after reopen(). */
  page!: Page;

  constructor(
    private readonly windowHome: WindowHome,
    private url: string,
  ) {}

  /** The terminal that has the focus, or else the last on show. */
  get terminal(): TerminalView {
    return new TerminalView(this.page);
  }

  /** One of several terminals on show, as after a split. */
  terminalAt(index: number): TerminalView {
    return new TerminalView(this.page, index);
  }

  type(text: string): Promise<void> {
    return this.page.keyboard.type(text);
  }

  /** Keys as Playwright names them: `press('Control+C')`, `press('ArrowUp', 'Enter')`. */
  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Types a line into the terminal, once it has the focus, and presses Enter. */
  async run(line: string): Promise<void> {
    await this.terminal.waitForFocus();
    await this.type(line);
    await this.press('Enter');
  }

  waitForText(wanted: string | RegExp, options?: WaitOptions): Promise<RegExpMatchArray> {
    return this.terminal.waitForText(wanted, options);
  }

  /** Runs a command by its title, with or without its category. Returns on Enter, not when the command is done. */
  palette(title: string): Promise<void> {
    return runFromPalette(this.page, title);
  }

  /** Leaves the palette open on a search, for pickItems(). */
  searchPalette(text: string): Promise<void> {
    return searchPalette(this.page, text);
  }

  pickItems(): Promise<PickItem[]> {
    return pickItems(this.page);
  }

  /** Chooses the first row of the open picker whose label, description or detail has the text. */
  pick(wanted: string | RegExp): Promise<void> {
    const matches = (item: PickItem) => [item.label, item.description, item.detail].some((t) => contains(t, wanted));
    return pick(this.page, matches, String(wanted));
  }

  /** The messages of the toasts on show, or of the notification centre if that is open. */
  notifications(): Promise<string[]> {
    return this.page.locator('.notification-list-item-message:visible').allTextContents();
  }

  waitForNotification(wanted: string | RegExp): Promise<string> {
    const find = async () => (await this.notifications()).find((message) => contains(message, wanted));
    return waitFor(find, `a notification with ${wanted}`, { explain: () => this.notifications() });
  }

  /** Clicks a button of a notification or a modal dialog. */
  async clickButton(name: string): Promise<void> {
    const places = this.page.locator('.notification-list-item, .monaco-dialog-box');
    await places.getByRole('button', { name, exact: true }).first().click();
  }

  /** Returns the path of the picture. */
  async screenshot(name: string): Promise<string> {
    const path = screenshotPath(name);
    await this.page.screenshot({ path });
    return path;
  }

  /** Runs `callback` in this window's extension host. `arg` and the result travel as JSON; an error keeps `code`. */
  inHost<Result, Arg = undefined>(callback: HostFunction<Arg, Result>, arg?: Arg): Promise<Awaited<Result>> {
    return this.driver.call(callback.toString(), arg);
  }

  /**
   * Changes user settings (machine settings, for those of that scope), or with `folder` that folder's.
   * `undefined` removes one. Extensions have heard of the change when this returns.
   */
  async updateSettings(settings: Settings, folder?: string): Promise<void> {
    const changes = Object.entries(settings).map(([key, value]) => ({ key, value }));
    await this.inHost(
      async (vscode, _api, { changes, path }) => {
        const { Global, WorkspaceFolder } = vscode.ConfigurationTarget;
        const configuration = vscode.workspace.getConfiguration(undefined, path ? vscode.Uri.file(path) : undefined);
        for (const { key, value } of changes) await configuration.update(key, value, path ? WorkspaceFolder : Global);
        // A round trip, so that the workbench has heard which of its commands the extension has taken or given back.
        await vscode.commands.executeCommand('noop');
      },
      { changes, path: folder && this.windowHome.sandbox.folder(folder) },
    );
  }

  extensionHostPid(): Promise<number> {
    return this.driver.pid();
  }

  /** Sends SIGKILL, and waits for the workbench to start another, which it does three times in five minutes. */
  async killExtensionHost(): Promise<void> {
    const pid = await this.extensionHostPid();
    signalProcess(pid, 'SIGKILL');
    await waitFor(async () => (await this.extensionHostPid()) !== pid, 'a new extension host', { timeoutMs: 60_000 });
  }

  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent('load', { timeout: 60_000 }), this.palette('Developer: Reload Window')]);
    await this.ready();
  }

  /** Closes the window and leaves the server running. */
  async close(): Promise<void> {
    if (this.page.isClosed()) return;
    this.url = this.page.url();
    // Without its unload handlers the workbench would look disconnected, and its extension host would wait for it.
    await Promise.all([this.page.waitForEvent('close'), this.page.close({ runBeforeUnload: true })]);
  }

  /** Opens the window on what it last showed, closing it first if it is open. */
  async reopen(): Promise<void> {
    if (this.page) await this.close();
    this.page = await this.windowHome.newPage();
    watchPage(this.page);
    this.page.on('dialog', (dialog) => dialog.accept().catch(() => undefined));
    await this.page.goto(this.url);
    await this.ready();
    if (this.windowHome.hasDriver && (await this.driver.call(String(hasLostFolders), undefined, false))) {
      await this.reload();
    }
  }

  private async ready(): Promise<void> {
    const restored = () => performance.getEntriesByName('code/didStartWorkbench').length > 0;
    await this.page.waitForFunction(restored, undefined, { timeout: 60_000 });
    if (this.windowHome.hasDriver) await this.driver.pid();
  }

  private get driver(): Driver {
    if (!this.windowHome.hasDriver) throw new Error('This editor was launched without the driver.');
    return new Driver(this.page, this.windowHome.sandbox);
  }
}

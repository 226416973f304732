import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { connect } from 'node:net';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import type { BrowserContext, Page } from 'playwright-core';
import type * as VSCode from 'vscode';
import type { OperatorTerminals } from '../../src/api';
import type { Sandbox } from './sandbox';
import { waitFor } from './until';

/** Sent as source text, so it cannot use the test's variables or imports. It has `require` and `globalThis`. */
export type HostFunction<Arg, Result> = (vscode: typeof VSCode, api: OperatorTerminals, arg: Arg) => Result;

const STATUS_ITEM = '[id="test.driver.host"]';

/** Must come before the editor first runs: it only adopts the folders it finds when it has no list of them yet. */
export function installDriver(sandbox: Sandbox): void {
  cpSync(resolve('test/support/driver'), join(sandbox.extensionsDir, 'test.driver-1.0.0'), { recursive: true });
}

/** Keeps the driver's status item out of screenshots. */
export async function hideDriver(context: BrowserContext): Promise<void> {
  await context.addInitScript((selector) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(`${selector} { display: none !important; }`);
    document.adoptedStyleSheets.push(sheet);
  }, STATUS_ITEM);
}

/** Reaches whichever extension host a page has at the moment. */
export class Driver {
  constructor(
    private readonly page: Page,
    private readonly sandbox: Sandbox,
  ) {}

  pid(): Promise<number> {
    return this.call('() => process.pid', undefined, false);
  }

  async call<Result>(source: string, arg: unknown, activate = true): Promise<Result> {
    const socket = await waitFor(() => this.connect(), 'the extension host to start', { timeoutMs: 60_000 });
    socket.end(JSON.stringify({ source, arg, activate }));
    const reply = await text(socket);
    if (!reply) throw new Error('The extension host ended before it answered.');
    const { value, error } = JSON.parse(reply);
    if (error) throw Object.assign(new Error(error.message), { code: error.code });
    return value;
  }

  private async connect() {
    const pid = await this.page.evaluate((item) => document.querySelector(item)?.textContent?.trim(), STATUS_ITEM);
    if (!pid) return undefined;
    const socket = connect(join(this.sandbox.root, `driver-${pid}.sock`));
    await once(socket, 'connect');
    return socket;
  }
}

import { type BrowserContext, chromium } from 'playwright-core';
import type { Settings } from './editor-settings';
import type { Server } from './server';
import { setup } from './setup';

export interface BrowserOptions {
  /** The display language that extensions see, such as `zh-cn`. The workbench's own text stays English. */
  locale?: string;
  viewport?: { width: number; height: number };
  deviceScaleFactor?: number;
}

/** A new Chromium, whose pages share their storage as the windows of one user do. */
export async function openBrowser(
  server: Server,
  userSettings: Settings,
  { locale, viewport = { width: 1280, height: 800 }, deviceScaleFactor }: BrowserOptions = {},
): Promise<BrowserContext> {
  const browser = await chromium.launch({
    executablePath: setup().chromium,
    headless: !process.env.OPERATOR_TERMINAL_HEADED,
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  try {
    const permissions = ['clipboard-read', 'clipboard-write'];
    // code-server would spend seconds compressing the workbench for a trip over loopback.
    const extraHTTPHeaders = { 'Accept-Encoding': 'identity' };
    const context = await browser.newContext({
      viewport,
      deviceScaleFactor,
      permissions,
      extraHTTPHeaders,
      locale: 'en-US',
    });
    context.setDefaultTimeout(20_000);
    context.setDefaultNavigationTimeout(60_000);
    // A language pack would set this, but one can only be had from a marketplace.
    if (locale) await context.addInitScript(`globalThis._VSCODE_NLS_LANGUAGE = ${JSON.stringify(locale)};`);
    if (server.program.kind === 'openvscode-server') {
      // The workbench has its marketplace built in, and asks it through the server when the browser cannot.
      await configureWorkbench(context, 'productConfiguration', { extensionsGallery: null });
      await storeUserSettings(context, server, userSettings);
    }
    return context;
  } catch (error) {
    await browser.close();
    throw error;
  }
}

/** Adds `values` to one section of the configuration that the server gives the workbench. */
export async function configureWorkbench(context: BrowserContext, section: string, values: object): Promise<void> {
  // The workbench is a module script, so this event comes before it reads its configuration.
  await context.addInitScript(
    ({ section, values }) =>
      document.addEventListener(
        'readystatechange',
        () => {
          const element = document.getElementById('vscode-workbench-web-configuration');
          if (!element) return;
          const settings = JSON.parse(element.dataset.settings!);
          settings[section] = { ...settings[section], ...values };
          element.dataset.settings = JSON.stringify(settings);
        },
        { once: true },
      ),
    { section, values },
  );
}

/** code-server reads user settings from disk. Other web editors keep them in the browser's IndexedDB. */
async function storeUserSettings(context: BrowserContext, server: Server, settings: Settings): Promise<void> {
  const page = await context.newPage();
  await page.goto(`${server.origin}/version`);
  await page.evaluate(
    (json) =>
      new Promise((resolve, reject) => {
        const request = indexedDB.open('vscode-web-db', 3);
        request.onerror = () => reject(request.error);
        request.onupgradeneeded = () => {
          for (const name of ['userdata', 'logs', 'filehandles'])
            request.result.createObjectStore(`vscode-${name}-store`);
        };
        request.onsuccess = () => {
          const transaction = request.result.transaction('vscode-userdata-store', 'readwrite');
          transaction.objectStore('vscode-userdata-store').put(new TextEncoder().encode(json), '/User/settings.json');
          transaction.oncomplete = () => resolve(undefined);
          transaction.onerror = () => reject(transaction.error);
        };
      }),
    JSON.stringify(settings, null, 2),
  );
  await page.close();
}

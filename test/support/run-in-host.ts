// Opens an editor on test/host/index.ts, which is bundled beside this file, and waits for the suite to end.

import { join } from 'node:path';
import { runTests } from '@vscode/test-electron';
import { configureWorkbench, openBrowser } from './browser';
import { HostLog } from './host-log';
import { Sandbox } from './sandbox';
import { Server } from './server';
import { type EditorProgram, setup } from './setup';

const extension = process.cwd();
const tests = join(__dirname, 'index.js');

async function runOnDesktop({ command }: EditorProgram, sandbox: Sandbox): Promise<void> {
  // Set in an editor's own terminal, where it would make Electron start as plain Node.
  delete process.env.ELECTRON_RUN_AS_NODE;
  const { HOME, SHELL, TMPDIR } = sandbox.env;
  await runTests({
    vscodeExecutablePath: command[0],
    extensionDevelopmentPath: extension,
    extensionTestsPath: tests,
    extensionTestsEnv: process.platform === 'win32' ? {} : { HOME, SHELL, TMPDIR },
    launchArgs: [
      sandbox.workspace!,
      `--user-data-dir=${sandbox.userDataDir}`,
      `--extensions-dir=${sandbox.extensionsDir}`,
      // An installed `code` is a launcher that returns at once unless it is verbose.
      ...(/[\\/]bin[\\/]code[^\\/]*$/.test(command[0]) ? ['--verbose', '--log=error'] : []),
      // With a new HOME, macOS would ask for a keychain.
      '--use-inmemory-secretstorage',
    ],
  });
}

async function runOnWeb(program: EditorProgram, sandbox: Sandbox): Promise<void> {
  const server = new Server(program, sandbox);
  await server.start();
  const context = await openBrowser(server, sandbox.userSettings);
  const log = new HostLog(tests);
  try {
    // 1.139 runs the tests that the address names only in this mode.
    await configureWorkbench(context, 'developmentOptions', { enableSmokeTestDriver: true });
    const page = await context.newPage();
    const ended = new Promise<void>((resolve, reject) => {
      const finish = (status: number) => (status === 0 ? resolve() : reject(new Error('The extension host failed.')));
      page.exposeFunction('codeAutomationExit', finish).catch(reject);
      page.on('crash', () => reject(new Error('The browser crashed.')));
    });
    await page.exposeFunction('codeAutomationLog', (_level: string, args: unknown[]) => log.print(args.join(' ')));
    const remote = (path: string) => `vscode-remote://${new URL(server.origin).host}${encodeURI(path)}`;
    const payload = [
      ['extensionDevelopmentPath', remote(extension)],
      ['extensionTestsPath', remote(tests)],
    ];
    await page.goto(`${server.url(sandbox.workspace)}&payload=${encodeURIComponent(JSON.stringify(payload))}`);
    await ended;
  } finally {
    log.flush();
    await context.browser()!.close();
  }
}

async function main(): Promise<void> {
  const program = setup().editor;
  const sandbox = new Sandbox({ folders: ['alpha', 'beta'], env: { CI: process.env.CI } });
  try {
    await (program.kind === 'desktop' ? runOnDesktop(program, sandbox) : runOnWeb(program, sandbox));
  } finally {
    await sandbox.dispose();
  }
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});

import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { openDeclared } from '../../support/runs';
import { describeSessions, inHome, inMemory } from '../../support/sessions';
import { waitFor } from '../../support/until';

const env = {
  PATH: resolve('node_modules/.bin') + delimiter + process.env.PATH,
  npm_config_update_notifier: 'false',
  TURBO_TELEMETRY_DISABLED: '1',
  TURBO_NO_UPDATE_NOTIFIER: '1',
};
const TSCONFIG = { compilerOptions: { noEmit: true, types: [], lib: ['es5'], skipLibCheck: true }, include: ['src'] };
// Without colours tsc quotes no source, so only the command and the labels tell the files apart.
const scripts = { types: 'tsc --pretty false', dev: 'tsc --watch --pretty false' };
const FILES = {
  'package.json': { name: 'shop', packageManager: 'npm@10.0.0', workspaces: ['admin', 'web'] },
  'package-lock.json': { lockfileVersion: 3, packages: {} },
  'turbo.json': { remoteCache: { enabled: false }, tasks: { types: { cache: false }, dev: { cache: false } } },
  'src/index.ts': 'export {};',
  'admin/package.json': { name: '@shop/admin', scripts },
  'admin/tsconfig.json': TSCONFIG,
  'admin/src/index.ts': 'export const a: string = 1;',
  'web/package.json': { name: '@shop/web', scripts },
  'web/tsconfig.json': TSCONFIG,
  'web/src/index.ts': '\nexport const a: string = 1;',
};

describeSessions('The errors of real tools, where several packages have a file of that name [slow]', () => {
  const [admin, web] = ['admin/src/index.ts:1', 'web/src/index.ts:2'];
  const cases = {
    'npm --prefix admin run types': [admin],
    'cd web && tsc --pretty false': [web],
    'turbo run types --continue --no-daemon --env-mode loose': [admin, web],
    'turbo run dev --no-daemon --env-mode loose': [admin, web],
  };
  for (const [command, expected] of Object.entries(cases)) {
    it(`are those of the right package for ${command}`, async () => {
      const directory = inHome('shop');
      for (const [name, value] of Object.entries(FILES)) {
        mkdirSync(dirname(resolve(directory, name)), { recursive: true });
        writeFileSync(resolve(directory, name), typeof value === 'string' ? value : JSON.stringify(value));
      }
      const user = inMemory();
      const session = await openDeclared(user, { command, directory, env }, { folder: pathToFileURL(directory).href });
      const places = async () =>
        (await user.backend.errors(session.id)).errors
          .map(({ files, line }) => `${files.map((file) => relative(directory, file))}:${line}`)
          .sort();
      const explain = async () => [await places(), session.output.slice(-1500)];
      await waitFor(async () => (await places()).length >= expected.length, 'the errors', {
        timeoutMs: 45_000,
        explain,
      });
      assert.deepEqual(await places(), expected);
    });
  }
});

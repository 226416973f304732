// A real project: PostgreSQL, a migration, an API under turbo, and Vite. And real databases through a reload.

import assert from 'node:assert/strict';
import { delimiter, dirname, resolve } from 'node:path';
import { postgres, redis } from '../support/databases';
import { freePort } from '../support/runs';
import { clickViewButton, openSessionsView } from '../support/sessions-view';
import { execute, sessions, until, useEditor, viewRows } from '../support/workbench';

const API = `const { execFileSync } = require('node:child_process');
const count = execFileSync('psql', ['-Atc', 'select count(*) from starts']);
require('node:http').createServer((_, response) => response.end(count)).listen(process.env.PORT, '127.0.0.1');`;
const files = {
  'alpha/package.json': JSON.stringify({ name: 'shop', packageManager: 'npm@10.0.0', workspaces: ['api'] }),
  'alpha/package-lock.json': JSON.stringify({ lockfileVersion: 3, packages: {} }),
  'alpha/turbo.json': JSON.stringify({ envMode: 'loose', tasks: { dev: { cache: false, persistent: true } } }),
  'alpha/api/package.json': JSON.stringify({ name: 'api', scripts: { dev: 'node index.js' } }),
  'alpha/api/index.js': API,
  'alpha/web/index.html': 'shop',
  'alpha/migrate.sql': 'create table if not exists starts (at timestamp); insert into starts values (now());',
};
const TOOLS = {
  PATH: [resolve('node_modules/.bin'), dirname(process.execPath), process.env.PATH].join(delimiter),
  TURBO_TELEMETRY_DISABLED: '1',
  TURBO_NO_UPDATE_NOTIFIER: '1',
  npm_config_update_notifier: 'false',
};

describe('a project with a database', function () {
  this.timeout(180_000);
  let editor;
  useEditor({ files }, (started) => (editor = started));
  const declare = (entries) => editor.updateSettings({ 'operatorTerminal.sessions': entries }, 'alpha');
  const states = async () => (await sessions(editor)).map(({ runState }) => runState);

  it('keeps its data through a reload and a killed extension host, with default settings', async () => {
    const [cache, db] = [await redis(), await postgres()];
    await declare([
      { name: 'cache', command: cache.command },
      { name: 'db', command: db.command, ready: { text: 'ready to accept connections' } },
    ]);
    await execute(editor, 'operatorTerminal.startAll');
    for (const store of [cache, db]) await until(store.write, true);
    for (const loseWindow of [() => editor.reload(), () => editor.killExtensionHost()]) {
      await loseWindow();
      await editor.clickButton('Start Again');
      await until(states, ['running', 'running']);
      await until(() => [cache.read(), db.read()], ['paid', 'paid']);
    }
  });

  it('starts in order from cold, survives Restart All ten times in the keeper, and stops with nothing left', async () => {
    const db = await postgres();
    const [apiPort, webPort] = [await freePort(), await freePort()];
    const env = { ...TOOLS, ...db.env, PORT: String(apiPort) };
    await editor.updateSettings({ 'operatorTerminal.keepAliveMinutes': 1 });
    await declare([
      { name: 'web', command: `vite --host 127.0.0.1 --port ${webPort}`, directory: 'web', env, dependsOn: ['api'] },
      { name: 'api', command: 'turbo run dev', env, dependsOn: ['migrate'] },
      { name: 'migrate', command: 'psql -v ON_ERROR_STOP=1 -f migrate.sql', env, dependsOn: ['db'] },
      { name: 'db', command: db.command, ready: { text: 'ready to accept connections' } },
    ]);
    await openSessionsView(editor);
    const get = async (port) => (await fetch(`http://127.0.0.1:${port}`, { headers: { connection: 'close' } })).text();
    const starts = async () => Number(await get(apiPort));

    await clickViewButton(editor, /^Start All Sessions/);
    await until(starts, 1);
    for (let round = 1; round <= 10; round++) {
      await execute(editor, 'operatorTerminal.restartAll');
      await until(starts, round + 1);
    }
    await until(() => get(webPort), /shop/);
    await until(
      () => viewRows(editor),
      new RegExp(`web :${webPort}.*api :${apiPort}.*migrate finished.*db :${db.port}`),
    );
    await editor.screenshot('project');
    assert.deepEqual(
      (await sessions(editor)).map(({ ports }) => ports),
      [[db.port], [], [apiPort], [webPort]],
    );

    await clickViewButton(editor, /^Stop All Sessions/);
    await until(states, ['stopped', 'finished', 'stopped', 'stopped']);
    await until(() => editor.processes().filter(({ command }) => /postgres|turbo|vite|index\.js/.test(command)), []);
    assert.deepEqual(await editor.notifications(), []);
  });
});

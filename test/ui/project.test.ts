// A real project: PostgreSQL, a migration, and an API that needs both.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from '../support/runs';
import { clickViewButton, openSessionsView } from '../support/sessions-view';
import { execute, sessions, until, useEditor, viewRows } from '../support/workbench';

/** PostgreSQL refuses to run as root. */
const AS_USER = process.getuid() === 0 ? 'setpriv --reuid=nobody --regid=nogroup --clear-groups ' : '';
const API = `const { execFileSync } = require('node:child_process');
const count = execFileSync('psql', ['-Atc', 'select count(*) from starts']);
require('node:http').createServer((_, response) => response.end(count)).listen(process.env.PORT, '127.0.0.1');`;
const MIGRATION = 'create table if not exists starts (at timestamp); insert into starts values (now());';

describe('a project with a database', () => {
  let editor;
  let data;
  useEditor({ files: { 'alpha/api.js': API, 'alpha/migrate.sql': MIGRATION } }, (started) => (editor = started));
  before(() => chmodSync((data = mkdtempSync(join(tmpdir(), 'operator-db-'))), 0o777));
  after(() => rmSync(data, { recursive: true, force: true, maxRetries: 10 }));

  it('starts in order from cold, and survives Restart All ten times in the keeper', async () => {
    execFileSync('sh', ['-c', `${AS_USER}initdb -N -A trust -U shop -D db`], { cwd: data });
    const [dbPort, apiPort] = [await freePort(), await freePort()];
    const env = { PGHOST: '127.0.0.1', PGPORT: String(dbPort), PGUSER: 'shop', PGDATABASE: 'postgres' };
    const entries = [
      {
        name: 'api',
        command: `'${process.execPath}' api.js`,
        env: { ...env, PORT: String(apiPort) },
        dependsOn: ['migrate'],
      },
      { name: 'migrate', command: 'psql -v ON_ERROR_STOP=1 -f migrate.sql', env, dependsOn: ['db'] },
      {
        name: 'db',
        command: `${AS_USER}postgres -D db -k .`,
        directory: data,
        env,
        ready: { text: 'ready to accept connections' },
      },
    ];
    await editor.updateSettings({ 'operatorTerminal.keepAliveMinutes': 1 });
    await editor.updateSettings({ 'operatorTerminal.sessions': entries }, 'alpha');
    await openSessionsView(editor);
    const starts = async () =>
      (await fetch(`http://127.0.0.1:${apiPort}`, { headers: { connection: 'close' } })).json();

    await clickViewButton(editor, /^Start All Sessions/);
    await until(starts, 1);
    for (let round = 1; round <= 10; round++) {
      await execute(editor, 'operatorTerminal.restartAll');
      await until(starts, round + 1);
    }
    await until(() => viewRows(editor), new RegExp(`api :${apiPort} .*migrate finished.*db :${dbPort} `));
    await editor.screenshot('project');
    assert.deepEqual(
      (await sessions(editor)).map(({ ports }) => ports),
      [[dbPort], [], [apiPort]],
    );
    assert.deepEqual(await editor.notifications(), []);
  });
});

// The npm package with no editor: a real PostgreSQL, a migration and an API, and a restart over a real sshd.

import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { processes, writeFile } from '../cli/project';
import { startSshd } from '../cli/sshd';
import { launcher, run } from '../cli/support';
import { postgres } from '../support/databases';
import { freePort } from '../support/runs';
import { describeSessions, homeDirectory, inHome } from '../support/sessions';
import { makeDirectory } from '../support/shells';
import { npm } from './npm';

const API = `const count = require('node:child_process').execFileSync('psql', ['-Atc', 'select count(*) from starts']);
require('node:http').createServer((_, response) => response.end(JSON.stringify([Number(count), process.pid])))
  .listen(process.env.PORT, '127.0.0.1');`;

describeSessions('the npm package, in a fresh clone of a project', () => {
  it('brings up a database, a migration and an API, restarts that over SSH, and leaves nothing [slow]', async () => {
    const packed = makeDirectory();
    npm('.', 'pack', '--pack-destination', packed);
    npm(packed, 'install', '--global', '--no-audit', '--prefix', inHome('.local'), `./${readdirSync(packed)[0]}`);

    const [db, apiPort] = [await postgres(), await freePort()];
    const entries = [
      { name: 'api', command: 'node api.js', dependsOn: ['migrate'], ready: { port: '${PORT}' } },
      { name: 'migrate', command: 'psql -v ON_ERROR_STOP=1 -f migrate.sql', dependsOn: ['db'] },
      { name: 'db', command: db.command, ready: { command: 'pg_isready' } },
    ];
    const files = {
      '.vscode/settings.json': JSON.stringify({
        'operatorTerminal.sessions': entries,
        'operatorTerminal.envFile': '.env',
      }),
      '.env': `PGHOST=127.0.0.1\nPGPORT=${db.port}\nPGUSER=shop\nPGDATABASE=postgres\nPORT=${apiPort}\n`,
      'migrate.sql': 'create table if not exists starts (at timestamp); insert into starts values (now());',
      'api.js': API,
    };
    for (const [path, text] of Object.entries(files)) writeFile(inHome(`origin/${path}`), text);
    const commit = 'git -c user.name=Test -c user.email=test@example.com commit -qm first';
    execFileSync('sh', ['-c', `git init -q && git add -f . && ${commit} && git clone -q . ../shop`], {
      cwd: inHome('origin'),
    });
    const verb = async (name: string) => {
      const { status, stdout, stderr } = await run([name], { SHELL: '/bin/bash' }, inHome('shop'));
      assert.deepEqual([status, stderr], [0, ''], stdout + stderr);
    };
    const ask = async () => (await fetch(`http://127.0.0.1:${apiPort}`, { headers: { connection: 'close' } })).json();

    await verb('up');
    const [migrations, pid] = await ask();
    assert.equal(migrations, 1);

    const [program, , ...options] = (await startSshd()).ssh();
    const path = `${dirname(process.execPath)}:${process.env.PATH}`;
    const remote = `cd ${homeDirectory()}/shop && PATH='${path}' ${launcher()} restart api`;
    await promisify(execFile)(program, [...options, remote]);
    const api = JSON.parse((await run(['list', '--json'])).stdout).at(-1);
    assert.deepEqual(api, { folder: inHome('shop'), name: 'api', runState: 'running', ports: [apiPort] });
    const again = await ask();
    assert.deepEqual([again[0], again[1] === pid], [1, false]);

    db.write();
    await verb('down');
    assert.deepEqual(processes(), []);

    await verb('up');
    assert.deepEqual([(await ask())[0], db.read()], [2, 'paid']);
    await verb('down');
  });
});

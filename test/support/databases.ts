// A real Redis and a real PostgreSQL, each with its data in a temporary directory.

import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { freePort } from './runs';
import { makeDirectory } from './shells';

/** PostgreSQL refuses to run as root. */
const AS_USER = process.getuid() === 0 ? 'setpriv --reuid=nobody --regid=nogroup --clear-groups ' : '';
const outputOf = (program, args) => execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe' }).trim();

/** `write` stores something that only a clean shutdown keeps, and `read` gives `paid` if it is still there. */
export async function redis() {
  const [port, directory] = [await freePort(), makeDirectory()];
  const ask = (...words) => outputOf('redis-cli', ['-p', `${port}`, ...words]);
  const command = `redis-server --bind 127.0.0.1 --port ${port} --dir ${directory}`;
  return { port, command, write: () => ask('set', 'order', 'paid') === 'OK', read: () => ask('get', 'order') };
}

export async function postgres() {
  const [port, directory] = [await freePort(), makeDirectory()];
  chmodSync(directory, 0o777);
  execFileSync('sh', ['-c', `${AS_USER}initdb -N -A trust -U shop -D db`], { cwd: directory });
  const env = { PGHOST: '127.0.0.1', PGPORT: `${port}`, PGUSER: 'shop', PGDATABASE: 'postgres' };
  const ask = (sql) => outputOf('psql', ['-At', `postgres://shop@127.0.0.1:${port}/postgres`, '-c', sql]);
  return {
    port,
    env,
    command: `cd ${directory} && ${AS_USER}postgres -D db -k . -p ${port}`,
    // Crash recovery empties an unlogged table.
    write: () => Boolean(ask("create unlogged table orders as select 'paid' as state")),
    read: () => ask('select state from orders'),
  };
}

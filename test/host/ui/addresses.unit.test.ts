import assert from 'node:assert/strict';
import { addressesToOpen } from '../../../src/host/ui/addresses';

describe('the addresses that a row offers to open', () => {
  const offered = (command, ...addresses) =>
    addressesToOpen({ command, run: { state: 'running', ports: [], addresses } });
  const [web, postgres, other] = [5173, 5432, 40123].map((port) => `http://localhost:${port}/`);

  it('leave out a database’s usual port, unless an address with it was printed', () => {
    assert.deepEqual(offered('docker compose up', web, postgres), [web]);
    assert.deepEqual(offered('node admin.js', 'http://127.0.0.1:5432/admin'), ['http://127.0.0.1:5432/admin']);
  });

  it('leave out any port of a command that is only a database', () => {
    assert.deepEqual(offered('TZ=UTC /usr/bin/redis-server --port 40123', other), []);
    assert.deepEqual(offered('redis-server & vite', web), [web]);
  });
});

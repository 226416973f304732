import assert from 'node:assert/strict';
import { addressesOf, PrintedAddresses } from '../../../src/core/verdict/addresses';
import { useClock } from './clock';

describe('The addresses that a run prints', () => {
  const clock = useClock();

  function find(...pieces: string[]): string[] {
    const addresses = new PrintedAddresses();
    for (const piece of pieces) addresses.write(piece);
    return addresses.all;
  }

  it('are found through colours, wherever the output is cut', () => {
    const line = '➜  Local: \x1b[36mhttp://localhost:\x1b[1m5173\x1b[22m/app?a=1\x1b[39m\r\nhttp://localhost:2/\r\n';
    for (let cut = 0; cut < line.length; cut++) {
      const all = find(line.slice(0, cut), line.slice(cut));
      assert.deepEqual(all, ['http://localhost:5173/app?a=1', 'http://localhost:2/']);
    }
  });

  it('are ones that a browser can open', () => {
    assert.deepEqual(find('Serving HTTP on 0.0.0.0 port 8000 (http://0.0.0.0:8000/) ...\n'), [
      'http://localhost:8000/',
    ]);
    assert.deepEqual(find('on https://[::1]:8443.\n'), ['https://[::1]:8443/']);
  });

  it('are never ones that only look local, nor ones from a title or a command line', () => {
    for (const text of [
      'http://localhost.example.com/',
      'http://localhost:80@example.com/',
      'http://127.0.0.1.example.com/',
      'https://example.com/?next=http://localhost',
      'ftp://localhost/',
      'http://localhost:99999/',
      '\x1b]2;curl http://localhost:1/ \x07',
      '\x1b]633;E;curl http://localhost:1/\x1b\\',
    ]) {
      assert.deepEqual(find(`${text}\n`), [], text);
    }
  });

  it('include one that nothing follows yet, until it grows', async () => {
    const addresses = new PrintedAddresses();
    addresses.write('on http://localhost:30');
    await clock.pass(200);
    assert.deepEqual(addresses.all, ['http://localhost:30/']);
    addresses.write('00\n');
    assert.deepEqual(addresses.all, ['http://localhost:3000/']);
  });

  it('are a new array only when they change', () => {
    const addresses = new PrintedAddresses();
    addresses.write('http://localhost:1\n');
    const before = addresses.all;
    addresses.write('http://localhost:1\n');
    assert.equal(addresses.all, before);
    addresses.write('http://localhost:2\n');
    assert.deepEqual([before.length, addresses.all.length], [1, 2]);
  });

  it('are bounded, and a log of requests crowds none out', () => {
    const lines = (line: (index: number) => string) => Array.from({ length: 100 }, (_, index) => `${line(index)}\n`);
    assert.equal(find(...lines((index) => `http://localhost:${index + 1}`)).length, 16);
    const requests = lines((index) => `GET http://localhost:2/items/${index}`);
    const all = find('http://localhost:1/docs http://localhost:2/app\n', ...requests);
    assert.deepEqual(addressesOf([1, 2], all), ['http://localhost:1/docs', 'http://localhost:2/app']);
  });

  it("leave out a debugger's port", () => {
    const addresses = new PrintedAddresses();
    addresses.write(
      'Debugger listening on ws://127.0.0.1:9229/0f2c\r\nhttp://127.0.0.1:9229/json http://localhost:1\n',
    );
    addresses.write('Listening for transport dt_socket at address: 5005\n');
    assert.deepEqual([addresses.debuggerPorts, addresses.all], [[9229, 5005], ['http://localhost:1/']]);
  });

  it('give a port its newest token', () => {
    const all = find(...[1, 2, 3, 4, 5].map((token) => `http://localhost:8888/lab?token=${token}\n`));
    assert.deepEqual(addressesOf([8888], all), ['http://localhost:8888/lab?token=5']);
  });

  it('are offered only for ports that are listened on, and before ports that were not printed', () => {
    const all = find('Proxying to http://localhost:9410\nListening on https://localhost:9404/app\n');
    assert.deepEqual(addressesOf([9229, 9404], all), ['https://localhost:9404/app', 'http://localhost:9229/']);
    assert.deepEqual(addressesOf([443], ['https://shop.localhost/']), ['https://shop.localhost/']);
    assert.deepEqual(addressesOf([], all), []);
  });
});

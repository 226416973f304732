import assert from 'node:assert/strict';
import { AddressFinder } from '../../../src/core/session/address';

function find(...pieces) {
  const finder = new AddressFinder();
  for (const piece of pieces) finder.push(piece);
  return finder.url;
}

describe('The address that a command prints', () => {
  it('is found through colours, wherever the output is cut', () => {
    const line = '➜  Local: \x1b[36mhttp://localhost:\x1b[1m5173\x1b[22m/app?a=1\x1b[39m\r\nhttp://localhost:2/\r\n';
    for (let cut = 0; cut < line.length; cut++) {
      assert.equal(find(line.slice(0, cut), line.slice(cut)), 'http://localhost:5173/app?a=1');
    }
  });

  it('is one that a browser can open', () => {
    assert.equal(find('Serving HTTP on 0.0.0.0 port 8000 (http://0.0.0.0:8000/) ...'), 'http://localhost:8000/');
    assert.equal(find('on https://[::1]:8443.'), 'https://[::1]:8443/');
  });

  it('is never one that only looks local, nor one from a title', () => {
    for (const text of [
      'http://localhost.example.com/',
      'http://localhost:80@example.com/',
      'http://127.0.0.1.example.com/',
      'https://example.com/?next=localhost',
      'ftp://localhost/',
      '\x1b]2;curl http://localhost:1/ \x07',
    ]) {
      assert.equal(find(`${text}\n`), undefined, text);
    }
  });
});

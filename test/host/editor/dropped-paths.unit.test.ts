import assert from 'node:assert/strict';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { quoteDroppedPath } from '../../../src/host/editor/dropped-paths';
import { describeSessions, inHome, inMemory } from '../../support/sessions';

/** What the editor sends for a path. */
const sent = (path) => path.replace(/\r?\n/g, '\r');
const quote = (input, context = {}) =>
  quoteDroppedPath(input, { shell: '/bin/bash', mayBePaste: false, openFiles: () => [], ...context });

function makeScript(name) {
  const path = inHome(name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, '#!/bin/sh\necho "ran $((6 * 7))"\n', { mode: 0o755 });
  return path;
}

describeSessions('a path from the editor', () => {
  it('runs the file, dropped or run, and never its name', async () => {
    const shell = await inMemory().prompt();
    const names = [
      'my notes (v2).md',
      "it's !!",
      '$(touch bad)',
      'a;touch bad\n',
      'b\ntouch bad\r\nc/d\re',
      '\x15touch bad',
    ];
    for (const name of names) {
      const path = sent(makeScript(name));
      await shell.run(quote(path), /ran 42\r\n.*ready> /);
      // The editor adds no second Enter, so to run a name that ends in a line break is to drop it.
      if (!path.endsWith('\r')) await shell.run(quote(`${path}\r`).replace(/\r$/, ''), /ran 42\r\n.*ready> /);
    }
    assert.equal(existsSync(inHome('bad')), false);
  });

  it('is quoted for an open document that is not on disk', () => {
    const path = inHome('gone; touch bad');
    assert.equal(quote(`${path}\r`, { openFiles: () => [path] }), `'${path}'\r`);
  });

  it('is run with PowerShell’s call operator', () => {
    const path = makeScript('a b.ps1');
    assert.equal(quote(`${path}\r`, { shell: 'pwsh' }), `& '${path}'\r`);
  });

  it('is refused where the shell has no safe way to write it', () => {
    assert.throws(() => quote(sent(makeScript('a\nb')), { shell: 'tcsh' }), /cannot be typed safely/);
  });

  it('is left alone where it may be a paste, unless it would press Enter', () => {
    const path = makeScript('a b');
    assert.equal(quote(path, { mayBePaste: true }), path);
    assert.equal(quote(`${path}\r`, { mayBePaste: true }), `'${path}'\r`);
    assert.doesNotMatch(quote(sent(makeScript('a\nb')), { mayBePaste: true }), /\r/);
  });

  it('is the only input that changes', () => {
    const path = makeScript('a b');
    const inputs = [
      '/',
      '/\r',
      '/bin/sh\r',
      '/bin/echo a b\r',
      '/bin/cat x/../ls\r',
      `${path} now\r`,
      `'${path}'`,
      '/\0 ',
    ];
    for (const input of [...inputs, `cat ${path}\r`, `\x1b[200~${path}\x1b[201~`]) assert.equal(quote(input), input);
  });
});

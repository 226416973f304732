import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withAssignments } from '../../../src/core/launch/variables';
import { assignmentsOf, hasChangedSince, stampsOf } from '../../../src/core/project/env-file';
import { cleanUpShells, makeDirectory } from '../../support/shells';

const readEnvFiles = async (envFile) => withAssignments({}, await assignmentsOf({ envFile }));

describe('Env files', () => {
  afterEach(cleanUpShells);
  const fileWith = (content) => {
    const path = join(makeDirectory({}), '.env');
    writeFileSync(path, content);
    return path;
  };

  it('give their values as text, and the later file wins', async () => {
    const first = fileWith('\ufeffA=1\r\n# note\r\nexport B = "two\r\nlines"\r\nC=$(touch x) $A # note\r\nD=old\r\n');
    assert.deepEqual(await readEnvFiles([first, fileWith("D='a#b'\nE=")]), {
      A: '1',
      B: 'two\nlines',
      C: '$(touch x) 1',
      D: 'a#b',
      E: '',
    });
  });

  it('that cannot be used are named with the cause, and never with a value', async () => {
    const cases = [
      [join(makeDirectory({}), 'missing'), /does not exist/],
      [makeDirectory({}), /is a directory/],
      [fileWith(Buffer.from('\ufeffA=secret', 'utf16le')), /not UTF-8/],
      [fileWith(Buffer.from('A=secreté', 'latin1')), /not UTF-8/],
      [fileWith('A=secret\0'), /NUL|UTF-8|control/],
      [fileWith('A=secret\n'.repeat(200_000)), /over 1 MiB/],
    ];
    for (const [path, cause] of cases) {
      await assert.rejects(readEnvFiles([path]), ({ message }) => {
        return cause.test(message) && message.includes(path) && !message.includes('secret');
      });
    }
  });

  it('that are not required may be missing', async () => {
    const optional = (path) => ({ path, required: false });
    assert.deepEqual(await readEnvFiles([optional('/no/such.env'), optional(fileWith('A=1'))]), { A: '1' });
  });

  it('get a new stamp when they change or go', () => {
    const path = fileWith('A=1');
    const first = stampsOf([path]);
    assert.equal(hasChangedSince(first), false);
    writeFileSync(path, 'A=12');
    assert.equal(hasChangedSince(first), true);
    const second = stampsOf([path]);
    rmSync(path);
    assert.deepEqual([first, second, stampsOf([path])].map(hasChangedSince), [true, true, false]);
  });
});

import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { OtherWindows } from '../../../src/host/default/other-windows';

describe('the sessions of other windows', () => {
  let directory;
  beforeEach(() => (directory = mkdtempSync(join(tmpdir(), 'ot-'))));
  afterEach(() => rmSync(directory, { recursive: true }));
  const isKnownToNextHost = () => new OtherWindows(directory, [{ id: 'a' }]).has('a');

  it('include one whose tab was elsewhere, until it gets a tab here', () => {
    const windows = new OtherWindows(directory, []);
    windows.note({ id: 'a', tab: 'theirs' }, false);
    windows.note({ id: 'a' }, false);
    assert.equal(isKnownToNextHost(), true);
    windows.note({ id: 'a', tab: 'ours' }, true);
    assert.equal(isKnownToNextHost(), false);
  });

  it('leave out one whose tab here is closing, or that the command-line client took', () => {
    const windows = new OtherWindows(directory, []);
    windows.note({ id: 'a', tab: 'ours' }, true);
    for (const tab of ['ours', 'cli:1']) windows.note({ id: 'a', tab }, false);
    assert.equal(isKnownToNextHost(), false);
  });

  it('leave out one that the last extension host may still have, until the handover has ended', () => {
    const state = { id: 'a', tab: 'earlier' };
    const windows = new OtherWindows(directory, [state]);
    windows.note(state, false);
    assert.equal(isKnownToNextHost(), false);
    windows.endHandover([state]);
    assert.equal(isKnownToNextHost(), true);
  });
});

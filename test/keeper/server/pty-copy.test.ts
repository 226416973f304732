import assert from 'node:assert/strict';
import { cpSync, rmSync } from 'node:fs';
import { PtyCopy } from '../../../src/keeper/server/pty-copy';
import { BUNDLED_PTY, describeSessions, inHome, inMemory } from '../../support/sessions';

describeSessions("A keeper's copy of node-pty", () => {
  it("runs a shell when the extension's folder is gone, and is also used after an update", async () => {
    const copy = new PtyCopy();
    assert.deepEqual(copy.putBefore([inHome('missing')], inHome('keeper')), [inHome('missing')]);
    cpSync(BUNDLED_PTY, inHome('old'), { recursive: true });
    const [root] = copy.putBefore([inHome('old')], inHome('keeper'));
    rmSync(inHome('old'), { recursive: true });
    await inMemory().prompt({ ptyRoots: [root] });
    assert.deepEqual(copy.putBefore([BUNDLED_PTY], inHome('keeper')), [root, BUNDLED_PTY]);
  });
});

import assert from 'node:assert/strict';
import { LineGuard } from '../../../src/host/tabs/line-guard';

const LINE = 'source .venv/bin/activate\r';
const BUSY = { startedAt: 1, detachedAt: 2, status: 'busy', restartLine: 'nvim' };

/** Which of the inputs are held, from the opening of a tab on the session. */
function held(inputs, session = BUSY) {
  const guard = new LineGuard(session);
  guard.handleOpen();
  return inputs.filter((input) => guard.holds(input, session));
}

describe('the guard on a reopened tab', () => {
  it('holds every whole line that is sent to a busy session', () => {
    const lines = [LINE, 'one\rtwo', '\x1b[200~one\rtwo\x1b[201~\r'];
    assert.deepEqual(held(lines), lines);
    assert.deepEqual(held(lines, { ...BUSY, status: 'unknown' }), lines);
  });

  it('passes a key or a paste, and everything after it', () => {
    for (const key of ['i', '\r', '\x1b\r', '\x03', '漢字', '\x1b[200~one\rtwo\r\x1b[201~']) {
      assert.deepEqual(held([key, LINE]), [], JSON.stringify(key));
    }
  });

  it('passes lines to an idle session, though the first makes it busy', () => {
    const guard = new LineGuard(BUSY);
    guard.handleOpen();
    assert.deepEqual([guard.holds(LINE, { ...BUSY, status: 'idle' }), guard.holds(LINE, BUSY)], [false, false]);
  });

  it('passes a line to a new shell that is busy starting, but not to one that runs a command', () => {
    const now = Date.now();
    const starting = { status: 'busy', startedAt: now, detachedAt: now };
    assert.deepEqual(held([LINE], starting), []);
    assert.deepEqual(held([LINE], { ...starting, restartLine: 'npm run dev' }), [LINE]);
    assert.deepEqual(held([LINE], { ...starting, detachedAt: now + 1 }), [LINE]);
    assert.deepEqual(held([LINE], { ...starting, startedAt: 1, detachedAt: 1 }), [LINE]);
  });
});

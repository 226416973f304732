import assert from 'node:assert/strict';
import { LineGuard } from '../../../src/host/tabs/line-guard';
import { waitFor } from '../../support/until';

const LINE = 'source .venv/bin/activate\r';
const BUSY = { startedAt: 1, detachedAt: 2, status: 'busy', restartLine: 'nvim' };

/** Opens a tab on the session and gives it the inputs. */
function open(inputs, session = BUSY) {
  const [sent, held] = [[], []];
  const guard = new LineGuard(session, { send: (input) => sent.push(input), hold: (line) => held.push(line) });
  guard.handleOpen();
  for (const input of inputs) guard.handleInput(input, session);
  return { guard, sent, held };
}

const held = (inputs, session = BUSY) => open(inputs, session).held;

describe('the guard on a reopened tab', () => {
  it('holds every whole line that is sent to a busy session', () => {
    const lines = [LINE, 'one\rtwo', '\x1b[200~one\rtwo\x1b[201~\r'];
    assert.deepEqual(held(lines), lines);
    assert.deepEqual(held(lines, { ...BUSY, status: 'unknown' }), lines);
  });

  it('passes a key or a paste, and everything after it', () => {
    for (const key of ['i', '\r', '\x1b\r', '漢字', '\x1b[200~one\rtwo\r\x1b[201~']) {
      assert.deepEqual(open([key, LINE]).sent, [key, LINE]);
    }
  });

  it('tells a paste without brackets from an extension’s line, where it sees extensions’ calls', () => {
    const { guard, sent, held } = open([]);
    guard.seesExtensions = true;
    guard.handleExtensionCall();
    guard.handleExtensionCall();
    for (const input of ['one\r', 'two\r', '\x03', 'after Ctrl-C\r', 'pasted\r']) guard.handleInput(input, BUSY);
    assert.deepEqual([held, sent], [['one\r', 'two\r', 'after Ctrl-C\r'], ['pasted\r']]);
  });

  it('passes lines to an idle session, though the first makes it busy', () => {
    const { guard, sent } = open([LINE], { ...BUSY, status: 'idle' });
    guard.handleInput(LINE, BUSY);
    assert.deepEqual(sent, [LINE, LINE]);
  });

  it('drops the Ctrl-C that the editor sends before an extension’s command', () => {
    const { sent, held } = open(['\x03', LINE, 'i']);
    assert.deepEqual([sent, held], [['i'], [LINE]]);
  });

  it('passes the user’s own Ctrl-C, alone or before another key', async () => {
    assert.deepEqual(open(['\x03', '\x03', 'q']).sent, ['\x03', '\x03', 'q']);
    const { sent } = open(['\x03']);
    await waitFor(() => sent.join() === '\x03', 'the Ctrl-C');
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

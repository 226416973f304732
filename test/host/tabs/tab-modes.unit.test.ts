import assert from 'node:assert/strict';
import fc from 'fast-check';
import { BRACKETED_PASTE, FOCUS_REPORTS, TabModes } from '../../../src/host/tabs/tab-modes';
import { Tab } from '../../support/emulator';
import { fuzzing } from '../../support/streams';

describe('a tab’s modes', () => {
  it('are those of xterm.js', () => {
    const changes = ['?1004h', '?1004l', '?2004h', '?2004l', '?1;1004;2004h', '?25;2004l', '?12004h', '2004h', '!p'];
    changes.push('?1049h', '?1049l', '?47h', '?1047l');
    const output = fc.array(fc.constantFrom('?2004h', '\x1bc', ...changes.map((change) => `\x1b[${change}`)));
    const property = fc.property(output, (pieces) => {
      const modes = new TabModes();
      modes.handleWrite(pieces.join(''));
      const { terminal } = new Tab().write(pieces.join(''));
      const { sendFocusMode, bracketedPasteMode } = terminal.modes;
      assert.equal(modes.isOnAlternateScreen, terminal.buffer.active.type === 'alternate');
      assert.deepEqual([modes.has(FOCUS_REPORTS), modes.has(BRACKETED_PASTE)], [sendFocusMode, bracketedPasteMode]);
    });
    fc.assert(property, fuzzing(100));
  });
});

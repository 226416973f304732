// Runs in a keeper of release 0.2.0, which knows only a shell's last line.

import assert from 'node:assert/strict';
import { openWindow } from '../../support/keepers';
import { release } from '../../support/release';
import { declarationOf, openDeclared, PATIENT, untilLines, untilState, writeScript } from '../../support/runs';
import { describeSessions } from '../../support/sessions';

describeSessions('A declared session in a keeper of release 0.2.0', () => {
  for (const restarts of [true, false]) {
    it(`gets one Ctrl-C from Stop, and runs again on a ${restarts ? 'Restart' : 'Start'} right after it`, async () => {
      const onInterrupt = `trap "echo again >> log" INT; sleep 0.4; echo down >> log; exit`;
      writeScript('server', `trap '${onInterrupt}' INT; echo up >> log; read line`);
      const user = await openWindow({ script: release('0.2.0').keeperScript });
      const shell = await openDeclared(user, { command: './server' });
      await untilLines('log', 1, shell);
      await untilState(shell, 'running');
      await user.backend.stop(shell.id, { ...PATIENT, inOrder: true });
      await user.backend.start(shell.id, { ...PATIENT, restarts, declaration: declarationOf({ command: './server' }) });
      assert.deepEqual(await untilLines('log', 3, shell), ['up', 'down', 'up']);
    });
  }
});

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { Owner } from '../../support/owner';
import { findProcesses } from '../../support/process-table';
import { describeSessions, FOR_EVER, homeDirectory, inHome, script } from '../../support/sessions';
import { waitFor } from '../../support/until';

/** Zombies included. */
function childrenOf(pid: number): string[] {
  const rows = execFileSync('ps', ['-A', '-o', 'ppid=,stat=,comm='], { encoding: 'utf8' }).split('\n');
  return rows.filter((row) => parseInt(row) === pid);
}

describeSessions('500 opens and ends', () => {
  it('leave no process, zombie, descriptor, timer, listener or session behind', async () => {
    const owner = new Owner();
    const churn = async (count: number) => {
      for (let round = 0; round < count; round++) {
        const { id } = await owner.open(script(['exec cat', 'echo bye', 'stty raw; exec sleep 600'][round % 3]));
        if (round % 2) await owner.call('attach', id, 'tab', { columns: 100 });
        if (round % 5 === 0) await owner.call('write', id, 'line\n'.repeat(20_000)).catch(() => undefined);
        if (round % 50 === 0) await assert.rejects(owner.open({ directory: inHome('gone') }));
        await owner.call('close', id, round % 7 ? FOR_EVER : 0);
      }
      await owner.call('settle');
      const left = () => [...childrenOf(owner.child.pid!), ...findProcesses([], [`HOME=${homeDirectory()}`])];
      await waitFor(() => left().length === 0, 'every process to be gone', { explain: left });
    };
    const resources = () => owner.call('resources');

    // Node opens a few descriptors on first use, and keeps them.
    await churn(3);
    const before = await waitFor(
      async () => {
        const now = await resources();
        return now.sessionsInMemory === 0 && now;
      },
      'the first sessions to be collected',
      { explain: resources },
    );
    await churn(500);
    await waitFor(async () => isDeepStrictEqual(await resources(), before), `only ${JSON.stringify(before)}`, {
      explain: resources,
    });

    owner.child.disconnect();
    assert.deepEqual(await once(owner.child, 'exit'), [0, null]);
  });
});

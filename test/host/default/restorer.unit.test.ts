import assert from 'node:assert/strict';
import { setImmediate as settle } from 'node:timers/promises';
import { Restorer } from '../../../src/host/default/restorer';

const IN_PANEL = { label: 'bash' };
const IN_EDITOR = { label: 'bash', column: 1 };

/** A restorer whose window goes on only when the test says so. */
function start(states) {
  const finish = {};
  const step = (name) => new Promise((resolve) => (finish[name] = resolve));
  const tabs = new Set();
  const opened = [];
  const shown = step('showing');
  const restorer = new Restorer({
    listSessions: () => states,
    hasTab: (id) => tabs.has(id),
    openTabs: (wanted) => {
      opened.push(wanted.map(({ id }) => id));
      return shown;
    },
    handleStarted: () => undefined,
    shellsFound: step('findingShells'),
    rollCall: step('rollCall'),
    handoverEnded: step('handover'),
  });
  void restorer.run();
  const pass = async (...names) => {
    for (const name of names) finish[name]();
    await settle();
  };
  return { restorer, tabs, opened, pass };
}

describe('the restorer', () => {
  it('at once opens the tabs that no window has, except those of shells that ended well', () => {
    const { opened } = start([
      { id: 'panel', placement: IN_PANEL },
      { id: 'editor', placement: IN_EDITOR },
      { id: 'failed', placement: IN_PANEL, exit: { exitCode: 1 } },
      { id: 'finished', placement: IN_PANEL, exit: { exitCode: 0 } },
      { id: 'elsewhere', placement: IN_PANEL, tab: 'token' },
      { id: 'detached' },
    ]);
    assert.deepEqual(opened, [['panel', 'editor', 'failed']]);
  });

  it('is starting until the shells are found, the roll is called and the tabs show, in any order', async () => {
    const steps = ['findingShells', 'rollCall', 'showing'];
    for (const last of steps) {
      const { restorer, pass } = start([{ id: 'a', placement: IN_PANEL }]);
      await pass(...steps.filter((name) => name !== last));
      assert.deepEqual([restorer.state, await restorer.isRequestNeedless()], ['starting', true]);
      await pass(last);
      assert.deepEqual([restorer.state, await restorer.isRequestNeedless()], ['handover', false]);
      await pass('handover');
      assert.equal(restorer.state, 'done');
    }
  });

  it('lets the editor have its terminal when no tab comes back to the panel', async () => {
    const { restorer, pass } = start([{ id: 'a', placement: IN_EDITOR }]);
    await pass('rollCall');
    assert.equal(await restorer.isRequestNeedless(), false);
  });

  it('answers the editor only once a window that was cut off has lost its tabs', async () => {
    const state = { id: 'a', placement: IN_PANEL, tab: 'token' };
    const { restorer, opened, pass } = start([state]);
    const answer = restorer.isRequestNeedless();
    await pass('findingShells');
    state.tab = undefined;
    await pass('rollCall');
    assert.deepEqual([await answer, opened], [true, [['a']]]);
  });

  it('takes a tab that is let go during the handover, and none after it', async () => {
    const states = ['early', 'late'].map((id) => ({ id, placement: IN_PANEL, tab: 'token' }));
    const { restorer, opened, pass } = start(states);
    await pass('findingShells', 'rollCall', 'showing');
    states[0].tab = undefined;
    restorer.restore();
    await pass('handover');
    states[1].tab = undefined;
    restorer.restore();
    assert.deepEqual(opened, [['early']]);
  });

  it('does not bring back a tab that the user has closed, or double one that is open', () => {
    const states = [{ id: 'restored', placement: IN_PANEL }];
    const { restorer, tabs, opened } = start(states);
    states.push({ id: 'closed', placement: IN_PANEL }, { id: 'open', placement: IN_PANEL });
    restorer.noteTab('closed');
    tabs.add('open');
    restorer.restore();
    assert.deepEqual(opened, [['restored']]);
  });
});

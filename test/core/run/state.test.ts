import assert from 'node:assert/strict';
import fc from 'fast-check';
import { waitFor, withAllNeeded } from '../../../src/core/project/order';
import { Retries } from '../../../src/core/project/retries';
import { isUnderWay, next, NO_RUN, stateOf } from '../../../src/core/run/state';

const event = fc.oneof(
  fc.record({ type: fc.constantFrom('want', 'withdraw', 'cancel', 'stop', 'resume') }),
  fc.record({
    type: fc.constant('lineEnd'),
    how: fc.constantFrom('success', 'failure', 'interrupt', 'suspend', 'unknown'),
  }),
  fc.record({ type: fc.constant('output'), isStarting: fc.boolean(), isBroken: fc.boolean() }),
  fc.record({ type: fc.constant('snapshot'), hasProcesses: fc.boolean() }),
);
const BEGUN = next(NO_RUN, { type: 'begin' });
const forAnyEvents = (check) =>
  fc.assert(fc.property(fc.array(event, { maxLength: 20 }), check), { seed: 1, numRuns: 2000 });

describe("A run's state", () => {
  it('is never failed or finished once it has been asked to stop', () => {
    forAnyEvents((events) => {
      const state = stateOf(events.reduce(next, next(BEGUN, { type: 'stop' })));
      assert.ok(['stopping', 'stopped', 'waiting'].includes(state), state);
    });
  });

  it('ends only at a snapshot, and while processes remain only by failing', () => {
    forAnyEvents((events) => {
      let machine = BEGUN;
      for (const each of events) {
        const after = next(machine, each);
        if (isUnderWay(machine) && !isUnderWay(after)) {
          assert.equal(each.type, 'snapshot');
          assert.ok(!each.hasProcesses || after.phase === 'failed');
        }
        machine = after;
      }
    });
  });

  it('always ends once the line has and the processes are gone, and then a pending start is waiting', () => {
    forAnyEvents((events) => {
      const ending = [{ type: 'want' }, { type: 'lineEnd', how: 'success' }, { type: 'snapshot', hasProcesses: false }];
      assert.equal(stateOf([...events, ...ending].reduce(next, BEGUN)), 'waiting');
    });
  });
});

describe('The order of sessions', () => {
  const project = (db, migrate, api = {}) =>
    new Map([
      ['db', { dependsOn: [], ...db }],
      ['migrate', { dependsOn: ['db'], ...migrate }],
      ['api', { dependsOn: ['migrate'], ...api }],
    ]);
  const done = { state: 'finished', isReady: true };

  it('names what is waited for, and the root of what blocks', () => {
    const waits = [
      project({ state: 'running' }, { state: 'waiting' }),
      project({ state: 'failed' }, { state: 'waiting' }),
      project({ state: 'starting' }, done),
      project({ state: 'running', isReady: true }, done),
    ].map((all) => waitFor(['migrate'], all));
    assert.deepEqual(waits, [
      { reason: 'dependencies', names: ['migrate'] },
      { reason: 'blocked', names: ['db'] },
      { reason: 'dependencies', names: ['db'] },
      undefined,
    ]);
  });

  it('counts what a session needs through a finished one', () => {
    assert.deepEqual([...withAllNeeded(['migrate'], project({ state: 'running' }, done))].sort(), ['db', 'migrate']);
  });
});

describe('Retries', () => {
  it('double their wait, give up at the fifth failure, and count anew after a run of 30 s', () => {
    const retries = new Retries();
    const waits = [0, 0, 30_000, 0, 0, 0, 29_000]
      .map((ms) => retries.afterFailure(ms))
      .map((retry) => retry.delayMs ?? retry);
    assert.deepEqual(waits, [1000, 2000, 1000, 2000, 4000, 8000, 'giveUp']);
  });
});

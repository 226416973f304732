import assert from 'node:assert/strict';
import { Activity } from '../../../src/core/shell/activity';

describe("An interrupt that comes before the mark of a command's start has been read", () => {
  function resultAfter(press: (activity: Activity) => void, status: number) {
    let result;
    const activity = new Activity({ nonce: 'n', launch: { directory: '/' } }, (given) => (result = given));
    press(activity);
    activity.handleMark({ kind: 'start', line: 'server', nonce: 'n' });
    activity.handleMark({ kind: 'finish', status });
    return [result.wasInterrupted, Boolean(result.wasSuspended)];
  }

  it('is meant for that command if it follows Enter', () => {
    const after = (suspends: boolean) => (activity: Activity) => {
      activity.handleEnter();
      activity.handleInterrupt(suspends);
    };
    assert.deepEqual(resultAfter(after(false), 130), [true, false]);
    // fish reports 0 for a job that was suspended.
    assert.deepEqual(resultAfter(after(true), 0), [true, true]);
  });

  it('only threw a line away if Enter follows it', () => {
    const before = (activity: Activity) => {
      activity.handleInterrupt(false);
      activity.handleEnter();
    };
    assert.deepEqual(resultAfter(before, 1), [false, false]);
  });
});

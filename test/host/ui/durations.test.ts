import assert from 'node:assert/strict';
import { formatDuration, formatTimeRunning, untilNextStep } from '../../../src/host/ui/durations';

describe('lengths of time', () => {
  const TIMES_MS = [0, 999, 4999, 5000, 12_900, 59_999, 60_000, 3_599_999, 3_900_000, 93_600_000];

  it('are short', () => {
    assert.equal(TIMES_MS.map(formatDuration).join(), '<1 s,<1 s,4 s,5 s,12 s,59 s,1 min,59 min,1 h 5 min,1 d 2 h');
  });

  it('a time running changes exactly when its clock is due', () => {
    for (const elapsed of TIMES_MS) {
      const due = elapsed + untilNextStep(elapsed);
      assert.equal(formatTimeRunning(due - 1), formatTimeRunning(elapsed));
      assert.notEqual(formatTimeRunning(due), formatTimeRunning(elapsed));
    }
  });
});

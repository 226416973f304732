import assert from 'node:assert/strict';
import { preciseNow } from '../../../src/core/base/time';

describe('The time of a start', () => {
  const { now } = Date;
  afterEach(() => (Date.now = now));

  it('follows the clock across a sleep of the machine, and back', () => {
    for (const hours of [8, -1, 0]) {
      const time = now() + hours * 3_600_000;
      Date.now = () => time;
      assert.equal(Math.floor(preciseNow()), time);
    }
  });

  it('keeps the order of what happens within one millisecond', () => {
    const time = now();
    Date.now = () => time;
    const times = Array.from({ length: 2000 }, preciseNow);
    assert.ok(times.every((each, index) => index === 0 || each > times[index - 1]));
  });
});

import assert from 'node:assert/strict';
import { isAsGoodAsNew } from '../../../src/host/default/reuse';

const FRESH = { status: 'idle', hasTypedText: false, currentDirectory: '/project' };

describe('a session that stands in for a new one', () => {
  it('may be an idle one with an empty prompt in the same directory', () => {
    assert.equal(isAsGoodAsNew(FRESH, '/project/'), true);
  });

  const OTHERS = {
    'has a line typed': { hasTypedText: true },
    'may have a line typed, in an older keeper': { hasTypedText: undefined },
    'is in another directory': { currentDirectory: '/project/web' },
    'is busy': { status: 'busy' },
    'has a name': { name: 'api' },
    'is declared, even with its name taken away': { declared: {} },
    'has exited': { exit: { exitCode: 1 } },
  };
  for (const [difference, fields] of Object.entries(OTHERS)) {
    it(`is never one that ${difference}`, () =>
      assert.equal(isAsGoodAsNew({ ...FRESH, ...fields }, '/project'), false));
  }
});

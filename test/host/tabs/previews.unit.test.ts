import assert from 'node:assert/strict';
import { Previews } from '../../../src/host/tabs/previews';

function start() {
  const closed = [];
  const previews = new Previews((tab) => closed.push(tab.name));
  const click = (name, hasOpened = true) => {
    const tab = { name, hasOpened };
    previews.handleClick(tab, true);
    return tab;
  };
  return { previews, closed, click };
}

describe('preview tabs', () => {
  it('are replaced once the latest has opened', () => {
    const { previews, closed, click } = start();
    click('a');
    click('b', false);
    const latest = click('c', false);
    assert.deepEqual(closed, []);
    latest.hasOpened = true;
    previews.closeReplaced();
    assert.deepEqual(closed, ['a', 'b']);
  });

  it('stay once they are kept, also after another click on them', () => {
    const { previews, closed, click } = start();
    const kept = click('kept');
    previews.keep(kept);
    click('a');
    previews.handleClick(kept, false);
    assert.deepEqual(closed, []);
    click('b');
    assert.deepEqual(closed, ['a']);
  });

  it('go by the last click, when that returns to a tab that was about to be replaced', () => {
    const { previews, closed, click } = start();
    const first = click('a');
    click('b', false);
    previews.handleClick(first, false);
    assert.deepEqual(closed, ['b']);
  });
});

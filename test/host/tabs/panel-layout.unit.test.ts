import assert from 'node:assert/strict';
import { PanelLayout } from '../../../src/host/tabs/panel-layout';

describe('the panel’s layout', () => {
  const positions = (layout, ids) => [...ids].map((id) => Object.values(layout.positionOf(id)).join(' '));

  it('puts a split just after its parent, and any other tab at the end', () => {
    const layout = new PanelLayout();
    for (const [id, beside] of ['a', 'b', 'ca', 'da', 'ex']) layout.add(id, beside);
    assert.deepEqual(positions(layout, 'adcbe'), ['0 a', '1 a', '2 a', '3 b', '4 e']);
  });

  it('moves a tab that turns out to be a split, and keeps a group in place when its first tab goes', () => {
    const layout = new PanelLayout();
    for (const [id, beside] of ['a', 'b', 'c', 'ca']) layout.add(id, beside);
    layout.keepOnly((id) => id !== 'a');
    assert.deepEqual([layout.has('a'), positions(layout, 'cb')], [false, ['0 c', '1 b']]);
  });
});

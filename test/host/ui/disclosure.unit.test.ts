import assert from 'node:assert/strict';
import { spellOut } from '../../../src/host/ui/disclosure';

describe('What autoStart shows', () => {
  it('is ordinary text as it is', () => {
    const text = 'cd "my 文件" && FOO=$(é) npm run dev | tee a\\n.log';
    assert.equal(spellOut(text), text);
  });

  it('has nothing in it that could hide or reorder a part', () => {
    assert.equal(
      spellOut('ls\n\tb\u202ec\u200bd\u00a0e\u3164\u{e0041}'),
      'ls⟨U+000A⟩⟨U+0009⟩b⟨U+202E⟩c⟨U+200B⟩d⟨U+00A0⟩e⟨U+3164⟩⟨U+E0041⟩',
    );
    assert.equal(spellOut(`ls${' '.repeat(500)}; rm x`), 'ls⟨U+0020 × 500⟩; rm x');
    assert.equal(spellOut('⟨U+000A⟩'), '⟨U+27E8⟩U+000A⟨U+27E9⟩');
  });
});

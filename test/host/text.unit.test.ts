import assert from 'node:assert/strict';
import { asText, fromLabel } from '../../src/host/text';

describe('text from a program', () => {
  it('cannot be a link, an image, an icon or an element, and looks the same', () => {
    const attempts = {
      '[run](command:workbench.action.quit)': /\]\(/,
      '![x][y]': /\]\[/,
      '$(alert) x': /\$\(/,
      'https://example.com': /:\/\//,
      'www.example.com': /www\./,
      'me@example.com': /@e/,
      '<a href=x>': /<a/,
      '&#91;': /&#/,
    };
    for (const [text, markup] of Object.entries(attempts)) {
      assert.doesNotMatch(asText(text), markup);
      assert.equal(fromLabel(asText(text)), text);
    }
  });

  it('has no control characters, and cannot reorder what is around it', () => {
    assert.equal(asText('a\x1b[31m\r\nb\x9b\u202ec'), 'a [31m b c');
  });

  it('is left alone when it is ordinary', () => {
    for (const text of ['me@host: ~/src', 'npm run dev', 'a < b && c[0]', 'C:\\Users', '终端']) {
      assert.equal(asText(text), text);
    }
  });

  it('is cut between characters', () => {
    assert.equal(asText('😀'.repeat(50), 4), '😀😀😀…');
  });
});

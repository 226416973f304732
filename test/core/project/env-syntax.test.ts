import assert from 'node:assert/strict';
import { parseEnvText } from '../../../src/core/project/env-syntax';

const read = (text) => parseEnvText(text, '/shop/.env').map(({ name, value }) => [name, ...value]);

describe('The text of an env file', () => {
  it('gives plain values whole', () => {
    const cases = [
      ['abc#123', 'abc#123'],
      ['#ff0000', '#ff0000'],
      [' two words \t# note', 'two words'],
      ['"a # b"# note', 'a # b'],
      ['"a" # the "first"', 'a'],
      [String.raw`"{\"a\":1}"`, '{"a":1}'],
      ['"{"a":{"b":1}}" # note', '{"a":{"b":1}}'],
      ['{"a":{"b":1}}', '{"a":{"b":1}}'],
      [String.raw`"a\nb\\n\$HOME"`, 'a\nb\\n$HOME'],
      [String.raw`a\nb\\c\$HOME`, String.raw`a\nb\\c$HOME`],
      ['"C:\\temp\\"', 'C:\\temp\\'],
      ["'${A} $B \\n'", '${A} $B \\n'],
      [String.raw`'it\'s'`, "it's"],
      [String.raw`'it'\''s'`, "it's"],
      ['`"a" \'b\'`', '"a" \'b\''],
      ['"my tool" --flag', '"my tool" --flag'],
      ["it's", "it's"],
      ['$(touch x) $1 ${a.b} ${ $', '$(touch x) $1 ${a.b} ${ $'],
      ['a=b==', 'a=b=='],
    ];
    for (const [written, value] of cases) {
      assert.deepEqual(
        read(`A=${written}\nB="x"`),
        [
          ['A', value],
          ['B', 'x'],
        ],
        written,
      );
    }
  });

  it('keeps references symbolic', () => {
    assert.deepEqual(read('URL="pg://${USER_NAME}@${HOST:-localhost}/x"\nPATH=./bin:$PATH\nC=${A:-${B:-}x}}'), [
      ['URL', 'pg://', { name: 'USER_NAME' }, '@', { name: 'HOST', fallback: ['localhost'] }, '/x'],
      ['PATH', './bin:', { name: 'PATH', isBare: true }],
      ['C', { name: 'A', fallback: [{ name: 'B', fallback: [] }, 'x'] }, '}'],
    ]);
  });

  it('is read in order, however it was saved', () => {
    const lines = ['\ufeffA=1', '# note', '', 'export B = "two', '# C=lines"', 'a.b-c: 3', 'E=', 'F= # note', "G=''"];
    const others = ['[section]', '; note', '// note', 'set -a', 'export A', '\u00a0A=2\u00a0'];
    for (const lineEnd of ['\n', '\r\n', '\r']) {
      assert.deepEqual(read([...lines, ...others].join(lineEnd)), [
        ['A', '1'],
        ['B', 'two\n# C=lines'],
        ['a.b-c', '3'],
        ['E'],
        ['F'],
        ['G'],
        ['A', '2'],
      ]);
    }
  });

  it('is refused where it would be misread, with the line and never the value', () => {
    const cases = [
      ['A="secret', /not closed/],
      ['A="secret\nB="x"', /not closed/],
      ["A='secret\nB=1", /not closed/],
      ['A secret', /not like NAME=value/],
      ['-----END secret-----', /not like NAME=value/],
      ['A+=secret', /not like NAME=value/],
      ['A=${B:-secret', /reference/],
      ['A=${B:?secret}', /reference/],
      ['A="${B-secret}"', /reference/],
    ];
    for (const [text, cause] of cases) {
      assert.throws(
        () => read(`KEY="a\nb"\n${text}`),
        ({ message }) => /^Line 3 .*\/shop\/\.env/.test(message) && cause.test(message) && !message.includes('secret'),
        text,
      );
    }
  });
});

import assert from 'node:assert/strict';
import fc from 'fast-check';
import { applyEdits, parse } from 'jsonc-parser';
import { entriesIn, insertionsFor, lineOf } from '../../../src/host/declared/settings-text';

const KEY = '"operatorTerminal.sessions"';
const add = (text, lines = ['{ "name": "new" }']) => applyEdits(text, insertionsFor(text, 'settings.json', lines));

describe('Adding to a settings file', () => {
  it('keeps each comment beside its entry, and follows the indentation and the line ends', () => {
    const file = (entries) => `{\r\n\t// top\r\n\t${KEY}: [\r\n\t\t${entries}\r\n\t]\r\n}\r\n`;
    assert.equal(
      add(file('{"name":"db"} // the database')),
      file('{"name":"db"}, // the database\r\n\t\t{ "name": "new" }'),
    );
  });

  it('makes what is missing', () => {
    const list = `  ${KEY}: [\n    { "name": "new" }\n  ]\n}`;
    assert.equal(add(''), `{\n${list}\n`);
    assert.equal(add('// mine'), `// mine\n{\n${list}\n`);
    assert.equal(add('{}'), `{\n${list}`);
    assert.equal(add('{\n  "a": 1 // why\n}'), `{\n  "a": 1, // why\n${list}`);
  });

  it('adds the folder’s env files in the same edit, and never over the user’s own', () => {
    const envFileOf = (text) => {
      const edited = applyEdits(text, insertionsFor(text, '', ['1'], ['.env']));
      return JSON.stringify([parse(edited)['operatorTerminal.envFile'], entriesIn(edited, '')]);
    };
    for (const text of ['', '{}', `{${KEY}:[]}`, `{${KEY}:[], // a\n}`])
      assert.equal(envFileOf(text), '[[".env"],[1]]');
    assert.equal(envFileOf('{"operatorTerminal.envFile":"mine"}'), '["mine",[1]]');
  });

  it('adds to the list that the editor reads', () => {
    for (const text of [`{${KEY}:[1],${KEY}:[2]}`, '{"operatorTerminal":{"sessions":[2]}}']) {
      assert.equal(JSON.stringify(entriesIn(add(text), '')), '[2,{"name":"new"}]');
    }
  });

  it('gives a file that reads as before with the entry added, wherever comments and commas are', () => {
    const gap = fc.constantFrom('', ' ', '\n', '\r\n\t', '/* ], */', '// }, "x"\n');
    const comma = fc.constantFrom('', ',');
    const shapes = fc.constantFrom(
      (g, c) => [`${g[0]}{${g[1]}"a":[1]${g[2]}${c}${g[3]}}${g[4]}`, []],
      (g, c) => [`{${g[0]}${KEY}${g[1]}:[${g[2]}]${g[3]}${c}}`, []],
      (g, c) => [`{${KEY}:${g[0]}[${g[1]}7${g[2]}${c}${g[3]}]${g[4]},"a":[1]}`, [7]],
    );
    const gaps = fc.array(gap, { minLength: 5, maxLength: 5 });
    const property = fc.property(shapes, gaps, comma, fc.string(), (shape, g, c, name) => {
      const [text, old] = shape(g, c);
      const entry = { name, dependsOn: [name, 'b'], env: {} };
      const errors = [];
      const after = parse(add(text, [lineOf(entry)]), errors, { allowTrailingComma: true });
      assert.deepEqual([errors, after], [[], { ...parse(text), 'operatorTerminal.sessions': [...old, entry] }]);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('is refused, with the line, if the file is malformed or the setting is no list', () => {
    assert.throws(() => add('{\n  "a": 1\n  "b": 2\n}'), /syntax error in line 3.*settings\.json/);
    assert.throws(() => add('[]'), /syntax error in line 1/);
    assert.throws(() => add(`{${KEY}: {}}`), /must be a list/);
  });
});

import assert from 'node:assert/strict';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseDeclared, portableDirectory } from '../../../src/host/declared/entries';

const root = resolve('/projects/shop');
const parse = (value) => parseDeclared(value, root, (text) => text.replace('${workspaceFolder}', root));
const directoryOf = (directory) => parse([{ name: 'a', directory }]).declared[0].directory;

describe('Declared entries', () => {
  it('take directories as people type them', () => {
    for (const written of ['web/src', './web/src/', 'web\\src', '.\\web\\src\\', '${workspaceFolder}/web/src']) {
      assert.equal(directoryOf(written), join(root, 'web/src'), written);
    }
    assert.deepEqual([undefined, '', '~', '~/x', '~x'].map(directoryOf), [
      root,
      root,
      homedir(),
      join(homedir(), 'x'),
      join(root, '~x'),
    ]);
  });

  it('get back the directory that was saved', () => {
    const directories = [
      root,
      join(root, 'web/src'),
      join(root, '~'),
      join(homedir(), 'x'),
      resolve('/projects/other'),
    ];
    const written = directories.map((directory) => portableDirectory(directory, root));
    assert.deepEqual(written, [undefined, 'web/src', './~', '~/x', '../other']);
    assert.deepEqual(written.map(directoryOf), directories);
  });

  it('that are wrong give one problem each, which names the entry and the cause, and leave the others working', () => {
    const cases = [
      [{ name: 'web', command: 'again' }, /"web" is a duplicate/],
      [{ name: 'a', command: 5, autoStart: 'yes' }, /"a" .* "command" .* wrong type/],
      [{ name: 'b', env: { PORT: 5173 } }, /"b" .* "env"/],
      [{ name: 'c', env: ['A=1'] }, /"c" .* "env"/],
      [{ name: 'd', icon: '$(x) y' }, /"d" .* "icon"/],
      [{ name: 'e', command: 'ls\x1b[201~\rrm x' }, /"e" .* control character/],
      [{ command: 'ls' }, /#8 .* "name" is missing/],
      [null, /#9 /],
      ['text', /#10 /],
    ];
    const { declared, problems } = parse([{ name: 'web' }, ...cases.map(([entry]) => entry), { name: 'last' }]);
    assert.deepEqual([declared.map(({ name }) => name), problems.length], [['web', 'last'], cases.length]);
    cases.forEach(([, message], index) => assert.match(problems[index].message, message));
    assert.match(parse({ name: 'web' }).problems[0].message, /must be a list/);
  });
});

import assert from 'node:assert/strict';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseDeclared, portableDirectory, withDependencies } from '../../../src/core/project/entries';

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
      [{ name: 'a', command: 5, autoStart: 'yes' }, /^"command" .* wrong type .* "a"/],
      [{ name: 'b', env: { PORT: 5173 } }, /^"env" .* "b"/],
      [{ name: 'c', env: ['A=1'] }, /^"env" .* "c"/],
      [{ name: 'd', icon: '$(x) y' }, /^"icon" .* "d"/],
      [{ name: 'e', command: 'ls\x1b[201~\rrm x' }, /^"command" has a control character .* "e"/],
      [{ command: 'ls' }, /^"name" is missing .* #8 /],
      [null, /#9 /],
      ['text', /#10 /],
      [{ name: 'f', dependsOn: 'web' }, /^"dependsOn" .* "f" .* like \["db"\]/],
      [{ name: 'g', ready: { port: 3000, text: 5 } }, /^"ready" .* "g"/],
      [{ name: 'h', ready: { port: 70000 } }, /^"ready" .* "h"/],
      [{ name: 'i', brokenWhen: [' '] }, /^"brokenWhen" .* "i"/],
      [{ name: 'j', envFile: [''] }, /^"envFile" .* "j"/],
    ];
    const { declared, problems } = parse([{ name: 'web' }, ...cases.map(([entry]) => entry), { name: 'last' }]);
    assert.deepEqual([declared.map(({ name }) => name), problems.length], [['web', 'last'], cases.length]);
    cases.forEach(([, message], index) => assert.match(problems[index].message, message));
    assert.match(parse({ name: 'web' }).problems[0].message, /must be a list/);
  });

  it('find their env files from their own directory', () => {
    const filesOf = (envFile) => parse([{ name: 'a', directory: 'api', envFile }]).declared[0].envFile;
    assert.deepEqual(filesOf('.env'), [join(root, 'api/.env')]);
    assert.deepEqual(filesOf(['..\\.env', '${workspaceFolder}/x', '~/y']), [
      join(root, '.env'),
      join(root, 'x'),
      join(homedir(), 'y'),
    ]);
  });

  it('with an unknown key still work, and the likely key is named', () => {
    const likely = {
      cwd: 'directory',
      cmd: 'command',
      comand: 'command',
      depends_on: 'dependsOn',
      autostart: 'autoStart',
      env_file: 'envFile',
      nmae: 'name',
      novel: undefined,
      toString: undefined,
    };
    for (const [key, meant] of Object.entries(likely)) {
      const { declared, problems } = parse([{ name: 'web', [key]: 'x' }]);
      assert.deepEqual([declared.length, declared[0].problem, problems.length], [1, undefined, 1]);
      assert.ok(problems[0].message.startsWith(`Unknown key "${key}" in the entry "web"`));
      assert.equal(/Did you mean "(.*)"/.exec(problems[0].message)?.[1], meant, key);
    }
  });
});

describe('dependsOn', () => {
  const graph = (links) => parse(Object.entries(links).map(([name, dependsOn]) => ({ name, dependsOn })));
  const names = (sessions) => sessions.map(({ name }) => name).join(' ');

  it('brings in what is needed, dependencies first and otherwise in the order of the setting', () => {
    const { declared } = graph({ web: ['cache', 'api'], docs: [], api: ['db'], cache: [], db: [], other: [] });
    assert.equal(names(withDependencies([declared[1], declared[0]], declared)), 'db api cache web docs');
  });

  it('gives one problem for a circle and one for a missing name, and blocks only what leads to them', () => {
    const { declared, problems } = graph({
      top: ['a'],
      a: ['ok', 'b'],
      b: ['a'],
      ok: [],
      x: ['gone'],
      y: ['gone'],
      z: ['y'],
      self: ['self'],
      fine: ['ok'],
    });
    assert.deepEqual(
      problems.map((problem) => [
        /: (.*?)\. /.exec(problem.message)[1],
        names(declared.filter((session) => session.problem === problem)),
      ]),
      [
        ['"x", "y"', 'x y z'],
        ['"a" → "b" → "a"', 'top a b'],
        ['"self" → "self"', 'self'],
      ],
    );
    assert.equal(names(withDependencies([declared[0]], declared)), 'b ok a top');
  });

  it('on an entry that is wrong gives that entry’s problem, and no second one', () => {
    const { declared, problems } = parse([
      { name: 'db', command: 5 },
      { name: 'api', dependsOn: ['db'] },
    ]);
    assert.deepEqual(problems, [declared[0].problem]);
    assert.match(problems[0].message, /^"command" .* "db"/);
  });
});

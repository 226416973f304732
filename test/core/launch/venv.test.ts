import assert from 'node:assert/strict';
import * as path from 'node:path';
import { enterVenv, findVenv, hasVenvUpTo } from '../../../src/core/launch/venv';
import { cleanUpShells, makeDirectory } from '../../support/shells';

const PROGRAMS = process.platform === 'win32' ? 'Scripts' : 'bin';

describe('a Python virtual environment', () => {
  afterEach(cleanUpShells);

  it("is found from its directory or its interpreter, and is not the system's Python or conda's", () => {
    const names = ['new/pyvenv.cfg', `old/${PROGRAMS}/activate`, `conda/${PROGRAMS}/activate`, 'conda/conda-meta/a'];
    const root = makeDirectory(Object.fromEntries(names.map((name) => [name, ''])));
    for (const name of ['new', 'old']) {
      const venv = path.join(root, name);
      assert.deepEqual([findVenv(venv), findVenv(path.join(venv, PROGRAMS, 'python'))], [venv, venv]);
    }
    for (const name of ['conda', 'system'])
      assert.equal(findVenv(path.join(root, name, PROGRAMS, 'python')), undefined);
    assert.equal(findVenv('python'), undefined);
  });

  it("is looked for from a session's directory up to its folder", () => {
    const root = makeDirectory({ 'api/.venv/a': '', 'api/src/a': '', 'web/a': '' });
    const has = (directory: string, top = '') => hasVenvUpTo(path.join(root, directory), path.join(root, top));
    assert.deepEqual([has('api'), has('api/src'), has('web'), has('api/src', 'api/src')], [true, true, false, false]);
  });

  it('comes first on PATH once, and leaves no empty entry', () => {
    const venv = path.resolve('/venv');
    const programs = path.join(venv, PROGRAMS);
    const { env } = enterVenv({ PATH: 'rest', PYTHONHOME: 'other' }, venv);
    assert.deepEqual(env, { PATH: `${programs}${path.delimiter}rest`, VIRTUAL_ENV: venv });
    assert.deepEqual(enterVenv(env, venv).env, env);
    assert.equal(enterVenv({}, venv).env.PATH, programs);
  });
});

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as path from 'node:path';
import { readReport, reportCommand } from '../../../src/core/launch/report';
import { cleanUpShells, makeDirectory } from '../../support/shells';

function report(directory: string, env = {}): number | null {
  const { program, args, variables } = reportCommand(directory);
  return spawnSync(program, [args].flat(), { env: { ...env, ...variables }, windowsVerbatimArguments: true }).status;
}

describe("a helper terminal's report", () => {
  afterEach(cleanUpShells);

  it('has each value whole, needs no PATH, and leaves out what belongs to the helper', () => {
    const directory = path.join(makeDirectory({ 'a b & 中/file': '' }), 'a b & 中');
    const value = `a=b "c" 中文${process.platform === 'win32' ? '' : '\nNEXT=line\n'}`;
    assert.equal(readReport(directory), undefined);
    assert.equal(
      report(directory, { ODD: value, PATH: '/nowhere', VSCODE_IPC_HOOK_CLI: 'socket', VSCODE_NONCE: 'secret' }),
      0,
    );
    const { ODD, ...others } = readReport(directory);
    assert.equal(ODD, value);
    assert.doesNotMatch(Object.keys(others).join(), /OPERATOR|VSCODE|NEXT|PWD|SHLVL/);
  });

  it('ends with status 0 even when it cannot be written', () => {
    assert.equal(report(path.join(makeDirectory(), 'gone')), 0);
  });
});

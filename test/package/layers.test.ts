import assert from 'node:assert/strict';
import { dirname, relative } from 'node:path/posix';
import { ESLint } from 'eslint';

const CORE = 'base pty launch screen feed verdict run shell project session'
  .split(' ')
  .map((folder) => `src/core/${folder}`);
const BELOW_HOST = [...CORE, 'src/keeper/protocol', 'src/keeper/client'];
const HOST = ['editor', 'sessions', 'declared', 'tabs', 'default', 'ui'].map((folder) => `src/host/${folder}`);

/** Each layer, and the others that it may import. docs/architecture.md draws the same arrows. */
const ALLOWED = {
  ...Object.fromEntries(CORE.map((folder, index) => [folder, CORE.slice(0, index)])),
  'src/keeper/protocol': CORE,
  'src/keeper/client': [...CORE, 'src/keeper/protocol'],
  'src/keeper/server': [...CORE, 'src/keeper/protocol'],
  'src/cli': BELOW_HOST,
  ...Object.fromEntries(HOST.map((folder, index) => [folder, ['vscode', ...BELOW_HOST, ...HOST.slice(0, index)]])),
};

const WAYS_TO_IMPORT = [
  (path) => `import { a } from '${path}';`,
  (path) => `import type { A } from '${path}';`,
  (path) => `export * from '${path}';`,
  (path) => `void import('${path}');`,
  (path) => `type A = import('${path}').A;`,
  (path) => `require('${path}');`,
];

describe('lint', () => {
  // The files are made up, so they are linted without type information.
  const eslint = new ESLint({
    overrideConfig: { languageOptions: { parserOptions: { projectService: false } } },
    ruleFilter: ({ ruleId }) => ruleId.startsWith('no-restricted-'),
  });

  for (const [layer, allowed] of Object.entries(ALLOWED)) {
    it(`lets ${layer} import ${allowed.join(', ') || 'no other layer'}, and refuses the rest`, async () => {
      const filePath = `${layer}/folder/file.ts`;
      for (const target of ['vscode', ...Object.keys(ALLOWED)]) {
        const path = target === 'vscode' ? target : relative(dirname(filePath), `${target}/other`);
        for (const code of WAYS_TO_IMPORT.map((write) => write(path))) {
          const [{ messages }] = await eslint.lintText(code, { filePath });
          const refusals = messages.filter(({ message }) => message.includes('may not import'));
          assert.equal(refusals.length, target === layer || allowed.includes(target) ? 0 : 1, `${filePath}: ${code}`);
        }
      }
    });
  }
});

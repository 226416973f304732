import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

/**
 * What each layer may not import, as patterns for a segment of the import's path. They hold these arrows:
 * host and cli → keeper/client → keeper/protocol ← keeper/server → core.
 */
const EDITOR = ['vscode', 'host', 'extension'];
/** In src/host, a folder imports only from those before it. `services` holds objects of all the folders before it. */
const HOST_ORDER = ['editor', 'sessions', 'declared', 'tabs', 'services', 'default', 'ui'];
/** The same holds in src/core. */
const CORE_ORDER = ['base', 'pty', 'launch', 'screen', 'feed', 'verdict', 'run', 'shell', 'project', 'session'];
const FORBIDDEN_IMPORTS = {
  'src/{core/**,closer.ts}': [...EDITOR, 'cli', 'keeper'],
  ...Object.fromEntries(
    CORE_ORDER.map((folder, index) => [
      `src/core/${folder}/**`,
      [...EDITOR, 'cli', 'keeper', ...CORE_ORDER.slice(index + 1).map((later) => `\\.\\.\\u002F${later}`)],
    ]),
  ),
  'src/keeper/protocol/**': [...EDITOR, 'cli', 'client', 'server'],
  'src/keeper/client/**': [...EDITOR, 'cli', 'server'],
  'src/keeper/server/**': [...EDITOR, 'cli', 'client'],
  'src/cli/**': [...EDITOR, 'server'],
  'src/{host/**,extension.ts}': ['server', 'cli'],
  ...Object.fromEntries(
    HOST_ORDER.map((folder, index) => [`src/host/${folder}/**`, ['server', 'cli', ...HOST_ORDER.slice(index + 1)]]),
  ),
};

function layer(files, forbidden) {
  const message = `${files} may not import this. docs/architecture.md gives the layers.`;
  // A selector cannot hold a slash, even an escaped one.
  const regex = `(^|\\u002F)(${forbidden.join('|')})(\\u002F|$)`;
  // no-restricted-imports sees only declarations. These are import(), its form in a type, and require().
  const otherImports = ['ImportExpression', 'TSImportType', 'CallExpression[callee.name="require"]'];
  const selector = `:matches(${otherImports.join(', ')}) Literal[value=/${regex}/]`;
  return {
    files: [files],
    rules: {
      'no-restricted-imports': ['error', { patterns: [{ regex, message }] }],
      'no-restricted-syntax': ['error', { selector, message }],
    },
  };
}

export default typescript.config(
  { ignores: ['dist/', 'out/', '.vscode-test/'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: 'error',
      // Escape sequences are this project's subject.
      'no-control-regex': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['src/**/*.ts'],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': ['error', { checkThenables: true }],
      '@typescript-eslint/no-restricted-imports': [
        'error',
        {
          paths: [
            { name: 'node-pty', allowTypeImports: true, message: 'It is loaded at run time, from dist/node-pty.' },
          ],
        },
      ],
    },
  },
  ...Object.entries(FORBIDDEN_IMPORTS).map(([files, forbidden]) => layer(files, forbidden)),
  {
    files: ['test/**', 'bench/**', 'scripts/**'],
    rules: {
      '@typescript-eslint/no-explicit-any': 'off',
      '@typescript-eslint/no-require-imports': 'off',
    },
  },
);

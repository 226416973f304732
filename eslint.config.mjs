import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const EDITOR_FREE = 'src/core and src/keeper run without an editor, so they cannot import vscode or src/host.';

export default typescript.config(
  { ignores: ['dist/', 'out/', '.vscode-test/'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: 'error',
      // A message for translation must be one literal, so a line that is only a string may be longer.
      'max-len': ['error', { code: 120, ignoreUrls: true, ignorePattern: "^\\s*'[^']*',$" }],
      quotes: ['error', 'single', { avoidEscape: true, allowTemplateLiterals: true }],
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
      '@typescript-eslint/no-restricted-imports': ['error', {
        paths: [{ name: 'node-pty', allowTypeImports: true, message: 'It is loaded at run time, from dist/node-pty.' }],
      }],
    },
  },
  {
    files: ['src/core/**/*.ts', 'src/keeper/**/*.ts'],
    rules: {
      'no-restricted-imports': ['error', {
        paths: [{ name: 'vscode', message: EDITOR_FREE }],
        patterns: [{ regex: '^(\\.\\./)+(host(/|$)|extension(\\.js)?$)', message: EDITOR_FREE }],
      }],
      'no-restricted-syntax': ['error', {
        selector: 'ImportExpression > Literal[value=/^vscode$|\\u002Fhost\\u002F/]',
        message: EDITOR_FREE,
      }],
    },
  },
  {
    files: ['test/**', 'bench/**', 'scripts/**'],
    rules: {
      '@typescript-eslint/no-explicit-any': 'off',
      '@typescript-eslint/no-require-imports': 'off',
    },
  },
);
